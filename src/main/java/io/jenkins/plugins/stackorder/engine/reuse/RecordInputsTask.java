package io.jenkins.plugins.stackorder.engine.reuse;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.ToolArguments;
import io.jenkins.plugins.stackorder.engine.ScannedStack;
import io.jenkins.plugins.stackorder.graph.StateRead;
import io.jenkins.plugins.stackorder.job.AgentTask;
import io.jenkins.plugins.stackorder.job.Hook;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.scan.tree.FileNames;
import io.jenkins.plugins.stackorder.seal.JobScope;
import io.jenkins.plugins.stackorder.seal.ModuleVersion;
import io.jenkins.plugins.stackorder.seal.Seal;
import io.jenkins.plugins.stackorder.seal.UsedFiles;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.JsonFields;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds what an ended plan used on its machine, while its job's files are still in place. */
record RecordInputsTask(
        Job job,
        ScannedStack scanned,
        Set<String> foreign,
        Seal.Contents seal,
        Set<String> named,
        Map<String, String> environment)
        implements AgentTask<RecordInputsTask.Result> {
    /** Nobody knows what a program reads, and outputs that a provider reads cannot be compared without it. */
    private static final Set<String> UNTRACEABLE = Set.of("external", "shell_script", "tfe_outputs", StateRead.SHARED);

    private static final Pattern FILE_CALL =
            Pattern.compile("file\\w*\\(\\s*\"(?:\\$\\{path\\.\\w+}/)?([^\"$\\\\]+)\"");
    /** A call whose path is computed, from a variable or a local perhaps. */
    private static final Pattern COMPUTED_FILE_CALL =
            Pattern.compile("file\\w*\\(\\s*(?:[^\"\\s]|\"\\$\\{(?!path\\.))");

    private static final Pattern OUTSIDE_PATH = Pattern.compile("\"(~?/[^\"$\\\\\\p{Cntrl}]+)\"");
    private static final Pattern EXACT_VERSION = Pattern.compile("=?\\s*v?\\d+\\.\\d+\\.\\d+(-[\\w.-]+)?");
    private static final Pattern UNUSUAL_PLAN = Pattern.compile("(?:^|[\\s'\"])--?(replace|destroy|refresh-only)\\b");

    /** @param onHost null if the plan can never be reused */
    record Result(@CheckForNull UsedInputs.OnHost onHost, Map<String, String> variables) {}

    @Override
    public Result run(Path checkout) throws IOException {
        Path root = checkout.toRealPath();
        JobScope scope = JobScope.of(root, job, scanned.modules(), foreign);
        Optional<UsedFiles> files = UsedFiles.of(scope, seal, named);
        JsonNode code = part("configuration").path("root_module");
        Set<String> read =
                dataSources(code).map(each -> each.path("type").asText()).collect(Collectors.toSet());
        List<ModuleVersion> movable = seal.modules().stream()
                .filter(module -> module.isDownloaded() && !isFixed(module, code))
                .toList();
        List<JsonNode> instances = read.isEmpty() ? List.of() : DataSources.readBy(planJson());
        Optional<UsedStates> states = UsedStates.of(root, job, instances);
        if (files.isEmpty()
                || states.isEmpty()
                || !Collections.disjoint(Hook.findIn(root), Set.of(Hook.PRE_PLAN, Hook.POST_PLAN))
                || !Collections.disjoint(read, UNTRACEABLE)
                || arguments().anyMatch(UNUSUAL_PLAN.asPredicate())
                || movable.stream()
                        .anyMatch(module ->
                                module.commit().isEmpty() || !module.version().isEmpty())) {
            return new Result(null, Map.of());
        }
        Map<String, String> others = new TreeMap<>();
        for (String path : otherFiles(root, scope, instances)) {
            others.put(
                    path,
                    UsedFiles.contentOf(
                            UsedInputs.fileAt(job.toolDirectory(root), path, environment.getOrDefault("HOME", ""))));
        }
        others.keySet()
                .removeIf(path -> files.get()
                        .written()
                        .contains(RepoPath.clean(job.stack().path() + "/" + path)));
        return new Result(
                new UsedInputs.OnHost(
                        seal.namesRoot() ? seal.root() : "",
                        files.get(),
                        UsedFiles.digests(root, job.runId(), foreign, List.of(files.get()))
                                .get(0),
                        others,
                        states.get(),
                        movable,
                        read.stream().anyMatch(type -> !type.equals(DataSources.REMOTE_STATE))),
                new VariableDigests(environment).run(root).digests());
    }

    private Path planJson() {
        return JobFile.PLAN_JSON.in(Path.of(job.directory()));
    }

    private JsonNode part(String wanted) throws IOException {
        List<JsonNode> found = new ArrayList<>();
        JsonFields.readFile(planJson(), "show -json", (name, parser) -> {
            if (name.equals(wanted)) {
                found.add(parser.readValueAsTree());
            }
        });
        return found.isEmpty() ? Json.MAPPER.missingNode() : found.get(0);
    }

    /** Of a module of the configuration, and of all below it. */
    private static Stream<JsonNode> dataSources(JsonNode module) {
        Stream<JsonNode> children = module.path("module_calls").valueStream().map(call -> call.path("module"));
        return Stream.concat(
                module.path("resources")
                        .valueStream()
                        .filter(each -> !each.path("mode").asText().equals("managed")),
                children.flatMap(RecordInputsTask::dataSources));
    }

    /** Whether its source names one commit, or one version in a registry. */
    private static boolean isFixed(ModuleVersion module, JsonNode root) {
        if (module.version().isEmpty()) {
            return !module.commit().isEmpty() && module.source().contains("ref=" + module.commit());
        }
        JsonNode call = Json.MAPPER.createObjectNode().set("module", root);
        for (String name : module.key().split("\\.")) {
            call = call.path("module").path("module_calls").path(name);
        }
        return EXACT_VERSION
                .matcher(call.path("version_constraint").asText().strip())
                .matches();
    }

    private Stream<String> arguments() {
        return job.toolEnvironment().effective().entrySet().stream()
                .filter(variable -> variable.getKey().startsWith("TF_CLI_ARGS"))
                .map(Map.Entry::getValue);
    }

    /** Var files, backend files, and the files that its code or a variable names in full. */
    private Set<String> otherFiles(Path root, JobScope scope, List<JsonNode> instances) throws IOException {
        Set<String> paths = new TreeSet<>(job.stack().varFiles());
        arguments()
                .flatMap(text -> ToolArguments.parse(text).stream())
                .filter(option -> !option.value().contains("="))
                .forEach(option -> paths.add(option.value()));
        job.backendConfig().stream()
                .filter(value -> !value.contains("="))
                .map(value -> Utf8Path.text(job.toolDirectory(root).relativize(root.resolve(Utf8Path.of(value)))))
                .forEach(paths::add);
        instances.stream()
                .map(each -> each.at("/values/filename"))
                .filter(JsonNode::isTextual)
                .forEach(name -> paths.add(name.asText()));
        Set<String> outside = new TreeSet<>();
        boolean computed = false;
        for (String directory : scope.directories()) {
            for (String name : Folders.names(root.resolve(Utf8Path.of(directory)))) {
                Path file = root.resolve(Utf8Path.of(directory)).resolve(Utf8Path.of(name));
                if (FileNames.isCode(name) && Files.isRegularFile(file)) {
                    String code = new String(Files.readAllBytes(file), UTF_8);
                    FILE_CALL.matcher(code).results().forEach(call -> paths.add(call.group(1)));
                    OUTSIDE_PATH.matcher(code).results().forEach(text -> outside.add(text.group(1)));
                    computed |= COMPUTED_FILE_CALL.matcher(code).find();
                }
            }
        }
        if (computed) {
            OUTSIDE_PATH.matcher(part("variables").toString()).results().forEach(text -> outside.add(text.group(1)));
            paths.addAll(outside);
        }
        return paths;
    }

    @Override
    public Class<Result> resultType() {
        return Result.class;
    }
}
