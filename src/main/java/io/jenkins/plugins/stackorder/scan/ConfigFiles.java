package io.jenkins.plugins.stackorder.scan;

import io.jenkins.plugins.stackorder.config.ProjectsFile;
import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.config.StackConfig;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.lang.yaml.YamlFile;
import io.jenkins.plugins.stackorder.scan.terraform.ScanWarnings;
import io.jenkins.plugins.stackorder.scan.tree.FileTree;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;

/** Reads {@code stackorder.yaml} and {@code .stackorder.yaml} from a tree. */
final class ConfigFiles {
    private final Tree tree;
    private final ScanWarnings warnings;

    ConfigFiles(Tree tree, ScanWarnings warnings) {
        this.tree = tree;
        this.warnings = warnings;
    }

    RootConfig root() {
        ProjectsFile projects = projects();
        RootConfig config = read(
                        TreePath.ROOT,
                        RootConfig.FILE_NAME,
                        StackConfig.FILE_NAME,
                        (file, bytes) -> RootConfig.parse(file, bytes, projects))
                .orElseGet(() -> RootConfig.of(projects));
        projects.terragrunt()
                .filter(unused -> !config.terragrunt().equals(Optional.of(unused)))
                .ifPresent(unused -> warnings.add(
                        unused.root().location(),
                        "terragrunt: The one in " + RootConfig.FILE_NAME + " counts. Remove one of them."));
        return config;
    }

    private ProjectsFile projects() {
        if (!tree.list(TreePath.ROOT).containsKey(ProjectsFile.FILE_NAME)) {
            String longName = ProjectsFile.FILE_NAME.replace(".yml", ".yaml");
            if (tree.list(TreePath.ROOT).containsKey(longName) && holdsProjects(longName)) {
                warnings.add(
                        Location.of(longName),
                        "This file is not read: the list of projects is named " + ProjectsFile.FILE_NAME
                                + ". Rename it.");
            }
            return ProjectsFile.NONE;
        }
        List<Diagnostic> found = new ArrayList<>();
        ProjectsFile projects = ProjectsFile.parse(tree.read(ProjectsFile.FILE_NAME, YamlFile.MAX_BYTES + 1), found);
        found.forEach(warnings::add);
        return projects;
    }

    /** The name is a common one, so it may be a file of something else. */
    private boolean holdsProjects(String file) {
        try {
            return !ProjectsFile.parse(tree.read(file, YamlFile.MAX_BYTES + 1), new ArrayList<>())
                    .equals(ProjectsFile.NONE);
        } catch (DiagnosticException e) {
            return false;
        }
    }

    StackConfig stack(String directory) {
        return read(directory, StackConfig.FILE_NAME, RootConfig.FILE_NAME, StackConfig::parse)
                .orElse(StackConfig.EMPTY);
    }

    /** It may be a stack, and so have the files of both levels. */
    private boolean isRootWithCode(String directory) {
        Set<String> names = tree.list(TreePath.ROOT).keySet();
        return directory.equals(TreePath.ROOT)
                && (names.contains(RootConfig.FILE_NAME) || names.contains(ProjectsFile.FILE_NAME))
                && names.stream().anyMatch(StackSource::isCode);
    }

    /** A file with a slightly wrong name stops the scan: going on with the defaults would drop its rules unseen. */
    private <T> Optional<T> read(
            String directory, String name, String otherLevel, BiFunction<String, byte[], T> parser) {
        String real = tree.resolve(directory).path();
        Map<String, FileTree.Kind> entries = tree.list(real);
        boolean present = entries.containsKey(name);
        String shortName = name.replace(".yaml", ".yml");
        for (String wrong : List.of(shortName, otherLevel, otherLevel.replace(".yaml", ".yml"))) {
            if (entries.containsKey(wrong) && !(wrong.equals(otherLevel) && isRootWithCode(directory))) {
                Location location = Location.of(TreePath.child(directory, wrong));
                String message = "This file is not read: here the configuration file is named " + name + ".";
                if (!present && wrong.equals(shortName)) {
                    throw new DiagnosticException(location, message + " Rename it.");
                }
                warnings.add(location, message + (present ? " Move its settings there." : " Rename it."));
            }
        }
        String file = TreePath.child(directory, name);
        return present ? Optional.of(parser.apply(file, tree.read(file, YamlFile.MAX_BYTES + 1))) : Optional.empty();
    }
}
