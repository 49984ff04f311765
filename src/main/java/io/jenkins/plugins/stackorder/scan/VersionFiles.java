package io.jenkins.plugins.stackorder.scan;

import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.graph.WatchPath;
import io.jenkins.plugins.stackorder.scan.terraform.ScannedCode;
import io.jenkins.plugins.stackorder.scan.tree.FileTree;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import io.jenkins.plugins.stackorder.support.diagnostic.SourceText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The files by which version managers, such as tfenv, tofuenv, tenv, asdf and mise, choose a stack's tool. */
final class VersionFiles {
    private static final List<String> FOR_ANY_TOOL = List.of(".tool-versions", "mise.toml", ".mise.toml");
    private static final int LARGEST = 64 << 10;

    private final Tree tree;
    private final Map<String, String> texts = new HashMap<>();
    private final Map<List<String>, List<WatchPath>> found = new HashMap<>();

    VersionFiles(Tree tree) {
        this.tree = tree;
    }

    /** Those of the nearest directory, at or above the stack's, that names a version of the tool or of its wrapper. */
    List<WatchPath> of(ScannedCode stack) {
        StackSettings settings = stack.instance().settings();
        List<WatchPath> watches =
                new ArrayList<>(nearest(settings.path(), settings.tool() == Tool.TOFU ? "opentofu" : "terraform"));
        StackSource.of(stack.kindData())
                .flatMap(StackSource::wrapper)
                .ifPresent(program -> watches.addAll(nearest(settings.path(), program)));
        return watches;
    }

    private List<WatchPath> nearest(String directory, String program) {
        List<WatchPath> watches = found.get(List.of(directory, program));
        if (watches == null) {
            watches = in(directory, program);
            if (watches.isEmpty() && !directory.equals(TreePath.ROOT)) {
                return nearest(TreePath.parent(directory), program);
            }
            found.put(List.of(directory, program), watches);
        }
        return watches;
    }

    private List<WatchPath> in(String directory, String program) {
        Tree.Target place = tree.resolve(directory);
        if (place.status() != Tree.Status.DIRECTORY) {
            return List.of();
        }
        List<WatchPath> watches = new ArrayList<>();
        Map<String, FileTree.Kind> names = tree.list(place.path());
        for (String name : Lists.concat(List.of("." + program + "-version"), FOR_ANY_TOOL)) {
            String file = names.containsKey(name) ? TreePath.child(place.path(), name) : "";
            if (!file.isEmpty() && (!FOR_ANY_TOOL.contains(name) || pins(file, program))) {
                watches.add(new WatchPath(file, null, WatchPath.TOOL_VERSION, Location.of(file)));
            }
        }
        return watches;
    }

    private boolean pins(String file, String program) {
        String text = texts.computeIfAbsent(
                file,
                absent -> tree.resolve(file).status() == Tree.Status.FILE
                        ? SourceText.decode(tree.read(file, LARGEST))
                        : "");
        return text.lines()
                .map(line -> line.strip().split("[\\s=]", 2)[0].replaceAll("[\"'\\[\\]]", ""))
                .anyMatch(name -> !name.startsWith("#") && name.matches("(.*[/:.])?" + program));
    }
}
