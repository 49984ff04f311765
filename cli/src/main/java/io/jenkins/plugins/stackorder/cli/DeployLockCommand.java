package io.jenkins.plugins.stackorder.cli;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.control.Refusal;
import io.jenkins.plugins.stackorder.deployment.Deployment;
import io.jenkins.plugins.stackorder.deployment.lock.DeploymentLock;
import io.jenkins.plugins.stackorder.deployment.lock.Hold;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.engine.Table;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "lock",
        description = "Look at, or release, the lock around a deployment.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {DeployLockCommand.Status.class, DeployLockCommand.Release.class, DeployLockCommand.History.class
        })
final class DeployLockCommand {
    private abstract static class OnLock extends Subcommand {
        @Mixin
        private final DeploymentFile file = new DeploymentFile();

        @Override
        final int run(Session session) throws IOException {
            Deployment deployment = file.load(session);
            if (!deployment.locking().wraps()) {
                session.warn(List.of(
                        "Runs of " + deployment.name() + " take no lock: see locking in " + deployment.file() + "."));
            }
            run(
                    session,
                    deployment.name(),
                    DeploymentLock.open(
                            deployment,
                            session.terminal().environment(),
                            Map.of(),
                            session.checkout().root(),
                            session.home()));
            return Exit.OK;
        }

        abstract void run(Session session, String name, DeploymentLock lock) throws IOException;
    }

    @Command(name = "status", description = "Show who holds the lock.")
    static final class Status extends OnLock {
        private record Report(
                String deployment,
                String place,
                boolean locked,
                boolean stale,
                @CheckForNull Hold hold) {}

        @Override
        void run(Session session, String name, DeploymentLock lock) throws IOException {
            Optional<Hold> hold = lock.holder();
            boolean stale = hold.filter(lock::isStale).isPresent();
            session.print(
                    () -> new Report(name, lock.place(), hold.isPresent(), stale, hold.orElse(null)),
                    () -> name + hold.map(one -> " is locked by " + one + ".").orElse(" is not locked.")
                            + (stale ? " The lock is stale, so the next run takes it." : "")
                            + "\nThe lock is kept in " + lock.place() + "\n");
        }
    }

    @Command(name = "release", description = "Release your own lock. It does not stop the run that took it.")
    static final class Release extends OnLock {
        @Option(names = "--force", description = "Release it whoever holds it.")
        private boolean force;

        @Override
        void run(Session session, String name, DeploymentLock lock) throws IOException {
            Optional<Hold> hold = lock.holder();
            if (hold.isPresent()) {
                boolean own = hold.get().holder().equals(session.actor());
                if (!own && !force) {
                    throw new Refusal(name + " is locked by " + hold.get() + ". If that run has ended, add --force.");
                }
                if (!(force
                        ? lock.force(hold.get(), session.actor())
                        : lock.release(hold.get().id()))) {
                    throw new Refusal("The lock of " + name + " has just changed hands. Look at its status again.");
                }
            }
            session.print(
                    () -> Map.of("released", hold.stream().toList()),
                    () -> hold.map(one -> "Released the lock of " + name + ", held by " + one + ".\n")
                            .orElse(name + " was not locked.\n"));
        }
    }

    @Command(name = "history", description = "List who has held the lock, the newest first.")
    static final class History extends OnLock {
        @Option(names = "--last", paramLabel = "N", description = "How many. Default: 10.")
        private int last = 10;

        private record Row(
                String id,
                String holder,
                String reason,
                Instant since,
                @CheckForNull Instant until,
                String ending,
                String by) {
            static Row of(Hold hold, @CheckForNull Instant until, String ending, String by) {
                return new Row(hold.id(), hold.holder(), hold.reason(), hold.since(), until, ending, by);
            }
        }

        @Override
        void run(Session session, String name, DeploymentLock lock) throws IOException {
            if (last < 1) {
                throw new DiagnosticException("--last takes a number from 1 up.");
            }
            List<Row> rows = Stream.concat(
                            lock.holder().stream().map(hold -> Row.of(hold, null, "held", "")),
                            lock.history(last).stream()
                                    .map(past -> Row.of(
                                            past.hold(),
                                            past.until(),
                                            past.ending().toString(),
                                            past.by())))
                    .limit(last)
                    .toList();
            Table table = new Table("SINCE", "UNTIL", "HOLDER", "ENDING", "BY", "REASON", "ID");
            rows.forEach(row -> table.add(
                    time(row.since()),
                    time(row.until()),
                    row.holder(),
                    row.ending(),
                    row.by(),
                    row.reason(),
                    row.id()));
            session.print(
                    () -> Map.of("history", rows),
                    () -> rows.isEmpty() ? name + " has never been locked.\n" : table.toString());
        }

        private static String time(@CheckForNull Instant time) {
            return time == null ? "" : time.truncatedTo(ChronoUnit.SECONDS).toString();
        }
    }
}
