package io.jenkins.plugins.stackorder.kind.terragrunt;

import io.jenkins.plugins.stackorder.config.StackConfig;
import io.jenkins.plugins.stackorder.config.TerragruntConfig;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.lang.hcl.Attribute;
import io.jenkins.plugins.stackorder.lang.hcl.Expression;
import io.jenkins.plugins.stackorder.lang.hcl.Hcl;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import io.jenkins.plugins.stackorder.scan.ScanContext;
import io.jenkins.plugins.stackorder.scan.terraform.ScanWarnings;
import io.jenkins.plugins.stackorder.scan.terraform.WalkResult;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.Sha256;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Expands the {@code terragrunt.stack.hcl} files as {@code terragrunt stack generate} does, into the scan's tree and not
 * onto the disk.
 */
final class StackFiles {
    static final String NAME = "terragrunt.stack.hcl";
    static final String GENERATED = ".terragrunt-stack";
    private static final int MAX_DEPTH = 20;

    private final ScanContext context;
    private final String root;
    private final SortedMap<String, GeneratedUnit> units = new TreeMap<>();
    private final Map<String, Value> values = new HashMap<>();
    /** For each generated directory, the one of the repository that it is a copy of. */
    private final Map<String, String> copies = new HashMap<>();

    private final SortedSet<String> directories = new TreeSet<>();
    private int components;

    /** What the stack files that come of one in the repository share. */
    private record Expansion(String top, UnitEvaluation evaluation, Set<String> sources) {}

    StackFiles(ScanContext context, String root) {
        this.context = context;
        this.root = root;
    }

    /** Those that are the source of another, or that wait for values, are a catalog's and give no units. */
    void expand(Collection<String> candidates) {
        Map<String, Expansion> expansions = new TreeMap<>();
        Set<String> templates = new HashSet<>();
        for (String directory : candidates) {
            // Its problems are those of a stack file only if it is no template.
            UnitEvaluation trial = evaluation(directory, new ScanWarnings(context.memory()));
            UnitConfiguration file = new UnitConfiguration(trial, absolute(directory, NAME));
            file.blocks("stack", 1)
                    .forEach(block -> block.get("source")
                            .asString()
                            .ifPresent(source ->
                                    templates.add(locate(directory, source).path())));
            if (!waitsForValues(directory, NAME)) {
                expansions.put(
                        directory,
                        new Expansion(directory, evaluation(directory, context.warnings()), new TreeSet<>()));
            }
        }
        expansions.keySet().removeAll(templates);
        expansions.forEach((directory, expansion) -> {
            if (!copies.containsKey(directory)) {
                directories.add(directory);
                expand(expansion, directory, Optional.empty(), 0);
            }
        });
    }

    private UnitEvaluation evaluation(String directory, ScanWarnings warnings) {
        return new UnitEvaluation(
                context, root, context.instances(directory).get(0), new WalkResult(directory, warnings), this);
    }

    /** Whether a file refers to {@code values} and has none beside it. */
    boolean waitsForValues(String directory, String name) {
        if (context.tree().list(directory).containsKey(UnitFile.VALUES_FILE)) {
            return false;
        }
        AtomicBoolean refers = new AtomicBoolean();
        for (Attribute attribute :
                context.code().parse(TreePath.child(directory, name)).body().allAttributes()) {
            attribute.expression().walk((part, bound) -> {
                if (part instanceof Expression.Variable variable
                        && variable.name().equals("values")
                        && !bound.test("values")) {
                    refers.set(true);
                }
            });
        }
        return refers.get();
    }

    private void expand(Expansion expansion, String directory, Optional<UnitFile> injected, int depth) {
        UnitConfiguration file = new UnitConfiguration(expansion.evaluation(), absolute(directory, NAME));
        expansion.sources().add(original(TreePath.child(directory, NAME)));
        Map<String, Map<UnitBlock, String>> byType = new HashMap<>();
        for (String type : List.of("unit", "stack")) {
            Map<String, UnitBlock> byName = new TreeMap<>();
            file.blocks(type, 1).forEach(block -> byName.put(block.name(), block));
            injected.ifPresent(patch -> patch.blocks(type, 1).forEach(block -> byName.put(block.name(), block)));
            Map<UnitBlock, String> targets = new LinkedHashMap<>();
            Map<String, Value> paths = new HashMap<>();
            byName.forEach((name, block) -> target(directory, block).ifPresent(target -> {
                targets.put(block, target);
                paths.put(name, Value.object(Map.of("path", Value.of(absolute(target, ".")))));
            }));
            byType.put(type, targets);
            file.unitFiles().forEach(each -> each.define(type, Value.object(paths)));
        }
        file.unitFiles().forEach(UnitFile::watchReads);
        byType.get("unit").forEach((block, target) -> addUnit(expansion, file, block, target));
        byType.get("stack").forEach((block, target) -> {
            Optional<String> source = copy(directory, block, target, NAME);
            if (source.filter(StackFiles::isRemote).isPresent() || depth == MAX_DEPTH) {
                skip(
                        block,
                        depth == MAX_DEPTH
                                ? "stacks are nested more than " + MAX_DEPTH + " deep. End the recursion."
                                : "its source is not in this repository, and a scan fetches nothing. Declare its units here, or copy the stack into the repository.");
            } else if (source.isPresent()) {
                expansion.sources().add(source.get());
                expand(expansion, target, block.autoinclude(), depth + 1);
            }
        });
    }

    private Optional<String> target(String directory, UnitBlock block) {
        String base = block.is("no_dot_terragrunt_stack", true) ? directory : TreePath.child(directory, GENERATED);
        Optional<String> target = block.get("path")
                .asString()
                .map(path -> UnitEvaluation.relativePath(
                        context.absoluteRoot(), UnitEvaluation.join(absolute(base, "."), path)))
                .filter(path -> !RepoPath.escapesRoot(path)
                        && !TreePath.selfAndAncestors(directory).contains(path));
        if (target.isEmpty()) {
            skip(block, problem(block, "path", "its path is no directory of its own in the repository. Correct it."));
        }
        return target;
    }

    private static String problem(UnitBlock block, String setting, String otherwise) {
        return block.get(setting)
                .firstUnknown()
                .map(unknown -> "its " + setting + " is not known, because " + unknown.reason()
                        + ". Write it from locals and path functions, or give the value in env.")
                .orElse(otherwise);
    }

    private void skip(UnitBlock block, String why) {
        context.warnings().addForCause(why, block.location(), "\"" + block.name() + "\" is not in the graph: " + why);
    }

    /** Returns the source: its address, or the directory of the repository that was copied. */
    private Optional<String> copy(String directory, UnitBlock block, String target, String needed) {
        if (++components > 50_000) {
            throw new DiagnosticException(
                    block.location(), "The stack files declare more than 50,000 units and stacks, which is the limit.");
        }
        Tree tree = context.tree();
        String written = block.get("source").asString().orElse(block.knownPrefix("source"));
        Tree.Target source = locate(directory, written);
        boolean local = block.get("source").asString().isPresent() && source.status() == Tree.Status.DIRECTORY;
        if (local
                ? Stream.of(needed, needed + ".json").noneMatch(tree.list(source.path())::containsKey)
                : !isRemote(written)) {
            skip(
                    block,
                    problem(
                            block,
                            "source",
                            "its source has no " + needed + ". Point it at a directory that has one."));
            return Optional.empty();
        }
        if (local) {
            copies.put(target, original(source.path()));
            int prefix = TreePath.child(source.path(), "").length();
            tree.walk(source.path()).keySet().stream()
                    .filter(file -> tree.resolve(file).status() == Tree.Status.FILE)
                    .forEach(file -> tree.addCopy(target + "/" + file.substring(prefix), file));
        } else if (needed.equals(TerragruntConfig.UNIT_FILE)) {
            tree.addEmptyFile(target + "/" + needed, block.location());
        }
        if (block.sets("values")) {
            values.put(target + "/" + UnitFile.VALUES_FILE, block.get("values"));
            tree.addEmptyFile(target + "/" + UnitFile.VALUES_FILE, block.location());
        }
        return Optional.of(local ? copies.get(target) : written);
    }

    private static boolean isRemote(String source) {
        return !source.startsWith("file://") && Unit.REMOTE.matcher(source).matches();
    }

    private Tree.Target locate(String directory, String source) {
        String path = UnitEvaluation.join(
                absolute(directory, "."), source.replaceFirst("^file://", "").split("\\?", 2)[0]);
        return context.tree().resolve(UnitEvaluation.relativePath(context.absoluteRoot(), path));
    }

    private void addUnit(Expansion expansion, UnitConfiguration file, UnitBlock block, String target) {
        if (units.containsKey(target)) {
            skip(block, "the unit at " + units.get(target).location() + " has the same path. Give each its own.");
            return;
        }
        copy(expansion.evaluation().relative(file.directory()), block, target, TerragruntConfig.UNIT_FILE)
                .ifPresent(source -> {
                    Set<String> inputs = new TreeSet<>(expansion.sources());
                    expansion.evaluation().walkResult().watches().forEach(watch -> inputs.add(original(watch.path())));
                    inputs.removeIf(StackFiles::isGenerated);
                    inheritSettings(expansion.top(), target);
                    context.memory().hold(block.location(), 500 + 50L * inputs.size());
                    units.put(
                            target,
                            new GeneratedUnit(
                                    block.location(),
                                    source,
                                    !copies.containsKey(target),
                                    block.get("values"),
                                    block.autoinclude(),
                                    List.copyOf(inputs),
                                    digest(expansion.evaluation(), block, source),
                                    expansion.top()));
                });
    }

    /** The settings beside a stack file hold for those of its units that bring none. */
    private void inheritSettings(String top, String target) {
        Tree tree = context.tree();
        String settings = TreePath.child(top, StackConfig.FILE_NAME);
        if (tree.resolve(settings).status() == Tree.Status.FILE
                && !tree.list(target).containsKey(StackConfig.FILE_NAME)) {
            tree.addCopy(target + "/" + StackConfig.FILE_NAME, settings);
        }
    }

    /** A variable of the build can make more of a change than the scan sees, and so can the code of an autoinclude. */
    private String digest(UnitEvaluation evaluation, UnitBlock block, String source) {
        List<Value> parts = new ArrayList<>(List.of(Value.of(source), block.get("source"), block.get("values")));
        String patch = block.autoinclude().map(UnitFile::text).orElse("");
        parts.add(Value.of(patch));
        block.autoinclude().ifPresent(file -> parts.add(file.surroundings()));
        Value all = Value.tuple(parts);
        if (all.firstUnknown().isPresent()
                || evaluation.hasAssumedUnsetVariable()
                || patch.matches("(?s).*(file|read_|run_cmd|get_env).*")) {
            return "";
        }
        return Sha256.of(Hcl.json(all).replace(context.absoluteRoot(), "").getBytes(StandardCharsets.UTF_8));
    }

    private String absolute(String directory, String name) {
        return UnitEvaluation.join(context.absoluteRoot(), directory + "/" + name);
    }

    static boolean isGenerated(String path) {
        return ("/" + path + "/").contains("/" + GENERATED + "/");
    }

    /** The path of the repository that a generated one is a copy of; any other as it is. */
    String original(String path) {
        return TreePath.enclosing(path, copies.keySet())
                .map(copy -> TreePath.join(copies.get(copy), path.substring(copy.length())))
                .orElse(path);
    }

    SortedMap<String, GeneratedUnit> units() {
        return units;
    }

    /** Whether the directory is in a source that units or stacks are copied from. */
    Predicate<String> inSource() {
        Set<String> sources = Set.copyOf(copies.values());
        return directory -> !units.containsKey(directory)
                && TreePath.enclosing(directory, sources).isPresent();
    }

    /** What a generated {@code terragrunt.values.hcl} holds. */
    Optional<Value> valuesIn(String file) {
        return Optional.ofNullable(values.get(file));
    }

    /** Where {@code terragrunt stack generate} runs for a unit. It takes in the stack files below too. */
    String generatedFrom(GeneratedUnit unit) {
        return TreePath.selfAndAncestors(unit.stackFile()).stream()
                .filter(directories::contains)
                .reduce((inner, outer) -> outer)
                .orElseThrow();
    }
}
