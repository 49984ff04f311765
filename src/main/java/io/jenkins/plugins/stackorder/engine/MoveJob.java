package io.jenkins.plugins.stackorder.engine;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.graph.Move;
import io.jenkins.plugins.stackorder.graph.Moves;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.job.JobHost;
import io.jenkins.plugins.stackorder.job.JobResult;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.lifecycle.MoveLog;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.plan.OtherCauses;
import io.jenkins.plugins.stackorder.plan.PlanFacts;
import io.jenkins.plugins.stackorder.plan.ReviewedPlan;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.plan.Transfer;
import io.jenkins.plugins.stackorder.plan.move.StateFile;
import io.jenkins.plugins.stackorder.plan.move.StateMoves;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.run.JobOutcome;
import io.jenkins.plugins.stackorder.run.MoveGroups;
import io.jenkins.plugins.stackorder.run.PlanValidity;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.run.Transitions;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.store.Artifacts.ArtifactKind;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What moves between stacks add to one job. A job reads and writes only its own stack's state, with that stack's
 * credentials. The states meet here, where the store keeps them encrypted.
 */
final class MoveJob {
    private final RepoStore repo;
    private final Artifacts artifacts;
    private final RunRecord run;
    private final StackRecord stack;
    private final Job job;
    private final String key;
    private final Moves own;

    @CheckForNull
    private StateMoves moves;

    MoveJob(RepoStore repo, RunRecord run, StackRecord stack, Job job) {
        this.repo = repo;
        this.artifacts = repo.artifacts();
        this.run = run;
        this.stack = stack;
        this.job = job;
        this.key = stack.key();
        this.own = stack.spec().relations().moves();
    }

    /** The code of a removed stack is checked out elsewhere, so a local state has to be named where it lies. */
    static List<String> backendConfig(StackSpec spec, ScannedStack scanned, String root) {
        if (spec.relations().moves().codeCommit(spec.destroyFrom()).isEmpty()
                || !scanned.kindData().kind().equals(StackKindData.Kind.PLAIN)
                || !scanned.backend().type().equals("local")) {
            return List.of();
        }
        return Stream.of(Map.entry("path", "terraform.tfstate"), Map.entry("workspace_dir", "terraform.tfstate.d"))
                .map(setting -> {
                    String path = scanned.backend().settings().getOrDefault(setting.getKey(), setting.getValue());
                    return setting.getKey() + "="
                            + (path.startsWith("/")
                                    ? path
                                    : RepoPath.clean(
                                            root + "/" + scanned.settings().path() + "/" + path));
                })
                .toList();
    }

    /**
     * The outcome of a job that need not run. For one that writes a state, the intent is recorded instead.
     *
     * @throws DiagnosticException if the move cannot be made
     */
    Optional<JobOutcome> outcomeWithoutJob() throws IOException {
        if (own.entries().isEmpty()) {
            return Optional.empty();
        }
        return switch (job.phase()) {
            case PLAN -> beforePlan();
            case MOVE_IN -> beforeWrite(missingArrivals());
            case MOVE_OUT -> beforeWrite(departures());
            case REPLAN -> own.hasFormerCode() ? Optional.of(new JobOutcome.Applied()) : Optional.empty();
            default -> Optional.empty();
        };
    }

    private Optional<JobOutcome> beforePlan() throws IOException {
        requireValid("Not planned");
        List<Transfer> transfers = transfers();
        if (transfers.isEmpty() && stack.spec().reasons().equals(List.of(Reason.MOVE))) {
            return Optional.of(new JobOutcome.Skipped("Nothing is left to move."));
        }
        if (!own.hasFormerCode()) {
            return Optional.empty();
        }
        put(ArtifactKind.CHANGES, Json.MAPPER.writeValueAsBytes(ReviewedPlan.NONE));
        return Optional.of(new JobOutcome.Planned(
                PlanFacts.NONE.withTransfers(transfers, false), List.of(), List.of(), null, OtherCauses.NONE));
    }

    private void requireValid(String verdict) throws IOException {
        Map<Move, String> problems = moves().problems();
        if (!problems.isEmpty()) {
            String mine = problems.entrySet().stream()
                    .filter(problem -> problem.getKey().destination().equals(key))
                    .map(Map.Entry::getValue)
                    .collect(Collectors.joining("\n"));
            throw new DiagnosticException(
                    mine.isEmpty()
                            ? verdict + ", as a move to "
                                    + problems.keySet().iterator().next().destination() + " cannot be made."
                            : new Redactor(job.secrets()).redact(mine));
        }
    }

    /** Every stack of the group comes to the same verdict, so none writes unless all may. */
    private List<StateMoves.Step> missingArrivals() throws IOException {
        requireValid("Not applied");
        Set<StateMoves.Step> reviewed =
                Set.copyOf(movesOn(run.spec().planRun(), ArtifactKind.STATE).steps());
        if (!reviewed.containsAll(moves().steps())) {
            throw new Refusal("Not applied: since the plan, the states have got other resources to move. Plan again.");
        }
        StateFile state = state(run.id(), key, ArtifactKind.STATE_BEFORE_MOVE);
        StateMoves all = moves();
        return all.into(key).stream()
                .filter(step -> !all.hasArrived(step, state))
                .toList();
    }

    /** A resource leaves its source only if the destination's backend has given it back. */
    private List<StateMoves.Step> departures() throws IOException {
        Map<String, StateFile> present = new HashMap<>();
        List<StateMoves.Step> steps = moves().outOf(key);
        for (StateMoves.Step step : steps) {
            String destination = step.entry().destination();
            if (!present.containsKey(destination)) {
                present.put(destination, state(run.id(), destination, ArtifactKind.STATE));
            }
            if (!moves().hasArrived(step, present.get(destination))) {
                throw new Refusal("Nothing was removed from " + key + ", as the state of " + destination
                        + " lacks what was just written to it. Apply again.");
            }
        }
        return steps;
    }

    private Optional<JobOutcome> beforeWrite(List<StateMoves.Step> steps) throws IOException {
        if (steps.isEmpty()) {
            return Optional.of(stepTaken());
        }
        new MoveLog(repo)
                .begin(run, key, steps.stream().map(StateMoves.Step::entry).collect(Collectors.toSet()));
        return Optional.empty();
    }

    private JobOutcome stepTaken() throws IOException {
        if (job.phase() == Phase.MOVE_OUT) {
            new MoveLog(repo)
                    .finish(own.entries().stream()
                            .filter(entry -> entry.source().equals(key))
                            .toList());
        }
        return new JobOutcome.MoveStepTaken();
    }

    /** Gives the job the state that it plans against, or pushes. */
    void upload(JobHost host) throws IOException, InterruptedException {
        if (job.phase() == Phase.COPY_STATE
                && new MoveLog(repo)
                        .unfinished().stream().anyMatch(open -> open.move().involves(key))) {
            host.write(JobFile.MOVE_UNFINISHED.in(job.directory())).close();
        }
        byte[] state =
                switch (job.phase()) {
                    case PLAN -> transfers().isEmpty() ? new byte[0] : moves().afterMove(key);
                    case MOVE_IN -> moves().withArrivals(key);
                    case MOVE_OUT -> moves().withoutDepartures(key, state(run.id(), key, ArtifactKind.STATE));
                    default -> new byte[0];
                };
        if (state.length > 0) {
            try (OutputStream out = host.write(JobFile.MOVED_STATE.in(job.directory()))) {
                out.write(state);
            }
        }
    }

    /** Stores the state that a job has read, or has read back. Safe to repeat. */
    JobOutcome collect(JobHost host, JobTasks.Report report) throws IOException, InterruptedException {
        if (report.result().ending() != JobResult.Ending.DONE) {
            if (job.phase() != Phase.READ_STATE
                    || !own.hasFormerCode()
                    || !Set.of("init", "workspace", "pull")
                            .contains(report.result().step())) {
                return new JobOutcome.Failed(
                        report.error() + (job.phase().writesState() ? "\n" + Transitions.MOVE_UNFINISHED : ""));
            }
            // Its backend may be gone since the move, which the destination's state shows.
            put(ArtifactKind.STATE, StateFile.unread(report.error()));
            return stepTaken();
        }
        for (ArtifactKind kind : job.phase() == Phase.COPY_STATE
                ? List.of(ArtifactKind.STATE_BEFORE_MOVE, ArtifactKind.STATE)
                : List.of(ArtifactKind.STATE)) {
            try (InputStream in = host.read(JobFile.STATE.in(job.directory()))) {
                artifacts.put(run.id(), key, kind, in);
            }
        }
        return stepTaken();
    }

    /** What stands above the text of its plan. */
    String heading() throws IOException {
        return transfers().isEmpty()
                ? ""
                : transfers().stream()
                        .map(each -> "    " + each.address() + " (" + each.note() + ")\n")
                        .collect(Collectors.joining(
                                "",
                                "These move between states first. Nothing is created or destroyed by that:\n\n",
                                "\nThe plan for the state after the move:\n"));
    }

    /** Whether the job's plan is made against a state that is not yet the stack's, so that it can never be applied itself. */
    boolean isPreview() throws IOException {
        return !transfers().isEmpty();
    }

    /** Adds the transfers to a plan. One that is made again after the move keeps them, as they belong to its apply. */
    PlanFacts addTo(PlanFacts facts) throws IOException {
        if (job.phase() == Phase.REPLAN
                && stack.validity() != PlanValidity.TO_VERIFY
                && !stack.summary().transfers().isEmpty()) {
            return facts.withTransfers(stack.summary().transfers(), false);
        }
        return isPreview()
                ? facts.withTransfers(
                        transfers(), state(run.id(), key, ArtifactKind.STATE).wasNeverApplied())
                : facts;
    }

    /** Why the stack's code does not fit the move. A whole state may come with resources that are no longer wanted. */
    Optional<String> mismatch(Summary plan) throws IOException {
        if (!isPreview() || job.destroys()) {
            return Optional.empty();
        }
        Redactor redactor = new Redactor(job.secrets());
        Set<String> destroyed = Set.copyOf(plan.destroyed());
        Set<String> added = Set.copyOf(plan.added());
        Optional<String> undeclared = moves().into(key).stream()
                .collect(Collectors.groupingBy(StateMoves.Step::entry, LinkedHashMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .filter(each -> !each.getKey().takesWholeState()
                        && each.getValue().stream()
                                .allMatch(step -> destroyed.contains(redactor.redactKeys(step.to()))))
                .map(each -> each.getKey().location() + ": moved: The code of " + key + " has no "
                        + each.getValue().get(0).to()
                        + ", so it would be destroyed after the move. Add it, or correct the entry's \"to\".")
                .findFirst();
        List<StateMoves.Step> leaving = moves().outOf(key);
        return undeclared
                .or(() -> leaving.stream()
                        .filter(step -> added.contains(redactor.redactKeys(step.from())))
                        .map(step -> step.entry().location() + ": moved: The code of " + key + " still has "
                                + step.from()
                                + ", so it would be created a second time. Remove it there, or remove this entry.")
                        .findFirst())
                .map(redactor::redact);
    }

    /** Empty but for a first plan. */
    private List<Transfer> transfers() throws IOException {
        if (job.phase() != Phase.PLAN || own.entries().isEmpty()) {
            return List.of();
        }
        Redactor redactor = new Redactor(job.secrets());
        return Lists.concat(moves().into(key), moves().outOf(key)).stream()
                .map(step -> new Transfer(
                        step.entry().source(),
                        step.entry().destination(),
                        redactor.redactKeys(step.from()),
                        redactor.redactKeys(step.to()),
                        step.entry().destination().equals(key)))
                .toList();
    }

    private StateMoves moves() throws IOException {
        StateMoves known = moves;
        if (known == null) {
            known = movesOn(run.id(), run.mode() == Mode.APPLY ? ArtifactKind.STATE_BEFORE_MOVE : ArtifactKind.STATE);
            moves = known;
        }
        return known;
    }

    /** The group's moves, on the states that a run has read. */
    private StateMoves movesOn(String runId, ArtifactKind kind) throws IOException {
        Map<String, StateFile> states = new HashMap<>();
        Set<String> abandoned = new HashSet<>();
        List<Move> entries = new ArrayList<>();
        for (String member : new MoveGroups(run).of(key)) {
            states.put(member, state(runId, member, kind));
            Moves its = run.stack(member).spec().relations().moves();
            entries.addAll(its.entries());
            if (its.hasFormerCode()) {
                abandoned.add(member);
            }
        }
        entries.removeIf(entry -> !states.containsKey(entry.destination())
                || (entry.unknownSource().isEmpty() && !states.containsKey(entry.source())));
        return new StateMoves(entries, states, abandoned);
    }

    private StateFile state(String runId, String of, ArtifactKind kind) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        artifacts.copy(runId, of, kind, bytes);
        return StateFile.parse(of, bytes.toByteArray());
    }

    private void put(ArtifactKind kind, byte[] bytes) throws IOException {
        artifacts.put(run.id(), key, kind, new ByteArrayInputStream(bytes));
    }
}
