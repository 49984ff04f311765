package io.jenkins.plugins.stackorder.engine;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.control.Refusal;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.diagnostic.Failures;
import io.jenkins.plugins.stackorder.run.Checkpoint;
import io.jenkins.plugins.stackorder.run.Outcome;
import io.jenkins.plugins.stackorder.run.Plan;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.seal.CallerSettings;
import io.jenkins.plugins.stackorder.seal.ModuleVersion;
import io.jenkins.plugins.stackorder.seal.ReviewedInputs;
import io.jenkins.plugins.stackorder.seal.Seal;
import io.jenkins.plugins.stackorder.seal.SharedCheckout;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.store.Artifacts.Sealed;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.tool.Job;
import io.jenkins.plugins.stackorder.tool.JobFile;
import io.jenkins.plugins.stackorder.tool.Json;
import io.jenkins.plugins.stackorder.tool.Phase;
import io.jenkins.plugins.stackorder.tool.ToolEnvironment;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Holds one job to the seal of its reviewed plan, and stores the seal of a plan that the job makes. */
final class JobSeal {
    /** For how many looks, a second apart, a job in the way may show no sign of life. */
    private static final int PATIENCE = 60;

    private static final Pattern NAMES_OWN_FILE = Pattern.compile(
            "(?i)(?!TF_VAR_).*(CREDENTIAL|TOKEN|SECRET|PASSWORD|KEY|CERT|AUTH|CONFIG|LOG|CACHE|HOME).*");

    private final Artifacts artifacts;
    private final Station station;
    private final RunRecord run;
    private final StackRecord stack;
    private final Target target;
    private final ReviewedInputs review;
    private final boolean guarded;

    @CheckForNull
    private final CallerSettings caller;

    private final Map<String, Long> heartbeats = new HashMap<>();
    private final Map<String, Integer> silentLooks = new HashMap<>();

    JobSeal(RepoStore repo, Station station, RunRecord run, StackRecord stack, Target target) throws IOException {
        this.artifacts = repo.artifacts();
        this.station = station;
        this.run = run;
        this.stack = stack;
        this.target = target;
        this.guarded = run.checkpoint(stack.key()).filter(Checkpoint::guarded).isPresent()
                && !plannedIn(stack).equals(run.id());
        if (run.mode() != Mode.APPLY) {
            this.review = ReviewedInputs.NONE;
            this.caller = null;
            return;
        }
        Optional<Seal> seal = read(stack);
        Plan plan = stack.plan();
        boolean committed =
                seal.isPresent() || isOfCleanCommit(repo.runs().get(run.terms().planRun()));
        this.review = new ReviewedInputs(
                seal.map(Seal::contents).orElse(null),
                plan == null || !plan.lookAhead().isEmpty(),
                !guarded,
                committed && !guarded);
        this.caller =
                (seal.isPresent() ? seal : ofAnUpstream()).map(Seal::caller).orElse(null);
    }

    /** Only then is it known that the build changed no file before it planned. */
    static boolean isOfCleanCommit(RunRecord plans) {
        return plans.terms().origin().trigger() == Trigger.MANUAL
                && plans.terms().source().uncommitted().isEmpty();
    }

    private String plannedIn(StackRecord any) {
        Plan plan = any.plan();
        return plan == null ? run.terms().planRun() : plan.run();
    }

    private Optional<Seal> read(StackRecord any) throws IOException {
        return artifacts.read(plannedIn(any), any.key(), Sealed.SEAL, Seal.class);
    }

    /** A stack that needed no plan of its own had the same caller as its upstreams. */
    private Optional<Seal> ofAnUpstream() throws IOException {
        for (String key : stack.subject().upstreams()) {
            Optional<Seal> seal = read(run.stack(key));
            if (seal.isPresent()) {
                return seal;
            }
        }
        return Optional.empty();
    }

    ReviewedInputs review() {
        return review;
    }

    /** @param own the further {@code -backend-config} values of this job's caller */
    List<String> backendConfig(List<String> own) {
        return caller == null || guarded ? own : caller.backendConfigWith(own);
    }

    ToolEnvironment environment(StackSettings settings, List<String> secrets) throws IOException, InterruptedException {
        Map<String, String> own = station.site().environment();
        Seal.Contents seal = review.seal();
        if (caller == null) {
            return ToolEnvironment.of(
                    own, settings.env().getOrDefault(stack.job().phase().mode(), Map.of()), Set.of());
        }
        return caller.inApply(
                own,
                settings,
                secrets,
                seal == null ? null : seal.variables(),
                !run.terms().policy().fromPlan());
    }

    /** Sends the sealed files to the job's directory. */
    void deliver(Job job) throws IOException, InterruptedException {
        Plan plan = stack.plan();
        if (run.mode() == Mode.APPLY && plan != null && Artifacts.isExpired(plan.begunAt(), Instant.now())) {
            throw new Refusal("Not applied: its plan is 30 days old. Plan again.");
        }
        if (guarded && caller != null) {
            List<String> differing = caller.argumentsOtherThan(station.site().environment(), job);
            if (!differing.isEmpty()) {
                throw new Refusal(
                        "Not applied: the plan was made with another " + String.join(" and ", differing)
                                + ", and a protected environment takes no arguments from it. Set the same for plan and apply, and plan again.");
            }
        }
        Seal.Contents seal = review.seal();
        if (seal != null && seal.hasArchive()) {
            try (OutputStream out = station.site().write(JobFile.REVIEWED_FILES.in(job.directory()))) {
                artifacts.copy(plannedIn(stack), stack.key(), Sealed.FILES, out);
            }
        }
    }

    /** Puts the job's files in place, unless another job needs other files there. Ask again while it waits. */
    Preparation begin(Job job) throws IOException, InterruptedException {

        Set<String> abandoned = silentLooks.keySet().stream()
                .filter(directory -> silentLooks.get(directory) >= PATIENCE)
                .collect(Collectors.toSet());
        SealTasks.Begun begun =
                station.site().run(new SealTasks.Begin(job, target.modules(), foreign(job), review, abandoned));

        tell(begun.admission().notices());
        Map<String, Long> waitsFor = begun.admission().waitsFor();
        if (heartbeats.isEmpty() && !waitsFor.isEmpty()) {
            tell(List.of("Waiting for another job that uses the same files."));
        }
        waitsFor.forEach((directory, heartbeat) -> silentLooks.put(
                directory,
                heartbeat.equals(heartbeats.put(directory, heartbeat)) ? silentLooks.get(directory) + 1 : 0));
        return begun.elsewhere()
                ? Preparation.PLAN_AGAIN
                : waitsFor.isEmpty() ? Preparation.READY : Preparation.WAITING;
    }

    private Set<String> foreign(Job job) throws IOException, InterruptedException {
        Set<String> paths = new TreeSet<>(List.of(station.site().scratch(), job.providerCache()));
        station.site().environment().forEach((name, value) -> {
            if (value.startsWith("/")
                    && !value.contains("\n")
                    && NAMES_OWN_FILE.matcher(name).matches()) {
                paths.add(value);
            }
        });
        return paths;
    }

    /** Looks at what the ended plan did to the checkout, before anything is put back. */
    SharedCheckout.Ending endPlan(Job job) throws IOException, InterruptedException {
        SharedCheckout.Ending ending = station.site().run(new SealTasks.EndPlan(job, review));
        if (ending.repeat()) {
            tell(List.of("Files that it uses were written while other jobs ran, so it is planned again by itself."));
        }
        return ending;
    }

    /** Stores the seal of a plan that counts. It gives the outcome, or a failure if that plan is not the reviewed code's. */
    Outcome keep(Job job, SharedCheckout.Ending ending, Outcome outcome) throws IOException, InterruptedException {
        Seal.Contents contents = ending.contents();
        if (contents == null
                || !(outcome instanceof Outcome.Planned
                        || outcome instanceof Outcome.Mocked
                        || outcome instanceof Outcome.Deferred)) {
            return outcome;
        }
        Seal.Contents reviewed = review.seal();
        String version = ToolVersions.planned(stack);
        if (job.phase() == Phase.REPLAN
                && outcome instanceof Outcome.Planned planned
                && !version.isEmpty()
                && ToolVersions.isPinned(artifacts, stack, job.stack().toolVersion())
                && !version.equals(planned.facts().toolVersion())) {
            return new Outcome.Failed("Not applied: "
                    + ToolVersions.mismatch(stack, planned.facts().toolVersion()));
        }
        List<String> moved = reviewed == null ? List.of() : ModuleVersion.moved(reviewed.modules(), contents.modules());
        if (!moved.isEmpty()) {
            return new Outcome.Failed("Not applied: " + String.join(" and ", moved)
                    + " can no longer be downloaded as it was reviewed. Plan again.");
        }
        if (contents.hasArchive()) {
            try (InputStream in = station.site().read(JobFile.SEALED_FILES.in(job.directory()))) {
                artifacts.put(run.id(), stack.key(), Sealed.FILES, in);
            }
        }

        Seal seal = new Seal(
                CallerSettings.of(
                        job.toolEnvironment().effective(), job.backendConfig(), job.secrets(), contents.variables()),
                contents);
        artifacts.put(
                run.id(), stack.key(), Sealed.SEAL, new ByteArrayInputStream(Json.MAPPER.writeValueAsBytes(seal)));
        return outcome;
    }

    /** Puts the checkout's own files back. Trouble with that never costs the job's result. */
    void release(Job job) throws InterruptedException {
        try {
            if (job.phase() == Phase.APPLY) {
                Set<String> dependents = run.stacks().stream()
                        .filter(other -> other.subject().upstreams().contains(stack.key()))
                        .map(other -> StackKey.parse(other.key()).path())
                        .collect(Collectors.toSet());
                station.site().run(new SealTasks.EndApply(job, dependents));
            }
            tell(station.site().run(new SealTasks.Release(job.directory())).lines());
        } catch (IOException | DiagnosticException e) {
            tell(List.of("Warning: files that were set aside for this job are put back by the next one. "
                    + Failures.sentence(e)));
        }
    }

    private void tell(List<String> lines) {
        lines.forEach(line -> station.progress().output(stack.key(), line));
    }
}
