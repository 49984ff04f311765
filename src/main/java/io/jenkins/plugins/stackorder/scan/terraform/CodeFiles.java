package io.jenkins.plugins.stackorder.scan.terraform;

import io.jenkins.plugins.stackorder.config.ModuleFiles;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.lang.hcl.Block;
import io.jenkins.plugins.stackorder.lang.hcl.Hcl;
import io.jenkins.plugins.stackorder.lang.hcl.HclFile;
import io.jenkins.plugins.stackorder.lang.hcl.Source;
import io.jenkins.plugins.stackorder.scan.tree.FileTree;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import io.jenkins.plugins.stackorder.support.diagnostic.MemoryBudget;
import io.jenkins.plugins.stackorder.support.diagnostic.SourceText;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Parses Terraform and var files, and counts them in the scan's memory for as long as they are held. A file is parsed
 * once however many links lead to it.
 */
final class CodeFiles {
    /** Var files are kept for later stacks until they take this much. */
    private static final long KEPT_VAR_BYTES = 8 << 20;

    private static final int FILE_BYTES = 600;

    private final Tree tree;
    private final ScanWarnings warnings;

    /** Those that several directories may hold. They stay until the scan ends. */
    private final Map<String, Parsed> shared = new HashMap<>();

    private final Map<String, List<MemoryBudget.Share>> byDirectory = new HashMap<>();
    private final Map<String, Parsed> varFiles = new HashMap<>();
    private final Set<String> varFilesInUse = new HashSet<>();
    private final boolean keepsBlocks;
    private long varBytes;

    record Parsed(HclFile file, MemoryBudget.Share memory) {}

    CodeFiles(Tree tree, ScanWarnings warnings, boolean keepsBlocks) {
        this.keepsBlocks = keepsBlocks;
        this.tree = tree;
        this.warnings = warnings;
    }

    /** A file that cannot be read comes back empty. That, like a syntax error, is in its diagnostics, and warns. */
    HclFile shared(String path) {
        return shared.computeIfAbsent(target(path).orElse(path), this::read).file();
    }

    /** It counts until the next stack that does not use it is {@linkplain #endStack done}, or longer. */
    HclFile varFile(String path) {
        String name = target(path).orElse(path);
        varFilesInUse.add(name);
        return varFiles.computeIfAbsent(name, unread -> {
                    long before = tree.memory().held();
                    Parsed file = read(name);
                    varBytes += tree.memory().held() - before;
                    return file;
                })
                .file();
    }

    void endStack() {
        if (varBytes > KEPT_VAR_BYTES) {
            varFiles.entrySet().removeIf(file -> {
                boolean unused = !varFilesInUse.contains(file.getKey());
                if (unused) {
                    file.getValue().memory().release();
                }
                return unused;
            });
            varBytes = 0;
        }
        varFilesInUse.clear();
    }

    /** The code of a directory. It counts until the directory is {@linkplain #release released}. */
    ModuleCode module(String directory, Tool tool) {
        Map<String, HclFile> files = new LinkedHashMap<>();
        List<Parsed> own = new ArrayList<>();
        for (String path : of(directory, tool)) {
            if (target(path).filter(path::equals).isPresent()) {
                own.add(read(path));
                files.put(path, own.get(own.size() - 1).file());
            } else {
                files.put(path, shared(path));
            }
        }
        ModuleCode module = code(directory, files);
        countModuleMemory(
                module,
                own.stream()
                        .map(keepsBlocks ? Parsed::memory : CodeFiles::withoutResources)
                        .toList());
        return module;
    }

    /** The same with further files. Many units run one directory, so its own are parsed once and stay. */
    ModuleCode moduleWith(String directory, Tool tool, List<String> generated) {
        Map<String, String> byName = new HashMap<>();
        of(directory, tool).forEach(path -> byName.put(RepoPath.name(path), path));
        generated.forEach(path -> byName.put(RepoPath.name(path), path));
        Map<String, HclFile> files = new LinkedHashMap<>();
        ModuleFiles.inReadingOrder(byName.keySet(), tool)
                .forEach(name -> files.put(byName.get(name), shared(byName.get(name))));
        return code(directory, files);
    }

    private ModuleCode code(String directory, Map<String, HclFile> files) {
        ModuleCode module = new ModuleCode(directory, files, this::rawText, warnings::add);
        return keepsBlocks ? module.keepingBlocks(files.values()) : module;
    }

    /** Counts a module and its files in the scan's memory budget, until its directory is released. */
    void countModuleMemory(ModuleCode module, List<MemoryBudget.Share> files) {
        List<MemoryBudget.Share> held = byDirectory.computeIfAbsent(module.directory(), absent -> new ArrayList<>());
        MemoryBudget.Share own = tree.memory().share(Location.of(module.directory()));
        held.add(own);
        own.add(module.bytes());
        files.forEach(file -> {
            held.add(file);
            file.moveTo(tree.memory());
        });
    }

    /** Of a module's resources, only those that may read files are held on to. */
    static MemoryBudget.Share withoutResources(Parsed parsed) {
        Source source = parsed.file().source();
        if (!source.file().endsWith(".json")) {
            long dropped = 0;
            int mention = source.text().indexOf("file");
            for (Block block : parsed.file().body().blocks("resource", 2)) {
                if (mention >= 0 && mention < block.range().start()) {
                    mention = source.text().indexOf("file", block.range().start());
                }
                if ((mention < 0 || mention >= block.range().end())
                        && !block.labels().get(0).equals("stackorder_outputs")) {
                    dropped += block.bytes();
                }
            }
            parsed.memory().add(-dropped);
        }
        return parsed.memory();
    }

    /** The file that a path leads to, if that is written in the syntax that the path's own name asks for. */
    Optional<String> target(String path) {
        Tree.Target target = tree.resolve(path);
        boolean sameSyntax = target.path().endsWith(".json") == path.endsWith(".json");
        return target.status() == Tree.Status.FILE && sameSyntax ? Optional.of(target.path()) : Optional.empty();
    }

    /** @throws DiagnosticException if the budget is exceeded */
    static Parsed parse(String path, byte[] bytes, MemoryBudget budget) {
        // Decoding has up to three copies of the text at a time.
        budget.require(Location.of(path), 5L * bytes.length);
        String text = SourceText.decode(bytes);
        MemoryBudget.Share memory = budget.share(Location.of(path));
        // Text that is not ASCII takes two bytes a character, in the source and again in its strings.
        memory.add(FILE_BYTES + (text.length() == bytes.length ? 1L : 3L) * text.length());
        return new Parsed(Hcl.parse(path, text, memory::add), memory);
    }

    void release(String directory) {
        Objects.requireNonNullElse(byDirectory.remove(directory), List.<MemoryBudget.Share>of())
                .forEach(MemoryBudget.Share::release);
    }

    void releaseAll() {
        List.copyOf(byDirectory.keySet()).forEach(this::release);
        Stream.of(shared, varFiles).forEach(files -> {
            files.values().forEach(file -> file.memory().release());
            files.clear();
        });
        varBytes = 0;
    }

    private Parsed read(String path) {
        Parsed parsed;
        try {
            byte[] bytes = tree.read(path, TerraformCode.MAX_FILE_BYTES + 1);
            if (bytes.length > TerraformCode.MAX_FILE_BYTES) {
                throw new DiagnosticException(
                        Location.of(path), "This file is larger than the limit of 16 MiB, so it is skipped. Split it.");
            }
            parsed = parse(path, bytes, tree.memory());
        } catch (DiagnosticException e) {
            tree.memory().check();
            parsed = new Parsed(Hcl.unreadable(e), tree.memory().share(Location.of(path)));
        }
        parsed.file().diagnostics().forEach(warnings::add);
        return parsed;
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
            return new String(tree.read(path, TerraformCode.MAX_FILE_BYTES), StandardCharsets.ISO_8859_1);
        } catch (DiagnosticException e) {
            return "";
        }
    }

    static boolean isOverride(String path) {
        return ModuleFiles.isOverride(RepoPath.name(path));
    }
}
