package io.jenkins.plugins.stackorder.scan.terraform;

import io.jenkins.plugins.stackorder.config.ModuleFiles;
import io.jenkins.plugins.stackorder.config.RepoPath;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.diagnostic.Location;
import io.jenkins.plugins.stackorder.diagnostic.SourceText;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.hcl.Hcl;
import io.jenkins.plugins.stackorder.hcl.HclFile;
import io.jenkins.plugins.stackorder.scan.tree.FileTree;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import java.lang.ref.SoftReference;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Parses Terraform and var files. A file is parsed once however many links lead to it, while memory lasts. */
final class CodeFiles {
    private final Tree tree;
    private final Warnings warnings;
    private final Map<String, SoftReference<HclFile>> parsed = new HashMap<>();

    CodeFiles(Tree tree, Warnings warnings) {

        this.tree = tree;
        this.warnings = warnings;
    }

    /** A file that cannot be read comes back empty. That, like a syntax error, is in its diagnostics, and warns. */
    HclFile parse(String path) {
        String name = target(path).orElse(path);
        HclFile file = parsed.containsKey(name) ? parsed.get(name).get() : null;
        if (file == null) {
            file = read(name);
            parsed.put(name, new SoftReference<>(file));
            file.diagnostics().forEach(warnings::add);
        }
        return file;
    }

    /** The file that a path leads to, if that is written in the syntax that the path's own name asks for. */
    Optional<String> target(String path) {
        Tree.Target target = tree.resolve(path);
        boolean sameSyntax = target.path().endsWith(".json") == path.endsWith(".json");
        return target.status() == Tree.Status.FILE && sameSyntax ? Optional.of(target.path()) : Optional.empty();
    }

    static HclFile parse(String path, byte[] bytes) {
        return Hcl.parse(path, SourceText.decode(path, bytes));
    }

    void forget(String directory) {
        tree.list(directory).keySet().forEach(name -> parsed.remove(TreePath.child(directory, name)));
    }

    private HclFile read(String path) {
        try {
            byte[] bytes = tree.read(path, Codebase.MAX_FILE_BYTES + 1);
            if (bytes.length > Codebase.MAX_FILE_BYTES) {
                throw new DiagnosticException(
                        Location.of(path), "This file is larger than the limit of 16 MiB, so it is skipped. Split it.");
            }
            return parse(path, bytes);
        } catch (DiagnosticException e) {
            HclFile empty = Hcl.parse("", "");
            return new HclFile(empty.source(), empty.body(), e.diagnostics());
        }
    }

    /** The files of a module in the order in which the tool loads them: by name, with override files last. */
    List<String> of(String directory, Tool tool) {
        List<String> names = new ArrayList<>();
        tree.list(directory).forEach((name, kind) -> {
            if (kind != FileTree.Kind.DIRECTORY) {
                names.add(name);
            }
        });
        List<String> paths = ModuleFiles.inReadingOrder(names, tool);
        paths.replaceAll(name -> TreePath.child(directory, name));
        return paths;
    }

    /** The start of a file as text, whatever its encoding; empty if it cannot be read. */
    String rawText(String path) {
        try {
            return new String(tree.read(path, Codebase.MAX_FILE_BYTES), StandardCharsets.ISO_8859_1);
        } catch (DiagnosticException e) {
            return "";
        }
    }

    static boolean isOverride(String path) {
        return ModuleFiles.isOverride(RepoPath.name(path));
    }
}
