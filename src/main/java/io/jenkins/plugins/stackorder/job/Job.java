package io.jenkins.plugins.stackorder.job;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.graph.Backend;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.plan.PlanFiles;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import io.jenkins.plugins.stackorder.support.Slug;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * One phase of one stack, as the machine with the checkout needs to know it.
 *
 * @param directory absolute, outside the checkout's files, and this job's alone
 * @param program the tool's name or path
 * @param providerCache the directory of the machine's {@link ProviderCache}
 * @param backendConfig further {@code -backend-config} values, passed last
 * @param backend as the scan found it
 * @param variables the {@code STACKORDER_} variables of the run
 * @param secrets values to hide from everything that the job reports
 * @param verbose whether {@code init} and {@code plan} also write to the log
 * @param destroyFrom for a stack that is to be destroyed, the commit that has its code; else empty
 */
@Restricted(NoExternalUse.class)
public record Job(
        String directory,
        Phase phase,
        StackSettings stack,
        String program,
        String providerCache,
        List<String> backendConfig,
        Backend backend,
        @JsonProperty("recipe") StackKindData kindData,
        Map<String, String> variables,
        List<String> secrets,
        boolean verbose,
        String destroyFrom,
        ToolEnvironment toolEnvironment,
        @MayBeAbsent PlanOptions options) {
    public Job {
        options = Objects.requireNonNullElse(options, PlanOptions.NONE);
    }

    public boolean destroys() {
        return !destroyFrom.isEmpty() || options.destroy();
    }

    /** The directory that the tool runs in. */
    public Path toolDirectory(Path root) {
        return root.resolve(Utf8Path.of(kindData.directory().isEmpty() ? stack.path() : kindData.directory()));
    }

    Path varFile(Path root, String name) {
        return root.resolve(Utf8Path.of(stack.path())).resolve(Utf8Path.of(name));
    }

    /** Relative, and the same on every machine: a plan records the paths of downloaded modules. */
    public String dataDirectory() {
        if (kindData.has(StackKindData.Trait.SHARES_WORKING_DIRECTORY)) {

            return ".terraform/stackorder/" + Slug.of(stack.key());
        }
        return ".terraform/stackorder/" + (stack.instance().isEmpty() ? "default" : stack.instance());
    }

    /**
     * With other kind data. That configures the backend too, so the further {@code -backend-config} values are dropped.
     */
    public Job withKindData(StackKindData other) {
        return with(directory, stack, List.of(), other);
    }

    /** With these var files in place of its stack's. */
    public Job withVarFiles(List<String> files) {
        StackSettings settings = new StackSettings(
                stack.path(),
                stack.instance(),
                stack.workspace(),
                stack.environment(),
                stack.tool(),
                stack.toolVersion(),
                stack.planOutput(),
                stack.backendConfig(),
                files,
                stack.env(),
                stack.allowedTeams(),
                stack.timeouts());
        return with(directory, settings, backendConfig, kindData);
    }

    /** With its directory at another path. */
    public Job withDirectory(String otherDirectory) {
        return with(otherDirectory, stack, backendConfig, kindData);
    }

    private Job with(String path, StackSettings settings, List<String> backendValues, StackKindData data) {
        return new Job(
                path,
                phase,
                settings,
                program,
                providerCache,
                backendValues,
                backend,
                data,
                variables,
                secrets,
                verbose,
                destroyFrom,
                toolEnvironment,
                options);
    }

    public String runId() {
        return variables.getOrDefault("STACKORDER_RUN_ID", "");
    }

    public Map<String, String> env() {
        return stack.env().getOrDefault(phase.mode(), Map.of());
    }

    public PlanFiles planFiles(Path root) {
        Path own = Path.of(directory);
        return new PlanFiles(
                JobFile.PLAN.in(own),
                JobFile.PLAN_JSON.in(own),
                JobFile.PROVIDER_VARIABLES.in(own),
                toolDirectory(root),
                stack.workspace(),
                stack.tool());
    }
}
