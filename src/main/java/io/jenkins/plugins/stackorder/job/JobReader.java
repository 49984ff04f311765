package io.jenkins.plugins.stackorder.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.plan.AddressCheck;
import io.jenkins.plugins.stackorder.plan.Changes;
import io.jenkins.plugins.stackorder.plan.Placeholders;
import io.jenkins.plugins.stackorder.plan.PlanComparison;
import io.jenkins.plugins.stackorder.plan.PlanContext;
import io.jenkins.plugins.stackorder.plan.PlanFacts;
import io.jenkins.plugins.stackorder.plan.PlanJson;
import io.jenkins.plugins.stackorder.plan.PlanSecrets;
import io.jenkins.plugins.stackorder.plan.PrintedWarnings;
import io.jenkins.plugins.stackorder.plan.ReviewedPlan;
import io.jenkins.plugins.stackorder.plan.StateJson;
import io.jenkins.plugins.stackorder.plan.StateResources;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.plan.ToolError;
import io.jenkins.plugins.stackorder.plan.ToolWarning;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.support.Excerpt;
import io.jenkins.plugins.stackorder.support.FileOutput;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Reads an ended job's directory into a {@link JobResult}, and writes the artifacts that are to be stored. */
@Restricted(NoExternalUse.class)
public final class JobReader {
    private static final long PLAN_LIMIT = 512L * 1024 * 1024;
    private static final int TEXT_LIMIT = 16 * 1024 * 1024;

    /** More is read than kept, so that a secret across the cut is still masked. */
    private static final int READ_LIMIT = TEXT_LIMIT * 3 / 2;

    private static final int ERROR_LIMIT = 16 * 1024;
    private static final int HOOK_LINES = 20;
    private static final int SIGNALLED = 128;
    private static final int TERMINATED = SIGNALLED + 15;

    private final Job job;
    private final Path directory;
    private final List<String> inheritedSecrets;
    private final List<JobFile> files = new ArrayList<>();
    private final PlanSecretsReader.Sources sources;
    private Placeholders placeholders = Placeholders.NONE;
    private UnaryOperator<String> warningRewriter = UnaryOperator.identity();

    /** @param inheritedSecrets those that come from the outputs of its upstreams, and for an apply from its plan */
    public JobReader(Job job, List<String> inheritedSecrets, PlanSecretsReader.Sources sources) {
        this.job = job;
        this.directory = Path.of(job.directory());
        this.inheritedSecrets = inheritedSecrets;
        this.sources = sources;
    }

    /** @param given rewrites the tool's warnings */
    public void rewriteWarningsWith(UnaryOperator<String> given) {
        warningRewriter = given;
    }

    public JobReader withPlaceholders(Placeholders given) {
        placeholders = given;
        return this;
    }

    public JobResult read(Path root) throws IOException {
        new ProviderCache(root, job).storeDownloads();
        JobExit exit = JobExit.read(directory);
        String step = exit.step();
        PlanSecrets secrets = secrets(root);
        Redactor redactor = secrets.strictRedactor();
        if (!exit.done()) {
            return failureResult(exit, redactor);
        }
        if (job.phase().isMoveStep() && !exit.diskFull()) {
            return new JobResult(JobResult.Ending.DONE, step, "", null, List.of(), null, List.of());
        }
        if (job.phase() != Phase.APPLY
                && (exit.diskFull() || text(JobFile.PLAN_CODE).isBlank())) {
            throw new DiagnosticException(JobExit.diskFullMessage(job) + " Then plan again.");
        }
        StateResources resources = readStateResources(redactor);
        if (job.phase() == Phase.APPLY) {
            return new JobResult(JobResult.Ending.DONE, step, "", null, List.of(), resources, files);
        }
        if (job.phase() != Phase.DRIFT && Files.size(JobFile.PLAN.in(directory)) > PLAN_LIMIT) {
            throw new DiagnosticException(
                    "The plan of " + job.stack().key() + " is larger than the limit of 512 MiB. Split the stack.");
        }
        Optional<String> wrongAddress =
                AddressCheck.problem(job.options(), JobFile.PLAN_JSON.in(directory), redactor::redactKeys);
        if (wrongAddress.isPresent()) {
            return new JobResult(
                    JobResult.Ending.FAILED,
                    "addresses",
                    redactor.redact(wrongAddress.get()),
                    null,
                    List.of(),
                    resources,
                    files);
        }
        PlanJson plan = PlanJson.read(JobFile.PLAN_JSON.in(directory)).withPlaceholders(placeholders);
        Changes changes = plan.changes();
        PlanContext context = job.phase() == Phase.DRIFT
                ? PlanContext.NONE
                : PlanContext.read(job.planFiles(root), root, placeholders);
        Json.write(JobFile.MASKS.in(directory), secrets.masks());
        if (job.phase() != Phase.DRIFT) {
            files.add(JobFile.PLAN);
            writeBackend(root);
            writeArtifact(JobFile.CHANGES, ReviewedPlan.of(changes.withoutNoOps(), context));
            writeArtifact(JobFile.OUTPUTS, plan.outputs(Lists.concat(inheritedSecrets, secrets.masksForOutputs())));
            if (!secrets.masks().isEmpty()) {
                files.add(JobFile.MASKS);
            }
        }
        boolean hasChanges = text(JobFile.PLAN_CODE).strip().equals("2");
        if (hasChanges) {
            writeArtifact(JobFile.DIFF, plan.diff(secrets, job.stack().planOutput() == PlanOutput.FULL));
        }
        PrintedWarnings printed = printedWarnings();
        printed.addChecks(plan.checks());
        PlanFacts facts = new PlanFacts(
                hasChanges,
                Summary.of(changes, redactor::redactKeys),
                changes.changedOutputs(),
                plan.hasNoPriorState(),
                plan.toolVersion(),
                writeRedactedPlanText(secrets),
                plan.sensitiveOutputs(JobFile.PLAN.in(directory)),
                plan.isIncomplete() || printed.reportsPartialPlan(),
                warnings(printed, redactor),
                List.of(),
                plan.drifted().stream().map(redactor::redactKeys).toList());
        return new JobResult(
                JobResult.Ending.DONE,
                step,
                "",
                facts,
                differences(ReviewedPlan.of(changes, context), secrets),
                resources,
                files);
    }

    private void writeBackend(Path root) throws IOException {
        Optional<SavedBackend> backend = SavedBackend.of(root, job);
        if (backend.isPresent()) {
            writeArtifact(JobFile.BACKEND, backend.get());
        }
    }

    private PlanSecrets secrets(Path root) throws IOException {
        if (job.phase() == Phase.APPLY) {
            return PlanSecrets.ofKnown(Lists.concat(PlanSecretsReader.known(job), inheritedSecrets));
        }
        Optional<PlanSecrets> found = PlanSecretsReader.read(root, job, sources);
        return found.isPresent() ? found.get() : PlanSecretsReader.ofFailure(root, job, sources);
    }

    private PrintedWarnings printedWarnings() throws IOException {
        return PrintedWarnings.read(JobFile.PLAN_PRINTED.in(directory), warningRewriter);
    }

    /** A message can quote any value of the plan. */
    private List<ToolWarning> warnings(PrintedWarnings printed, Redactor redactor) throws IOException {
        return printed.isEmpty()
                ? List.of()
                : printed.redacted(
                        PlanJsonRedactor.redactor(JobFile.PLAN_JSON.in(directory), job),
                        redactor,
                        job.stack().planOutput() == PlanOutput.FULL);
    }

    private List<String> differences(ReviewedPlan actual, PlanSecrets secrets) throws IOException {
        if (job.phase() != Phase.REPLAN) {
            return List.of();
        }
        Path file = JobFile.REVIEWED.in(directory);
        ReviewedPlan reviewed =
                Files.exists(file) ? Json.MAPPER.readValue(file.toFile(), ReviewedPlan.class) : ReviewedPlan.NONE;
        List<String> differences = new ArrayList<>(PlanComparison.differences(
                reviewed, actual, secrets.valueRedactor(), job.stack().planOutput() == PlanOutput.FULL));
        if (job.options().refreshOnly()) {
            // All that such a plan does is to record what has drifted.
            new TreeMap<>(actual.context().drifted()).forEach((address, names) -> {
                if (!names.equals(reviewed.context().drifted().get(address))) {
                    differences.add(secrets.strictRedactor().redactKeys(address)
                            + " has drifted in another way than the reviewed plan showed");
                }
            });
        }
        return differences;
    }

    /** @return whether the text was cut */
    private boolean writeRedactedPlanText(PlanSecrets secrets) throws IOException {
        if (!Files.exists(JobFile.PLAN_TEXT.in(directory))) {
            return false;
        }
        String redacted = secrets.redactPlan(text(JobFile.PLAN_TEXT));
        // Masks can shrink what was read to below the limit, and it is cut all the same.
        boolean whole = Files.size(JobFile.PLAN_TEXT.in(directory)) <= READ_LIMIT;
        Excerpt text = Excerpt.of(redacted, whole ? TEXT_LIMIT : Math.min(TEXT_LIMIT, redacted.length() - 1));
        FileOutput.writeString(JobFile.REDACTED_TEXT.in(directory), text.text());
        files.add(JobFile.REDACTED_TEXT);
        return text.truncated();
    }

    @CheckForNull
    private StateResources readStateResources(Redactor redactor) throws IOException {
        if (!Files.exists(JobFile.STATE.in(directory))) {
            return null;
        }
        try {
            StateJson state = StateJson.read(JobFile.STATE.in(directory), redactor);
            if (job.phase() == Phase.APPLY) {
                writeArtifact(JobFile.OUTPUTS, state.outputs(inheritedSecrets));
            }
            return state.resources();
        } catch (DiagnosticException unreadable) {
            return null;
        }
    }

    private JobResult failureResult(JobExit exit, Redactor redactor) throws IOException {
        String step = exit.step();
        int code = exit.code();
        boolean stopped = Files.exists(JobFile.STOP.in(directory));
        String details = UnsavedState.stripStateDump(LogTail.readEnds(JobFile.ERRORS.in(directory), 2 * TEXT_LIMIT));
        StateResources resources = readStateResources(redactor);
        JobResult.Ending ending = JobResult.Ending.FAILED;
        String headline = job.stack().tool() + " " + step
                + (stopped
                        ? " was interrupted."
                        : ToolError.summarize(redactor.redact(details))
                                .map(" failed: "::concat)
                                .orElse(" failed with exit code " + code + "."));
        Optional<String> unknownStateReason = step.equals("apply")
                ? whyStateIsUnknown(exit, stopped, details.isBlank() && resources == null)
                : Optional.empty();
        if (unknownStateReason.isPresent()) {
            ending = JobResult.Ending.UNKNOWN;
            headline = job.stack().tool() + " apply " + unknownStateReason.get();
            if (UnsavedState.recover(directory)) {
                files.add(JobFile.ERRORED_STATE);
            }
        } else if (step.equals("plan")) {
            details = printedWarnings().titles() + details;
        } else if (step.equals("stopped")) {
            headline = "The run was interrupted before " + job.stack().tool() + " had changed anything.";
            details = "";
        } else if (step.startsWith("pre-") || step.startsWith("post-")) {
            headline = "The " + step + " hook "
                    + (stopped && code > SIGNALLED ? "was interrupted." : "failed with exit code " + code + ".")
                    + (step.equals("post-apply") ? " The stack itself was applied." : "");
            details = LogTail.lastLines(redactor.redact(LogTail.read(JobFile.LOG.in(directory))), HOOK_LINES);
        }
        headline = JobExit.timeoutMessage(job) + headline + (exit.diskFull() ? " " + JobExit.diskFullMessage(job) : "");
        String error = LogTail.withoutMiddle(redactor.redact((headline + "\n" + details.strip()).strip()), ERROR_LIMIT);
        return new JobResult(ending, step, error, null, List.of(), resources, files);
    }

    /** Why a failed apply may have changed more than its state records. Empty if the failure is clean. */
    private Optional<String> whyStateIsUnknown(JobExit exit, boolean stopped, boolean leftNoEvidence)
            throws IOException {
        int code = exit.code();
        if (UnsavedState.wasLeft(directory)) {
            return Optional.of("could not save its state.");
        }
        if (exit.diskFull()) {
            return Optional.of("failed with exit code " + code + ".");
        }
        if (code == 1 && !stopped && leftNoEvidence) {
            return Optional.of("failed without giving a reason, and its state cannot be read.");
        }
        return code == 1 || code == 126 || code == 127 || (stopped && code == TERMINATED)
                ? Optional.empty()
                : Optional.of("crashed or was killed (exit code " + code + ").");
    }

    private void writeArtifact(JobFile file, Object value) throws IOException {
        Json.write(file.in(directory), value);
        files.add(file);
    }

    /** Reads well past the limit of what is kept, so that a secret at the cut is still seen whole. */
    private String text(JobFile file) throws IOException {
        try (InputStream in = Files.newInputStream(file.in(directory))) {
            return new String(in.readNBytes(READ_LIMIT), UTF_8);
        } catch (NoSuchFileException e) {
            return "";
        }
    }
}
