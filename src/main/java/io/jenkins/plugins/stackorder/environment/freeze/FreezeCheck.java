package io.jenkins.plugins.stackorder.environment.freeze;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.lifecycle.ApplyRequest;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.run.ApprovalCheckpoint;
import io.jenkins.plugins.stackorder.run.PlanValidity;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.Store;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Refuses an apply in a freeze: when its run begins, and again before each job, as a run can wait for hours. */
@Restricted(NoExternalUse.class)
public final class FreezeCheck {
    /** The administrators' settings. They are asked each time, so that a change holds at once. */
    public interface Settings {
        List<Freeze> freezes(String repo, Instant now) throws IOException;

        /** The page on which the freezes are overridden for a commit. */
        String overrideUrl(SourceCommit source);
    }

    private final Store store;
    private final Settings settings;
    private final Clock clock;

    public FreezeCheck(Store store, Settings settings, Clock clock) {
        this.store = store;
        this.settings = settings;
        this.clock = clock;
    }

    /** @throws Refusal if one of the stacks is frozen */
    public void beforeRun(ApplyRequest request, List<StackRecord> stacks, List<ApprovalCheckpoint> checkpoints)
            throws IOException {
        Set<String> keys = new HashSet<>();
        Set<String> environments = new TreeSet<>();
        for (StackRecord stack : stacks) {
            if (stack.validity() != PlanValidity.PRUNED) {
                keys.add(stack.key());
                environments.add(stack.spec().environment());
            }
        }
        checkpoints.stream()
                .filter(checkpoint -> checkpoint.stacks().stream().anyMatch(keys::contains))
                .forEach(checkpoint -> environments.add(checkpoint.environment()));
        refuse(freezes(request.source(), environments), request.source(), request.origin(), "Nothing was applied: ");
    }

    /** @throws Refusal if the job would begin to change an environment that is frozen */
    public void beforeJob(RunRecord run, StackRecord stack) throws IOException {
        if (run.mode() != Mode.APPLY
                || stack.job().phase() == Phase.REPLAN
                || stack.job().launchRecorded()) {
            return;
        }
        Set<String> environments = new TreeSet<>(Set.of(stack.spec().environment()));
        run.checkpoint(stack.key()).ifPresent(checkpoint -> environments.add(checkpoint.environment()));
        List<Freeze> freezes = freezes(run.spec().source(), environments);
        if (!freezes.isEmpty() && !isUnderWay(run, stack)) {
            refuse(freezes, run.spec().source(), run.spec().origin(), "Not applied: ");
        }
    }

    /** Whether the run has launched an apply in the stack's environment, and the stack has waited for nobody since. */
    private static boolean isUnderWay(RunRecord run, StackRecord stack) {
        Instant cleared = run.checkpoints().stream()
                .filter(checkpoint -> checkpoint.stacks().contains(stack.key()))
                .flatMap(checkpoint -> Stream.concat(
                        Stream.of(checkpoint.notBefore()),
                        checkpoint.decisions().stream().map(ApprovalCheckpoint.Decision::at)))
                .max(Comparator.naturalOrder())
                .orElse(Instant.EPOCH);
        return run.stacks().stream()
                .anyMatch(other -> other.attempt() != null
                        && other.job().launchRecorded()
                        && !other.job().startedAt().isBefore(cleared)
                        && other.spec()
                                .environment()
                                .equalsIgnoreCase(stack.spec().environment()));
    }

    private List<Freeze> freezes(SourceCommit source, Set<String> environments) throws IOException {
        return settings.freezes(source.repo(), clock.instant()).stream()
                .filter(freeze -> environments.stream().anyMatch(freeze::coversEnvironment))
                .toList();
    }

    private void refuse(List<Freeze> freezes, SourceCommit source, RunOrigin origin, String lead) throws IOException {
        for (Freeze freeze : freezes) {
            Optional<FreezeOverrides.Grant> grant =
                    new FreezeOverrides(store.repo(source.repo())).find(source.sha(), freeze, clock.instant());
            Map<String, String> details =
                    new HashMap<>(Map.of("sha", source.sha(), "build", origin.build(), "freeze", freeze.sentence()));
            grant.ifPresent(given -> details.putAll(Map.of("overridden_by", given.user(), "reason", given.reason())));
            store.audit()
                    .append(
                            origin.actor(),
                            grant.isPresent() ? "freeze_override_used" : "freeze_refused",
                            source.repo(),
                            details);
            if (grant.isEmpty()) {
                throw new Refusal(lead + freeze.sentence()
                        + " Ask for the apply again once that is over, or once somebody with the"
                        + " permission Stackorder/OverrideFreeze has overridden it at " + settings.overrideUrl(source));
            }
        }
    }
}
