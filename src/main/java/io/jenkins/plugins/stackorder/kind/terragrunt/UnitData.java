package io.jenkins.plugins.stackorder.kind.terragrunt;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What a job needs to know of a unit.
 *
 * @param expected the units whose outputs the scan expects it to fetch
 * @param incomplete whether it may have dependencies that the scan could not follow
 * @param dependsOnVariables whether a variable of the build may give it other dependencies than the scan found
 * @param files those whose dependency blocks the scan has read
 * @param generations what has to be generated before it runs
 * @param role its {@code iam_role}; empty if it has none, or that is not known
 */
record UnitData(
        List<MockOutputs> mocks,
        Set<String> expected,
        @JsonProperty("doubtful") boolean incomplete,
        @JsonProperty("guessed") boolean dependsOnVariables,
        @MayBeAbsent Set<String> files,
        @MayBeAbsent List<Generation> generations,
        @MayBeAbsent String role) {

    UnitData {
        files = new TreeSet<>(Objects.requireNonNullElse(files, Set.of()));
        generations = Objects.requireNonNullElse(generations, List.of());
        role = Objects.requireNonNullElse(role, "");
    }

    static UnitData of(Job job) {
        return of(job.kindData());
    }

    static UnitData of(StackKindData kindData) {
        try {
            return Json.MAPPER.readValue(kindData.details(), UnitData.class);
        } catch (JsonProcessingException e) {
            throw new IllegalStateException("The scan wrote these details", e);
        }
    }

    UnitData withGenerations(List<Generation> needed) {
        return new UnitData(mocks, expected, incomplete, dependsOnVariables, files, needed, role);
    }

    /**
     * The mock values that may have reached a plan, by unit and output.
     *
     * @param fetched what {@code output -json} gave for each unit that Terragrunt asked
     */
    Map<String, Map<String, JsonNode>> mocksInUse(Map<String, JsonNode> fetched) {
        Set<String> unexpected = new TreeSet<>(fetched.keySet());
        unexpected.removeAll(expected);
        Map<String, Map<String, JsonNode>> inUse = new TreeMap<>();
        for (MockOutputs own : mocks) {
            for (String unit : own.unit().equals(MockOutputs.UNKNOWN_UNIT) ? unexpected : Set.of(own.unit())) {
                if (fetched.containsKey(unit) || own.surelyEnabled()) {
                    own.inUse(fetched.getOrDefault(unit, NullNode.getInstance()))
                            .ifPresent(values -> inUse.computeIfAbsent(unit, key -> new TreeMap<>())
                                    .putAll(values));
                }
            }
        }
        // Without mocks, Terragrunt would have refused a dependency that has no outputs.
        fetched.forEach((unit, outputs) -> {
            boolean foreseen = mocks.stream().anyMatch(own -> own.unit().equals(unit));
            if (outputs.isEmpty() && (incomplete || (dependsOnVariables && !foreseen))) {
                inUse.putIfAbsent(unit, new TreeMap<>());
            }
        });
        return inUse;
    }

    StackKindData toKindData(List<String> inputs, String digest) {
        return new StackKindData(
                TerragruntKind.KIND,
                "",
                inputs,
                digest,
                Json.MAPPER.valueToTree(this).toString());
    }
}
