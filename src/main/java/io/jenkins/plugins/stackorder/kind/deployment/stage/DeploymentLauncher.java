package io.jenkins.plugins.stackorder.kind.deployment.stage;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.engine.Engine;
import io.jenkins.plugins.stackorder.engine.ExecutionContext;
import io.jenkins.plugins.stackorder.engine.StackFilter;
import io.jenkins.plugins.stackorder.engine.Worker;
import io.jenkins.plugins.stackorder.job.JobHost;
import io.jenkins.plugins.stackorder.lifecycle.PlannedSelection;
import io.jenkins.plugins.stackorder.lifecycle.RunLifecycle;
import io.jenkins.plugins.stackorder.run.PlanValidity;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.SequenceEntry;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.scan.Selection;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import io.jenkins.plugins.stackorder.support.diagnostic.Suggestions;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Begins the runs of one deployment. */
@Restricted(NoExternalUse.class)
public final class DeploymentLauncher {
    private final Engine engine;

    private final RepoStore repo;
    private final DeployRequest request;
    private final DeploymentLocking locking;
    private final DeploymentContext deploymentContext;
    private final StageTasks.DeploymentInfo deployment;
    private final List<String> keys;
    private final Set<String> disabled = new HashSet<>();

    /** @throws DiagnosticException if the deployment cannot be run as asked, as a file, a value or a secret is missing */
    public DeploymentLauncher(Engine engine, DeployRequest request) throws IOException, InterruptedException {
        this.engine = engine;
        this.repo = engine.repoStore();
        this.request = request;
        ExecutionContext context = engine.context();
        RunOrigin origin = engine.origin();
        this.locking = new DeploymentLocking(context, origin);
        JobHost host = context.host();
        this.deploymentContext = DeploymentContext.open(host, request.file(), "", "");
        this.deployment = host.run(new StageTasks.Describe(deploymentContext));
        List<StageTasks.StageInfo> chosen = selectStages();
        this.keys = chosen.stream().map(StageTasks.StageInfo::key).toList();
        List<String> off = request.destroy()
                ? List.of()
                : host.run(new StageTasks.FindDisabledStages(deploymentContext)).values();
        chosen.stream().filter(stage -> off.contains(stage.name())).forEach(stage -> disabled.add(stage.key()));
        List<StageTasks.StageInfo> active =
                chosen.stream().filter(stage -> !disabled.contains(stage.key())).toList();
        if (!new SecretFilter(context.guard().secretsAllowedInPlans(repo.name(), origin)).equals(SecretFilter.ALL)) {
            // It can only be previewed here, and each job is given what it may have.
            return;
        }
        host.run(new StageTasks.CheckSecrets(
                deploymentContext.withCredentials(DeploymentContext.fetchCredentials(
                        host,
                        active.stream()
                                .flatMap(stage -> stage.credentials().stream())
                                .toList())),
                active.stream().map(StageTasks.StageInfo::key).toList()));
    }

    private List<StageTasks.StageInfo> selectStages() {
        List<String> names =
                deployment.stages().stream().map(StageTasks.StageInfo::name).toList();
        for (String name : request.stages()) {
            if (!names.contains(name)) {
                throw new DiagnosticException(
                        Location.of(request.file()),
                        "There is no stage \"" + name + "\". The stages are " + String.join(", ", names) + ".");
            }
        }
        List<StageTasks.StageInfo> chosen = deployment.stages().stream()
                .filter(stage -> request.scope().isEmpty() || stage.scope().equals(request.scope()))
                .filter(stage -> request.stages().isEmpty() || request.stages().contains(stage.name()))
                .toList();
        if (chosen.isEmpty()) {
            throw new DiagnosticException(
                    Location.of(request.file()),
                    request.scope().isEmpty()
                            ? "This deployment has no stage."
                            : "No " + (request.stages().isEmpty() ? "" : "such ") + "stage has the scope \""
                                    + request.scope() + "\"."
                                    + Suggestions.didYouMean(
                                            request.scope(),
                                            deployment.stages().stream()
                                                    .map(StageTasks.StageInfo::scope)
                                                    .toList()));
        }
        return chosen;
    }

    /** Previews the stages as one plan run, which an apply can go on from. It takes no lock. */
    public Worker preview() throws IOException, InterruptedException {
        return plan(false);
    }

    /**
     * Begins a run that previews each stage and applies it at once.
     *
     * @param since when the wait for the lock began
     * @return empty while somebody else holds the lock; call it again then
     * @throws Refusal once the wait is over, or if a precondition of the apply is not met
     */
    public Optional<Worker> run(Instant since) throws IOException, InterruptedException {
        if (disabled.containsAll(keys)) {
            return Optional.of(preview());
        }
        boolean locks = deployment.locking().takesLock();
        if (locks && !locking.tryAcquire(deploymentContext, since, competingRun())) {
            return Optional.empty();
        }
        Worker worker = null;
        try {
            String plans = plan(true).run().id();
            try {
                worker = engine.apply(engine.applyRequest(plans, List.of(), List.of(), 0), null, request.approved());
            } finally {
                // Nobody else may apply stages without a review.
                new RunLifecycle(repo).supersede(plans);
            }
            return Optional.of(worker);
        } finally {
            if (locks && worker == null) {
                locking.release(deploymentContext);
            }
        }
    }

    /**
     * Another active run that has locked these stages, or empty. A lock file covers only one machine, while the store
     * knows the runs of all.
     */
    private String competingRun() throws IOException {
        Collection<String> active = repo.runs().active();
        return repo.locks().stream()
                .filter(lock -> keys.contains(lock.stackKey()) && active.contains(lock.runId()))
                .map(lock -> "run " + lock.runId() + " of " + lock.holder())
                .findFirst()
                .orElse("");
    }

    private Worker plan(boolean unreviewed) throws IOException, InterruptedException {
        return engine.plan(
                Mode.PLAN,
                new Selection.Named(keys),
                StackFilter.NONE,
                warning -> warning.contains(request.file()),
                selection -> toStageSequence(selection, unreviewed),
                !unreviewed);
    }

    private PlannedSelection toStageSequence(PlannedSelection found, boolean unreviewed) {
        Map<String, StackSpec> byKey =
                found.specs().stream().collect(Collectors.toMap(StackSpec::key, Function.identity()));
        Map<String, SequenceEntry> entries = deployment.stages().stream()
                .collect(Collectors.toMap(StageTasks.StageInfo::key, StageTasks.StageInfo::sequenceEntry));
        List<String> order = new ArrayList<>(keys);
        if (request.destroy()) {
            Collections.reverse(order);
        }
        List<StackSpec> specs = new ArrayList<>();
        Map<String, StackRecord> kept = new HashMap<>();
        for (String key : order) {
            StackSpec own = byKey.get(key);
            int wave = specs.size();
            StackSpec spec = new StackSpec(
                    key,
                    wave,
                    own.reasons(),
                    own.environment(),
                    own.tool(),
                    own.stateId(),
                    order.subList(Math.max(0, wave - 1), wave),
                    own.reads(),
                    false,
                    own.expectedMillis(),
                    own.planOutput(),
                    "",
                    Objects.requireNonNull(own.sequenceEntry())
                            .withRequest(entries.get(key), request.destroy(), unreviewed),
                    own.inputs(),
                    own.relations());
            specs.add(spec);
            if (disabled.contains(key)) {
                kept.put(
                        key,
                        StackRecord.pending(spec)
                                .withValidity(PlanValidity.SETTLED)
                                .carriedOver(StackStatus.NOOP, StageTasks.DISABLED));
            } else if (unreviewed) {
                kept.put(
                        key,
                        StackRecord.pending(spec)
                                .withValidity(PlanValidity.TO_CONFIRM)
                                .carriedOver(StackStatus.DEFERRED, "It is previewed just before its apply."));
            }
        }
        List<String> warnings = Stream.concat(found.warnings().stream(), deployment.warnings().stream())
                .distinct()
                .toList();
        return new PlannedSelection(found.policy(), specs, List.of(), warnings, kept, false);
    }
}
