package io.jenkins.plugins.stackorder.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.RunPolicy;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ForceTest {
    private static Checkpoint checkpoint(String key, boolean guarded) {
        return new Checkpoint(
                key, List.of(key), guarded, 0, Runs.NOW, "", List.of(), List.of(), Checkpoint.State.WAITING);
    }

    @Test
    void passesOverAChangedPlanAndNotOverAMissingOneAnApprovalOrMocks() {
        List<StackRecord> stacks = Stream.of(
                        Runs.planned("plain"),
                        Runs.planned("guarded"),
                        Runs.planned("mocked"),
                        StackRecord.pending(Runs.subject("unseen", List.of(), 0)))
                .map(stack -> stack.withStanding(Standing.TO_CONFIRM))
                .toList();
        RunRecord run = Runs.startAll(Scheduler.settle(
                Runs.run(Mode.APPLY, RunPolicy.DEFAULT.forcing(true), stacks)
                        .withCheckpoints(List.of(checkpoint("plain", false), checkpoint("guarded", true))),
                Runs.NOW));
        Outcome.Planned different = new Outcome.Planned(Runs.facts(), List.of("a.b is replaced"));

        run = Runs.finish(run, "mocked", new Outcome.Mocked(different, List.of(new Cause("vpc", List.of(), true))));
        for (String key : List.of("plain", "guarded", "unseen")) {
            run = Runs.finish(run, key, different);
        }

        assertThat(Runs.statuses(Runs.startAll(run)))
                .isEqualTo("plain applying, guarded changed, mocked failed, unseen changed");
    }
}
