package io.jenkins.plugins.stackorder.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.authoring.AuthoredDriver;
import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.control.Chronicle;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.graph.Recipe;
import io.jenkins.plugins.stackorder.lookahead.LookAhead;
import io.jenkins.plugins.stackorder.lookahead.SharedUpstream;
import io.jenkins.plugins.stackorder.lookahead.Upstream;
import io.jenkins.plugins.stackorder.provider.Kit;
import io.jenkins.plugins.stackorder.run.Cause;
import io.jenkins.plugins.stackorder.run.Outcome;
import io.jenkins.plugins.stackorder.run.Plan;
import io.jenkins.plugins.stackorder.run.Read;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.store.Artifacts.Sealed;
import io.jenkins.plugins.stackorder.store.History;
import io.jenkins.plugins.stackorder.store.Notes;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.tool.Diff;
import io.jenkins.plugins.stackorder.tool.Inventory;
import io.jenkins.plugins.stackorder.tool.Job;
import io.jenkins.plugins.stackorder.tool.JobFile;
import io.jenkins.plugins.stackorder.tool.JobResult;
import io.jenkins.plugins.stackorder.tool.Json;
import io.jenkins.plugins.stackorder.tool.Outputs;
import io.jenkins.plugins.stackorder.tool.Phase;
import io.jenkins.plugins.stackorder.tool.PlanFacts;
import io.jenkins.plugins.stackorder.tool.ProviderCache;
import io.jenkins.plugins.stackorder.tool.Redactor;
import io.jenkins.plugins.stackorder.tool.Slug;
import io.jenkins.plugins.stackorder.tool.Worksite;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** One job of one stack: what it is given before it starts, and what is taken from it afterwards. */
final class Assignment {
    private static final int TEXT_LIMIT = 17 * 1024 * 1024;

    private final RunRecord run;
    private final StackRecord stack;
    private final Worksite site;
    private final Artifacts artifacts;
    private final Notes notes;
    private final List<String> inheritedSecrets;
    private final Job job;
    private final List<Cause> mocks = new ArrayList<>();
    private final Assessment assessment;
    private final Sharing sharing;
    private final Set<String> producers;
    private final String token;
    private final List<Upstream> upstreams;

    @CheckForNull
    private final LookAhead lookAhead;

    @CheckForNull
    private final Staging staging;

    Assignment(RepoStore repo, Station station, RunRecord run, StackRecord stack, Target target)
            throws IOException, InterruptedException {
        this.run = run;
        this.stack = stack;
        this.site = station.site();
        this.artifacts = repo.artifacts();
        this.notes = repo.notes(run.id());
        this.sharing = station.sharing();
        this.producers = SharedReads.producers(target);
        this.token = sharing.token(run, stack);
        this.inheritedSecrets = upstreamSecrets(repo.histories());
        this.upstreams = causes().isEmpty() ? List.of() : upstreams(target);
        this.lookAhead = upstreams.isEmpty()
                ? null
                : new LookAhead(
                        upstreams.stream()
                                .map(upstream -> producers.contains(upstream.key()) ? upstream.outline() : upstream)
                                .toList(),
                        target.reads(),
                        target.modules());
        Map<String, History> histories = target.mocks().isEmpty() ? Map.of() : repo.histories();
        target.mocks().keySet().stream()
                .filter(key -> stack.job().phase() == Phase.PLAN
                        && histories.getOrDefault(key, History.NONE).run().isEmpty())
                .filter(key -> stack.job().lookAhead().stream()
                        .noneMatch(cause -> cause.stack().equals(key)))
                .forEach(key -> mocks.add(new Cause(key, List.of(), true)));
        Map<String, String> environment = site.environment();
        Programs programs = new Programs(site);
        StackSettings own = target.settings();
        StackSettings settings = new StackSettings(
                own.path(),
                own.instance(),
                own.workspace(),
                own.environment(),
                stack.subject().tool(),
                programs.version(own),
                stack.subject().planOutput(),
                own.backendConfig(),
                own.varFiles(),
                own.env(),
                own.allowedTeams());
        List<String> secrets = new ArrayList<>(inheritedSecrets);
        secrets.addAll(Redactor.secretsOf(environment));
        secrets.addAll(site.secrets());
        Stream.of(token).filter(issued -> !issued.isEmpty()).forEach(secrets::add);
        own.env().values().forEach(variables -> secrets.addAll(Redactor.secretsOf(variables)));
        Stream.concat(own.backendConfig().stream(), programs.backendConfig().stream())
                .map(value -> value.split("=", 2))
                .filter(pair -> pair.length == 2)
                .forEach(pair -> secrets.addAll(Redactor.secretsOf(Map.of(pair[0], pair[1]))));
        Map<String, String> variables = Map.of(
                "STACKORDER_RUN_ID",
                run.id(),
                "STACKORDER_SERVER_URL",
                station.serverUrl(),
                "STACKORDER_REPOSITORY",
                run.terms().source().repo());
        List<String> components = run.terms().policy().authoring().components().get(stack.key());
        if (components != null) {
            variables = new HashMap<>(variables);
            variables.put(AuthoredDriver.COMPONENTS, String.join(",", components));
        }
        String directory = site.scratch() + "/" + run.id() + "-" + Slug.of(stack.key()) + "-"
                + stack.job().phase();
        this.job = new Job(
                directory,
                stack.job().phase(),
                settings,
                programs.program(settings.tool(), settings.toolVersion()),
                ProviderCache.locate(environment, site.scratch()),
                programs.backendConfig(),
                target.backend(),
                target.recipe(),
                variables,
                secrets,
                station.verbose(),
                stack.subject().destroyFrom());
        this.assessment = new Assessment(repo, site, run, job);
        this.staging = stack.subject().stage() == null ? null : new Staging(artifacts, station, run, stack, job);
    }

    Job job() {
        return job;
    }

    private List<String> upstreamSecrets(Map<String, History> histories) throws IOException {
        Set<String> secrets = new TreeSet<>();
        for (Read read : stack.subject().reads()) {
            // Secrets travel with the job, so it gets none that its stack is not given.
            boolean given = !producers.contains(read.key()) || read.sensitive() == Read.Sensitive.SHARED;
            Set<String> runs = new HashSet<>(List.of(
                    run.terms().planRun(),
                    histories.getOrDefault(read.key(), History.NONE).run()));
            run.find(read.key()).map(StackRecord::plan).ifPresent(plan -> runs.add(plan.run()));
            for (String id : runs) {
                for (Sealed kind : List.of(Sealed.PLANNED_OUTPUTS, Sealed.APPLIED_OUTPUTS)) {
                    artifacts
                            .outputs(id, read.key(), kind)
                            .map(outputs -> given ? outputs : outputs.withoutSensitive())
                            .ifPresent(outputs -> secrets.addAll(outputs.secrets()));
                }
            }
        }
        return List.copyOf(secrets);
    }

    /** Those whose state it reads. A stage is handed the outputs of the others. */
    private List<Cause> causes() {
        return stack.job().lookAhead().stream()
                .filter(cause -> stack.subject().stage() == null
                        || stack.subject().reads().stream()
                                .anyMatch(read -> read.key().equals(cause.stack())))
                .toList();
    }

    /** Whether the ended job can be collected now. */
    boolean isJudged() throws IOException, InterruptedException {
        return staging == null || staging.isJudged();
    }

    private List<Upstream> upstreams(Target target) throws IOException {
        List<Upstream> upstreams = new ArrayList<>();
        List<Cause> causes = new ArrayList<>(causes());
        // To fetch a unit's outputs, Terragrunt may evaluate its inputs, and so need the outputs behind those.
        for (int i = 0; i < causes.size() && target.recipe().kind() == Recipe.Kind.TERRAGRUNT; i++) {
            run.stack(causes.get(i).stack()).lookAhead().stream()
                    .filter(further -> !further.mock()
                            && causes.stream().noneMatch(known -> known.stack().equals(further.stack())))
                    .filter(further ->
                            run.find(further.stack()).map(StackRecord::plan).isPresent())
                    .forEach(causes::add);
        }
        for (Cause cause : causes) {
            if (cause.mock()) {
                upstreams.add(new Upstream(cause.stack(), target.mocks().get(cause.stack()), List.of()));
                continue;
            }
            Outputs outputs = artifacts
                    .outputs(
                            Objects.requireNonNull(run.stack(cause.stack()).plan())
                                    .run(),
                            cause.stack(),
                            Sealed.PLANNED_OUTPUTS)
                    .orElseThrow(() -> new DiagnosticException(
                            "The planned outputs of " + cause.stack() + " are missing from the store. Plan again."));
            upstreams.add(new Upstream(cause.stack(), outputs, cause.outputs()));
        }
        return upstreams;
    }

    /** Sets the job's directory up afresh. */
    void prepare() throws IOException, InterruptedException {
        site.run(new JobErrands.Reset(job.directory()));
        Plan plan = stack.plan();
        if (plan != null) {
            boolean applying = job.phase() == Phase.APPLY;
            try (OutputStream out = site.write((applying ? JobFile.PLAN : JobFile.REVIEWED).in(job.directory()))) {
                artifacts.copy(plan.run(), stack.key(), applying ? Sealed.PLAN : Sealed.CHANGES, out);
            }
        }
        assessment.prepare();
        if (staging != null) {
            staging.prepare();
        }
        site.run(new SharedReads.Equip(job.directory(), Kit.jar(), token));
        site.run(new JobErrands.Prepare(job, lookAhead == null ? null : lookAhead.sharing(previews(lookAhead))));
    }

    private List<SharedUpstream> previews(LookAhead ahead) throws IOException {
        List<SharedUpstream> previews = new ArrayList<>();
        for (Upstream upstream : upstreams) {
            try {
                if (ahead.reads().stream()
                        .anyMatch(read -> read.shared() && read.target().equals(upstream.key()))) {
                    sharing.preview(run, stack.key(), upstream).ifPresent(previews::add);
                }
            } catch (IOException e) {
                throw new DiagnosticException(
                        "It cannot be told what " + upstream.key() + " shares. Plan again. " + e.getMessage());
            }
        }
        return previews;
    }

    /** Stores what the ended job left, and says how it went. Safe to repeat. */
    Outcome collect() throws IOException, InterruptedException {
        JobErrands.Report report = site.run(new JobErrands.Collect(job, inheritedSecrets, lookAhead));
        JobResult result = report.result();
        for (JobFile file : result.files()) {
            if (file != JobFile.PLAN || report.mocked().isEmpty()) {
                keep(file);
            }
        }
        Inventory resources = result.resources();
        if (resources != null) {
            artifacts.putResources(run.id(), stack.key(), resources);
        }
        if ((job.phase() == Phase.APPLY || job.phase() == Phase.DRIFT)
                && Set.of("done", "apply", "post-apply").contains(result.step())) {
            String workspace = site.environment().getOrDefault("TF_WORKSPACE", "");
            sharing.locate(
                    run,
                    stack.key(),
                    site.run(new SharedReads.Locate(job, workspace)).state());
        }
        Optional<Outcome> special = staging == null ? Optional.empty() : staging.conclude(result);
        if (special.isPresent()) {
            return special.get();
        }
        if (result.ending() == JobResult.Ending.UNKNOWN) {
            return new Outcome.Lost(report.error()
                    + (result.files().contains(JobFile.ERRORED_STATE)
                            ? "\nThe state that it could not save was rescued with run " + run.id()
                                    + ". Get it back, and push it with \""
                                    + job.stack().tool() + " state push\"."
                            : ""));
        }

        if (result.ending() == JobResult.Ending.FAILED) {
            return failure(report);
        }
        if (job.phase() == Phase.APPLY) {
            return new Outcome.Applied();
        }
        PlanFacts facts = result.plan();
        if (facts == null) {
            return new Outcome.Failed("The job reported no plan.");
        }
        Outcome.Planned planned = assessment.of(stack, result, facts);
        return report.mocked().isEmpty() ? planned : new Outcome.Mocked(planned, report.mocked());
    }

    private Outcome failure(JobErrands.Report report) {
        if (!mocks.isEmpty() && report.error().contains("Unable to find remote state")) {
            return new Outcome.Stateless(mocks);
        }
        return report.deferral().isEmpty()
                ? new Outcome.Failed(report.error())
                : new Outcome.Deferred(report.deferral());
    }

    private void keep(JobFile file) throws IOException, InterruptedException {
        // A look-ahead plan is not even stored, so nothing can apply it.
        if (file == JobFile.PLAN && !stack.job().lookAhead().isEmpty()) {
            return;
        }
        try (InputStream in = site.read(file.in(job.directory()))) {
            switch (file) {
                case PLAN -> artifacts.put(run.id(), stack.key(), Sealed.PLAN, in);
                case CHANGES -> artifacts.put(run.id(), stack.key(), Sealed.CHANGES, in);
                case OUTPUTS ->
                    artifacts.put(
                            run.id(),
                            stack.key(),
                            job.phase() == Phase.APPLY ? Sealed.APPLIED_OUTPUTS : Sealed.PLANNED_OUTPUTS,
                            in);
                case ERRORED_STATE -> artifacts.put(run.id(), stack.key(), Sealed.RESCUED_STATE, in);
                case DIFF -> {
                    byte[] diff = in.readNBytes(TEXT_LIMIT);
                    Chronicle.keep(() -> notes.putDiff(stack.key(), Json.STRICT.readValue(diff, Diff.class)));
                }
                case REDACTED_TEXT ->
                    artifacts.putText(run.id(), stack.key(), new String(in.readNBytes(TEXT_LIMIT), UTF_8));
                default -> throw new DiagnosticException("The job offered a file that is never kept: " + file + ".");
            }
        }
    }

    Optional<String> versionWarning(Outcome outcome) {
        String wanted = job.stack().toolVersion().replaceFirst("^v", "");
        return outcome instanceof Outcome.Planned planned
                        && !wanted.isEmpty()
                        && !planned.facts().toolVersion().isEmpty()
                        && !wanted.equals(planned.facts().toolVersion())
                ? Optional.of("tool_version asks for " + job.stack().tool() + " " + wanted + ", but version "
                        + planned.facts().toolVersion() + " ran.")
                : Optional.empty();
    }
}
