package io.jenkins.plugins.stackorder.kind.deployment.stage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.job.CommandOutput;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.JobCredentials;
import io.jenkins.plugins.stackorder.job.JobExit;
import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.job.JobReader;
import io.jenkins.plugins.stackorder.job.JobResult;
import io.jenkins.plugins.stackorder.job.LogTail;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.kind.deployment.Provisioner;
import io.jenkins.plugins.stackorder.kind.deployment.Stage;
import io.jenkins.plugins.stackorder.plan.Outputs;
import io.jenkins.plugins.stackorder.redact.FormerSecrets;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.support.Excerpt;
import io.jenkins.plugins.stackorder.support.FileOutput;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the result of a stage's job from its directory. */
final class StageResultReader {
    private static final int LAST_LINES = 25;
    private static final int ERROR_LIMIT = 16 * 1024;
    private static final int SIGKILL_EXIT_CODE = 128 + 9;

    private final JobReader reader;
    private final Path root;
    private final Job job;
    private final Path directory;
    private final StageJobSpec spec;
    private final Redactor redactor;

    StageResultReader(JobReader reader, Path root, Job job, StageJobSpec spec) throws IOException {
        this.reader = reader;
        this.root = root;
        this.job = job;
        this.directory = Path.of(job.directory());
        this.spec = spec;
        this.redactor = new Redactor(Lists.concat(job.secrets(), JobCredentials.masksOf(job.directory())));
    }

    JobResult read() throws IOException {
        JobExit exit = JobExit.read(directory);
        boolean done = exit.done();

        if (done && !spec.skipReason().isEmpty()) {
            return spec.skipReason().equals(spec.deferralReason()) && !spec.drift()
                    ? failed(null, StageDriver.DEFERRED, spec.deferralReason())
                    : new JobResult(
                            JobResult.Ending.DONE,
                            StageDriver.SKIPPED,
                            spec.skipReason(),
                            null,
                            List.of(),
                            null,
                            List.of());
        }
        if (done && job.phase() != Phase.APPLY) {
            writePlanFiles();
        } else if (done && !spec.runsTerraform()) {
            try {
                writeOutputsState();
            } catch (DiagnosticException e) {
                return failed(null, "apply", "The stage ran, but its outputs cannot be read. " + e.getMessage());
            }
        }
        JobResult result = reader.read(root);
        if (spec.runsTerraform()) {
            // It holds the settings of the backend, and every job writes it anew.
            Files.deleteIfExists(
                    job.toolDirectory(root).resolve(job.dataDirectory()).resolve("terraform.tfstate"));
        } else {
            // Policy checks would take it for a plan of Terraform's.
            Files.deleteIfExists(JobFile.PLAN_JSON.in(directory));
        }
        if (result.files().contains(JobFile.OUTPUTS)) {
            markSecretOutputsSensitive();
        }
        if (!done) {
            return deferIfWithheld(failure(result, exit));
        }
        String unhealthy = CommandOutput.text(directory, HealthChecker.RESULT_FILE);
        return unhealthy.isEmpty()
                ? result
                : failed(result, "health", "The stage was applied, but is not healthy.\n" + unhealthy);
    }

    /**
     * Defers a preview that may have failed for want of a withheld secret. {@code terraform validate} uses no values,
     * so its failure is not deferred.
     */
    private JobResult deferIfWithheld(JobResult failure) {
        boolean own = Files.exists(JobFile.STOP.in(directory))
                || (spec.runsTerraform() && failure.step().equals("check"));
        return own || spec.deferralReason().isEmpty() || spec.drift()
                ? failure
                : failed(failure, StageDriver.DEFERRED, spec.deferralReason() + "\n" + failure.error());
    }

    private void writePlanFiles() throws IOException {
        if (spec.runsTerraform()) {
            if (CommandOutput.text(directory, "secrets/tool.sh").contains(UnknownOutput.PLACEHOLDER)
                    || spec.context().toString().contains(UnknownOutput.PLACEHOLDER)
                    || CommandOutput.text(directory, "secrets/" + TerraformRoot.VAR_FILE)
                            .contains(UnknownOutput.PLACEHOLDER)) {
                markUnknown();
            }
        } else {
            StagePreview preview = spec.previewed() || spec.type() == Provisioner.Type.SCRIPT
                    ? ProvisionerRunner.of(spec.type()).readPreview(directory, spec)
                    : new StagePreview(
                            List.of(StagePreview.Item.named(spec.type().toString(), !spec.drift())),
                            "The stage's steps leave its preview out.\n");
            preview.write(directory, spec);
            if (job.stack().planOutput() == PlanOutput.FULL) {
                FileOutput.writeString(JobFile.PLAN_TEXT.in(directory), maskReplacedSecrets(preview.text()));
            }
        }
        Path text = JobFile.PLAN_TEXT.in(directory);
        if (Files.exists(text)) {
            FileOutput.writeString(
                    text,
                    CommandOutput.text(directory, String.valueOf(text.getFileName()))
                                    .replace("\"" + UnknownOutput.PLACEHOLDER + "\"", UnknownOutput.PLACEHOLDER)
                                    .replace(UnknownOutput.PLACEHOLDER, "(known after apply)")
                            + (spec.deferralReason().isEmpty() ? "" : "\n" + spec.deferralReason() + "\n"));
        }
    }

    /** Where the placeholder stands for a secret that was withheld, the line that it replaces has the real one. */
    private String maskReplacedSecrets(String preview) throws IOException {
        return FormerSecrets.maskInDiff(
                preview,
                new Redactor(Lists.concat(
                        job.secrets(), JobCredentials.masksOf(job.directory()), List.of(UnknownOutput.PLACEHOLDER))));
    }

    /** Marks each planned value that contains the placeholder as unknown. */
    private void markUnknown() throws IOException {
        JsonNode plan = Json.MAPPER.readTree(JobFile.PLAN_JSON.in(directory).toFile());
        Stream.concat(
                        plan.path("resource_changes").valueStream().map(entry -> entry.path("change")),
                        plan.path("output_changes").valueStream())
                .filter(JsonNode::isObject)
                .forEach(change -> ((ObjectNode) change)
                        .set(
                                "after_unknown",
                                UnknownOutput.unknownFlags(change.path("after"), change.path("after_unknown"))));
        Json.write(JobFile.PLAN_JSON.in(directory), plan);
    }

    /** Writes a Terraform state that has only the stage's outputs. */
    private void writeOutputsState() throws IOException {
        ObjectNode state = Json.MAPPER.createObjectNode();
        ObjectNode outputs = state.putObject("outputs");
        if (!spec.destroy()) {
            ProvisionerRunner.of(spec.type())
                    .readOutputs(directory)
                    .forEach((name, value) -> outputs.putObject(name)
                            .put("sensitive", name.startsWith("_"))
                            .put("type", "dynamic")
                            .set("value", value));
        }
        Json.write(JobFile.STATE.in(directory), state);
    }

    /** An output that holds one of the stage's secrets is sensitive, or it would carry the secret to every later stage. */
    private void markSecretOutputsSensitive() throws IOException {
        Path file = JobFile.OUTPUTS.in(directory);
        Outputs outputs = Json.MAPPER.readValue(file.toFile(), Outputs.class);
        List<String> secrets = JobCredentials.masksOf(job.directory()).stream()
                .filter(secret -> redactor.containsSecret(secret) && !secret.equals(UnknownOutput.PLACEHOLDER))
                .toList();
        Map<String, Outputs.Output> values = new TreeMap<>();
        outputs.values()
                .forEach((name, output) -> values.put(
                        name,
                        new Outputs.Output(
                                output.value(),
                                output.type(),
                                output.unknown(),
                                output.sensitive()
                                        || Json.texts(output.value())
                                                .anyMatch(
                                                        text -> secrets.stream().anyMatch(text::contains)))));
        Json.write(file, new Outputs(values, outputs.secrets()));
    }

    private JobResult failure(JobResult result, JobExit exit) throws IOException {
        String step = exit.step();
        int code = exit.code();
        String[] timeout = CommandOutput.text(directory, "timeout").strip().split(" ");
        String timeoutMessage = timeout.length == 2
                ? "The " + timeout[0] + " step was stopped after its timeout of " + timeout[1] + " s. "
                : "";
        if (!step.startsWith(StageSteps.PREFIX)) {
            String error =
                    step.equals("stopped") && !spec.runsTerraform() ? "The run was interrupted." : result.error();
            return ended(result, result.ending(), step, timeoutMessage + error);
        }
        StageJobSpec.Command command =
                spec.commands().get(Integer.parseInt(step.substring(StageSteps.PREFIX.length())));
        boolean stopped = Files.exists(JobFile.STOP.in(directory));
        String printed = command.step() == Stage.Step.PLAN
                ? maskReplacedSecrets(LogTail.read(directory.resolve(CommandOutput.PREVIEW)))
                : "";
        String output = redactor.redact(LogTail.read(JobFile.LOG.in(directory)) + printed)
                .lines()
                .filter(line -> !line.isBlank())
                .collect(Collectors.joining("\n"));
        String error = JobExit.timeoutMessage(job) + timeoutMessage + command.label()
                + (stopped ? " was interrupted." : " failed with exit code " + code + ".")
                + (exit.diskFull() ? " " + JobExit.diskFullMessage(job) : "") + "\n"
                + LogTail.lastLines(output, LAST_LINES);
        boolean killed = job.phase() == Phase.APPLY && ((code == SIGKILL_EXIT_CODE && !stopped) || exit.diskFull());
        return ended(
                result,
                killed ? JobResult.Ending.UNKNOWN : JobResult.Ending.FAILED,
                command.step().toString(),
                error);
    }

    private JobResult failed(@CheckForNull JobResult result, String step, String error) {
        return ended(result, JobResult.Ending.FAILED, step, error);
    }

    private JobResult ended(@CheckForNull JobResult result, JobResult.Ending ending, String step, String error) {
        return new JobResult(
                ending,
                step,
                Excerpt.of(redactor.redact(error.strip()), ERROR_LIMIT).text(),
                null,
                List.of(),
                result == null ? null : result.resources(),
                result == null ? List.of() : result.files());
    }
}
