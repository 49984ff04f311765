package io.jenkins.plugins.stackorder.kind.terragrunt;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.RenderedValue;
import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.config.StackConfig;
import io.jenkins.plugins.stackorder.config.StackInstance;
import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.graph.WatchPath;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import io.jenkins.plugins.stackorder.scan.ScanContext;
import io.jenkins.plugins.stackorder.scan.StackSource;
import io.jenkins.plugins.stackorder.scan.terraform.DeclaredOutputs;
import io.jenkins.plugins.stackorder.scan.terraform.GivenBackend;
import io.jenkins.plugins.stackorder.scan.terraform.ScannedCode;
import io.jenkins.plugins.stackorder.scan.terraform.WalkResult;
import io.jenkins.plugins.stackorder.scan.tree.FileNames;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One directory with a {@code terragrunt.hcl}, and what it makes of the Terraform code that it runs. */
final class Unit {
    private static final Set<String> EXCLUDING_ACTIONS = Set.of("all", "all_except_output", "plan", "apply");
    private static final Pattern REGISTRY = Pattern.compile("tfr://([^/]*)/([^?]*)(?:\\?.*?version=([^&]*).*|)");
    static final Pattern REMOTE = Pattern.compile("\\w+::.*|\\w+://.*|git@.*|[\\w-]++\\.[\\w.-]++[/:].*");

    private final ScanContext context;
    private final StackInstance declared;
    private final StackFiles stackFiles;
    private final String file;
    private final WalkResult walkResult;
    private final UnitEvaluation evaluation;
    private final UnitConfiguration configuration;

    Unit(ScanContext context, String root, StackInstance declared, StackFiles stackFiles) {
        this.stackFiles = stackFiles;
        this.context = context;
        this.declared = declared;
        walkResult = new WalkResult(declared.key(), context.warnings());
        evaluation = new UnitEvaluation(context, root, declared, walkResult, stackFiles);
        String directory = evaluation.unitDirectory();
        file = evaluation.relative(evaluation.configurationFile(directory));
        configuration = new UnitConfiguration(evaluation, evaluation.configurationFile(directory));
        evaluation.generated().flatMap(GeneratedUnit::autoinclude).ifPresent(configuration::addAutoinclude);
        if (evaluation.generated().isEmpty() && context.tree().list(key()).containsKey(UnitFile.AUTOINCLUDE_FILE)) {
            configuration.addAutoinclude(new UnitFile(
                    evaluation, UnitEvaluation.join(directory, UnitFile.AUTOINCLUDE_FILE), directory, false));
        }
    }

    String file() {
        return file;
    }

    String key() {
        return declared.key();
    }

    /** An estimate of the memory that its evaluation holds so far. */
    long estimatedBytes() {
        return 1500L * (1 + configuration.unitFiles().size())
                + 40 * evaluation.budget().spent();
    }

    List<String> includedFiles() {
        return configuration.unitFiles().stream()
                .skip(1)
                .map(unitFile -> evaluation.relative(unitFile.path()))
                .toList();
    }

    boolean hasCode() {
        return context.tree().list(key()).keySet().stream().anyMatch(FileNames::isCode);
    }

    /** Whether its own configuration surely keeps it out of plans or applies. */
    boolean isExcluded() {
        return configuration.attribute("skip").equals(Value.of(true))
                || configuration
                        .lastBlock("exclude")
                        .filter(block -> block.is("if", true))
                        .filter(block -> UnitBlock.elements(block.get("actions")).stream()
                                .anyMatch(action -> EXCLUDING_ACTIONS.contains(
                                        action.asString().orElse(""))))
                        .isPresent();
    }

    /**
     * @param units the keys of all units
     * @param excludesFiles those that could exclude it
     */
    ScannedCode examine(SortedSet<String> units, List<String> excludesFiles) {
        configuration.unitFiles().forEach(UnitFile::watchReads);
        Value inputs = configuration.inputs();
        List<RenderedValue> varFiles = varFiles();
        watchHooks();
        warnOfBinary();
        configuration
                .lastBlock("exclude")
                .ifPresent(block -> block.get("if")
                        .firstUnknown()
                        .ifPresent(cause -> walkResult.warn(
                                block.location(),
                                "Whether the unit is excluded is not known",
                                cause,
                                "So it is planned and applied, unless the block has no_run = true.")));
        Optional<UnitBlock> source = configuration.blockThatSets("terraform", "source");
        List<String> directories = new ArrayList<>();
        source.flatMap(this::localSource).ifPresent(directories::add);
        boolean remote = evaluation.generated().filter(GeneratedUnit::remote).isPresent();
        evaluation.generated().ifPresent(this::watchSource);
        boolean allCodeScanned = !remote && (source.isEmpty() || !directories.isEmpty());
        if (!remote && !directories.contains(key()) && (source.isEmpty() || hasCode())) {
            directories.add(key());
        }
        List<String> generated = GeneratedCode.files(context, key(), configuration, walkResult);
        Value role = iamRole();
        List<ScannedCode> code = (directories.isEmpty() && !generated.isEmpty() ? List.of(key()) : directories)
                .stream()
                        .map(directory -> context.code()
                                .scanStack(instance(List.of(), varFiles), directory, inputs, generated, role))
                        .toList();
        GivenBackend backend = new UnitBackend(evaluation, configuration, declared).find(code, allCodeScanned);
        UnitDependencies dependencies = new UnitDependencies(evaluation, configuration, units);
        boolean incomplete =
                walkResult.isIncomplete() || configuration.unitFiles().stream().anyMatch(UnitFile::hasSyntaxErrors);
        return new ScannedCode(
                instance(dependencies.edges(), List.of()),
                backend.backend(),
                backend.address(),
                backend.location(),
                joined(dependencies.reads(), code, ScannedCode::remoteStates),
                joined(List.of(), code, ScannedCode::sharedOutputs),
                incomplete || !allCodeScanned || code.stream().anyMatch(ScannedCode::incomplete),
                inRepository(joined(walkResult.watches(), code, ScannedCode::watches)),
                new TreeSet<>(joined(List.of(), code, ScannedCode::moduleDirectories)),
                kindData(dependencies.unitData(incomplete, role.asString().orElse("")), excludesFiles),
                DeclaredOutputs.ofAny(code.stream()
                                .limit(directories.size())
                                .map(ScannedCode::outputs)
                                .toList())
                        .withInputs(new InputSources(configuration.unitFiles())::of));
    }

    /** Null if Terragrunt assumes none. The variable goes before the attribute. */
    private Value iamRole() {
        String given = instance(List.of(), List.of())
                .settings()
                .env()
                .getOrDefault(Mode.PLAN, Map.of())
                .getOrDefault("TG_IAM_ASSUME_ROLE", "");
        Value role = given.isEmpty() ? configuration.attribute("iam_role") : Value.of(given);
        return role.equals(Value.of("")) ? Value.NULL : role;
    }

    /** An excludes file affects a unit only by letting it in. */
    private StackKindData kindData(UnitData data, List<String> excludesFiles) {
        Optional<GeneratedUnit> generated = evaluation.generated();
        return data.toKindData(
                Lists.concat(excludesFiles, generated.map(GeneratedUnit::inputs).orElse(List.of())),
                generated.map(GeneratedUnit::digest).orElse(excludesFiles.isEmpty() ? "" : "included"));
    }

    /** A unit from a remote source may include or read any Terragrunt file above it, and what lies beside its stack file. */
    private void watchSource(GeneratedUnit unit) {
        String settings = TreePath.child(unit.stackFile(), StackConfig.FILE_NAME);
        if (context.files().containsKey(settings)) {
            walkResult.watch(new WatchPath(settings, null, "settings", unit.location()));
        }
        if (!unit.remote()) {
            walkResult.watch(new WatchPath(unit.source(), null, "unit.source", unit.location()));
            return;
        }
        walkResult.markIncomplete();
        addRemoteModule(unit.source(), unit.location());
        for (String above : TreePath.selfAndAncestors(unit.stackFile())) {
            for (String name : context.tree().list(above).keySet()) {
                String path = TreePath.child(above, name);
                boolean beside = above.equals(unit.stackFile())
                        && !above.equals(TreePath.ROOT)
                        && TreePath.below(path, context.files()).keySet().stream()
                                .noneMatch(StackSource::anyReads);
                if ((beside || name.endsWith(".hcl"))
                        && !name.startsWith(".")
                        && !name.equals(StackFiles.NAME)
                        && context.files().containsKey(path)
                        && !stackFiles.units().containsKey(path)) {
                    walkResult.watch(new WatchPath(path, null, "a remote unit", unit.location()));
                }
            }
        }
    }

    /** No change touches a generated path, so a watch of one goes to what it is a copy of. */
    private List<WatchPath> inRepository(List<WatchPath> watches) {
        return watches.stream()
                .map(watch -> {
                    String original = stackFiles.original(watch.path());
                    return original.equals(watch.path())
                                    || watch.cause().equals("dependency")
                                    || watch.cause().equals(TerragruntKind.SOURCE_CAUSE)
                            ? watch
                            : new WatchPath(original, null, watch.cause(), watch.location());
                })
                .filter(watch ->
                        !StackFiles.isGenerated(watch.path()) || watch.cause().equals("dependency"))
                .map(watch -> new WatchPath(
                        watch.path(),
                        watch.glob(),
                        watch.cause(),
                        context.tree().sourceLocation(watch.location())))
                .toList();
    }

    private static <T> List<T> joined(List<T> own, List<ScannedCode> code, Function<ScannedCode, Collection<T>> part) {
        return Stream.concat(own.stream(), code.stream().flatMap(scanned -> part.apply(scanned).stream()))
                .toList();
    }

    /**
     * Terragrunt's configuration decides the backend and the var files, as it must when another unit reads this one.
     */
    private StackInstance instance(List<RenderedValue> dependencies, List<RenderedValue> varFiles) {
        StackSettings own = declared.settings();
        return new StackInstance(
                new StackSettings(
                        own.path(),
                        "",
                        "",
                        own.environment(),
                        own.tool(),
                        own.toolVersion(),
                        own.planOutput(),
                        List.of(),
                        List.of(),
                        own.env(),
                        own.allowedTeams(),
                        own.timeouts()),
                Stream.concat(declared.dependsOn().stream(), dependencies.stream())
                        .toList(),
                declared.ignoreInferred(),
                declared.watch(),
                List.of(),
                varFiles,
                declared.environmentDefaulted(),
                declared.readers(),
                declared.sharesSensitive(),
                declared.sources().stream()
                        .filter(setting -> !setting.name().startsWith("backend_config")
                                && !setting.name().startsWith("var_files"))
                        .toList(),
                declared.moved());
    }

    /** The directory of a source in the repository. Any other becomes an edge, or a warning. */
    private Optional<String> localSource(UnitBlock block) {
        Value value = block.get("source");
        String text = value.asString().orElse(block.knownPrefix("source")).replaceFirst("^file://", "");
        if (REMOTE.matcher(text).matches()) {
            if (!(value instanceof Value.Unknown)) {
                addRemoteModule(text, block.location());
            }
            return Optional.empty();
        }
        if (value instanceof Value.Unknown unknown) {
            String start = text.contains("/") ? text : evaluation.absoluteRoot() + "/";
            evaluation.watchUnknownPath(
                    TerragruntKind.SOURCE_CAUSE, configuration.directory(), start, unknown, block.location());
            return Optional.empty();
        }
        Tree.Target target =
                evaluation.resolve(UnitEvaluation.join(configuration.directory(), text.split("\\?", 2)[0]));
        walkResult.watch(target, TerragruntKind.SOURCE_CAUSE, block.location());
        if (target.status() != Tree.Status.DIRECTORY) {
            walkResult.warn(block.location(), "terraform.source " + target.problem() + ". Point it at a module.");
            return Optional.empty();
        }
        return Optional.of(target.path());
    }

    private void addRemoteModule(String source, Location location) {
        Matcher registry = REGISTRY.matcher(source);
        if (registry.matches()) {
            String host = registry.group(1).isEmpty() ? "" : registry.group(1) + "/";
            context.code()
                    .useRemote(key(), host + registry.group(2), Objects.toString(registry.group(3), ""), location);
        } else {
            context.code().useRemote(key(), source, "", location);
        }
    }

    /** The var files that a plan reads, the lowest precedence first. Each is watched, even if it is missing. */
    private List<RenderedValue> varFiles() {
        List<RenderedValue> files = new ArrayList<>();
        context.tree().list(key()).keySet().stream()
                .filter(name -> name.matches("(terraform|.*\\.auto)\\.tfvars(\\.json)?"))
                .sorted(Comparator.comparing(name -> !name.startsWith("terraform.tfvars")))
                .forEach(name -> files.add(new RenderedValue(
                        UnitEvaluation.join(configuration.directory(), name),
                        Location.of(TreePath.child(key(), name)))));
        for (UnitBlock block : terraformBlocks("extra_arguments")) {
            List<Value> paths = new ArrayList<>();
            UnitBlock.elements(block.get("arguments")).stream()
                    .flatMap(argument -> argument.asString().stream())
                    .filter(argument -> argument.matches("--?var-file=.+"))
                    .forEach(argument -> paths.add(Value.of(argument.split("=", 2)[1])));
            paths.addAll(UnitBlock.elements(block.get("required_var_files")));
            paths.addAll(UnitBlock.elements(block.get("optional_var_files")));
            for (Value path : paths) {
                if (path instanceof Value.Unknown unknown) {
                    evaluation.watchUnknownPath("a var file", configuration.directory(), "", unknown, block.location());
                }
                path.asString()
                        .map(text -> UnitEvaluation.join(configuration.directory(), text))
                        .ifPresent(file -> {
                            evaluation.watch(file, "extra_arguments", block.location());
                            if (evaluation.resolve(file).status() == Tree.Status.FILE) {
                                files.add(new RenderedValue(file, block.location()));
                            }
                        });
            }
        }
        return files;
    }

    private void watchHooks() {
        for (String type : List.of("before_hook", "after_hook", "error_hook")) {
            terraformBlocks(type)
                    .forEach(hook -> UnitFunctions.watchScripts(
                            evaluation,
                            configuration.directory(),
                            UnitBlock.elements(hook.get("execute")),
                            type,
                            hook.location()));
        }
    }

    private List<UnitBlock> terraformBlocks(String type) {
        return configuration.blocks("terraform", 0).stream()
                .flatMap(block -> block.nestedBlocks(type).stream())
                .toList();
    }

    private void warnOfBinary() {
        String tool = declared.settings().tool().toString();
        configuration.unitFiles().stream()
                .flatMap(unitFile -> unitFile.body().attribute("terraform_binary").stream())
                .findFirst()
                .filter(attribute -> !RepoPath.name(configuration
                                .attribute("terraform_binary")
                                .asString()
                                .orElse(tool))
                        .equals(tool))
                .ifPresent(attribute -> walkResult.warn(
                        attribute.location(),
                        "terraform_binary has no effect: " + tool + " runs. Set tool in " + RootConfig.FILE_NAME
                                + "."));
    }
}
