package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.config.Configs;
import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.graph.Backend;
import io.jenkins.plugins.stackorder.graph.Fingerprint;
import io.jenkins.plugins.stackorder.graph.LookUp;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.graph.SensitiveReads;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.graph.StateRead;
import io.jenkins.plugins.stackorder.plan.Outputs;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a scan could have found for the stack {@code app}. */
final class ScannedStackBuilder {
    static final Fingerprint CONTENT = new Fingerprint("code", "", "");

    List<Reason> reasons = List.of(Reason.READS_STATE);
    List<String> via = List.of("vpc");
    List<String> upstreams = List.of("vpc");
    List<StateRead> reads = List.of(read("vpc", "s3", "id"));
    boolean unresolvedReads;
    List<LookUp> lookUps = List.of();
    List<String> dependsOn = List.of();
    Map<String, Outputs> mocks = Map.of();

    static StateRead read(String target, String backend, String... outputs) {
        return new StateRead(
                target, Location.of("app/main.tf"), "app", target, backend, Map.of(), "default", Set.of(outputs));
    }

    ScannedStack build() {
        return new ScannedStack(
                new AffectedStack("app", 1, reasons, via, upstreams),
                Configs.settings("version: 1", "app", "").get(0),
                null,
                new Backend("local", Map.of(), null),
                reads,
                unresolvedReads,
                Set.of(),
                StackKindData.PLAIN,
                dependsOn,
                CONTENT,
                SensitiveReads.NONE,
                mocks,
                lookUps,
                List.of());
    }
}
