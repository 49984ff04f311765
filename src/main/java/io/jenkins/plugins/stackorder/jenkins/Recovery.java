package io.jenkins.plugins.stackorder.jenkins;

import hudson.EnvVars;
import hudson.Extension;
import hudson.model.AsyncPeriodicWork;
import hudson.model.Computer;
import hudson.model.Item;
import hudson.model.Run;
import hudson.model.TaskListener;
import hudson.model.listeners.ItemListener;
import hudson.model.listeners.RunListener;
import hudson.slaves.ComputerListener;
import io.jenkins.plugins.stackorder.control.Lifecycle;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.engine.Console;
import io.jenkins.plugins.stackorder.engine.LeftJobs;
import io.jenkins.plugins.stackorder.engine.WorkLoop;
import io.jenkins.plugins.stackorder.engine.Worker;
import io.jenkins.plugins.stackorder.jenkins.outputs.Outlet;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.tool.Worksite;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import jenkins.model.Jenkins;
import jenkins.util.Timer;

/** Collects the jobs that builds have left, ends the runs whose builds are gone, and deletes plans that have expired. */
@Extension
public final class Recovery extends AsyncPeriodicWork {
    private static final Logger LOGGER = Logger.getLogger(Recovery.class.getName());

    public Recovery() {
        super("Stackorder recovery and retention");
    }

    @Override
    public long getRecurrencePeriod() {
        return 5 * MIN;
    }

    @Override
    protected void execute(TaskListener listener) {
        recover();
        forEachRepo(repo -> repo.exclusively(() -> {
            repo.artifacts().expire(Instant.now());
            return repo;
        }));
    }

    private static void recoverSoon() {
        Timer.get().execute(Recovery::recover);
    }

    private static void recover() {
        forEachRepo(repo -> {
            takeUpJobs(repo);
            // Judged before the store is held, as finding a build may load it.
            Set<String> dead = activeRuns(repo).stream()
                    .flatMap(run -> run.workers().stream())
                    .filter(worker -> !isAlive(worker))
                    .collect(Collectors.toSet());
            if (!Roster.get().closing()) {
                new Lifecycle(repo).recover(worker -> !dead.contains(worker));
            }
        });
    }

    static void collectSoon(RepoStore repo) {
        Timer.get().execute(() -> {
            try {
                takeUpJobs(repo);
            } catch (IOException | DiagnosticException e) {
                LOGGER.log(Level.WARNING, "Cannot see to the jobs of " + repo.name(), e);
            }
        });
    }

    /** A worker that is taken up counts as alive. The jobs on an agent that is offline wait for it as unknown. */
    private static void takeUpJobs(RepoStore repo) throws IOException {
        for (LeftJobs jobs : LeftJobs.of(repo)) {
            Optional<WorkerName> name = WorkerName.parse(jobs.worker());
            if (name.isEmpty()
                    || Roster.get().has(jobs.worker())
                    || (!jobs.areGivenUp() && name.get().isBuilding())) {
                continue;
            }
            NodeSite site = new NodeSite(Place.of(jobs.address()), new EnvVars());
            Worksite.Connection connection = site.connection();
            if (connection != Worksite.Connection.ONLINE && !Roster.get().closing()) {
                jobs.giveUp(site);
            }
            if (connection == Worksite.Connection.REMOVED) {
                jobs.expire();
            } else if (connection == Worksite.Connection.ONLINE && Roster.get().takeOver(jobs.worker())) {
                Computer.threadPoolForRemoting.execute(() -> watch(jobs, site));
            }
        }
    }

    private static void watch(LeftJobs jobs, NodeSite site) {
        Roster roster = Roster.get();
        try {
            Optional<Worker> worker = jobs.takeUp(
                    site,
                    new Console(lines -> {}, plan -> {}),
                    Objects.toString(Jenkins.get().getRootUrl(), ""),
                    Outlet.exchange());
            if (worker.isEmpty()
                    || WorkLoop.drive(worker.get(), roster::closing).isPresent()) {
                Shift.tidy(site, jobs.runId());
            }
        } catch (IOException | InterruptedException | RuntimeException e) {
            LOGGER.log(Level.WARNING, "Cannot collect the jobs of run " + jobs.runId() + " yet", e);
        } finally {
            roster.exit(jobs.worker());
        }
    }

    /** Only the command line can tell whether one of its own lives. */
    private static boolean isAlive(String worker) {
        return Roster.get().has(worker)
                || WorkerName.parse(worker).map(WorkerName::isBuilding).orElse(true);
    }

    /** The run that a worker began, if the controller died before the step could note it. */
    static Optional<RunRecord> activeRunOf(String worker) {
        List<RunRecord> runs = new ArrayList<>();
        forEachRepo(repo -> runs.addAll(activeRuns(repo)));
        return runs.stream().filter(run -> run.workers().contains(worker)).findFirst();
    }

    private static List<RunRecord> activeRuns(RepoStore repo) throws IOException {
        List<RunRecord> runs = new ArrayList<>();
        for (String id : repo.runs().active()) {
            repo.runs().find(id).ifPresent(runs::add);
        }
        return runs;
    }

    private interface Chore {
        void perform(RepoStore repo) throws IOException;
    }

    /** Damage in one repository's records does not keep the others waiting. */
    private static void forEachRepo(Chore chore) {
        try {
            for (RepoStore repo : StackorderConfiguration.get().store().repos()) {
                try {
                    chore.perform(repo);
                } catch (IOException | DiagnosticException e) {
                    LOGGER.log(Level.WARNING, "Cannot see to the runs of " + repo.name(), e);
                }
            }
        } catch (IOException | DiagnosticException e) {
            LOGGER.log(Level.WARNING, "Cannot read Stackorder's store", e);
        }
    }

    @Extension
    public static final class OnBuilds extends RunListener<Run<?, ?>> {
        @Override
        public void onFinalized(Run<?, ?> build) {
            if (build.getAction(RunsAction.class) != null) {
                recoverSoon();
            }
        }

        @Override
        public void onDeleted(Run<?, ?> build) {
            onFinalized(build);
        }
    }

    @Extension
    public static final class OnAgents extends ComputerListener {
        @Override
        public void onOnline(Computer computer, TaskListener listener) {
            Timer.get().execute(() -> forEachRepo(Recovery::takeUpJobs));
        }
    }

    @Extension
    public static final class OnItems extends ItemListener {
        @Override
        public void onLoaded() {
            recoverSoon();
        }

        @Override
        public void onDeleted(Item item) {
            recoverSoon();
        }
    }
}
