package io.jenkins.plugins.stackorder.lifecycle;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.store.BestEffort;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.RunDetails;
import io.jenkins.plugins.stackorder.support.Excerpt;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** A refused apply makes no run, so it is noted in the audit log and with the plans that it was asked for. */
@Restricted(NoExternalUse.class)
public final class RefusedApplies {
    private static final int REASON_LIMIT = 4096;

    private RefusedApplies() {}

    /**
     * A failure to store it is only logged, so that the user sees the refusal itself.
     *
     * @param planRun null for the newest plan of the commit
     * @param reason redacted
     */
    public static void record(
            RepoStore repo, SourceCommit source, @CheckForNull String planRun, RunOrigin origin, String reason) {
        String text = Excerpt.of(reason, REASON_LIMIT).text();
        BestEffort.write(() -> repo.exclusively(() -> {
            Optional<String> plans = plans(repo, source, planRun).map(RunRecord::id);
            repo.audit()
                    .append(
                            origin.actor(),
                            "apply_refused",
                            repo.name(),
                            Map.of(
                                    "run",
                                    plans.orElse(""),
                                    "sha",
                                    source.sha(),
                                    "build",
                                    origin.build(),
                                    "reason",
                                    text));
            if (plans.isPresent()) {
                repo.runDetails(plans.get()).add(new RunDetails.RefusedApply(Instant.now(), origin.actor(), text));
            }
            return repo;
        }));
    }

    /** For the command line, where a refusal is not audited. The plans are then not reused. */
    public static void note(RepoStore repo, ApplyRequest request, String reason) {
        RunDetails.RefusedApply refusal = new RunDetails.RefusedApply(
                Instant.now(),
                request.origin().actor(),
                Excerpt.of(reason, REASON_LIMIT).text());
        BestEffort.write(() -> repo.exclusively(() -> {
            Optional<RunRecord> plans = plans(repo, request.source(), request.planRun());
            if (plans.isPresent()) {
                repo.runDetails(plans.get().spec().planRun()).add(refusal);
            }
            return repo;
        }));
    }

    private static Optional<RunRecord> plans(RepoStore repo, SourceCommit source, @CheckForNull String planRun)
            throws IOException {
        try {
            return planRun == null
                    ? Optional.of(ApplyPreconditions.newestPlanRun(repo, source))
                    : repo.runs().find(planRun);
        } catch (Refusal neverPlanned) {
            return Optional.empty();
        }
    }
}
