package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.job.Hook;
import io.jenkins.plugins.stackorder.job.JobHost;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Finds the tools, and the overrides that the environment holds for them. */
@Restricted(NoExternalUse.class)
public final class ToolLocator {
    private static final int NO_BASH = 3;
    private static final String HOOKS_CAN_RUN = "command -v bash >/dev/null && exit; for hook in "
            + Stream.of(Hook.values()).map(Hook::file).collect(Collectors.joining(" "))
            + "; do [ ! -f $hook ] || exit " + NO_BASH + "; done";

    private final JobHost host;
    private final Map<String, String> environment;
    private final Map<String, Optional<String>> versions = new HashMap<>();

    public ToolLocator(JobHost host) throws IOException, InterruptedException {
        this.host = host;
        this.environment = host.environment();
    }

    Tool tool(StackSettings stack) {
        return variable("STACKORDER_TOOL")
                .map(name -> Stream.of(Tool.values())
                        .filter(tool -> tool.toString().equals(name))
                        .findFirst()
                        .orElseThrow(() -> new DiagnosticException(
                                "STACKORDER_TOOL is \"" + name + "\". Set it to terraform or tofu, or unset it.")))
                .orElse(stack.tool());
    }

    String version(StackSettings stack) {
        return variable("STACKORDER_TOOL_VERSION").orElse(stack.toolVersion());
    }

    /**
     * The tool's executable: the one that the environment names, else the host's installation of that version, else the
     * one on PATH.
     */
    public String program(Tool tool, String version) throws IOException, InterruptedException {
        Optional<String> found = variable(variableFor(tool));
        if (found.isEmpty() && !version.isEmpty()) {
            found = host.installedTool(tool, version);
        }
        return found.orElse(tool.toString());
    }

    /** Whether a stack's jobs would run this version. Each program is asked once for each version. */
    public boolean hasVersion(Tool tool, StackSettings stack, String wanted) throws IOException, InterruptedException {
        String program = program(tool, version(stack));
        String key = program + " " + wanted;
        if (!versions.containsKey(key)) {
            versions.put(key, new ToolVersions(host).installedVersion(program, stack.path()));
        }
        return versions.get(key).equals(Optional.of(wanted));
    }

    List<String> backendConfig() {
        return variable("STACKORDER_BACKEND_CONFIG").stream()
                .flatMap(values -> Stream.of(values.split(",")))
                .map(String::strip)
                .filter(value -> !value.isEmpty())
                .toList();
    }

    /**
     * Checks before a run begins that its programs are installed, so that a missing tool gives one error and uses up no
     * plan.
     */
    void requireInstalled(List<StackRecord> stacks, List<ScannedStack> scannedStacks, Artifacts artifacts)
            throws IOException, InterruptedException {
        Map<String, ScannedStack> byKey = new HashMap<>();
        scannedStacks.forEach(scanned -> byKey.put(scanned.key(), scanned));
        Set<String> seen = new HashSet<>();
        ToolVersions versions = new ToolVersions(host);
        if (!stacks.isEmpty() && host.execute(List.of("sh", "-c", HOOKS_CAN_RUN)) == NO_BASH) {
            throw new DiagnosticException(
                    "bash was not found on PATH, and the hooks in " + Hook.DIRECTORY + " need it. Install it.");
        }
        for (StackRecord stack : stacks) {
            Tool tool = stack.spec().tool();
            ScannedStack scanned = byKey.get(stack.key());
            String wanted = scanned == null ? "" : version(scanned.settings());
            String own = program(tool, wanted);
            for (String program : StackKinds.driver(scanned == null ? StackKindData.PLAIN : scanned.kindData())
                    .requiredPrograms(own)) {
                if (seen.add(program) && !exists(program)) {
                    throw new DiagnosticException(
                            program.equals(own)
                                    ? notFoundMessage(tool, own)
                                    : program + " was not found on PATH, and " + stack.key()
                                            + " needs it. Install it.");
                }
            }
            if (scanned != null
                    && stack.status() == StackStatus.PENDING
                    && ToolVersions.isPinned(artifacts, stack, wanted)) {
                versions.require(stack, wanted, own, scanned.settings().path());
            }
        }
    }

    /**
     * The stack's tool and its version, such as {@code terraform 1.11.4}.
     *
     * @throws DiagnosticException if it is not installed, or is not the version that the stack asks for
     */
    public String requireVersion(StackSettings stack) throws IOException, InterruptedException {
        Tool tool = tool(stack);
        String program = program(tool, version(stack));
        if (!exists(program)) {
            throw new DiagnosticException(notFoundMessage(tool, program));
        }
        String installed = new ToolVersions(host)
                .installedVersion(program, stack.path())
                .orElseThrow(() -> new DiagnosticException("\"" + program + " version\" gives no version in "
                        + stack.path() + ". Run it there, and fix what it reports."));
        Optional<String> conflict = ToolVersions.versionConflict(tool, version(stack), installed);
        if (conflict.isPresent()) {
            throw new DiagnosticException(conflict.get() + " Install that version, name it in " + variableFor(tool)
                    + ", or change tool_version.");
        }
        return tool + " " + installed;
    }

    private boolean exists(String program) throws IOException, InterruptedException {
        return host.execute(List.of(
                        "sh",
                        "-c",
                        "found=$(command -v \"$1\") && [ -f \"$found\" ] && [ -x \"$found\" ]",
                        "sh",
                        program))
                == 0;
    }

    private static String notFoundMessage(Tool tool, String program) {
        return program.equals(tool.toString())
                ? tool + " was not found on PATH. Install it, or set " + variableFor(tool) + " to its path."
                : variableFor(tool) + " names " + program
                        + ", which was not found or is not executable. Set it to the path of " + tool
                        + ", or unset it.";
    }

    private static String variableFor(Tool tool) {
        return "STACKORDER_" + tool.name() + "_BIN";
    }

    private Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name)).filter(value -> !value.isEmpty());
    }
}
