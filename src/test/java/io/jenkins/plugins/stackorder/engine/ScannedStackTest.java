package io.jenkins.plugins.stackorder.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.Fingerprint;
import io.jenkins.plugins.stackorder.graph.LookUp;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.plan.PlanFacts;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.run.UpstreamRead;
import io.jenkins.plugins.stackorder.store.ApplyHistory;
import io.jenkins.plugins.stackorder.store.LastApply;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.time.Instant;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Which stacks may be pruned. Each test takes one condition away from a reader that may. */
class ScannedStackTest {
    private static final Instant EARLIER = Instant.parse("2030-01-01T00:00:00Z");
    private static final Instant LATER = EARLIER.plusSeconds(1);
    private static final LastApply WHOLE = new LastApply(ScannedStackBuilder.CONTENT, "abc", true);

    private final ScannedStackBuilder app = new ScannedStackBuilder();
    private final Map<String, ApplyHistory> histories = new HashMap<>();

    private static ApplyHistory history(Instant changed, Instant outputsChanged, Instant settled, LastApply last) {
        return new ApplyHistory("run", changed, outputsChanged, settled, 0, last);
    }

    private StackSpec spec(ScannedStack scanned, boolean named) {
        return scanned.toSpec(Tool.TERRAFORM, Set.of("vpc", "dns", "app"), named, histories);
    }

    private boolean prunable() {
        return spec(app.build(), false).prunable();
    }

    @Test
    void aStackThatOnlyReadsMayBePrunedUnlessItWasNamed() {
        assertThat(prunable()).isTrue();
        assertThat(spec(app.build(), true).prunable()).isFalse();
    }

    @Test
    void notWithAnyOtherReason() {
        for (Reason other : EnumSet.complementOf(EnumSet.of(Reason.READS_STATE, Reason.LOOKS_UP))) {
            app.reasons = List.of(Reason.READS_STATE, other);
            assertThat(prunable()).as("%s", other).isFalse();
        }
    }

    @Test
    void notIfItMayReadMoreThanIsKnown() {
        app.unresolvedReads = true;
        assertThat(prunable()).isFalse();
    }

    @Test
    void notIfTheChangeCameThroughAStackThatItDoesNotRead() {
        app.via = List.of("vpc", "dns");
        assertThat(prunable()).isFalse();
    }

    @Test
    void notIfItReadsAStackOfTheRunThatDoesNotComeBeforeIt() {
        app.reads = List.of(ScannedStackBuilder.read("vpc", "s3", "id"), ScannedStackBuilder.read("dns", "s3", "zone"));
        assertThat(prunable()).isFalse();

        app.upstreams = List.of("vpc", "dns");
        assertThat(prunable()).isTrue();
    }

    @Test
    void notIfOutputsThatItReadsChangedAfterItsLastApply() {
        histories.put("app", history(EARLIER, EARLIER, EARLIER, WHOLE));
        histories.put("vpc", history(LATER, EARLIER, LATER, null));
        assertThat(prunable()).isTrue();

        histories.put("vpc", history(LATER, LATER, LATER, null));
        assertThat(prunable()).isFalse();
    }

    @Test
    void notIfAStackUnderDependsOnChangedAfterItsLastApply() {
        app.dependsOn = List.of("iam");
        histories.put("app", history(EARLIER, EARLIER, EARLIER, WHOLE));
        assertThat(prunable()).isTrue();

        histories.put("iam", history(LATER, EARLIER, LATER, null));
        assertThat(prunable()).isFalse();
    }

    @Test
    void notIfItsOwnLastApplyFailedWasPartialOrWasOfOtherCode() {
        for (ApplyHistory own : List.of(
                history(LATER, EARLIER, EARLIER, null),
                history(EARLIER, EARLIER, EARLIER, new LastApply(ScannedStackBuilder.CONTENT, "abc", false)),
                history(EARLIER, EARLIER, EARLIER, new LastApply(new Fingerprint("other", "", ""), "abc", true)))) {
            histories.put("app", own);
            assertThat(prunable()).as("%s", own).isFalse();
        }
    }

    @Test
    void readsOfOneUpstreamAreJoined() {
        app.reads = List.of(ScannedStackBuilder.read("vpc", "s3", "id"), ScannedStackBuilder.read("vpc", "s3", "cidr"));
        assertThat(spec(app.build(), false).reads()).containsExactly(new UpstreamRead("vpc", Set.of("cidr", "id")));

        app.reads = List.of(app.reads.get(0), app.reads.get(1).ofAnyOutput());
        assertThat(spec(app.build(), false).reads()).containsExactly(new UpstreamRead("vpc", null));
    }

    @Test
    void aLookUpIsPrunedUnlessItsResourceChangesOrHasChanged() {
        ScannedStackBuilder looking = new ScannedStackBuilder();
        looking.reasons = List.of(Reason.LOOKS_UP);
        looking.reads = List.of();
        looking.lookUps = List.of(lookUp("aws_subnet.a"));
        ScannedStack scanned = looking.build()
                .withFormer(List.of(lookUp("aws_subnet.gone")), looking.build().affected());
        StackSpec spec = scanned.toSpec(Tool.TERRAFORM, Set.of("vpc", "app"), false, Map.of());
        assertThat(spec.prunable()).isTrue();
        assertThat(spec.reads().get(0).resources()).containsExactly("aws_subnet.a", "aws_subnet.gone");

        Function<String, PlanFacts> drifted = address -> new PlanFacts(
                false,
                Summary.EMPTY,
                List.of(),
                false,
                "1.11.4",
                false,
                List.of(),
                false,
                List.of(),
                List.of(),
                List.of(address));
        assertThat(spec.reads().get(0).isChangedElsewhere(drifted.apply("aws_subnet.a[\"x\"]")))
                .isTrue();
        assertThat(spec.reads().get(0).isChangedElsewhere(drifted.apply("aws_subnet.ab")))
                .isFalse();

        Instant applied = Instant.parse("2030-01-01T00:00:00Z");
        ApplyHistory alone = new ApplyHistory("run", applied, Instant.EPOCH, applied, 0, null);
        assertThat(scanned.toSpec(Tool.TERRAFORM, Set.of("vpc", "app"), false, Map.of("vpc", alone))
                        .prunable())
                .isFalse();
    }

    private static LookUp lookUp(String resource) {
        return new LookUp(
                "vpc",
                Location.of("app/main.tf"),
                "app",
                "data.aws_subnets.s",
                List.of(resource),
                "same tags",
                LookUp.Source.CODE);
    }
}
