package io.jenkins.plugins.stackorder.engine.reuse;

import com.fasterxml.jackson.databind.SerializationFeature;
import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.engine.ScannedStack;
import io.jenkins.plugins.stackorder.plan.Outputs;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.run.UpstreamRead;
import io.jenkins.plugins.stackorder.seal.ModuleVersion;
import io.jenkins.plugins.stackorder.seal.UsedFiles;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Sha256;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * All that a plan was made from, but for the world that it read. It is stored encrypted, as a digest of a variable would
 * let a secret be guessed. A plan without it is never reused.
 *
 * @param settings digests of the stack's code and settings, and of its credentials' identity, by their name in a message
 * @param variables a digest of each variable of the environment that may matter
 * @param upstreams by key, those in its run whose state it reads
 */
record UsedInputs(
        Map<String, String> settings, Map<String, String> variables, OnHost onHost, Map<String, Upstream> upstreams) {
    /**
     * What only the machine with the checkout can compare.
     *
     * @param root the checkout's path, if the plan holds it; else empty
     * @param otherFiles by path from the stack's directory, the digests of files that may lie outside the checkout
     * @param movable the git modules that were taken from a branch or a tag
     * @param looksUp whether it has a data source that reads anything but a state
     */
    record OnHost(
            String root,
            UsedFiles files,
            String digest,
            Map<String, String> otherFiles,
            UsedStates states,
            List<ModuleVersion> movable,
            boolean looksUp) {}

    /**
     * @param run the one that made its plan
     * @param outputs a digest of the planned values of those that the reader uses
     */
    record Upstream(String run, String outputs) {}

    static Optional<UsedInputs> read(Artifacts artifacts, SavedPlan plan, String key) throws IOException {
        return artifacts.read(plan.run(), key, Artifacts.ArtifactKind.INPUTS, UsedInputs.class);
    }

    static Map<String, String> settingsOf(StackSpec spec, ScannedStack scanned, RunPolicy policy, String identity)
            throws IOException {
        return Map.of(
                "the code",
                digest(List.of(scanned.fingerprint(), new TreeSet<>(scanned.modules()))),
                "a setting",
                digest(List.of(
                        scanned.settings(),
                        spec.tool(),
                        spec.environment(),
                        spec.planOutput(),
                        String.valueOf(spec.stateId()),
                        policy.fromPlan())),
                "the identity of the credentials",
                digest(identity));
    }

    /** Those of a stack's upstreams that have a plan in this run. */
    static Map<String, Upstream> upstreamsOf(Artifacts artifacts, RunRecord run, StackSpec spec) throws IOException {
        Map<String, Upstream> upstreams = new TreeMap<>();
        for (UpstreamRead read : spec.upstreamReads()) {
            SavedPlan plan = run.stack(read.key()).plan();
            if (plan != null) {
                Map<String, Outputs.Output> values = new TreeMap<>(artifacts
                        .outputs(plan.run(), read.key(), Artifacts.ArtifactKind.PLANNED_OUTPUTS)
                        .map(Outputs::values)
                        .orElse(Map.of()));
                values.keySet().retainAll(Objects.requireNonNullElse(read.outputs(), Set.copyOf(values.keySet())));
                upstreams.put(read.key(), new Upstream(plan.run(), digest(values)));
            }
        }
        return upstreams;
    }

    /** A path as the tool's functions take it. */
    static Path fileAt(Path stack, String path, String home) {
        return stack.resolve(Utf8Path.of(path.startsWith("~/") ? home + path.substring(1) : path));
    }

    /** The first name under which two sets of digests differ. */
    static Optional<String> firstDifference(Map<String, String> then, Map<String, String> now) {
        return Stream.concat(then.keySet().stream(), now.keySet().stream())
                .filter(name -> !Objects.equals(then.get(name), now.get(name)))
                .min(Comparator.naturalOrder());
    }

    private static String digest(Object value) throws IOException {
        return Sha256.of(Json.MAPPER
                .writer(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
                .writeValueAsBytes(value));
    }
}
