package io.jenkins.plugins.stackorder.kind.terragrunt;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.RenderedValue;
import io.jenkins.plugins.stackorder.scan.ScanContext;
import io.jenkins.plugins.stackorder.scan.terraform.ScannedCode;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * One run of {@code terragrunt stack generate}.
 *
 * @param outside the directories of its units that do not lie in a {@code .terragrunt-stack}
 */
record Generation(String directory, Map<String, String> env, List<String> outside) {

    /** Gives each unit those that it needs: its own, and those of the units that it reads at any distance. */
    static List<ScannedCode> addTo(List<ScannedCode> units, StackFiles stackFiles, ScanContext context) {
        if (stackFiles.units().isEmpty()) {
            return units;
        }
        Map<String, List<String>> dependents = new HashMap<>();
        for (ScannedCode unit : units) {
            Stream.concat(
                            unit.instance().dependsOn().stream().map(RenderedValue::value),
                            UnitData.of(unit.kindData()).expected().stream())
                    .forEach(upstream -> dependents
                            .computeIfAbsent(upstream, absent -> new ArrayList<>())
                            .add(unit.instance().key()));
        }
        Map<String, List<String>> members = new TreeMap<>();
        stackFiles
                .units()
                .forEach((key, unit) -> members.computeIfAbsent(
                                stackFiles.generatedFrom(unit), absent -> new ArrayList<>())
                        .add(key));
        Map<String, List<Generation>> needed = new HashMap<>();
        members.forEach((directory, keys) -> {
            Generation generation = new Generation(
                    directory,
                    context.instances(directory).get(0).settings().env().getOrDefault(Mode.PLAN, Map.of()),
                    keys.stream().filter(key -> !StackFiles.isGenerated(key)).toList());
            Set<String> reached = new HashSet<>(keys);
            for (Deque<String> pending = new ArrayDeque<>(keys); !pending.isEmpty(); ) {
                String key = pending.remove();
                context.memory()
                        .hold(
                                Location.of(directory),
                                100 + 60L * generation.outside().size());
                needed.computeIfAbsent(key, absent -> new ArrayList<>()).add(generation);
                dependents.getOrDefault(key, List.of()).stream()
                        .filter(reached::add)
                        .forEach(pending::add);
            }
        });
        return units.stream()
                .map(unit -> unit.withKindData(UnitData.of(unit.kindData())
                        .withGenerations(needed.getOrDefault(unit.instance().key(), List.of()))
                        .toKindData(unit.kindData().inputs(), unit.kindData().inputsDigest())))
                .toList();
    }
}
