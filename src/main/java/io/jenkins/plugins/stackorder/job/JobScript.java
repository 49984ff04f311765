package io.jenkins.plugins.stackorder.job;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.plan.ProviderTargets;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.Resources;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Writes a job as one POSIX shell script, so that it runs to its end without the controller. */
@Restricted(NoExternalUse.class)
public final class JobScript {
    /** The timeout lets a plan wait out another plan of the same state instead of failing at once. */
    static final List<String> UNATTENDED_OPTIONS = List.of("-input=false", "-no-color", "-lock-timeout=30s");

    public static final String SEAL_FUNCTIONS = Resources.text(JobScript.class, "seal.sh");
    private static final String REMOTE_EXECUTION_ERROR =
            "This workspace of the remote backend runs plans on its server, and cannot save"
                    + " one for review. Set its execution mode to Local in the workspace's settings.";
    /** What {@code plan} prints before the plan itself, whose secrets are known only later. */
    private static final String PRINT_PROGRESS =
            "sed -E '/^((Terraform|OpenTofu) (used the selected|will perform|planned the)"
                    + "|Note: Objects|Changes to Outputs:|No changes\\. |Warnings?:|\\{)/,$d' ";

    private static final String SHELL_LIBRARY = Resources.text(JobScript.class, "processes.sh")
            + Resources.text(JobScript.class, "job.sh")
            + Resources.text(JobScript.class, "provider.sh")
            + Resources.text(JobScript.class, "moves.sh")
            + SEAL_FUNCTIONS;

    private final StringBuilder script = new StringBuilder();
    private final Job job;
    private final Path root;
    private final Set<Hook> hooks;
    private final JobDriver driver;
    private final Invocation invocation;

    /** The addresses of the providers that the stack has from the {@link ProviderCache}. */
    private final List<String> cachedProviders;

    @CheckForNull
    private final LookAheadTree lookAhead;

    private JobScript(
            Job job,
            JobDriver driver,
            Path root,
            Set<Hook> hooks,
            @CheckForNull LookAheadTree lookAhead,
            List<String> cachedProviders) {
        this.cachedProviders = cachedProviders;
        this.driver = driver;
        this.lookAhead = lookAhead;
        this.job = job;
        this.root = root;
        this.hooks = hooks;
        this.invocation = new Invocation(job, driver, root);
    }

    static String of(
            Job job,
            JobDriver driver,
            Path root,
            Set<Hook> hooks,
            @CheckForNull LookAheadTree lookAhead,
            List<String> cachedProviders) {
        JobScript writer = new JobScript(job, driver, root, hooks, lookAhead, cachedProviders);
        writer.writeHeader();
        driver.writeSteps(writer, job);
        writer.writePolicyChecks();
        writer.line("finish done 0");
        return writer.script.toString();
    }

    public Path root() {
        return root;
    }

    /** The steps of the job's phase for Terraform code, hooks included. */
    public void writeTerraformSteps() {
        if (job.phase() == Phase.APPLY) {
            apply();
        } else if (job.phase().isMoveStep()) {
            hook(Hook.PRE_PLAN);
            initialise();
            new StateSteps(this, job).writePushAndPull();
        } else if (job.phase() == Phase.EXEC) {
            exec();
        } else {
            plan(lookAhead);
        }
    }

    private void writeHeader() {
        line("job=" + quote(job.directory()));
        line("own_java=" + quote(Path.of(System.getProperty("java.home"), "bin", "java")));
        line("time_limit=" + JobExit.timeLimit(job));
        if (job.phase() == Phase.EXEC) {
            // The script's own streams are about to become its log.
            line("exec 5<&0 6>&1 7>&2");
        }
        script.append(SHELL_LIBRARY);
        String secrets = quote(JobCredentials.variablesFile(job.directory()));
        line("[ ! -f " + secrets + " ] || . " + secrets);
        Map<String, String> exported = new LinkedHashMap<>();
        exported.put("TF_DATA_DIR", job.dataDirectory());
        exported.putAll(new TreeMap<>(job.variables()));
        exported.put("STACKORDER_STACK", job.stack().key());
        exported.put("STACKORDER_STACK_PATH", job.stack().path());
        exported.put("STACKORDER_INSTANCE", job.stack().instance());
        exported.forEach((name, value) -> line("export " + name + "=" + quote(value)));
        line("cd " + quote(job.toolDirectory(root)) + " 2>" + file(JobFile.ERRORS) + " || finish start 1");
        line("take_turn");
    }

    private void plan(@CheckForNull LookAheadTree lookAhead) {
        if (lookAhead != null && hooks.contains(Hook.PRE_PLAN)) {
            // The look-ahead tree was written before the hook ran.
            String sum = Stream.concat(lookAhead.modules().stream(), lookAhead.rewritten().stream())
                    .map(JobScript::quote)
                    .collect(Collectors.joining(" ", "\"$(look_ahead_code ", ")\""));
            line("before=" + sum);
            hook(Hook.PRE_PLAN);
            line("[ \"$before\" = " + sum + " ] || { echo " + quote(LookAheadTree.OUTDATED) + " >"
                    + file(JobFile.ERRORS) + "; : >" + file(JobFile.LOOK_AHEAD_OUTDATED) + "; finish plan 1; }");
        } else {
            hook(Hook.PRE_PLAN);
        }
        StateSteps states = new StateSteps(this, job);
        // A second init would put the real backend in the place of the preview's.
        boolean leftToPlan = new InitSteps(this, job, driver, invocation)
                .writeBeforePlan(states.hasMovedState() ? List.of() : cachedProviders);
        String stateOption = states.writePreview();
        List<String> globalOptions =
                lookAhead == null ? List.of() : List.of("-chdir=" + Utf8Path.text(lookAhead.stack()));
        List<String> plan = Lists.concat(
                UNATTENDED_OPTIONS, List.of("-detailed-exitcode", "-out=" + JobFile.PLAN.in(job.directory())));
        if (!job.destroyFrom().isEmpty()) {
            plan.add("-destroy");
        }
        plan.addAll(job.options().arguments());
        if (job.phase() == Phase.DRIFT) {
            // It writes nothing, and must not keep an apply waiting.
            plan.add("-lock=false");
        }
        if (checksVariablesAgainstPlan()) {
            line("checksum_variables");
        }
        boolean withText = job.stack().planOutput() == PlanOutput.FULL;
        String command = toolLine(
                Invocation.Command.of("plan", plan).withGlobalOptions(globalOptions),
                stateOption + " >" + file(JobFile.PLAN_PRINTED));
        Runnable attempt = () -> {
            if (lookAhead != null) {
                lookAhead.mirrors().forEach((from, to) -> line("mirror " + quote(from) + " " + quote(to)));
            }
            line("begin plan");
            line(command);
        };
        attempt.run();
        line("if provider_was_missing; then");
        attempt.run();
        line("fi");
        if (leftToPlan) {
            repeatIfProviderIsRefused(attempt);
        }
        if (lookAhead != null) {
            // Terraform lets a stack use a sensitive output of another as if it were not sensitive.
            line("if [ \"$code\" = 1 ] && grep -qi sensitive " + file(JobFile.ERRORS) + "; then");
            line(": >" + quote(lookAhead.unmarked()) + "; begin plan; " + command);
            line("fi");
        }
        if (invocation.isRemote()) {
            line("if [ \"$code\" = 1 ] && grep -q 'Saving a generated plan is currently not supported' "
                    + file(JobFile.ERRORS) + "; then echo " + quote(REMOTE_EXECUTION_ERROR) + " >"
                    + file(JobFile.ERRORS)
                    + "; fi");
        }
        line("require 2");
        line("echo \"$code\" >" + file(JobFile.PLAN_CODE));
        String print = ProviderTargets.printEnvironment();
        line((job.env().isEmpty() ? print : withVariables(new TreeMap<>(job.env()), List.of("/bin/sh", "-c", print)))
                + " >" + file(JobFile.PROVIDER_VARIABLES));
        show(globalOptions, "-json", JobFile.PLAN_JSON);
        if (job.verbose() && withText) {
            line(PRINT_PROGRESS + file(JobFile.PLAN_PRINTED));
        }
        if (withText) {
            planText(globalOptions);
        }
        if (job.phase() == Phase.DRIFT) {
            pullState();
        }
        hook(Hook.POST_PLAN);
    }

    private void repeatIfProviderIsRefused(Runnable plan) {
        line("if [ \"$code\" = 1 ] && grep -Eq 'Required plugins are not installed|Inconsistent dependency lock file' "
                + file(JobFile.ERRORS) + "; then");
        initialise();
        plan.run();
        line("fi");
    }

    /** Each {@code show} starts every provider again, so the text is taken from what {@code plan} printed if it can be. */
    private void planText(List<String> globalOptions) {

        if (job.verbose()
                || driver.addsOwnOutput()
                || !job.toolEnvironment().get("TF_CLI_ARGS_plan").isEmpty()) {
            show(globalOptions, "-no-color", JobFile.PLAN_TEXT);
        } else {
            line("if ! printed_plan " + file(JobFile.PLAN_PRINTED) + " >" + file(JobFile.PLAN_TEXT) + "; then");
            show(globalOptions, "-no-color", JobFile.PLAN_TEXT);
            line("fi");
        }
    }

    private void apply() {
        initialise();
        if (job.stack().tool() == Tool.TOFU) {
            startProviderForEncryptedPlan();
        }
        if (hooks.contains(Hook.PRE_APPLY) || hooks.contains(Hook.POST_APPLY)) {
            show(List.of(), "-json", JobFile.PLAN_JSON);
        }
        hook(Hook.PRE_APPLY);
        line("begin apply");
        line(invocation.line(
                Invocation.Command.of("apply", UNATTENDED_OPTIONS, JobFile.PLAN.in(job.directory())),
                words -> "attempt " + (checksVariablesAgainstPlan() ? "as_planned " : "") + words + " 2>"
                        + file(JobFile.ERRORS)));
        line("if [ \"$code\" != 0 ]; then");
        line("keep_unsaved_state");
        // A failure that gives no reason is clean only if the state can still be read.
        line("if " + driver.needsStateAfterFailure(job) + " || ! grep -q . " + file(JobFile.ERRORS) + "; then");
        pullState();
        line("fi");
        line("fi");
        line("require");
        pullState();
        hook(Hook.POST_APPLY);
    }

    private void exec() {
        ToolCommand command;
        try {
            command = Json.MAPPER.readValue(
                    JobFile.COMMAND.in(Path.of(job.directory())).toFile(), ToolCommand.class);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        hook(Hook.PRE_PLAN);
        if (command.isInitWith("upgrade")) {
            // An ordinary init fails on the lock file that this one is to change.
            new InitSteps(this, job, driver, invocation).write("-upgrade");
        } else {
            initialise();
        }
        line("begin " + Phase.EXEC);
        line("on_user_streams() { exec \"$@\" <&5 >&6 2>&7 5<&- 6>&- 7>&-; }");
        line(invocation.userLine(command, words -> "attempt on_user_streams " + words));
        line("finish " + Phase.EXEC + " \"$code\"");
    }

    /** Only the tool can tell whether such a plan needs the provider, and an apply is never tried twice. */
    private void startProviderForEncryptedPlan() {
        line("if [ ! -f " + file(JobFile.PLANNED_LOCKS) + " ]; then");
        line("begin show");
        line(toolLine(
                Invocation.Command.of("show", List.of("-no-color"), JobFile.PLAN.in(job.directory())), " >/dev/null"));
        line("provider_was_missing");
        line("fi");
    }

    private boolean checksVariablesAgainstPlan() {
        return job.stack().tool() == Tool.TOFU && !driver.initialisesItself();
    }

    private void initialise() {
        new InitSteps(this, job, driver, invocation).write();
    }

    private void show(List<String> globalOptions, String format, JobFile into) {
        step(
                "show",
                toolLine(
                        Invocation.Command.of("show", List.of(format), JobFile.PLAN.in(job.directory()))
                                .withGlobalOptions(globalOptions),
                        " >" + file(into)));
    }

    /** Nothing depends on it, so it does not fail the job. */
    private void pullState() {
        line(invocation.line(
                Invocation.Command.of("state pull", List.of()),
                words -> "attempt_anyway " + words + " >" + file(JobFile.STATE) + " 2>/dev/null || rm -f "
                        + file(JobFile.STATE)));
    }

    private void writePolicyChecks() {
        line("root=" + quote(root));
        line("if [ -f " + file(JobFile.POLICY_SCRIPT) + " ] && [ -f " + file(JobFile.PLAN_JSON) + " ]; then . "
                + file(JobFile.POLICY_SCRIPT) + "; fi");
    }

    public void hook(Hook hook) {
        if (!hooks.contains(hook) || job.phase() == Phase.DRIFT) {
            return;
        }
        Map<String, String> variables = new TreeMap<>(job.env());
        variables.put("STACKORDER_PLAN_FILE", hook == Hook.PRE_PLAN ? "" : JobFile.PLAN.in(job.directory()));
        variables.put("STACKORDER_PLAN_JSON", hook == Hook.PRE_PLAN ? "" : JobFile.PLAN_JSON.in(job.directory()));
        // What follows a finished apply belongs to it, even when a stop was asked for meanwhile.
        line(hook == Hook.POST_APPLY ? "step=" + hook : "begin " + hook);
        line("cd " + quote(root));
        line("attempt_hook " + withVariables(variables, List.of("bash", hook.file())));
        line("require");
        line("cd " + quote(job.toolDirectory(root)));
    }

    public void step(String name, String command) {
        line("begin " + name);
        line(command);
        line("require");
    }

    /** The line for any command but {@code apply}. */
    String toolLine(Invocation.Command command, String redirection) {
        return invocation.line(
                command, words -> "attempt_quickly " + words + " 2>" + file(JobFile.ERRORS) + redirection);
    }

    /**
     * Variables are set for the one command, so that the repository's cannot overwrite those of the script's own
     * functions.
     */
    public static String withVariables(Map<String, String> variables, List<String> command) {
        List<String> assignments = variables.entrySet().stream()
                .map(variable -> variable.getKey() + "=" + variable.getValue())
                .toList();
        return Lists.concat(List.of("env"), assignments, command).stream()
                .map(JobScript::quote)
                .collect(Collectors.joining(" "));
    }

    public String file(JobFile file) {
        return quote(file.in(job.directory()));
    }

    public static String quote(Object word) {
        String text = word instanceof Path path ? Utf8Path.text(path) : word.toString();
        return "'" + text.replace("'", "'\\''") + "'";
    }

    /** Shell lines that export these variables, whose names must be valid. */
    public static String exports(Map<String, String> variables) {
        return variables.entrySet().stream()
                .map(variable -> "export " + variable.getKey() + "=" + quote(variable.getValue()) + "\n")
                .collect(Collectors.joining());
    }

    public void line(String text) {
        script.append(text).append('\n');
    }
}
