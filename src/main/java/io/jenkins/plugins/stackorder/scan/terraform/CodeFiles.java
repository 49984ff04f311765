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
import io.jenkins.plugins.stackorder.scan.tree.ReadAhead;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import java.lang.ref.SoftReference;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Parses Terraform and var files. A file is parsed once however many links lead to it, while memory lasts. */
final class CodeFiles {
    private final Tree tree;
    private final Warnings warnings;
    private final Map<String, SoftReference<HclFile>> parsed = new HashMap<>();
    private ReadAhead<HclFile> ahead;

    CodeFiles(Tree tree, Warnings warnings) {
        ahead = tree.readAhead(List.of(), CodeFiles::parse);
        this.tree = tree;
        this.warnings = warnings;
    }

    /** A file that cannot be read comes back empty. That, like a syntax error, is in its diagnostics, and warns. */
    HclFile parse(String path) {
        Tree.Target target = tree.resolve(path);
        boolean sameSyntax = target.path().endsWith(".json") == path.endsWith(".json");
        String name = target.status() == Tree.Status.FILE && sameSyntax ? target.path() : path;
        HclFile file = parsed.containsKey(name) ? parsed.get(name).get() : null;
        if (file == null) {
            file = ahead.take(name).orElseGet(() -> read(name));
            parsed.put(name, new SoftReference<>(file));
            file.diagnostics().forEach(warnings::add);
        }
        return file;
    }

    private static HclFile parse(String path, byte[] bytes) {
        return Hcl.parse(path, SourceText.decode(path, bytes));
    }

    void expect(List<String> directories, Tool tool) {
        List<String> paths = new ArrayList<>();
        directories.forEach(directory -> paths.addAll(of(directory, tool)));
        ahead = tree.readAhead(paths, CodeFiles::parse);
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
        Map<String, FileTree.Kind> entries = tree.list(directory);
        List<String> files = entries.keySet().stream()
                .filter(name -> entries.get(name) != FileTree.Kind.DIRECTORY)
                .toList();
        return ModuleFiles.inReadingOrder(files, tool).stream()
                .map(name -> TreePath.child(directory, name))
                .toList();
    }

    /** The start of a file as text, whatever its encoding; empty if it cannot be read. */
    String rawText(String path) {
        try {
            return new String(tree.read(path, Codebase.MAX_FILE_BYTES), StandardCharsets.ISO_8859_1);
        } catch (DiagnosticException e) {
            return "";
        }
    }

    static boolean isTofu(String name) {
        return name.endsWith(".tofu") || name.endsWith(".tofu.json");
    }

    static boolean isOverride(String path) {
        return ModuleFiles.isOverride(RepoPath.name(path));
    }
}
