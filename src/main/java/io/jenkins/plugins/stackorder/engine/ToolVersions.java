package io.jenkins.plugins.stackorder.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.job.JobHost;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.Artifacts;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/** Makes sure that an apply has the version of the tool that made its plans, before it uses any of them up. */
final class ToolVersions {
    private static final Pattern VERSION = Pattern.compile("(?m)^(?:Terraform|OpenTofu) v(\\S+)");
    private static final int MAX_OUTPUT_BYTES = 64 * 1024;

    private final JobHost host;
    private final Map<String, String> found = new HashMap<>();

    ToolVersions(JobHost host) {
        this.host = host;
    }

    /** The version that made the stack's plan, or empty. A stack in a sequence is planned again anyway. */
    static String plannedVersion(StackRecord stack) {
        SavedPlan plan = stack.plan();
        return plan == null || stack.spec().inSequence() ? "" : plan.facts().toolVersion();
    }

    /**
     * Whether the apply needs the version that planned. A plan without a seal is made again and compared, which any
     * version can do unless {@code tool_version} names one.
     */
    static boolean isPinned(Artifacts artifacts, StackRecord stack, String wanted) {
        SavedPlan plan = stack.plan();
        return !wanted.isEmpty()
                || (plan != null && artifacts.has(plan.run(), stack.key(), Artifacts.ArtifactKind.SEAL));
    }

    /** An error message if {@code tool_version} names another version than the one that planned. */
    static Optional<String> versionConflict(Tool tool, String wanted, String planned) {
        String plain = wanted.replaceFirst("^v", "");
        return plain.isEmpty() || planned.isEmpty() || plain.equals(planned)
                ? Optional.empty()
                : Optional.of("tool_version asks for " + tool + " " + plain + ", but version " + planned + " ran.");
    }

    /** @throws Refusal unless this machine can apply the stack's plan, if it has one */
    void require(StackRecord stack, String wanted, String program, String directory)
            throws IOException, InterruptedException {
        String planned = plannedVersion(stack);
        Tool tool = stack.spec().tool();
        Optional<String> unwanted = versionConflict(tool, wanted, planned);
        if (unwanted.isPresent()) {
            throw new Refusal("Nothing was applied: for the plan of " + stack.key() + ", " + unwanted.get()
                    + " Install that version or change tool_version, and plan again.");
        }
        // A version manager may choose by directory, so only a version that differs is asked for again.
        String key = program + " " + planned;
        if (!planned.isEmpty() && !planned.equals(found.get(key))) {
            String actual = installedVersion(program, directory).orElse(planned);
            if (!actual.equals(planned)) {
                throw new Refusal("Nothing was applied: " + mismatchMessage(stack, actual));
            }
            found.put(key, actual);
        }
    }

    static String mismatchMessage(StackRecord stack, String actual) {
        return stack.key() + " was planned with " + stack.spec().tool() + " " + plannedVersion(stack)
                + ", and this machine has " + actual + ". Apply with " + plannedVersion(stack) + ", or plan again.";
    }

    Optional<String> installedVersion(String program, String directory) throws IOException, InterruptedException {
        String file = host.scratch() + "/version-" + UUID.randomUUID();
        host.run(new JobTasks.Reset(file));
        try {
            host.execute(List.of(
                    "sh",
                    "-c",
                    "exec >\"$3/answer\"; [ ! -d \"./$2\" ] || cd \"./$2\"; TF_CLI_ARGS= CHECKPOINT_DISABLE=1 exec \"$1\" version",
                    "sh",
                    program,
                    directory,
                    file));
            try (InputStream in = host.read(file + "/answer")) {
                return VERSION.matcher(new String(in.readNBytes(MAX_OUTPUT_BYTES), UTF_8))
                        .results()
                        .findFirst()
                        .map(version -> version.group(1));
            }
        } finally {
            host.run(new JobTasks.Remove(file));
        }
    }
}
