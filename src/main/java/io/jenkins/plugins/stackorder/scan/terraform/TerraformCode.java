package io.jenkins.plugins.stackorder.scan.terraform;

import io.jenkins.plugins.stackorder.config.ModuleFiles;
import io.jenkins.plugins.stackorder.config.StackInstance;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.Edge;
import io.jenkins.plugins.stackorder.graph.ModuleNode;
import io.jenkins.plugins.stackorder.graph.Node;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.lang.hcl.HclFile;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The Terraform code of a repository. Each directory is read once for all the stacks that use it. */
@Restricted(NoExternalUse.class)
public final class TerraformCode {
    public static final int MAX_FILE_BYTES = 16 << 20;
    /** The caller's variable that lists, between commas, its {@code TF_VAR_} variables that hold a credential. */
    public static final String SECRET_VARIABLES = "STACKORDER_SECRET_VARIABLES";

    private final Tree tree;
    private final String absoluteRoot;
    private final ScanWarnings warnings;
    private final CodeFiles files;
    private final ModuleGraph graph;
    private final TemplateFiles templates;
    private final List<LookUpSearch.Root> roots = new ArrayList<>();
    private Map<String, String> callerVariables = Map.of();
    private final Map<String, ModuleCode> modules = new HashMap<>();

    /** The two tools see different code only where there are {@code .tofu} files. */
    private final Map<String, ModuleCode> tofuModules = new HashMap<>();

    private final Set<Diagnostic> errors = new TreeSet<>(Diagnostic.ORDER);

    public TerraformCode(Tree tree, String repo, String absoluteRoot, ScanWarnings warnings) {
        this(tree, repo, absoluteRoot, warnings, false);
    }

    private TerraformCode(Tree tree, String repo, String absoluteRoot, ScanWarnings warnings, boolean keepsBlocks) {
        this.tree = tree;
        this.absoluteRoot = absoluteRoot;
        this.warnings = warnings;
        files = new CodeFiles(tree, warnings, keepsBlocks);
        templates = new TemplateFiles(tree);
        graph = new ModuleGraph(this, repo, warnings);
    }

    /** @param environment what the tool starts with, before a stack's {@code env} */
    public TerraformCode withCallerVariables(Map<String, String> environment) {
        callerVariables = environment;
        return this;
    }

    Map<String, String> callerVariables() {
        return callerVariables;
    }

    TemplateFiles templates() {
        return templates;
    }

    public boolean hasTofuFiles(String directory) {
        for (String name : tree.list(directory).keySet()) {
            if (ModuleFiles.isTofu(name)) {
                return true;
            }
        }
        return false;
    }

    public Optional<BackendBlock> backend(String directory, Tool tool) {
        return module(directory, tool).backend();
    }

    /** Puts a module in the graph, with those that it calls, whether or not a stack uses it. */
    public void addModule(String directory, Tool tool) {
        graph.followCalls(directory, tool, new HashSet<>());
    }

    /** Adds the edge from a stack to the git or registry module that is its whole code. */
    public void useRemote(String key, String source, String version, Location location) {
        ModuleSource.remote(source, version).ifPresent(module -> graph.use(Node.stack(key), module, source, location));
    }

    /** A file that does not parse warns, and comes back with what could be read. */
    public HclFile parse(String path) {
        return files.shared(path);
    }

    public ScannedCode scanStack(StackInstance stack) {
        return scanStack(stack, stack.settings().path(), Value.NULL);
    }

    /**
     * @param directory where its code is
     * @param inputs an object with the weakest values of its variables
     */
    public ScannedCode scanStack(StackInstance stack, String directory, Value inputs) {
        return scanStack(stack, directory, inputs, List.of(), Value.NULL);
    }

    /**
     * @param generated files of the tree that join those of the directory, and replace the ones of their names
     * @param role the ARN of the AWS role that is assumed before the tool starts, or null
     */
    public ScannedCode scanStack(
            StackInstance stack, String directory, Value inputs, List<String> generated, Value role) {
        RootModule root = new RootModule(tree, tree.resolve(directory).path(), absoluteRoot);
        WalkResult result = new WalkResult(stack.key(), warnings);
        StackEvaluation evaluation = new StackEvaluation(this, stack, root, role, result);
        ModuleInstance top = rootInstance(evaluation, inputs, generated);
        OwnBackend backend = new OwnBackend(top, errors::add);
        StateReads stateReads = new StateReads(evaluation, backend.address());
        List<ModuleInstance> instances = new ModuleWalk(graph, evaluation, stateReads).from(top);
        // Files come last, so that they cannot use up the steps that an edge needs.
        instances.forEach(instance -> new FileReads(instance).watchAll());
        DeclaredOutputs outputs = DeclaredOutputs.of(
                top,
                !inputs.equals(Value.NULL)
                        || !stateReads.remoteStates().isEmpty()
                        || !stateReads.sharedOutputs().isEmpty());
        LookUpSearch.Root scanned = new LookUpSearch.Root(
                stack, root.directory(), inputs, generated, role, top.code().types(), result.modules());
        tree.memory().hold(backend.location(), scanned.bytes());
        roots.add(scanned);
        files.endStack();
        tree.memory().check();
        return new ScannedCode(
                stack,
                backend.backend(),
                backend.address(),
                backend.location(),
                stateReads.remoteStates(),
                stateReads.sharedOutputs(),
                result.isIncomplete(),
                result.watches(),
                Collections.unmodifiableSortedSet(result.modules()),
                StackKindData.PLAIN,
                outputs);
    }

    /**
     * Visits the directories in turn.
     *
     * @param read tells those whose code the visit will ask for, so that it can be read meanwhile
     */
    public void visit(List<String> directories, Predicate<String> read, Consumer<String> visit) {
        if (!tree.isConcurrent()) {
            directories.forEach(visit);
            return;
        }
        new ReadAhead(tree, files, directory -> read.test(directory) && !hasTofuFiles(directory))
                .forEach(directories, this::addReadAhead, visit);
    }

    private void addReadAhead(ReadAhead.ParsedModule parsedModule) {
        if (modules.putIfAbsent(parsedModule.code().directory(), parsedModule.code()) == null) {
            files.countModuleMemory(parsedModule.code(), parsedModule.files());
        }
    }

    /** Frees the parsed code of a directory that nothing calls. It is read again if something needs it after all. */
    public void release(String directory) {
        if (!graph.has(directory)) {
            modules.remove(directory);
            tofuModules.remove(directory);
            files.release(directory);
        }
    }

    /** The errors in the stacks scanned so far, such as a missing {@code backend_config} file. */
    public List<Diagnostic> errors() {
        return List.copyOf(errors);
    }

    public Collection<ModuleNode> modules() {
        return graph.nodes();
    }

    public Collection<Edge> moduleEdges() {
        return graph.edges();
    }

    /** Whether a module calls {@code file()} or a similar function. */
    public boolean readsFiles(String directory, Tool tool) {
        return !module(directory, tool).fileUses().isEmpty();
    }

    List<LookUpSearch.Root> roots() {
        return roots;
    }

    /** The same code, read anew with all of its blocks. Its warnings have been given already, and are dropped. */
    TerraformCode keepingBlocks() {
        return new TerraformCode(tree, "", absoluteRoot, new ScanWarnings(tree.memory()), true)
                .withCallerVariables(callerVariables);
    }

    ModuleInstance instantiate(LookUpSearch.Root root) {
        StackInstance stack = root.stack();
        StackEvaluation evaluation = new StackEvaluation(
                this,
                stack,
                new RootModule(tree, root.directory(), absoluteRoot),
                root.role(),
                new WalkResult(stack.key(), warnings));
        return rootInstance(evaluation, root.inputs(), root.generated());
    }

    private ModuleInstance rootInstance(StackEvaluation evaluation, Value inputs, List<String> generated) {
        evaluation.inputs().fallBackOn(inputs);
        String directory = evaluation.root().directory();
        return new ModuleInstance(
                evaluation,
                generated.isEmpty()
                        ? evaluation.module(directory)
                        : files.moduleWith(
                                directory, evaluation.stack().settings().tool(), generated),
                null);
    }

    /** A module and those that it calls, at any depth. */
    Set<String> reachedFrom(String directory, Tool tool) {
        Set<String> reached = new HashSet<>();
        graph.followCalls(directory, tool, reached);
        return reached;
    }

    void releaseAll() {
        modules.clear();
        tofuModules.clear();
        files.releaseAll();
    }

    ModuleCode module(String directory, Tool tool) {
        boolean tofu = tool == Tool.TOFU && hasTofuFiles(directory);
        return (tofu ? tofuModules : modules)
                .computeIfAbsent(directory, absent -> files.module(directory, tofu ? Tool.TOFU : Tool.TERRAFORM));
    }

    /** The tool joins a local source to its caller's directory first, and follows links after that. */
    Tree.Target locate(String caller, String source) {
        return tree.resolve(TreePath.join(caller, source));
    }

    Tree tree() {
        return tree;
    }

    CodeFiles files() {
        return files;
    }
}
