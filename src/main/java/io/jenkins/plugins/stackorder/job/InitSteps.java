package io.jenkins.plugins.stackorder.job;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import java.util.List;
import java.util.Map;

/** The steps of a job that initialise the stack and select its workspace. */
final class InitSteps {
    private final JobScript script;
    private final Job job;
    private final JobDriver driver;
    private final Invocation invocation;
    private final List<String> backendConfig;

    InitSteps(JobScript script, Job job, JobDriver driver, Invocation invocation) {
        this.script = script;
        this.job = job;
        this.driver = driver;
        this.invocation = invocation;
        this.backendConfig = Lists.concat(job.stack().backendConfig(), job.backendConfig());
    }

    void write(String... options) {
        write(List.of(), options);
    }

    /**
     * {@code init} reads each installed provider three times for its checksum, which takes seconds for a large one.
     * {@code plan} checks it against the lock file again before it runs it, so {@code init} is told to pass over those from
     * the cache, where {@code plan} is the next command and no argument may ask for other versions.
     *
     * @return whether it is; if {@code plan} then refuses a provider, the steps of {@link #write} have to follow
     */
    boolean writeBeforePlan(List<String> cachedProviders) {
        boolean plain = driver == JobDriver.PLAIN
                && job.stack().workspace().isEmpty()
                && !invocation.isRemote()
                && job.toolEnvironment().get("TF_CLI_ARGS").isEmpty()
                && job.toolEnvironment().get("TF_CLI_ARGS_init").isEmpty();
        write(plain ? cachedProviders : List.of());
        return plain && !cachedProviders.isEmpty();
    }

    private void write(List<String> passedOver, String... options) {
        String workspace = job.stack().workspace();
        // The workspace that an earlier job selected may be gone, or no longer wanted.
        script.line("[ ! -e \"$TF_DATA_DIR/environment\" ] || rm -f \"$TF_DATA_DIR/environment\"");
        if (!workspace.isEmpty()) {
            script.line("unset TF_WORKSPACE");
        }
        script.line(
                "before_init " + JobScript.quote(job.toolEnvironment().set().getOrDefault(Invocation.REATTACH, "")));
        script.line("begin init");
        if (!driver.initialisesItself()) {
            script.line("reviewed_modules \"$TF_DATA_DIR\" " + invocation.toolWithoutDriver() + " 2>"
                    + script.file(JobFile.ERRORS) + " || finish init 1");
        }
        if (passedOver.isEmpty()) {
            // HCP Terraform and its like refuse -reconfigure.
            script.line(init(!invocation.isRemote() || !backendConfig.isEmpty(), options));
        } else {
            initPassingOver(passedOver);
        }
        adoptLocalWorkspaces();
        if (invocation.isRemote() && !workspace.isEmpty()) {
            createRemoteWorkspace(workspace);
        }
        script.line("require");
        script.line(
                "after_init " + (job.stack().tool() == Tool.TOFU ? "registry.opentofu.org " : "registry.terraform.io ")
                        + script.file(JobFile.PLANNED_LOCKS));
        if (!driver.initialisesItself()) {
            script.line("initialised .");
        }
        if (!workspace.isEmpty() && !invocation.isRemote()) {
            script.step(
                    "workspace",
                    script.toolLine(
                            Invocation.Command.of("workspace select", List.of("-no-color", "-or-create"), workspace),
                            " >/dev/null"));
        }
        driver.writeAfterInit(script, job);
    }

    /** If that fails, as when the lock file has to change, an ordinary {@code init} decides. */
    private void initPassingOver(List<String> providers) {
        script.line("code=1 installing=$TF_REATTACH_PROVIDERS");
        script.line("if [ -z \"${TF_CLI_ARGS:-}${TF_CLI_ARGS_init:-}\" ]; then");
        providers.forEach(address -> script.line("pass_over " + JobScript.quote(address)));
        script.line(init(true, "-lockfile=readonly"));
        script.line("fi");
        script.line("TF_REATTACH_PROVIDERS=$installing");
        script.line("if [ \"$code\" = 1 ]; then begin init; " + init(true) + "; fi");
    }

    private String init(boolean reconfigure, String... further) {
        List<String> options = Lists.concat(JobScript.UNATTENDED_OPTIONS, List.of(further));
        backendConfig.forEach(value -> options.add("-backend-config="
                + (value.contains("=") ? value : Utf8Path.text(script.root().resolve(Utf8Path.of(value))))));
        if (reconfigure) {
            options.add("-reconfigure");
        }
        return script.toolLine(Invocation.Command.of("init", options), job.verbose() ? "" : " >/dev/null");
    }

    /** {@code init} records the backend before it finds that the workspace is missing. */
    private void createRemoteWorkspace(String workspace) {
        script.line("if [ \"$code\" = 1 ] && grep -Eq 'workspace .* does not exist|No existing workspaces' "
                + script.file(JobFile.ERRORS) + "; then");
        script.step(
                "workspace",
                script.toolLine(
                        Invocation.Command.of("workspace new", List.of("-no-color"), workspace), " >/dev/null"));
        script.line("begin init; " + init(false));
        script.line("fi");
    }

    /**
     * A first {@code init} of the local backend takes its own workspaces for states to migrate, and fails as it cannot
     * ask. Once the backend is on record there is nothing to migrate, and {@code init} refuses a record that is wrong.
     */
    private void adoptLocalWorkspaces() {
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
        script.line("if [ \"$code\" = 1 ] && [ -d terraform.tfstate.d ]" + nothingLeft
                + " && grep -q 'state migration' " + script.file(JobFile.ERRORS) + "; then");
        script.line("mkdir -p \"$TF_DATA_DIR\"; printf '%s' " + JobScript.quote(record)
                + " >\"$TF_DATA_DIR/terraform.tfstate\"");
        script.line("begin init; " + init(false));
        script.line("fi");
    }
}
