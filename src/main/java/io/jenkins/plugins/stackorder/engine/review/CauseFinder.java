package io.jenkins.plugins.stackorder.engine.review;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.engine.ScannedStack;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.JobHost;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.run.JobOutcome;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.seal.Seal;
import io.jenkins.plugins.stackorder.store.ApplyHistory;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.RunDetails;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Adds to a job's outcome what its plan does for other reasons than the change. */
@Restricted(NoExternalUse.class)
public record CauseFinder(RepoStore repo, JobHost host, RunRecord run, ScannedStack scanned, Job job) {
    private static final Set<Reason> THROUGH_CODE = Set.of(Reason.CHANGED, Reason.MODULE, Reason.UNAPPLIED);

    /** Call it before the job's files are released. */
    public JobOutcome addTo(JobOutcome outcome, @CheckForNull Seal.Contents seal)
            throws IOException, InterruptedException {
        if (outcome instanceof JobOutcome.Mocked mocked) {
            return new JobOutcome.Mocked(withCauses(mocked.plan(), seal), mocked.causes());
        }
        return outcome instanceof JobOutcome.Planned planned ? withCauses(planned, seal) : outcome;
    }

    private JobOutcome.Planned withCauses(JobOutcome.Planned planned, @CheckForNull Seal.Contents seal)
            throws IOException, InterruptedException {
        if (seal == null || !planned.facts().hasChanges()) {
            return planned;
        }
        StackSpec spec = run.stack(job.stack().key()).spec();
        String base = repo.runDetails(run.spec().planRun())
                .change()
                .map(RunDetails.Change::base)
                .orElse(null);
        Optional<String> applied =
                base != null && isReachedOnlyThroughCode(spec, seal) ? lastAppliedCommit(spec) : Optional.empty();
        return planned.with(host.run(new FindCausesTask(
                job, scanned.modules(), planned.facts().summary(), base, applied.isPresent(), applied.orElse(""))));
    }

    private boolean isReachedOnlyThroughCode(StackSpec spec, Seal.Contents seal) {
        return job.phase() == Phase.PLAN
                && scanned.kindData().kind().equals(StackKindData.Kind.PLAIN)
                && THROUGH_CODE.containsAll(spec.reasons())
                && spec.upstreams().isEmpty()
                && !spec.destroys()
                && spec.inputs().options().equals(PlanOptions.NONE)
                && spec.relations().moves().entries().isEmpty()
                && !spec.relations().hasMoved()
                && run.spec().source().uncommitted().isEmpty()
                && !seal.hasUncommittedInputs()
                && job.toolEnvironment().effective().keySet().stream()
                        .noneMatch(name -> name.startsWith("TF_CLI_ARGS"));
    }

    /**
     * A change that was applied and then taken back in part causes a plan in which its diff has no share. So the last
     * apply must be another's: of another pull request, or of a commit that the base holds.
     *
     * @return the commit that the base must hold, or an empty text for none; nothing if the apply may be this change's
     */
    private Optional<String> lastAppliedCommit(StackSpec spec) throws IOException {
        String id = repo.applyHistories()
                .getOrDefault(spec.key(), ApplyHistory.NONE)
                .run();
        if (id.isEmpty()) {
            return Optional.of("");
        }
        int pull = run.spec().origin().pull();
        return repo.runs()
                .find(id)
                .map(RunRecord::spec)
                .filter(last -> last.source().uncommitted().isEmpty()
                        && (pull == 0 || last.origin().pull() != pull))
                .map(last -> pull > 0 ? "" : last.source().sha());
    }
}
