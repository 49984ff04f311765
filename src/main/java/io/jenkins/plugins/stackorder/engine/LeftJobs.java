package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.control.Lifecycle;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.RunIds;
import io.jenkins.plugins.stackorder.tool.Worksite;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;

/**
 * The jobs that one worker has in one run, as the store knows them. Once that worker is gone they are taken up under
 * its name: a finished job is collected, a running one is watched, and nothing is started. The caller makes sure that
 * only one process does so at a time.
 */
public final class LeftJobs {
    private static final Logger LOGGER = Logger.getLogger(LeftJobs.class.getName());
    private static final Duration RETENTION = Duration.ofDays(30);

    private final RepoStore repo;
    private final List<JobRecord> jobs;
    private final UnaryOperator<JobRecord> locate;

    private LeftJobs(RepoStore repo, List<JobRecord> jobs, UnaryOperator<JobRecord> locate) {
        this.repo = repo;
        this.jobs = jobs.stream().map(locate).toList();
        this.locate = locate;
    }

    /** Those of every worker, alive or not. */
    public static List<LeftJobs> of(RepoStore repo) throws IOException {
        return read(repo, repo.jobs().names()).stream()
                .collect(Collectors.groupingBy(
                        job -> job.run() + job.attempt().worker(), TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(jobs -> new LeftJobs(repo, jobs, UnaryOperator.identity()))
                .toList();
    }

    /**
     * Prefers the directories in the store's own scratch folder to the recorded paths, as the store may have been moved,
     * copied or mounted elsewhere since.
     */
    public LeftJobs foundIn(Path scratch) {
        return new LeftJobs(repo, jobs, job -> job.foundIn(scratch));
    }

    private static List<JobRecord> read(RepoStore repo, List<String> names) throws IOException {
        List<JobRecord> jobs = new ArrayList<>();
        for (String name : names) {
            try {
                repo.jobs().read(name, JobRecord.class).ifPresent(jobs::add);
            } catch (DiagnosticException e) {
                LOGGER.log(Level.WARNING, () -> "A job cannot be recovered. " + e.getMessage());
            }
        }
        return jobs;
    }

    /** Has the worker's jobs stopped as soon as they can be reached again. */
    static void askToStop(RepoStore repo, String worker) throws IOException {
        for (JobRecord job : read(repo, repo.jobs().names())) {
            if (job.attempt().worker().equals(worker)) {
                repo.jobs().write(job.name(), job.stopping());
            }
        }
    }

    public String worker() {
        return jobs.get(0).attempt().worker();
    }

    public String runId() {
        return jobs.get(0).run();
    }

    public Worksite.Address address() {
        return jobs.get(0).address();
    }

    /** Whether the run has given the worker up, or is over. Then its jobs are left even if its build goes on. */
    public boolean areGivenUp() throws IOException {
        return repo.runs()
                .find(runId())
                .filter(run -> !run.status().isOver() && run.workers().contains(worker()))
                .isEmpty();
    }

    static String whereToFind(Worksite site) {
        return " What its jobs leave in " + site.scratch() + " is collected if it comes back.";
    }

    /** For a machine that cannot be reached. Its applies are unknown until it is back. */
    public void giveUp(Worksite site) throws IOException {
        if (!areGivenUp()) {
            String reason = Lifecycle.WORKER_GONE + " " + site + " is offline." + whereToFind(site);
            new Lifecycle(repo).update(runId(), run -> Lifecycle.leave(run, worker(), reason));
        }
    }

    /** For a machine that no longer exists. It is remembered for a while, as it may be set up again. */
    public void expire() throws IOException {
        if (RunIds.time(runId()).plus(RETENTION).isBefore(Instant.now())) {
            forget();
        }
    }

    /**
     * A worker for {@link WorkLoop}.
     *
     * @return empty if the store no longer has the run; what its jobs left is removed then
     */
    public Optional<Worker> takeUp(Worksite site, Progress progress, String serverUrl, Sharing sharing)
            throws IOException, InterruptedException {
        // Read again, as another process may have seen to them in the meantime.
        List<JobRecord> current = read(repo, jobs.stream().map(JobRecord::name).toList()).stream()
                .map(locate)
                .toList();
        Optional<RunRecord> run = repo.runs().find(runId());
        if (run.isEmpty()) {
            for (JobRecord job : current) {
                site.run(new Remains.Strip(job.job().directory(), true));
            }
            forget();
        }
        Station station = new Station(worker(), site, 0, false, serverUrl, progress, Warden.NONE, sharing);
        return run.map(found -> Worker.inheriting(repo, station, found, current));
    }

    /**
     * Does all that needs no waiting for a job.
     *
     * @return whether a job is still running
     */
    public static boolean collect(Worker worker) throws IOException, InterruptedException {
        return WorkLoop.drive(worker, worker::isOnlyWaiting).isEmpty();
    }

    private void forget() throws IOException {
        for (JobRecord job : jobs) {
            repo.jobs().delete(job.name());
        }
    }
}
