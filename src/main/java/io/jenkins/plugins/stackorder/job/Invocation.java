package io.jenkins.plugins.stackorder.job;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.config.ToolArguments;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The one place that gives each command of the tool its variables, var files, workspace and environment. */
final class Invocation {
    /** The script merges a stack's value of this with the build's and with its own. */
    static final String REATTACH = "TF_REATTACH_PROVIDERS";

    private static final Map<String, String> AUTOMATION =
            Map.of("TF_IN_AUTOMATION", "1", "TF_INPUT", "0", "CHECKPOINT_DISABLE", "1");

    private final Job job;
    private final JobDriver driver;
    private final Path root;
    private final ToolEnvironment environment;

    /**
     * One command of the tool.
     *
     * @param before the options that come before its name
     * @param name such as {@code plan} or {@code state pull}
     */
    record Command(List<String> before, String name, List<String> options, List<String> operands) {
        static Command of(String name, List<String> options, String... operands) {
            return new Command(List.of(), name, options, List.of(operands));
        }

        Command withGlobalOptions(List<String> globalOptions) {
            return new Command(globalOptions, name, options, operands);
        }
    }

    Invocation(Job job, JobDriver driver, Path root) {
        this.job = job;
        this.driver = driver;
        this.root = root;
        this.environment = job.toolEnvironment();
    }

    /**
     * A line of the script.
     *
     * @param form puts the command into the line, as by adding redirections
     */
    String line(Command command, UnaryOperator<String> form) {
        List<String> variables = variableOptions(command.name());
        String with = form.apply(commandLine(command, variables));
        if (variables.isEmpty() || List.of("init", "plan").contains(command.name())) {
            return with;
        }
        return ifTakesVariables(command.name(), with, form.apply(commandLine(command, List.of())));
    }

    /** The line for a user's own command, which may ask questions. Its own options come last, so they win. */
    String userLine(ToolCommand command, UnaryOperator<String> form) {
        Map<String, String> variables = variables(command.name());
        variables
                .keySet()
                .removeIf(name -> AUTOMATION.containsKey(name)
                        && name.startsWith("TF_")
                        && !environment.set().containsKey(name));
        List<String> name =
                command.name().isEmpty() ? List.of() : List.of(command.name().split(" "));
        Function<List<String>, String> line = options -> form.apply(withEnvironment(
                variables,
                driver.userCommand(job, Lists.concat(command.before(), name, options, command.arguments()))));
        List<String> options = variableOptions(command.name());
        if (command.alwaysTakesVariables()) {
            return line.apply(options);
        }
        return command.mayTakeVariables() && !options.isEmpty()
                ? ifTakesVariables(command.name(), line.apply(options), line.apply(List.of()))
                : line.apply(List.of());
    }

    private String ifTakesVariables(String name, String with, String without) {
        return "if takes_variables " + JobScript.quote(name) + " " + JobScript.quote(job.program()) + "; then " + with
                + "; else " + without + "; fi";
    }

    /** The command that runs the tool directly, with no driver around it and none of the caller's arguments. */
    String toolWithoutDriver() {
        Map<String, String> variables = variables("get");
        variables.putAll(Map.of("TF_DATA_DIR", ".terraform", "TF_CLI_ARGS", "", "TF_CLI_ARGS_get", ""));
        return JobScript.withVariables(variables, List.of(job.program()));
    }

    /** {@code plan} reads its own {@code TF_CLI_ARGS_plan}. The other commands need the same variables. */
    private List<String> variableOptions(String name) {
        List<String> options = new ArrayList<>();
        if (!name.equals("plan")) {
            ToolArguments.parse(environment.get("TF_CLI_ARGS_plan")).stream()
                    .filter(option -> option.name().equals("var")
                            || (option.name().equals("var-file")
                                    && Files.exists(job.toolDirectory(root).resolve(Utf8Path.of(option.value())))))
                    .forEach(option -> options.add("-" + option.name() + "=" + option.value()));
        }
        job.stack().varFiles().stream()
                .map(file -> job.varFile(root, file))
                .filter(file -> job.phase() != Phase.APPLY || Files.exists(file))
                .forEach(file -> options.add("-var-file=" + Utf8Path.text(file)));
        return options;
    }

    private String commandLine(Command command, List<String> variableOptions) {
        List<String> arguments = Lists.concat(
                command.before(),
                List.of(command.name().split(" ")),
                command.options(),
                variableOptions,
                command.operands());
        return withEnvironment(variables(command.name()), driver.command(job, arguments));
    }

    private String withEnvironment(Map<String, String> variables, List<String> command) {
        Stream<String> unset = environment.unset().stream()
                .filter(name -> !variables.containsKey(name))
                .sorted()
                .flatMap(name -> Stream.of("-u", name));
        Stream<String> set = variables.entrySet().stream().map(each -> each.getKey() + "=" + each.getValue());
        return Stream.of(Stream.of("env"), unset, set, command.stream())
                .flatMap(words -> words)
                .map(JobScript::quote)
                .collect(Collectors.joining(" "));
    }

    private Map<String, String> variables(String name) {
        Map<String, String> variables = new TreeMap<>(AUTOMATION);
        variables.putAll(environment.set());
        variables.remove(REATTACH);
        if (name.equals("apply") && job.stack().tool() == Tool.TERRAFORM) {
            // Terraform keeps a saved plan's values by itself, so provisioners can see those for applies.
            job.env().entrySet().stream()
                    .filter(variable -> variable.getKey().startsWith("TF_VAR_"))
                    .forEach(variable -> variables.put(variable.getKey(), variable.getValue()));
        }
        variables.putAll(driver.variables(root, job));
        variables.put(
                "TF_PLUGIN_CACHE_DIR",
                Utf8Path.text(
                        job.toolDirectory(root).resolve(job.dataDirectory()).resolve(ProviderCache.DOWNLOADS)));
        String workspace = job.stack().workspace();
        if (!workspace.isEmpty()) {
            // It may not exist before it is selected. A remote backend cannot be initialised without it.
            boolean tooEarly = name.startsWith("workspace") || (name.equals("init") && !isRemote());
            variables.put("TF_WORKSPACE", tooEarly ? "" : workspace);
        }
        return variables;
    }

    boolean isRemote() {
        return job.backend().type().equals("remote");
    }
}
