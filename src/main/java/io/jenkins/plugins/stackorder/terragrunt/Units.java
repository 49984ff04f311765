package io.jenkins.plugins.stackorder.terragrunt;

import io.jenkins.plugins.stackorder.config.Glob;
import io.jenkins.plugins.stackorder.config.RepoPath;
import io.jenkins.plugins.stackorder.config.StackConfig;
import io.jenkins.plugins.stackorder.config.StackInstance;
import io.jenkins.plugins.stackorder.config.Terragrunt;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.diagnostic.Location;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.scan.StackSource;
import io.jenkins.plugins.stackorder.scan.Terrain;
import io.jenkins.plugins.stackorder.scan.tree.FileNames;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the Terragrunt units under {@code terragrunt.root}. */
public final class Units implements StackSource {
    @Override
    public boolean reads(String path) {
        return RepoPath.name(path).equals(FileNames.UNIT) || RepoPath.name(path).equals("terragrunt.stack.hcl");
    }

    @Override
    public Found find(Terrain terrain) {
        Terragrunt settings = terrain.config().terragrunt().orElse(null);
        if (settings == null) {
            return Found.NOTHING;
        }
        String root = terrain.tree().resolve(settings.root().value()).path();
        Set<String> directories = TreePath.below(root, terrain.files()).keySet().stream()
                .filter(path -> RepoPath.name(path).equals(FileNames.UNIT)
                        && terrain.tree().resolve(path).status() == Tree.Status.FILE)
                .map(TreePath::parent)
                .collect(Collectors.toCollection(TreeSet::new));
        if (directories.isEmpty()) {
            terrain.warnings()
                    .add(
                            settings.root().location(),
                            "terragrunt.root: There is no " + FileNames.UNIT + " in or below "
                                    + settings.root().value()
                                    + ". Write the directory from the root of the repository.");
        }
        List<Unit> candidates = directories.stream()
                .filter(directory ->
                        !Glob.anyMatches(terrain.config().discovery().exclude(), directory))
                .filter(directory -> TreePath.lineage(directory).stream()
                        .noneMatch(above -> Glob.anyMatches(settings.exclude(), above)))
                .filter(directory -> !directory.equals(TreePath.ROOT))
                .map(directory -> new Unit(terrain, root, instance(terrain, directory)))
                .toList();
        Set<String> included =
                candidates.stream().flatMap(unit -> unit.included().stream()).collect(Collectors.toSet());
        if (directories.contains(TreePath.ROOT) && !included.contains(FileNames.UNIT)) {
            terrain.warnings()
                    .add(
                            Location.of(FileNames.UNIT),
                            "The root of the repository cannot be a stack. Move this unit into a directory.");
        }
        List<Unit> units = candidates.stream()
                .filter(unit -> !included.contains(unit.key() + "/" + FileNames.UNIT) || unit.hasCode())
                .filter(unit -> !unit.isExcluded())
                .toList();
        Set<String> keys = units.stream().map(Unit::key).collect(Collectors.toSet());
        return new Found(units.stream().map(unit -> unit.examine(keys)).toList(), directories);
    }

    private static StackInstance instance(Terrain terrain, String directory) {
        StackInstance instance = terrain.instances(directory).get(0);
        if (!instance.settings().instance().isEmpty()) {
            throw new DiagnosticException(
                    Location.of(directory + "/" + StackConfig.FILE_NAME),
                    "A Terragrunt unit is one stack, with no instances and no workspace. Make a unit for each.");
        }
        Stream.concat(instance.backendConfig().stream(), instance.varFiles().stream())
                .filter(entry -> RepoPath.name(entry.location().file()).equals(StackConfig.FILE_NAME))
                .forEach(entry -> terrain.warnings()
                        .add(
                                entry.location(),
                                "backend_config and var_files have no effect on a Terragrunt unit. Use remote_state"
                                        + " and extra_arguments."));
        return instance;
    }
}
