package io.jenkins.plugins.stackorder.kind.terragrunt;

import io.jenkins.plugins.stackorder.config.RenderedValue;
import io.jenkins.plugins.stackorder.config.StackConfig;
import io.jenkins.plugins.stackorder.config.StackInstance;
import io.jenkins.plugins.stackorder.config.TerragruntConfig;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.scan.ScanContext;
import io.jenkins.plugins.stackorder.scan.StackSource;
import io.jenkins.plugins.stackorder.scan.terraform.ScannedCode;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.Glob;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import io.jenkins.plugins.stackorder.support.diagnostic.MemoryBudget;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the Terragrunt units under {@code terragrunt.root}. */
final class UnitScanner {
    private UnitScanner() {}

    static StackSource.Found find(ScanContext context) {
        TerragruntConfig settings = context.config().terragrunt().orElse(null);
        if (settings == null) {
            return StackSource.Found.NOTHING;
        }
        String root = context.tree().resolve(settings.root().value()).path();
        StackFiles stackFiles = new StackFiles(context, root);
        Set<String> withStackFile = directoriesWith(context, root, StackFiles.NAME);
        stackFiles.expand(withStackFile.stream()
                .filter(directory -> !isExcluded(context, settings, directory))
                .toList());
        Set<String> directories =
                directoriesWith(context, root, TerragruntConfig.UNIT_FILE, TerragruntKind.JSON_UNIT_FILE);
        directories.addAll(stackFiles.units().keySet());
        Predicate<String> inCatalog = stackFiles
                .inSource()
                .or(directory -> !withStackFile.isEmpty()
                        && !stackFiles.units().containsKey(directory)
                        && stackFiles.waitsForValues(directory, UnitEvaluation.unitFileIn(context.tree(), directory)));
        ExcludesFiles excludes = new ExcludesFiles(context);
        if (directories.isEmpty() && withStackFile.isEmpty()) {
            context.warnings()
                    .add(
                            settings.root().location(),
                            "terragrunt.root: There is no " + TerragruntConfig.UNIT_FILE + " in or below "
                                    + settings.root().value()
                                    + ". Write the directory from the root of the repository.");
        }
        Deque<Unit> candidates = new ArrayDeque<>();
        Set<String> included = new HashSet<>();
        Map<String, MemoryBudget.Share> memory = new HashMap<>();
        for (String directory : directories) {
            if (!isExcluded(context, settings, directory)
                    && !excludes.excludes(directory)
                    && !inCatalog.test(directory)) {
                Unit unit = new Unit(context, root, instance(context, directory), stackFiles);
                candidates.add(unit);
                included.addAll(unit.includedFiles());
                memory.put(unit.key(), context.memory().share(Location.of(unit.file())));
                memory.get(unit.key()).add(unit.estimatedBytes());
            }
        }

        candidates.removeIf(unit -> {
            long before = unit.estimatedBytes();
            boolean skipped = (included.contains(unit.file()) && !unit.hasCode()) || unit.isExcluded();
            memory.get(unit.key()).add(unit.estimatedBytes() - before);
            return skipped;
        });
        SortedSet<String> keys = candidates.stream().map(Unit::key).collect(Collectors.toCollection(TreeSet::new));
        List<ScannedCode> stacks = new ArrayList<>();
        // Each unit is dropped once it is examined, with all that it has evaluated.
        for (Unit unit = candidates.poll(); unit != null; unit = candidates.poll()) {
            stacks.add(context.countMemory(unit.examine(keys, excludes.above(unit.key()))));
            memory.get(unit.key()).release();
            context.code().release(unit.key());
        }
        warnOfUnorderedUnits(context, stackFiles, stacks);
        return new StackSource.Found(Generation.addTo(stacks, stackFiles, context), directories);
    }

    private static Set<String> directoriesWith(ScanContext context, String root, String... names) {
        List<String> wanted = List.of(names);
        return TreePath.below(root, context.files()).keySet().stream()
                .filter(path -> wanted.contains(RepoPath.name(path))
                        && context.tree().resolve(path).status() == Tree.Status.FILE)
                .map(TreePath::parent)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Where nothing orders a unit from a remote source, its unseen blocks may. */
    private static void warnOfUnorderedUnits(ScanContext context, StackFiles stackFiles, List<ScannedCode> stacks) {
        Set<String> ordered = new HashSet<>();
        for (ScannedCode stack : stacks) {
            Stream.concat(
                            stack.instance().dependsOn().stream().map(RenderedValue::value),
                            stack.remoteStates().stream()
                                    .map(read -> String.valueOf(read.address().object())))
                    .forEach(upstream ->
                            ordered.addAll(List.of(upstream, stack.instance().key())));
        }
        Map<String, Long> sizes = stackFiles.units().values().stream()
                .collect(Collectors.groupingBy(GeneratedUnit::stackFile, Collectors.counting()));
        stacks.stream()
                .map(stack -> stack.instance().key())
                .filter(key -> !ordered.contains(key))
                .map(stackFiles.units()::get)
                .filter(unit -> unit != null && unit.remote() && sizes.get(unit.stackFile()) > 1)
                .forEach(
                        unit -> context.warnings()
                                .addForCause(
                                        "remote unit",
                                        unit.location(),
                                        "The source of this unit is not in the repository, so its dependency blocks set no order. If it has any, give their paths in its values, or repeat them in an autoinclude block."));
    }

    static boolean isExcluded(ScanContext context, TerragruntConfig settings, String directory) {
        return Glob.anyMatches(context.config().discovery().exclude(), directory)
                || TreePath.selfAndAncestors(directory).stream()
                        .anyMatch(above -> Glob.anyMatches(settings.exclude(), above));
    }

    private static StackInstance instance(ScanContext context, String directory) {
        StackInstance instance = context.instances(directory).get(0);
        if (!instance.settings().instance().isEmpty()) {
            throw new DiagnosticException(
                    Location.of(directory + "/" + StackConfig.FILE_NAME),
                    "A Terragrunt unit is one stack, with no instances and no workspace. Make a unit for each.");
        }
        Stream.concat(instance.backendConfig().stream(), instance.varFiles().stream())
                .filter(entry -> RepoPath.name(entry.location().file()).equals(StackConfig.FILE_NAME))
                .forEach(entry -> context.warnings()
                        .add(
                                entry.location(),
                                "backend_config and var_files have no effect on a Terragrunt unit. Use remote_state"
                                        + " and extra_arguments."));
        return instance;
    }
}
