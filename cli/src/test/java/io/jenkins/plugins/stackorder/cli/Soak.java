package io.jenkins.plugins.stackorder.cli;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.engine.ConsoleProgress;
import io.jenkins.plugins.stackorder.engine.Engine;
import io.jenkins.plugins.stackorder.engine.EnvironmentGuard;
import io.jenkins.plugins.stackorder.engine.ExecutionContext;
import io.jenkins.plugins.stackorder.engine.LocalJobHost;
import io.jenkins.plugins.stackorder.engine.SharedOutputsAccess;
import io.jenkins.plugins.stackorder.engine.WorkLoop;
import io.jenkins.plugins.stackorder.engine.Worker;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.testing.Repo;
import io.jenkins.plugins.stackorder.testing.Shell;
import io.jenkins.plugins.stackorder.testing.SoakRound;
import io.jenkins.plugins.stackorder.testing.SoakTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** {@code bin/bench soak}: injects one seeded fault at a random moment into each of many real applies. */
final class Soak {
    /** How many rounds work at once. One that only waits out a stall does not count. */
    private static final Semaphore PROCESSORS = new Semaphore(Integer.getInteger("soak.parallel", 2), true);

    private enum Fault {
        SIGINT,
        SIGTERM,
        COMMAND_KILLED,
        TOOL_KILLED,
        JOB_KILLED,
        EVERYTHING_KILLED,
        SCRATCH_WIPED,
        WORKER_RESTARTED,
        WATCHER_STALLED,
        JOB_DISK_FULL,
        STORE_DISK_FULL,
        WRAPPER_STOPPED,
        CLOCK_JUMPED
    }

    private static final Set<Fault> HARMLESS =
            EnumSet.of(Fault.WORKER_RESTARTED, Fault.WATCHER_STALLED, Fault.CLOCK_JUMPED);

    private final Path temp;
    private final Fault fault;
    private final Tool tool;
    private final Path checkout;
    private final Path home;
    private final Path scratch;
    private final SoakRound round;
    private final Cli cli;

    private Soak(Path temp, Fault fault, Tool tool, long seed) {
        this.temp = temp;
        this.fault = fault;
        this.tool = tool;
        this.checkout = temp.resolve("machine/repo");
        this.scratch = temp.resolve("machine/scratch");
        this.home = temp.resolve("store");
        this.round = new SoakRound(temp, scratch, seed);
        this.cli = cli(temp, checkout);
    }

    private static Cli cli(Path temp, Path checkout) {
        return new Cli(checkout, temp)
                .with("SOAK", temp.toString())
                .with("STACKORDER_HOME", temp.resolve("store").toString())
                .with("STACKORDER_PLAN_DIR", temp.resolve("machine/scratch").toString());
    }

    public static void main(String[] arguments) throws Exception {
        int rounds = Integer.parseInt(arguments[0]);
        Random random = new Random(Long.parseLong(arguments[1]));
        Map<Tool, Path> planned = new EnumMap<>(Tool.class);
        for (Tool tool : Tool.values()) {
            planned.put(tool, plan(tool));
        }
        SoakTable table = new SoakTable();
        ExecutorService threads = Executors.newCachedThreadPool();
        for (int i = 0; i < rounds; i++) {
            Soak soak = new Soak(
                    Files.createTempDirectory("stackorder-soak"),
                    Fault.values()[i % Fault.values().length],
                    Tool.values()[random.nextInt(2)],
                    random.nextLong());
            PROCESSORS.acquire();
            threads.execute(() -> soak.run(planned.get(soak.tool), table));
        }
        threads.shutdown();
        boolean ended = threads.awaitTermination(1, TimeUnit.HOURS);
        for (Path directory : planned.values()) {
            Folders.delete(directory);
        }
        System.out.print(table);
        System.exit(ended && table.violations() == 0 ? 0 : 1);
    }

    /** Every round starts from a copy of this checkout and store. */
    private static Path plan(Tool tool) throws IOException {
        Path temp = Files.createTempDirectory("stackorder-soak");
        Repo repo = new Repo(temp.resolve("machine/repo"), tool, "apply: {max_parallel: 2}");
        SoakRound.STACKS.forEach(name -> repo.stack(name, SoakRound.code(name)));
        SoakRound.addDependencies(repo);
        cli(temp, repo.root()).planAll();
        return temp;
    }

    private void run(Path planned, SoakTable table) {
        try (round) {
            if (fault == Fault.JOB_DISK_FULL || fault == Fault.STORE_DISK_FULL) {
                round.mountDisk(fault == Fault.JOB_DISK_FULL ? temp.resolve("machine") : home);
            }
            Shell.run(temp, cli.environment(), List.of("cp", "-R", planned + "/.", temp.toString()));
            if (fault == Fault.WORKER_RESTARTED) {
                restartWorker();
            } else {
                applyWithFault();
            }
            checkInvariants();
        } catch (Exception | AssertionError e) {
            round.require(false, e.toString());
        } finally {
            table.add(fault, round);
            PROCESSORS.release();
        }
        if (round.violations().isEmpty()) {
            Shell.run(planned, cli.environment(), List.of("rm", "-rf", temp.toString()));
        }
    }

    private void applyWithFault() throws Exception {
        Cli starter = cli(temp, checkout);
        if (fault == Fault.WRAPPER_STOPPED) {
            starter.with("STACKORDER_" + tool.name() + "_BIN", round.wrapper(tool.toString()));
        } else if (fault == Fault.CLOCK_JUMPED) {
            SoakRound.shiftedClock(temp.resolve("clock")).forEach(starter::with);
        }
        Process command = starter.start(temp.resolve("log"), "apply", "--yes");
        BooleanSupplier ended = () -> !command.isAlive();
        Shell.await("the run has begun", () -> read("log").contains("Applying") || ended.getAsBoolean());
        round.awaitRandomMoment(ended);
        switch (fault) {
            case SIGINT, SIGTERM, WRAPPER_STOPPED -> {
                String signal = fault == Fault.SIGINT ? "INT" : "TERM";
                Shell.run(
                        temp,
                        cli.environment(),
                        List.of("bash", "-c", "kill -" + signal + " -- -" + command.pid() + " || true"));
                command.waitFor(3, TimeUnit.MINUTES);
                round.requireStoppedOnce(read("log"));
            }
            case COMMAND_KILLED -> command.destroyForcibly();
            case TOOL_KILLED -> round.tools().forEach(ProcessHandle::destroyForcibly);
            case JOB_KILLED -> round.jobs().forEach(ProcessHandle::destroyForcibly);
            case EVERYTHING_KILLED -> {
                command.destroyForcibly();
                round.jobTrees().forEach(ProcessHandle::destroyForcibly);
            }
            case SCRATCH_WIPED -> round.wipeScratch();
            case WATCHER_STALLED -> stall(command.toHandle());
            case JOB_DISK_FULL, STORE_DISK_FULL -> round.fillDisk(ended);
            default -> round.shiftClock(temp.resolve("clock"));
        }
        round.require(command.waitFor(3, TimeUnit.MINUTES), "the command did not end");
        round.awaitNoProcesses();
    }

    /** Every other time the jobs are frozen too, as on a machine that sleeps, and they wake after their watcher. */
    private void stall(ProcessHandle command) throws IOException, InterruptedException {
        round.hold(true);
        round.signal("STOP", List.of(command));
        List<ProcessHandle> jobs = round.random().nextBoolean() ? round.jobTrees() : List.of();
        round.signal("STOP", jobs);
        PROCESSORS.release();
        Thread.sleep(SoakRound.STALL.toMillis());
        PROCESSORS.acquire();
        round.signal("CONT", List.of(command));
        Thread.sleep(1000);
        round.signal("CONT", jobs);
        round.hold(false);
    }

    /** What a controller's restart does to the engine: the worker and all that it remembered are gone. */
    private void restartWorker() throws Exception {
        Supplier<Engine> engines = () -> new Engine(
                Store.withKeyFile(home),
                new ExecutionContext(
                        "soak",
                        new LocalJobHost(checkout, scratch, cli.environment()),
                        0,
                        false,
                        "",
                        new ConsoleProgress(text -> {}, text -> {}),
                        EnvironmentGuard.NONE,
                        SharedOutputsAccess.NONE),
                new RunOrigin("soak", ""),
                null);
        Engine engine = engines.get();
        Worker first = engine.apply(engine.applyRequest(null, List.of(), List.of(), 0), null);
        AtomicBoolean restart = new AtomicBoolean();
        FutureTask<Optional<RunRecord>> work = new FutureTask<>(() -> WorkLoop.drive(first, restart::get));
        new Thread(work).start();
        round.awaitRandomMoment(work::isDone);
        restart.set(true);
        work.get();
        Thread.sleep(round.random().nextInt(1500));
        WorkLoop.drive(
                engines.get()
                        .join(first.run().spec().source().repo(), first.run().id()),
                () -> false);
    }

    private void checkInvariants() throws IOException {
        Cli.Result run = cli.json(
                        "runs",
                        cli.json("runs").exits(0).json().at("/runs/0/id").asText())
                .exits(0);
        Files.writeString(temp.resolve("run.json"), run.out());
        round.checkInvariants(
                name -> run.stack(name).path("status").asText(),
                name -> read("machine/repo/stacks/" + name + "/terraform.tfstate"),
                cli.locks(),
                fault != Fault.SCRATCH_WIPED);
        if (HARMLESS.contains(fault)) {
            round.requireAllApplied();
        }
        round.require(!cli.json("audit").exits(0).out().contains("unreadable"), "the audit log is damaged");
        // Whatever is asked for next, nothing that was attempted may run again.
        cli.apply();
        SoakRound.STACKS.stream()
                .filter(name -> !run.stack(name).path("status").asText().matches("skipped|blocked"))
                .forEach(name -> cli.apply("--stack", "stacks/" + name));
        round.requireNothingTwice();
    }

    private String read(String path) {
        try {
            return Files.exists(temp.resolve(path)) ? Files.readString(temp.resolve(path)) : "";
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
