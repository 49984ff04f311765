package io.jenkins.plugins.stackorder.migrate;

import com.fasterxml.jackson.databind.node.TextNode;
import io.jenkins.plugins.stackorder.config.ProjectsFile;
import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.config.StackConfig;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.lang.hcl.Body;
import io.jenkins.plugins.stackorder.lang.yaml.YamlFile;
import io.jenkins.plugins.stackorder.support.Glob;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What Terragrunt units, or a {@code projects.yml}, change about the configuration that is written. */
record TerragruntDetector(RepositoryContents contents, InitNotes notes) {
    /** @param plain the files for the rest of the code */
    Map<String, String> addTo(Supplier<Map<String, String>> plain) {
        List<String> all = contents.filesMatching("terragrunt\\.(hcl|hcl\\.json|stack\\.hcl)").stream()
                .map(TreePath::parent)
                .distinct()
                .toList();
        Set<String> catalogs = catalogs();
        List<String> units = all.stream()
                .filter(directory -> !contents.isFixture(directory)
                        && TreePath.enclosing(directory, catalogs).isEmpty())
                .toList();
        boolean projects = contents.hasFile(ProjectsFile.FILE_NAME) && projectsFileDefinesStacks();
        if (units.isEmpty() && !projects) {
            return plain.get();
        }
        // The code that units run looks like stacks with no backend, or with an empty one.
        boolean others = contents.rootModules().stream()
                .anyMatch(directory -> !all.contains(directory)
                        && contents.backend(directory)
                                .filter(backend -> !backend.partial())
                                .isPresent());
        String root = units.stream().findFirst().map(TreePath::selfAndAncestors).orElse(List.of()).stream()
                .filter(above -> units.stream()
                        .allMatch(unit -> TreePath.selfAndAncestors(unit).contains(above)))
                .findFirst()
                .orElse(TreePath.ROOT);
        Map<String, String> files = new LinkedHashMap<>(others ? plain.get() : withoutPlainStacks(root));
        if (projects) {
            notes.add(Location.of(ProjectsFile.FILE_NAME), "This file is read as it is, so nothing of it was copied.");
        } else {
            addSettings(files, root, all, units, catalogs);
        }
        if (!units.isEmpty() && contents.toolVersion(root).tool() == Tool.TERRAFORM) {
            notes.add(
                    Location.of(RootConfig.FILE_NAME),
                    "Terragrunt runs the program that tool names, terraform by default. For OpenTofu, set \"tool: tofu\".");
        }
        return files;
    }

    /**
     * The directories that stack files take their units from. What lies there and is not in use, or no longer, must not
     * become a stack.
     */
    private Set<String> catalogs() {
        Set<String> catalogs = new TreeSet<>();
        for (String file : contents.filesMatching("terragrunt\\.stack\\.hcl")) {
            String directory = TreePath.parent(file);
            if (contents.isFixture(directory)) {
                continue;
            }
            PathFunctions functions = new PathFunctions(contents, directory, directory);
            Body body = contents.parse(file, notes).body();
            Stream.of("unit", "stack")
                    .flatMap(type -> body.blocks(type, 1).stream())
                    .flatMap(block -> functions.path(block, "source").stream())
                    .filter(contents::hasDirectory)
                    .map(TreePath::parent)
                    .filter(catalog -> !TreePath.selfAndAncestors(directory).contains(catalog))
                    .forEach(catalogs::add);
        }
        catalogs.forEach(catalog -> notes.add(
                Location.of(catalog),
                "Stack files take their units from this directory, so nothing in it is a stack."));
        return catalogs;
    }

    /** @param all the units and the fixtures that look like units */
    private void addSettings(
            Map<String, String> files, String root, List<String> all, List<String> units, Set<String> catalogs) {
        AtlantisLocals locals = new AtlantisLocals(contents, units, notes);
        Set<String> exclude = new TreeSet<>(locals.skipped());
        catalogs.stream()
                .filter(catalog -> TreePath.selfAndAncestors(catalog).contains(root))
                .forEach(exclude::add);
        all.stream()
                .map(TreePath::selfAndAncestors)
                .filter(lineage -> lineage.contains(root))
                .flatMap(lineage ->
                        lineage.stream().filter(contents::isFixture).reduce((inner, outer) -> outer).stream())
                .forEach(exclude::add);
        StringBuilder text = new StringBuilder(
                files.remove(RootConfig.FILE_NAME) + "terragrunt:\n  root: " + new TextNode(root) + "\n");
        text.append(exclude.isEmpty() ? "" : "  exclude:\n");
        exclude.forEach(directory -> text.append("    - ")
                .append(new TextNode(Glob.escape(directory)))
                .append('\n'));
        locals.watches().forEach((unit, watch) -> {
            String file = TreePath.child(unit, StackConfig.FILE_NAME);
            files.put(file, SettingsYaml.yaml(Map.of("watch", watch)));
            if (contents.hasFile(file)) {
                notes.add(Location.of(file), "This file was kept. See that it sets watch.");
            }
        });
        files.put(RootConfig.FILE_NAME, text.toString());
    }

    private Map<String, String> withoutPlainStacks(String root) {
        contents.foreignConfigs()
                .forEach(file -> notes.add(
                        Location.of(file),
                        "This file was not converted, as no plain stack was found. Put its approvals and teams under apply in "
                                + RootConfig.FILE_NAME + " before you apply."));
        return Map.of(RootConfig.FILE_NAME, SettingsYaml.yaml(SettingsYaml.root(contents.toolVersion(root))));
    }

    private boolean projectsFileDefinesStacks() {
        ProjectsFile file =
                ProjectsFile.parse(contents.read(ProjectsFile.FILE_NAME, YamlFile.MAX_BYTES + 1), new ArrayList<>());
        return file.terragrunt().isPresent() || !file.projects().isEmpty();
    }
}
