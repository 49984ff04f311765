package io.jenkins.plugins.stackorder.lifecycle;

import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Asks a run to stop from outside the process that drives it. Its workers find the request in the run's record. */
@Restricted(NoExternalUse.class)
public final class RunCancellation {
    private final RepoStore repo;

    public RunCancellation(RepoStore repo) {
        this.repo = repo;
    }

    /** @throws DiagnosticException unless exactly one run is going on */
    public String onlyRunning() throws IOException {
        List<String> running = new ArrayList<>();
        for (String id : repo.runs().active()) {
            repo.runs().find(id).filter(run -> !run.status().isOver()).ifPresent(run -> running.add(id));
        }
        if (running.isEmpty()) {
            throw new Refusal("No run of " + repo.name() + " is going on, so there is nothing to cancel.");
        }
        if (running.size() > 1) {
            throw new DiagnosticException("Several runs are going on. Name one of " + String.join(", ", running) + ".");
        }
        return running.get(0);
    }

    /**
     * No further job starts. Each running tool gets one signal and is waited for, so that it saves its state.
     *
     * @throws Refusal if the run is over
     */
    public RunRecord cancel(String id, String actor) throws IOException {
        return repo.exclusively(() -> {
            RunRecord run = repo.runs().get(id);
            if (run.status().isOver()) {
                throw new Refusal("Run " + id + " is over, so there is nothing to cancel.");
            }
            if (run.interrupted()) {
                return run;
            }
            repo.audit()
                    .append(
                            actor,
                            "cancel",
                            repo.name(),
                            Map.of("run", id, "mode", run.mode().toString()));
            return new RunLifecycle(repo).update(id, current -> current.interrupt(actor));
        });
    }
}
