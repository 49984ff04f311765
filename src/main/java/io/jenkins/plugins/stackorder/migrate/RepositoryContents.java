package io.jenkins.plugins.stackorder.migrate;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.lang.hcl.Attribute;
import io.jenkins.plugins.stackorder.lang.hcl.Block;
import io.jenkins.plugins.stackorder.lang.hcl.Budget;
import io.jenkins.plugins.stackorder.lang.hcl.Dialect;
import io.jenkins.plugins.stackorder.lang.hcl.EvaluationException;
import io.jenkins.plugins.stackorder.lang.hcl.Evaluator;
import io.jenkins.plugins.stackorder.lang.hcl.FileAccess;
import io.jenkins.plugins.stackorder.lang.hcl.Hcl;
import io.jenkins.plugins.stackorder.lang.hcl.HclFile;
import io.jenkins.plugins.stackorder.lang.hcl.LockFile;
import io.jenkins.plugins.stackorder.lang.hcl.Scope;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import io.jenkins.plugins.stackorder.scan.terraform.TerraformCode;
import io.jenkins.plugins.stackorder.scan.tree.DirectoryTree;
import io.jenkins.plugins.stackorder.scan.tree.FileNames;
import io.jenkins.plugins.stackorder.scan.tree.FileTree;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.Glob;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import io.jenkins.plugins.stackorder.support.diagnostic.SourceText;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What is in a repository: its directories of code, their backends, and the tool that they ask for. */
final class RepositoryContents {

    private static final int HEAD_BYTES = 64 << 10;
    private static final Pattern MODULES = Pattern.compile("(^|/)_?modules(/|$)");
    private static final Pattern FIXTURE = Pattern.compile(
            "(^|/)(_*(examples?|samples?|(tests?[-_]?)?fixtures?|test[-_]?data|tests)_*|test/setup|\\.[^/]+)(/|$)");
    private static final Pattern TEST_FILE =
            Pattern.compile(".*(_test\\.go|_spec\\.rb|\\.(tf|tofu)test\\.hcl)|test_.*\\.py");
    private static final Pattern PINNED = Pattern.compile("(?m)^(terraform|opentofu)[ \\t=]+[\"']?([^\\s\"']+)");
    private static final Pattern VERSION = Pattern.compile("v?([0-9]+\\.[0-9]+\\.[0-9]+[\\w.+-]*)");

    /**
     * @param type {@code remote} for a {@code cloud} block
     * @param partial whether the block leaves it to {@code init} to say where the state is
     */
    record Backend(String type, boolean partial, boolean needsWorkspace, Location location) {}

    /** @param version empty when none is asked for */
    record ToolVersion(Tool tool, String version) {}

    private final Tree tree;
    private final SortedMap<String, FileTree.Kind> paths;
    private final SortedSet<String> directories = new TreeSet<>();
    private final SortedMap<String, Backend> backends = new TreeMap<>();
    private final Set<String> calledModules = new HashSet<>();
    private final Set<String> needTofu = new HashSet<>();
    /** The directories named {@code test} that hold tests, and not an environment of that name. */
    private final Set<String> testDirectories = new HashSet<>();

    RepositoryContents(Path root, InitNotes notes) {
        tree = new Tree(new DirectoryTree(root));
        paths = tree.walk(".");
        for (String path : paths.keySet()) {
            if (RepoPath.name(TreePath.parent(path)).matches("test|testing|e2e|spec|integration")
                    && TEST_FILE.matcher(RepoPath.name(path)).matches()) {
                testDirectories.add(TreePath.parent(path));
            }
            try {
                if (FileNames.isCode(path) && hasFile(path)) {
                    readCode(path, notes);
                } else if (RepoPath.name(path).equals(".terraform.lock.hcl") && locksForTofu(path)) {
                    needTofu.add(TreePath.parent(path));
                }
            } catch (DiagnosticException e) {
                e.diagnostics().forEach(problem -> notes.add(problem.location(), problem.message()));
            }
        }
        testDirectories.removeAll(backends.keySet());
        tree.warnings().forEach(problem -> notes.add(problem.location(), problem.message()));
    }

    private void readCode(String path, InitNotes notes) {
        String directory = RepoPath.clean(RepoPath.parent(path));
        directories.add(directory);
        if (path.endsWith(".tofu") || path.endsWith(".tofu.json")) {
            needTofu.add(directory);
        }
        byte[] bytes = read(path, TerraformCode.MAX_FILE_BYTES + 1);
        if (bytes.length > TerraformCode.MAX_FILE_BYTES) {
            throw new DiagnosticException(Location.of(path), "This file is larger than 16 MiB and was not read.");
        }
        HclFile file = Hcl.parse(path, SourceText.decode(bytes));
        file.diagnostics().stream().limit(1).forEach(problem -> notes.add(problem.location(), problem.message()));
        boolean override = RepoPath.name(path).matches("(.*_)?override\\..*");
        for (Block settings : file.body().blocks("terraform", 0)) {
            Stream.concat(settings.body().blocks("backend", 1).stream(), settings.body().blocks("cloud", 0).stream())
                    .forEach(block ->
                            backends.merge(directory, backend(block), (first, next) -> override ? next : first));
        }
        for (Block module : file.body().blocks("module", 1)) {
            module.body()
                    .attribute("source")
                    .flatMap(RepositoryContents::constant)
                    .filter(source -> source.startsWith("./") || source.startsWith("../"))
                    .ifPresent(source -> calledModules.add(RepoPath.clean(directory + "/" + source)));
        }
    }

    private static Backend backend(Block block) {
        String type = block.labels().isEmpty() ? "remote" : block.labels().get(0);
        List<String> needed =
                switch (type) {
                    case "s3" -> List.of("bucket", "key");
                    case "azurerm" -> List.of("container_name", "key");
                    case "gcs" -> List.of("bucket");
                    case "consul" -> List.of("path");
                    default -> List.of();
                };
        boolean partial =
                needed.stream().anyMatch(name -> block.body().attribute(name).isEmpty());
        boolean tagged = block.body().blocks("workspaces", 0).stream()
                .anyMatch(workspaces -> workspaces.body().attribute("name").isEmpty());
        return new Backend(type, partial, tagged, block.location());
    }

    private static Optional<String> constant(Attribute attribute) {
        try {
            return new Evaluator(Scope.EMPTY, FileAccess.NONE, new Budget())
                    .evaluate(attribute.expression())
                    .asString();
        } catch (EvaluationException e) {
            return Optional.empty();
        }
    }

    /** The texts of a constant: its elements, or itself. Nothing if it is no constant. */
    static Optional<List<String>> texts(Attribute attribute, Dialect dialect) {
        try {
            Value value =
                    new Evaluator(Scope.EMPTY, FileAccess.NONE, new Budget(), dialect).evaluate(attribute.expression());
            List<Value> all = value instanceof Value.Sequence list ? list.values() : List.of(value);
            return Optional.of(all.stream()
                            .flatMap(each -> each.asString().stream())
                            .toList())
                    .filter(texts -> texts.size() == all.size());
        } catch (EvaluationException e) {
            return Optional.empty();
        }
    }

    /** What can be read of another tool's file. */
    HclFile parse(String path, InitNotes notes) {
        HclFile file = Hcl.parse(path, SourceText.decode(read(path, TerraformCode.MAX_FILE_BYTES)));
        file.diagnostics().stream().limit(1).forEach(problem -> notes.add(problem.location(), problem.message()));
        return file;
    }

    boolean mentions(String path, String word) {
        return SourceText.decode(read(path, TerraformCode.MAX_FILE_BYTES)).contains(word);
    }

    /** Whether the directory is part of an example or of a test. */
    boolean isFixture(String directory) {
        return FIXTURE.matcher(directory).find()
                || TreePath.enclosing(directory, testDirectories).isPresent();
    }

    /** Every directory with code; the root is {@code .}. */
    SortedSet<String> directories() {
        return directories;
    }

    /** @param names a regular expression */
    List<String> filesMatching(String names) {
        Predicate<String> wanted = Pattern.compile(names).asMatchPredicate();
        return paths.keySet().stream()
                .filter(path -> wanted.test(RepoPath.name(path)) && hasFile(path))
                .toList();
    }

    /** The files of other tools that can be converted, the preferred one first. */
    List<String> foreignConfigs() {
        return Stream.of(".terrateam/config.yml", ".terrateam/config.yaml", "atlantis.yaml", "atlantis.yml")
                .filter(this::hasFile)
                .toList();
    }

    /** The directories that look deployed on their own: no examples, and no modules of others. */
    List<String> rootModules() {
        return directories.stream()
                .filter(directory -> !MODULES.matcher(directory).find() && !isFixture(directory))
                .filter(directory -> backends.containsKey(directory) || !calledModules.contains(directory))
                .toList();
    }

    /** The directories of code that a path names, or that a glob matches by their own path or by a file's. */
    List<String> directoriesMatching(String pattern) {
        if (directories.contains(pattern)) {
            return List.of(pattern);
        }
        try {
            Glob glob = Glob.compile(pattern);
            boolean namesFiles = RepoPath.name(pattern).contains(".");
            return (namesFiles ? paths.keySet() : directories)
                    .stream()
                            .filter(glob::matches)
                            .map(path -> hasDirectory(path) ? path : RepoPath.parent(path))
                            .filter(directories::contains)
                            .distinct()
                            .toList();
        } catch (IllegalArgumentException e) {
            return List.of();
        }
    }

    Optional<Backend> backend(String directory) {
        return Optional.ofNullable(backends.get(directory));
    }

    boolean hasFile(String path) {
        return tree.resolve(path).status() == Tree.Status.FILE;
    }

    boolean hasDirectory(String path) {
        return paths.get(path) == FileTree.Kind.DIRECTORY;
    }

    /** At any depth, and relative to the directory. */
    List<String> filesUnder(String directory) {
        return TreePath.below(directory, paths).entrySet().stream()
                .filter(entry -> entry.getValue() != FileTree.Kind.DIRECTORY)
                .map(entry ->
                        entry.getKey().substring(TreePath.child(directory, "").length()))
                .toList();
    }

    byte[] read(String path, int limit) {
        return tree.read(path, limit);
    }

    /** From the nearest version file at or above the directory, else from its lock file and the names of its files. */
    ToolVersion toolVersion(String directory) {
        Tool likely = needTofu.contains(directory) ? Tool.TOFU : Tool.TERRAFORM;
        for (String at = directory; ; at = RepoPath.parent(at)) {
            Map<Tool, String> pins = new EnumMap<>(Tool.class);
            String prefix = at.isEmpty() ? "" : at + "/";
            PINNED.matcher(String.join(
                            "\n",
                            readStart(prefix + ".tool-versions"),
                            readStart(prefix + ".mise.toml"),
                            readStart(prefix + "mise.toml")))
                    .results()
                    .forEach(pin ->
                            pins.put(pin.group(1).equals("opentofu") ? Tool.TOFU : Tool.TERRAFORM, pin.group(2)));
            Map.of(Tool.TERRAFORM, ".terraform-version", Tool.TOFU, ".opentofu-version")
                    .forEach((tool, name) -> {
                        if (hasFile(prefix + name)) {
                            pins.put(tool, readStart(prefix + name));
                        }
                    });
            if (!pins.isEmpty() || at.isEmpty()) {
                Tool tool = pins.keySet().equals(Set.of(Tool.TOFU)) ? Tool.TOFU : likely;
                return new ToolVersion(tool, exactVersion(pins.getOrDefault(tool, "")));
            }
        }
    }

    /** Empty for {@code latest} and for a constraint. */
    static String exactVersion(String text) {
        Matcher version = VERSION.matcher(text.strip());
        return version.matches() ? version.group(1) : "";
    }

    private boolean locksForTofu(String lockFile) {
        return LockFile.parse(readStart(lockFile)).providers().stream()
                .anyMatch(provider -> provider.address().startsWith("registry.opentofu.org/"));
    }

    private String readStart(String path) {
        return hasFile(path) ? SourceText.requireReadable(path, SourceText.decode(read(path, HEAD_BYTES))) : "";
    }
}
