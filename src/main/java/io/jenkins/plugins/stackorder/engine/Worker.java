package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.control.Lifecycle;
import io.jenkins.plugins.stackorder.control.Refusal;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.run.Outcome;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.Scheduler;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.Start;
import io.jenkins.plugins.stackorder.run.Transitions;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.tool.JobStatus;
import io.jenkins.plugins.stackorder.tool.Phase;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Claims ready stacks from a run, launches their jobs and records the results. All that matters is in the run's
 * record and in the jobs' directories, so a new worker with the same name goes on where an old one stopped.
 */
public final class Worker {
    private static final Duration REFRESH = Duration.ofSeconds(1);
    private static final Duration SUSPICION = Duration.ofSeconds(2);

    private final RepoStore repo;
    private final Lifecycle lifecycle;
    private final Station station;
    private final Map<String, Target> targets;
    private final Narrator narrator;
    private final Custody custody;
    private final Map<String, Watch> watches = new LinkedHashMap<>();
    private volatile boolean stopAsked;
    private volatile RunRecord run;
    private boolean due = true;
    private long refreshedAt;

    Worker(RepoStore repo, Station station, RunRecord run, List<Target> targets) {
        this.repo = repo;
        this.lifecycle = new Lifecycle(repo);
        this.station = station;
        this.custody = new Custody(station, run.terms().origin());
        this.run = run;
        this.targets = targets.stream().collect(Collectors.toMap(Target::key, Function.identity()));
        this.narrator = new Narrator(station, repo, run);
    }

    /** The run as this worker last saw it. */
    public RunRecord run() {
        return run;
    }

    /** Asks the whole run to stop: each running tool gets one signal and is waited for. Any thread may call it. */
    public void interrupt() {
        stopAsked = true;
    }

    /** Whether a job that this worker launched was still running when it last looked. */
    public synchronized boolean busy() {
        return watches.values().stream().anyMatch(Watch::running);
    }

    /**
     * Does what can be done now, without waiting for any job. Call it again and again until the run is over.
     * After an exception nothing is lost, and the next call tries again.
     *
     * @return whether anything happened, so that the next call should come soon
     */
    public synchronized boolean tick() throws IOException, InterruptedException {
        boolean active = look();
        if (due || (stopAsked && !run.interrupted()) || System.nanoTime() - refreshedAt > REFRESH.toNanos()) {
            update(this::claim);
            due = false;
            refreshedAt = System.nanoTime();
            active |= adopt();
        }
        narrator.idle(run);
        custody.release(run);
        return active;
    }

    /** Waits between two ticks that went well: for so long, or until there is a job to launch or to collect. */
    public void rest(long millis) throws InterruptedException {
        List<String> running;
        synchronized (this) {
            if (watches.values().stream().anyMatch(Watch::isNew)) {
                return;
            }
            running = watches.values().stream()
                    .filter(Watch::running)
                    .map(Watch::directory)
                    .toList();
        }
        try {
            if (running.isEmpty()) {
                Thread.sleep(millis);
            } else {
                awaitAny(running, millis);
            }
        } catch (IOException | RuntimeException toldByTheNextTick) {
            // An agent's connection that closes throws either. Neither may end the work on a run.
            Thread.sleep(millis);
        }
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
    }

    private void awaitAny(List<String> directories, long millis) throws IOException, InterruptedException {
        if (!station.site().awaitEnd(directories, millis)) {
            station.site().run(new JobErrands.Await(directories, millis));
        }
    }

    /** Gives back the locks of the run's deployments if it is over. A tick that sees it end does so too. */
    public synchronized void release() throws InterruptedException {
        custody.release(run);
    }

    /** Whether all that can start needs another agent. Nothing is running then, so this worker's executor can be freed. */
    public boolean isInTheWay() {
        RunRecord seen = run;
        return !stopAsked
                && seen.stacks().stream().noneMatch(stack -> stack.status().isRunning())
                && Scheduler.nextAgent(seen).isPresent()
                && Scheduler.next(seen, 1, station.warden()::serves).isEmpty();
    }

    private RunRecord claim(RunRecord current) {
        Instant now = Instant.now();
        RunRecord next = Scheduler.settle(stopAsked ? current.interrupt() : current, now);
        int slots =
                station.slots() > 0 ? station.slots() : next.terms().policy().maxParallel();
        for (Start start : Scheduler.next(next, slots - mine(next).size(), station.warden()::serves)) {
            next = Transitions.start(next, start, station.worker(), now);
        }
        return next;
    }

    private List<StackRecord> mine(RunRecord current) {
        return current.stacks().stream()
                .filter(stack -> stack.isRunningOn(station.worker()))
                .toList();
    }

    /** Starts to watch the stacks that the record says are this worker's, whether just claimed or long ago. */
    private boolean adopt() throws IOException, InterruptedException {
        List<StackRecord> mine = mine(run);
        watches.keySet().retainAll(mine.stream().map(StackRecord::key).collect(Collectors.toSet()));
        boolean adopted = false;
        for (StackRecord stack : mine) {
            if (!watches.containsKey(stack.key())) {
                adopted = true;
                try {
                    watches.put(
                            stack.key(),
                            new Watch(new Assignment(repo, station, run, stack, target(stack), null), station));
                } catch (DiagnosticException e) {
                    finish(stack.key(), failure(stack.key(), e));
                }
            }
        }
        return adopted;
    }

    private Target target(StackRecord stack) {
        Target target = targets.get(stack.key());
        if (target == null || !Objects.equals(target.stateId(), stack.subject().stateId())) {
            throw new DiagnosticException(
                    "The checkout no longer gives " + stack.key() + " the state that it was planned with. Plan again.");
        }
        return target;
    }

    private boolean look() throws IOException, InterruptedException {
        if (watches.isEmpty()) {
            return false;
        }
        List<Map.Entry<String, Watch>> watched =
                watches.entrySet().stream().map(Map.Entry::copyOf).toList();
        Set<String> gone = new HashSet<>();
        for (Map.Entry<String, Watch> entry : watched) {
            // Asked before the look, so that a job that ends between the two is not taken for lost.
            if (entry.getValue().running()
                    && entry.getValue().quietFor(SUSPICION)
                    && station.site().ended(entry.getValue().directory())) {
                gone.add(entry.getKey());
            }
        }
        List<JobStatus> statuses = station.site()
                .run(new Poll(
                        watched.stream().map(entry -> entry.getValue().query()).toList(), stopping(), true))
                .jobs();
        boolean active = false;
        for (int i = 0; i < watched.size(); i++) {
            String lines = watched.get(i).getValue().take(statuses.get(i));
            if (!lines.isEmpty()) {
                narrator.output(watched.get(i).getKey(), lines);
                active = true;
            }
        }
        for (int i = 0; i < watched.size(); i++) {
            String key = watched.get(i).getKey();
            active |= advance(key, watched.get(i).getValue(), statuses.get(i).stage(), gone.contains(key));
        }
        return active;
    }

    private boolean advance(String key, Watch watch, JobStatus.Stage stage, boolean gone)
            throws IOException, InterruptedException {
        if (stage == JobStatus.Stage.ENDED) {
            if (!watch.assignment().isJudged()) {
                return false;
            }
            collect(key, watch);
        } else if (stage == JobStatus.Stage.ABSENT && (watch.launched() || committed(key))) {
            finish(key, new Outcome.Lost("The job's directory is gone, and its result with it."));
        } else if (!watch.launched()) {
            return launch(key, watch);
        } else if (watch.silent() || (gone && watch.quietFor(SUSPICION))) {
            finish(key, new Outcome.Lost("The job ended without a result."));
            watch.supply().withdraw();
        } else {
            watch.supply().renewIfDue(run);
            return false;
        }
        return true;
    }

    /** @return false while it waits for a lock */
    private boolean launch(String key, Watch watch) throws IOException, InterruptedException {
        try {
            // A committed job that is prepared and has not started has provably never run.
            if (committed(key)) {
                watch.supply().issue(run);
            } else {
                if (stopping()) {
                    throw new Refusal("Not started: the run was interrupted.");
                }
                if (!custody.covers(run, run.stack(key))) {
                    return false;
                }
                watch.assignment().prepare();
                watch.supply().issue(run);
                if (watch.assignment().job().phase() == Phase.APPLY) {
                    run = lifecycle.commit(run.id(), key, station.worker());
                }
            }
            station.site().launch(watch.directory());
            watch.markLaunched();
        } catch (DiagnosticException e) {
            finish(key, new Outcome.Failed(e.getMessage()));
            station.site().run(new JobErrands.Remove(watch.directory()));
        }
        return true;
    }

    private void collect(String key, Watch watch) throws IOException, InterruptedException {
        Outcome outcome;
        try {
            outcome = watch.assignment().collect();
        } catch (DiagnosticException e) {
            finish(key, failure(key, e));
            watch.supply().withdraw();
            return;
        }
        Optional<String> warning = watch.assignment().versionWarning(outcome);
        if (warning.isPresent() && !run.warnings().contains(warning.get())) {
            update(current -> current.withWarning(warning.get()));
        }
        finish(key, outcome);
        station.site().run(new JobErrands.Remove(watch.directory()));
    }

    private Outcome failure(String key, DiagnosticException e) {
        return committed(key) ? new Outcome.Lost(e.getMessage()) : new Outcome.Failed(e.getMessage());
    }

    private void finish(String key, Outcome outcome) throws IOException {
        update(current -> {
            RunRecord finished =
                    Transitions.finish(stopAsked ? current.interrupt() : current, key, outcome, Instant.now());
            // One write also claims what follows. In an apply that may be this stack again, which is news of its own.
            return finished.mode() == Mode.APPLY ? finished : claim(finished);
        });
        watches.remove(key);
        due = true;
    }

    private void update(UnaryOperator<RunRecord> change) throws IOException {
        run = lifecycle.update(run.id(), change);
        narrator.tell(run);
    }

    private boolean committed(String key) {
        return run.stack(key).job().committed();
    }

    private boolean stopping() {
        return stopAsked || run.interrupted();
    }
}
