package io.jenkins.plugins.stackorder.jenkins;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.AbortException;
import io.jenkins.plugins.stackorder.control.Lifecycle;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.engine.Station;
import io.jenkins.plugins.stackorder.engine.Worker;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import java.io.IOException;
import java.io.Serial;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jenkinsci.plugins.workflow.graph.FlowNode;

/** A step's work on its run, from the step's start or a restart until the run is over or the controller shuts down. */
final class Shift {
    private static final Logger LOGGER = Logger.getLogger(Shift.class.getName());
    private static final long SHORTEST_PAUSE_MILLIS = 100;
    private static final long LONGEST_PAUSE_MILLIS = 1000;

    private final RunExecution step;
    private final StepScope scope;
    private final Station station;
    private final FlowNode node;
    private final AgentSite site;
    private final Roster roster = Roster.get();

    @CheckForNull
    private Worker worker;

    /** What has kept the work from going on since {@link #troubledAt}, or empty. */
    private String trouble = "";

    private long troubledAt;

    Shift(RunExecution step, StepScope scope, Station station, FlowNode node) throws IOException, InterruptedException {
        this.step = step;
        this.scope = scope;
        this.station = station;
        this.node = node;
        this.site = scope.agent();
    }

    /** @return the run once it is over or needs another agent; empty when the controller shuts down first */
    Optional<RunRecord> work() throws IOException, InterruptedException {
        roster.enter(station.worker());
        try {
            long pause = SHORTEST_PAUSE_MILLIS;
            while (!roster.closing()) {
                boolean active = turn();
                Worker known = worker;
                Optional<RunRecord> over =
                        current().filter(run -> run.status().isOver() || (known != null && known.isInTheWay()));
                if (over.isPresent()) {
                    tidy(over.get());
                    return over;
                }
                pause = active ? SHORTEST_PAUSE_MILLIS : Math.min(LONGEST_PAUSE_MILLIS, pause + pause / 4);
                if (known != null && trouble.isEmpty() && site.place().reachable()) {
                    known.rest(pause);
                } else {
                    Thread.sleep(pause);
                }
            }
            return Optional.empty();
        } catch (IOException | RuntimeException e) {
            if (roster.closing()) {
                return Optional.empty();
            }
            Optional<RunRecord> left = leave(describe(e));
            if (e instanceof Gone && left.filter(run -> run.status().isOver()).isPresent()) {
                return left;
            }
            throw e;
        } finally {
            roster.exit(station.worker());
        }
    }

    /** Throws only when it is time to give up. */
    private boolean turn() throws IOException, InterruptedException {
        // Jenkins ends a step by force when a timeout's grace is over. The tools are still waited for and recorded.
        boolean forced = node.getError() != null;
        boolean killed = !scope.build().isBuilding() && node.getError() == null;
        boolean stopping = step.stopAsked() || forced || killed;
        if (stopping && step.link().isEmpty()) {
            throw new Gone("The step was stopped before its run began.");
        }
        boolean active = false;
        if (site.place().reachable()) {
            active = tick(stopping);
        } else {
            awaitAgent(stopping);
        }
        if (killed) {
            throw new Gone("The build was killed before there was a result.");
        }
        return active;
    }

    private boolean tick(boolean stopping) throws IOException, InterruptedException {
        Worker known = worker;
        try {
            if (known == null) {
                worker = step.open(scope, station);
                return true;
            }
            if (stopping) {
                known.interrupt();
            }
            boolean active = known.tick();
            if (!trouble.isEmpty()) {
                scope.print("The run goes on.");
                trouble = "";
            }
            return active;
        } catch (NotYet e) {
            return false;
        } catch (IOException | RuntimeException e) {
            if (!site.place().reachable() || roster.closing()) {
                return false;
            }
            boolean busy = known != null && known.busy();
            boolean lasting = e instanceof DiagnosticException || step.link().isEmpty() || outOfPatience();
            if (lasting && !busy) {
                throw e;
            }
            if (note("Error: " + describe(e) + " Trying again.")) {
                LOGGER.log(Level.WARNING, "Trouble in " + scope.build(), e);
            }
            return false;
        }
    }

    private void awaitAgent(boolean stopping) throws IOException {
        if (stopping
                && (site.place().removed()
                        || current().map(this::mine).orElse(List.of()).isEmpty())) {
            throw new Gone(site.place() + " is gone.");
        }
        String offline = site.place() + " is offline. Its tools keep running; waiting up to "
                + patience().toSeconds() + " s for it to come back.";
        if (!trouble.equals(offline)) {
            trouble = "";
            note(offline);
        }
        if (outOfPatience()) {
            throw new Gone(site.place() + " went offline and did not come back within "
                    + patience().toSeconds() + " s.");
        }
    }

    /** @return whether this is the first trouble since the work last went on */
    private boolean note(String message) {
        if (!trouble.isEmpty()) {
            return false;
        }
        trouble = message;
        troubledAt = System.nanoTime();
        scope.print(message);
        return true;
    }

    private boolean outOfPatience() {
        return !trouble.isEmpty() && System.nanoTime() - troubledAt > patience().toNanos();
    }

    private static Duration patience() {
        return Duration.ofSeconds(StackorderConfiguration.get().getAgentTimeoutSeconds());
    }

    private Optional<RunRecord> current() throws IOException {
        Worker known = worker;
        if (known != null && site.place().reachable()) {
            return Optional.of(known.run());
        }
        Optional<RunLink> link = step.link();
        return link.isPresent() && !site.place().reachable() ? link.get().read() : Optional.empty();
    }

    private List<StackRecord> mine(RunRecord run) {
        return run.stacks().stream()
                .filter(stack -> stack.isRunningOn(station.worker()))
                .toList();
    }

    /** Gives this worker's jobs up. If even that fails, recovery does it when the build has ended. */
    private Optional<RunRecord> leave(String reason) {
        Optional<RunLink> link = step.link();
        if (link.isEmpty()) {
            return Optional.empty();
        }
        try {
            List<StackRecord> lost = new ArrayList<>();
            RunRecord after = new Lifecycle(link.get().records())
                    .update(link.get().id(), run -> {
                        lost.addAll(mine(run));
                        return Lifecycle.leave(run, station.worker(), reason);
                    });
            lost.forEach(stack -> station.progress().moved(after.stack(stack.key()), ""));
            return Optional.of(after);
        } catch (IOException | DiagnosticException e) {
            LOGGER.log(Level.WARNING, "Cannot take " + station.worker() + " out of its run", e);
            return Optional.empty();
        }
    }

    private void tidy(RunRecord run) throws InterruptedException {
        Worker known = worker;
        if (known != null) {
            known.release();
        }
        try {
            site.tidy(run.id());
        } catch (IOException e) {
            LOGGER.log(Level.FINE, "A later run sweeps up what is left", e);
        }
    }

    private static String describe(Exception e) {
        return e instanceof DiagnosticException || e instanceof AbortException ? e.getMessage() : e + ".";
    }

    /** The agent or the build is no longer there. */
    private static final class Gone extends AbortException {
        @Serial
        private static final long serialVersionUID = 1L;

        Gone(String message) {
            super(message);
        }
    }
}
