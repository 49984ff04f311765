package io.jenkins.plugins.stackorder.kind.terragrunt;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.StackInstance;
import io.jenkins.plugins.stackorder.config.TerragruntConfig;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.graph.WatchPath;
import io.jenkins.plugins.stackorder.lang.hcl.Budget;
import io.jenkins.plugins.stackorder.lang.hcl.HclFile;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import io.jenkins.plugins.stackorder.scan.ScanContext;
import io.jenkins.plugins.stackorder.scan.terraform.RootModule;
import io.jenkins.plugins.stackorder.scan.terraform.WalkResult;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What the files of one unit share while they are evaluated. Paths are absolute, as Terragrunt's are. */
final class UnitEvaluation {
    private final ScanContext context;
    private final String absoluteRoot;
    private final String root;
    private final StackFiles stackFiles;
    private final StackInstance stack;
    private final WalkResult walkResult;
    private final Budget budget = new Budget();
    private final Map<String, Value> values = new HashMap<>();
    private final List<UnitConfiguration> read = new ArrayList<>();
    private boolean assumedUnsetVariable;

    /** @param root the directory that holds all units, relative to the repository root */
    UnitEvaluation(
            ScanContext context, String root, StackInstance stack, WalkResult walkResult, StackFiles stackFiles) {
        this.stackFiles = stackFiles;
        this.context = context;
        this.absoluteRoot = context.absoluteRoot();
        this.root = root;
        this.stack = stack;
        this.walkResult = walkResult;
    }

    static String join(String directory, String path) {
        return RepoPath.clean(Tree.isAbsolute(path) ? path : directory + "/" + path);
    }

    /** The relative path from one directory to another. */
    static String relativePath(String from, String to) {
        List<String> start = segments(from);
        List<String> end = segments(to);
        int shared = 0;
        while (shared < start.size() && shared < end.size() && start.get(shared).equals(end.get(shared))) {
            shared++;
        }
        return RepoPath.clean("../".repeat(start.size() - shared) + String.join("/", end.subList(shared, end.size())));
    }

    private static List<String> segments(String path) {
        return Stream.of(path.split("/")).filter(name -> !name.isEmpty()).toList();
    }

    String absoluteRoot() {
        return absoluteRoot;
    }

    String unitDirectory() {
        return join(absoluteRoot, stack.settings().path());
    }

    /** It starts with {@code ..} for a path outside the repository. */
    String relative(String path) {
        return relativePath(absoluteRoot, path);
    }

    Tree.Target resolve(String path) {
        return context.tree().resolve(relative(path));
    }

    /** The path itself, or for a directory its {@code terragrunt.hcl}. */
    String configurationFile(String path) {
        return resolve(path).status() == Tree.Status.DIRECTORY
                ? join(path, unitFileIn(context.tree(), resolve(path).path()))
                : path;
    }

    /** The name of the configuration of a unit's directory, which may be written as JSON. */
    static String unitFileIn(Tree tree, String directory) {
        Set<String> names = tree.list(directory).keySet();
        return names.contains(TerragruntKind.JSON_UNIT_FILE) && !names.contains(TerragruntConfig.UNIT_FILE)
                ? TerragruntKind.JSON_UNIT_FILE
                : TerragruntConfig.UNIT_FILE;
    }

    Optional<Value> generatedValues(String file) {
        return stackFiles.valuesIn(relative(file));
    }

    /** Whether {@code stackorder.yaml} itself keeps the directory out of the graph. */
    boolean isExcludedBySettings(String directory) {
        return context.config()
                .terragrunt()
                .filter(settings -> UnitScanner.isExcluded(context, settings, directory))
                .isPresent();
    }

    /** Nothing unless a stack file declares the unit. */
    Optional<GeneratedUnit> generated() {
        return Optional.ofNullable(stackFiles.units().get(stack.key()));
    }

    HclFile parse(String path) {
        return context.code().parse(relative(path));
    }

    RootModule filesFrom(String directory) {
        return new RootModule(context.tree(), relative(directory), absoluteRoot);
    }

    Optional<String> variable(String name) {
        String value = stack.settings().env().getOrDefault(Mode.PLAN, Map.of()).get(name);
        assumedUnsetVariable |= value == null;
        return Optional.ofNullable(value);
    }

    /** Whether the evaluation so far has taken a default that a variable of the build can override. */
    boolean hasAssumedUnsetVariable() {
        return assumedUnsetVariable;
    }

    Budget budget() {
        return budget;
    }

    WalkResult walkResult() {
        return walkResult;
    }

    /** What {@code read_terragrunt_config} gives for a file that exists. */
    Value readConfig(String file, Location at) {
        Value value = values.get(file);
        if (value == null) {
            values.put(file, new Value.Unknown(relative(file) + " reads itself", at));
            UnitConfiguration configuration = new UnitConfiguration(this, file);
            read.add(configuration);
            value = configuration.value();
            values.put(file, value);
        }
        return value;
    }

    /** The files that {@code read_terragrunt_config} has read so far. */
    List<UnitConfiguration> configurationsRead() {
        return read;
    }

    void watch(String path, String cause, Location location) {
        walkResult.watch(resolve(path), cause, location);
    }

    /**
     * Warns of a path that is not known, and watches all that it could be.
     *
     * @param start the text that it surely starts with
     */
    void watchUnknownPath(String what, String directory, String start, Value.Unknown cause, Location location) {
        String known = start.substring(0, start.lastIndexOf('/') + 1);
        Tree.Target scope = resolve(join(directory, known));
        if (!known.isEmpty() && !scope.inside()) {
            return;
        }
        String watched = known.isEmpty() ? root : scope.path();
        walkResult.watch(new WatchPath(watched, null, what, location));
        walkResult.warn(
                location,
                "The path of " + what + " is not known",
                cause,
                "So any change " + (watched.equals(TreePath.ROOT) ? "" : "in " + watched + " ")
                        + "affects the unit. Write the path from locals and path functions, or give the value in env.");
    }
}
