package io.jenkins.plugins.stackorder.kind.deployment.stage;

import com.fasterxml.jackson.databind.node.ObjectNode;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.job.CommandOutput;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.kind.deployment.Deployment;
import io.jenkins.plugins.stackorder.kind.deployment.Provisioner;
import io.jenkins.plugins.stackorder.kind.deployment.Script;
import io.jenkins.plugins.stackorder.kind.deployment.SourcePath;
import io.jenkins.plugins.stackorder.kind.deployment.Stage;
import io.jenkins.plugins.stackorder.kind.deployment.ValueStore;
import io.jenkins.plugins.stackorder.kind.deployment.load.LoadedDeployment;
import io.jenkins.plugins.stackorder.kind.deployment.load.SourceFetcher;
import io.jenkins.plugins.stackorder.kind.deployment.values.ResolvedValues;
import io.jenkins.plugins.stackorder.kind.deployment.values.ValueResolver;
import io.jenkins.plugins.stackorder.plan.Outputs;
import io.jenkins.plugins.stackorder.scan.git.Repository;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Sha256;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Suggestions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;

/** Builds one job of a stage, and writes its {@link StageJobSpec} and its secrets to the job's directory. */
final class StageJobBuilder {

    private final StageRunInputs runInputs;
    private final Deployment deployment;
    private final Stage stage;
    private final StageValues stageValues;
    private final ResolvedValues values;
    private final StageJobContext jobContext;
    private final StageSteps steps;
    private final boolean applying;
    private final boolean stageDisabled;
    private final String codeDigest;
    private final List<String> warnings = new ArrayList<>();
    private final SortedSet<String> withheld = new TreeSet<>();
    private boolean previewed = true;

    StageJobBuilder(Path checkout, Job job, StageRunInputs runInputs) throws IOException {
        this.runInputs = runInputs;
        DeploymentContext deploymentContext = runInputs.deploymentContext();
        SourceFetcher fetcher = deploymentContext.fetcher(checkout);
        LoadedDeployment loaded = deploymentContext.load(checkout, fetcher);
        deployment = loaded.require();
        stage = Stages.byKey(deployment, job.stack().key());
        applying = job.phase() == Phase.APPLY;
        stageValues =
                new StageValues(deployment, stage, runInputs, deploymentContext.valueResolver(checkout), job.phase());
        stageDisabled = stageValues.isDisabled();
        values = stageValues.values();
        values.warnings().forEach(warning -> warnings.add(warning.toString()));
        jobContext = new StageJobContext(
                deployment,
                stage,
                new StageInputs(stage, values),
                job,
                deploymentContext.root(checkout),
                fetcher,
                runInputs);
        steps = new StageSteps(jobContext);
        maskPasswords();
        stageValues.rotations().all().forEach(rotation -> jobContext.mask(rotation.former()));
        stageValues
                .withheld()
                .forEach(key -> withheld.add(
                        SecretFilter.name(deployment.declaredValues().secrets().get(key))));
        addEarlierOutputs(stageValues.disabled());
        if (!stageDisabled && !runInputs.destroy()) {
            jobContext
                    .inputs
                    .unmatchedSecrets()
                    .forEach(key -> warnings.add(stage.location() + ": secrets: " + key
                            + " has no effect: it is no secret, and no sensitive output of an earlier stage."
                            + Suggestions.didYouMean(
                                    key, deployment.declaredValues().secrets().keySet())));
        }
        codeDigest = digest(loaded, fetcher);
        jobContext.inputs.reviewed().put("code", codeDigest);
    }

    /** A Jenkins login comes as {@code user:password}, which a stage has to take apart. */
    private void maskPasswords() {
        values.secrets().forEach((key, text) -> {
            if (deployment.declaredValues().secrets().get(key).store() == ValueStore.JENKINS
                    && text.matches("[^:\\s]*:.+")) {
                jobContext.mask(text.substring(text.indexOf(':') + 1));
            }
        });
    }

    private void addEarlierOutputs(Set<String> disabled) {
        for (Stage earlier : deployment.stages().subList(0, deployment.stages().indexOf(stage))) {
            boolean ahead =
                    runInputs.planned().containsKey(earlier.name()) && Stages.hasStep(earlier, Stage.Step.APPLY);
            Outputs outputs = (ahead ? runInputs.planned() : runInputs.applied())
                    .getOrDefault(earlier.name(), new Outputs(Map.of(), List.of()));
            Function<String, Optional<String>> names = jobContext.provisioner.inputsFrom().stream()
                    .filter(from -> from.provisioner().equals(earlier.provisioner()))
                    .findFirst()
                    .<Function<String, Optional<String>>>map(from -> from::variable)
                    .orElse(Optional::of);
            if (runInputs.destroy() || !disabled.contains(earlier.name())) {
                outputs.values().forEach((name, output) -> {
                    String full = SecretFilter.name(Stages.key(deployment, earlier.name()), name);
                    if (output.sensitive()
                            && !runInputs.allowed().allows(full)
                            && names.apply(name)
                                    .filter(as -> stage.mayRead(name) || stage.mayRead(as))
                                    .isPresent()) {
                        withheld.add(full);
                    }
                });
                jobContext.inputs.addOutputs(
                        earlier,
                        outputs,
                        names,
                        ahead
                                && runInputs.changing().contains(earlier.name())
                                && StageJobSpec.isOpaque(deployment
                                        .provisioner(earlier)
                                        .orElseThrow()
                                        .type()));
            }
        }
    }

    /** A digest of the deployment's files, of the fetched revisions, and of the files in git that the stage runs. */
    private String digest(LoadedDeployment loaded, SourceFetcher fetcher) throws IOException {
        List<SourcePath> sourcePaths = Stages.sourcePaths(deployment, stage);
        for (SourcePath sourcePath : sourcePaths) {
            fetcher.locate(sourcePath);
        }
        SortedMap<String, String> parts = new TreeMap<>(Map.of(
                "/layers", loaded.digest(), "/fetched", fetcher.revisions().toString()));
        List<String> local = sourcePaths.stream()
                .filter(SourcePath::inRepository)
                .map(SourcePath::path)
                .toList();
        Optional<Repository> git = Repository.of(jobContext.root)
                .filter(found ->
                        !local.isEmpty() && jobContext.job.destroyFrom().isEmpty());
        for (String path : git.isPresent() ? git.get().tracked(local) : List.<String>of()) {
            if (Files.isRegularFile(jobContext.root.resolve(Utf8Path.of(path)))) {
                parts.put(path, Sha256.of(jobContext.root.resolve(Utf8Path.of(path))));
            }
        }
        return Sha256.of(parts);
    }

    StageTasks.BuildJobResult build() throws IOException {
        Stages.requireRunnable(jobContext.provisioner);
        Set<String> kept = ValueResolver.secretVariables(Stages.onlySecrets(
                deployment, key -> stage.mayRead(key) && !stageValues.withheld().contains(key)));
        ValueResolver.secretVariables(deployment.declaredValues()).stream()
                .filter(name -> StageJobContext.isVariableName(name) && !kept.contains(name))
                .forEach(name -> steps.line("unset " + name));
        Stage.Step action = runInputs.destroy() ? Stage.Step.DESTROY : Stage.Step.APPLY;
        jobContext.export("STACKORDER_DEPLOYMENT", deployment.name());
        jobContext.export("STACKORDER_STAGE", stage.name());
        jobContext.export("STACKORDER_NAMESPACE", stage.namespace());
        jobContext.export("STACKORDER_ACTION", action.toString());
        jobContext.export(
                "STACKORDER_OUTPUTS",
                jobContext.directory().resolve(CommandOutput.OUTPUTS).toString());
        String skip = stageDisabled ? StageTasks.DISABLED : "";
        if (!Stages.hasStep(stage, action) && (applying || runInputs.destroy())) {
            skip = "Its steps do not list " + action + ".";
        }
        if (skip.isEmpty() && !withheld.isEmpty()) {
            // A placeholder for a secret cannot open a state, and would look like drift.
            if (jobContext.job.phase() == Phase.DRIFT
                    || stageValues.withheld().stream().anyMatch(Stages.backendSecrets(deployment, stage))) {
                skip = deferralReason();
            } else {
                warnings.add(deferralReason());
            }
        }
        StageJobSpec spec = skip.isEmpty() && jobContext.provisioner.type().hasState()
                ? terraformSpec(action)
                : provisionerSpec(action, skip);
        jobContext.export(
                "STACKORDER_CONTEXT",
                jobContext.addSecretFile(
                        "context.json", Json.MAPPER.writeValueAsString(jobContext.inputs.nonSecret())));
        if (spec.skipReason().isEmpty()) {
            jobContext.export(
                    "STACKORDER_GENERATED",
                    jobContext.addSecretFile(
                            "generated.json", jobContext.generated().variables().toString()));
        }
        jobContext.writeSecretFiles();
        Json.write(StageJobSpec.file(jobContext.directory()), spec);
        return new StageTasks.BuildJobResult(
                warnings, spec.skipReason().isEmpty() ? stageValues.rotations() : Rotations.NONE);
    }

    private String deferralReason() {
        return withheld.isEmpty()
                ? ""
                : "A preview before the review does not get " + String.join(", ", withheld)
                        + ", so that is unknown until the apply previews the stage again. An administrator can allow it under the repository's planSecrets.";
    }

    private StageJobSpec terraformSpec(Stage.Step action) throws IOException {

        ObjectNode settings = Json.MAPPER.createObjectNode();
        Optional<Provisioner.Backend> backend = TerraformRoot.backend(stage, jobContext.provisioner);
        if (backend.isPresent()) {
            settings.setAll((ObjectNode)
                    values.expand(backend.get().configuration(), backend.get().location()));
            values.secrets().values().stream()
                    .filter(text -> !text.equals(UnknownOutput.PLACEHOLDER))
                    .forEach(jobContext::mask);
        }
        TerraformRoot root = new TerraformRoot(jobContext, settings);
        if (applying) {
            writeBeforeApply(action);
        } else {
            writeLifecycleScripts(Stage.Step.SETUP, "before");
        }
        steps.setStep(Stage.Step.SETUP);
        steps.writeTimeout();
        String before = steps.drainText();
        if (!applying) {
            writeLifecycleScripts(Stage.Step.SETUP, "after");
            writeStep(
                    Stage.Step.CHECK,
                    () -> steps.runTool(
                            TerraformRoot.tool(jobContext.provisioner) + " validate",
                            root.directory(),
                            List.of("env", "CHECKPOINT_DISABLE=1", runInputs.program(), "validate", "-no-color"),
                            "validation.txt"));
        }
        Stage.Step main = applying ? action : Stage.Step.PLAN;
        writeLifecycleScripts(main, "before");
        markApplyStarted();
        steps.writeTimeout();
        String within = steps.drainText();
        if (applying) {
            writeAfterApply(action);
        } else {
            writeLifecycleScripts(main, "after");
        }
        return createSpec("", root, before, within, steps.drainText());
    }

    private StageJobSpec provisionerSpec(Stage.Step action, String skipReason) throws IOException {
        String skip = skipReason;
        if (skip.isEmpty()) {
            ProvisionerRunner runner = ProvisionerRunner.of(jobContext.provisioner.type());

            if (applying) {
                restorePreview();
            }
            skip = runner.prepare(jobContext);
            if (skip.isEmpty() && SensitiveOutputs.arePossible(jobContext)) {
                steps.line(applying ? "hold_log" : "true >\"$job/log.held\"");
            }
            if (skip.isEmpty() && applying) {
                writeBeforeApply(action);
                if (Stages.hasStep(stage, Stage.Step.SETUP)) {
                    steps.setStep(Stage.Step.SETUP);
                    runner.writeStep(jobContext, Stage.Step.SETUP, steps);
                }
                writeLifecycleScripts(action, "before");
                markApplyStarted();
                runner.writeStep(jobContext, action, steps);
                writeAfterApply(action);
            } else if (skip.isEmpty()) {
                for (Stage.Step step : List.of(Stage.Step.SETUP, Stage.Step.CHECK, Stage.Step.PLAN)) {
                    writeStep(step, () -> runner.writeStep(jobContext, step, steps));
                }
            }
        }
        if (applying && !skip.isEmpty()) {
            steps.setStep(action);
            steps.runScripts(runInputs.first() ? deployment.scripts("deploy_run_before") : List.of(), "");
            steps.runScripts(runInputs.last() ? deployment.scripts("deploy_run_after") : List.of(), "");
        }

        if (skip.isEmpty() && !jobContext.generated().files().isEmpty()) {
            jobContext.inputs.reviewed().set("generated", jobContext.generated().variables());
        }
        return createSpec(skip, null, steps.drainText(), "", "");
    }

    private void markApplyStarted() {
        if (applying) {
            steps.line("true >\"$job/" + Rotations.APPLY_STARTED_FILE + "\" || finish start 1");
        }
    }

    private void restorePreview() throws IOException {
        SavedPreview saved = SavedPreview.read(jobContext.directory());
        if (!saved.codeDigest().equals(codeDigest)) {
            throw new DiagnosticException(
                    "Not applied: the stage's files are no longer those that were previewed. Preview it again.");
        }
        jobContext.inputs.restore(saved.context());
        jobContext.previewData.setAll(saved.previewData());
    }

    private interface CommandWriter {
        void write() throws IOException;
    }

    private void writeStep(Stage.Step step, CommandWriter commands) throws IOException {
        if (Stages.hasStep(stage, step == Stage.Step.PLAN && runInputs.destroy() ? Stage.Step.PLAN_DESTROY : step)) {
            writeLifecycleScripts(step, "before");
            commands.write();
            writeLifecycleScripts(step, "after");
        } else if (step == Stage.Step.PLAN) {
            previewed = false;
        }
    }

    private void writeLifecycleScripts(Stage.Step step, String when) throws IOException {
        steps.setStep(step);
        steps.runPhaseScripts("deploy_" + step + "_" + when);
    }

    private void writeBeforeApply(Stage.Step action) throws IOException {
        steps.setStep(action);
        if (runInputs.first()) {
            steps.runPhaseScripts("deploy_run_before");
        }
        steps.runPhaseScripts("deploy_stage_before");
    }

    private void writeAfterApply(Stage.Step action) throws IOException {
        boolean scripted = jobContext.provisioner.type() == Provisioner.Type.SCRIPT;
        List<Script> own = runInputs.destroy() ? List.of() : stage.scripts();
        steps.runScripts(scripted ? own : List.of(), "");
        steps.markApplied();
        steps.runScripts(scripted ? List.of() : own, "");
        writeLifecycleScripts(action, "after");
        steps.runPhaseScripts("deploy_stage_after");
        if (runInputs.last()) {
            steps.runPhaseScripts("deploy_run_after");
        }
    }

    private StageJobSpec createSpec(
            String skip, @CheckForNull TerraformRoot root, String before, String within, String after) {
        return new StageJobSpec(
                jobContext.provisioner.type(),
                skip,
                runInputs.destroy(),
                root == null ? "" : Utf8Path.text(root.directory()),
                runInputs.program(),
                root == null ? Map.of() : root.arguments(),
                before,
                within,
                after,
                steps.commands(),
                runInputs.destroy() ? List.of() : stage.healthChecks(),
                jobContext.inputs.nonSecret(),
                jobContext.inputs.reviewed(),
                StageJobSpec.isOpaque(jobContext.provisioner.type()) ? runInputs.lastOutputs() : Map.of(),
                jobContext.notes,
                previewed,
                jobContext.job.phase() == Phase.DRIFT,
                root == null ? "" : root.varFile(),
                deferralReason(),
                !stageValues.rotations().all().isEmpty());
    }
}
