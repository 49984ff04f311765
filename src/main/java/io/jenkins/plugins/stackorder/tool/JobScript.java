package io.jenkins.plugins.stackorder.tool;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.diagnostic.Utf8Path;
import io.jenkins.plugins.stackorder.graph.Recipe;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes a job as one POSIX shell script, so that it needs nobody between its steps. */
public final class JobScript {
    private static final Map<String, String> AUTOMATION =
            Map.of("TF_IN_AUTOMATION", "1", "TF_INPUT", "0", "CHECKPOINT_DISABLE", "1");
    private static final List<String> PLAIN = List.of("-input=false", "-no-color");

    /** Lets a plan wait out another plan of the same state instead of failing at once. */
    private static final String LOCK_TIMEOUT = "-lock-timeout=30s";

    private static final String FRAME = resource("processes.sh") + resource("job.sh") + resource("provider.sh");

    private final StringBuilder script = new StringBuilder();
    private final Job job;
    private final Path root;
    private final Set<Hook> hooks;
    private final Driver driver;

    @CheckForNull
    private final Shadow shadow;

    private JobScript(Job job, Driver driver, Path root, Set<Hook> hooks, @CheckForNull Shadow shadow) {
        this.driver = driver;
        this.shadow = shadow;
        this.job = job;
        this.root = root;
        this.hooks = hooks;
    }

    static String of(Job job, Driver driver, Path root, Set<Hook> hooks, @CheckForNull Shadow shadow) {
        JobScript writer = new JobScript(job, driver, root, hooks, shadow);
        writer.frame();
        driver.write(writer, job);
        writer.gates();
        writer.line("finish done 0");
        return writer.script.toString();
    }

    public Path root() {
        return root;
    }

    /** The steps of the job's phase for Terraform code, hooks included. */
    public void terraform() {
        if (job.phase() == Phase.APPLY) {
            apply();
        } else {
            plan(shadow);
        }
    }

    static String resource(String name) {
        try (InputStream in = Objects.requireNonNull(JobScript.class.getResourceAsStream(name))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void frame() {
        line("job=" + quote(job.directory()));
        line("own_java=" + quote(Path.of(System.getProperty("java.home"), "bin", "java")));
        line("time_limit=" + JobExit.timeLimit(job));
        script.append(FRAME);
        String secrets = quote(Secrets.variablesFile(job.directory()));
        line("[ ! -f " + secrets + " ] || . " + secrets);
        Map<String, String> exported = new LinkedHashMap<>();
        exported.put("TF_DATA_DIR", job.dataDirectory());
        exported.putAll(new TreeMap<>(job.variables()));
        exported.put("STACKORDER_STACK", job.stack().key());
        exported.put("STACKORDER_STACK_PATH", job.stack().path());
        exported.put("STACKORDER_INSTANCE", job.stack().instance());
        exported.forEach((name, value) -> line("export " + name + "=" + quote(value)));
        line("cd " + quote(job.place(root)) + " 2>" + file(JobFile.ERRORS) + " || finish start 1");
        line("take_turn");
    }

    private void plan(@CheckForNull Shadow shadow) {
        if (shadow != null && hooks.contains(Hook.PRE_PLAN)) {
            // The shadow was written before the hook ran.
            String sum = Stream.concat(shadow.modules().stream(), shadow.rewritten().stream())
                    .map(JobScript::quote)
                    .collect(Collectors.joining(" ", "\"$(shadowed_code ", ")\""));
            line("before=" + sum);
            hook(Hook.PRE_PLAN);
            line("[ \"$before\" = " + sum + " ] || { echo " + quote(Shadow.OUTDATED) + " >" + file(JobFile.ERRORS)
                    + "; finish plan 1; }");
        } else {
            hook(Hook.PRE_PLAN);
        }
        initialise();
        List<String> place = shadow == null ? List.of() : List.of("-chdir=" + Utf8Path.text(shadow.stack()));
        List<String> plan = words(
                place,
                List.of("plan"),
                PLAIN,
                List.of(LOCK_TIMEOUT, "-detailed-exitcode", "-out=" + JobFile.PLAN.in(job.directory())));
        if (!job.destroyFrom().isEmpty()) {
            plan.add("-destroy");
        }
        if (job.phase() == Phase.DRIFT) {
            // It writes nothing, and must not keep an apply waiting.
            plan.add("-lock=false");
        }
        job.stack().varFiles().forEach(name -> plan.add("-var-file=" + Utf8Path.text(job.varFile(root, name))));
        boolean withText = job.stack().planOutput() == PlanOutput.FULL;
        String command = tool(plan, true) + " >" + file(JobFile.PLAN_PRINTED)
                + (job.verbose() && withText ? "; cat " + file(JobFile.PLAN_PRINTED) : "");
        Runnable attempt = () -> {
            if (shadow != null) {
                shadow.mirrors().forEach((from, to) -> line("mirror " + quote(from) + " " + quote(to)));
            }
            line("begin plan");
            line(command);
        };
        attempt.run();
        line("if provider_was_missing; then");
        attempt.run();
        line("fi");
        if (shadow != null) {
            // Terraform lets a stack use a sensitive output of another as if it were not sensitive.
            line("if [ \"$code\" = 1 ] && grep -qi sensitive " + file(JobFile.ERRORS) + "; then");
            line(": >" + quote(shadow.unmarked()) + "; begin plan; " + command);
            line("fi");
        }
        line("require 2");
        line("echo \"$code\" >" + file(JobFile.PLAN_CODE));
        line(ProviderTargets.noteEnvironment(job));
        show(place, "-json", JobFile.PLAN_JSON);
        if (withText) {
            planText(place);
        }
        if (job.phase() == Phase.DRIFT) {
            pullState();
        }
        hook(Hook.POST_PLAN);
    }

    /** Each {@code show} starts every provider again, so the text is taken from what {@code plan} printed if it can be. */
    private void planText(List<String> place) {
        // Terragrunt's hooks print there too.
        if (job.verbose()
                || job.recipe().kind() == Recipe.Kind.TERRAGRUNT
                || job.env().containsKey("TF_CLI_ARGS_plan")) {
            show(place, "-no-color", JobFile.PLAN_TEXT);
        } else {
            line("if ! printed_plan " + file(JobFile.PLAN_PRINTED) + " >" + file(JobFile.PLAN_TEXT) + "; then");
            show(place, "-no-color", JobFile.PLAN_TEXT);
            line("fi");
        }
    }

    private void apply() {
        initialise();
        if (job.stack().tool() == Tool.TOFU) {
            provideForEncryptedPlan();
        }
        if (hooks.contains(Hook.PRE_APPLY) || hooks.contains(Hook.POST_APPLY)) {
            show(List.of(), "-json", JobFile.PLAN_JSON);
        }
        hook(Hook.PRE_APPLY);
        line("begin apply");
        line(tool(words(List.of("apply"), PLAIN, List.of(LOCK_TIMEOUT, JobFile.PLAN.in(job.directory()))), true));
        line("if [ \"$code\" != 0 ]; then");
        line("keep_unsaved_state");
        // A failure that gives no reason is clean only if the state can still be read.
        line("if ! grep -q . " + file(JobFile.ERRORS) + "; then");
        pullState();
        line("fi");
        line("fi");
        line("require");
        pullState();
        hook(Hook.POST_APPLY);
    }

    /** Only the tool can tell whether such a plan needs the provider, and an apply is never tried twice. */
    private void provideForEncryptedPlan() {
        line("if [ ! -f " + file(JobFile.PLANNED_LOCKS) + " ]; then");
        line("begin show");
        line(tool(List.of("show", "-no-color", JobFile.PLAN.in(job.directory())), true) + " >/dev/null");
        line("provider_was_missing");
        line("fi");
    }

    private void initialise() {
        List<String> init = words(List.of("init"), PLAIN, List.of(LOCK_TIMEOUT));
        List<String> values = words(job.stack().backendConfig(), job.backendConfig());
        values.forEach(value -> init.add(
                "-backend-config=" + (value.contains("=") ? value : Utf8Path.text(root.resolve(Utf8Path.of(value))))));
        String workspace = job.stack().workspace();
        // The workspace that an earlier job selected may be gone, or no longer wanted.
        line("[ ! -e \"$TF_DATA_DIR/environment\" ] || rm -f \"$TF_DATA_DIR/environment\"");
        if (!workspace.isEmpty()) {
            line("unset TF_WORKSPACE");
        }
        // HCP Terraform and its like refuse -reconfigure.
        boolean reconfigure = !job.backend().type().equals("remote") || !values.isEmpty();
        String quiet = job.verbose() ? "" : " >/dev/null";
        line("before_init");
        line("begin init");
        line(tool(words(init, reconfigure ? List.of("-reconfigure") : List.of()), false) + quiet);
        adoptLocalWorkspaces(tool(init, false) + quiet);
        line("require");
        line("after_init " + (job.stack().tool() == Tool.TOFU ? "registry.opentofu.org " : "registry.terraform.io ")
                + file(JobFile.PLANNED_LOCKS));
        if (!workspace.isEmpty()) {
            step(
                    "workspace",
                    tool(List.of("workspace", "select", "-no-color", "-or-create", workspace), false) + " >/dev/null");
        }
        driver.initialised(this, job);
    }

    /**
     * A first {@code init} of the local backend takes its own workspaces for states to migrate, and fails as it cannot
     * ask. Once the backend is on record there is nothing to migrate, and {@code init} refuses a record that is wrong.
     */
    private void adoptLocalWorkspaces(String init) {
        Map<String, String> settings = job.backend().settings();
        if (!job.backend().type().equals("local") || settings.containsKey("workspace_dir")) {
            return;
        }
        ObjectNode record = Json.MAPPER.createObjectNode().put("version", 3);
        record.putObject("backend")
                .put("type", "local")
                .put("hash", 0)
                .putObject("config")
                .put("path", settings.get("path"))
                .putNull("workspace_dir");
        // A state left at the default path by a stack that now names another does need migrating.
        String nothingLeft = settings.containsKey("path") ? " && [ ! -s terraform.tfstate ]" : "";
        line("if [ \"$code\" = 1 ] && [ -d terraform.tfstate.d ]" + nothingLeft + " && grep -q 'state migration' "
                + file(JobFile.ERRORS) + "; then");
        line("mkdir -p \"$TF_DATA_DIR\"; printf '%s' " + quote(record) + " >\"$TF_DATA_DIR/terraform.tfstate\"");
        line("begin init; " + init);
        line("fi");
    }

    private void show(List<String> place, String format, JobFile into) {
        step(
                "show",
                tool(words(place, List.of("show", format, JobFile.PLAN.in(job.directory()))), true) + " >"
                        + file(into));
    }

    /** Nothing depends on it, so it does not fail the job. */
    private void pullState() {
        line("attempt_anyway " + command(List.of("state", "pull"), true) + " >" + file(JobFile.STATE)
                + " 2>/dev/null || rm -f " + file(JobFile.STATE));
    }

    private void gates() {
        line("root=" + quote(root));
        line("if [ -f " + file(JobFile.GATE_SCRIPT) + " ] && [ -f " + file(JobFile.PLAN_JSON) + " ]; then . "
                + file(JobFile.GATE_SCRIPT) + "; fi");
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
        line("cd " + quote(job.place(root)));
    }

    public void step(String name, String command) {
        line("begin " + name);
        line(command);
        line("require");
    }

    private String tool(List<String> arguments, boolean inWorkspace) {
        return (arguments.get(0).equals("apply") ? "attempt " : "attempt_quickly ") + command(arguments, inWorkspace)
                + " 2>" + file(JobFile.ERRORS);
    }

    private String command(List<String> arguments, boolean inWorkspace) {
        Map<String, String> variables = new TreeMap<>(AUTOMATION);
        variables.putAll(job.env());
        variables.putAll(driver.variables(root, job));
        variables.put(
                "TF_PLUGIN_CACHE_DIR",
                Utf8Path.text(job.place(root).resolve(job.dataDirectory()).resolve(ProviderCache.DOWNLOADS)));
        if (inWorkspace && !job.stack().workspace().isEmpty()) {
            variables.put("TF_WORKSPACE", job.stack().workspace());
        }
        return withVariables(variables, driver.command(job, arguments));
    }

    /** Variables are set for the one command, so that none of the repository's can disturb the frame. */
    public static String withVariables(Map<String, String> variables, List<String> command) {
        List<String> assignments = variables.entrySet().stream()
                .map(variable -> variable.getKey() + "=" + variable.getValue())
                .toList();
        return words(List.of("env"), assignments, command).stream()
                .map(JobScript::quote)
                .collect(Collectors.joining(" "));
    }

    @SafeVarargs
    public static List<String> words(List<String>... parts) {
        List<String> words = new ArrayList<>();
        for (List<String> part : parts) {
            words.addAll(part);
        }
        return words;
    }

    public String file(JobFile file) {
        return quote(file.in(job.directory()));
    }

    public static String quote(Object word) {
        String text = word instanceof Path path ? Utf8Path.text(path) : word.toString();
        return "'" + text.replace("'", "'\\''") + "'";
    }

    public void line(String text) {
        script.append(text).append('\n');
    }
}
