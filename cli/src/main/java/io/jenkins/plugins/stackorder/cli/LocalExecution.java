package io.jenkins.plugins.stackorder.cli;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.engine.ConsoleProgress;
import io.jenkins.plugins.stackorder.engine.Engine;
import io.jenkins.plugins.stackorder.engine.EnvironmentGuard;
import io.jenkins.plugins.stackorder.engine.ExecutionContext;
import io.jenkins.plugins.stackorder.engine.LocalJobHost;
import io.jenkins.plugins.stackorder.engine.RunText;
import io.jenkins.plugins.stackorder.engine.WorkLoop;
import io.jenkins.plugins.stackorder.engine.Worker;
import io.jenkins.plugins.stackorder.engine.review.ReviewReport;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Runs a worker in this process until its run is over. */
final class LocalExecution implements AutoCloseable {
    private final CommandContext context;
    private final ProcessLivenessLock liveness;
    private final ConsoleProgress console;
    private final Engine engine;
    private final OutputsServer outputs;

    /** @param parallel how many stacks run at once, or null for {@code apply.max_parallel} */
    LocalExecution(CommandContext context, @CheckForNull Integer parallel) throws IOException {
        this(context, parallel, Map.of());
    }

    /** @param variables extra environment variables for the jobs */
    LocalExecution(CommandContext context, @CheckForNull Integer parallel, Map<String, String> variables)
            throws IOException {
        if (parallel != null && parallel < 1) {
            throw new DiagnosticException("--parallel is " + parallel + ". Give 1 or more.");
        }
        this.context = context;
        context.records();
        Terminal terminal = context.terminal();

        Path home = context.home();
        Map<String, String> environment = new HashMap<>(terminal.environment());
        environment.put("STACKORDER_HOME", home.toString());
        environment.putAll(variables);
        for (String name : List.of("STACKORDER_TERRAFORM_BIN", "STACKORDER_TOFU_BIN")) {
            // Jobs run in other directories.
            environment.computeIfPresent(
                    name,
                    (key, program) ->
                            program.contains("/") ? context.path(program).toString() : program);
        }
        Path scratch =
                terminal.variable("STACKORDER_PLAN_DIR").map(context::path).orElse(home.resolve("scratch"));
        boolean jsonLog = terminal.variable("STACKORDER_LOG_FORMAT")
                .filter("json"::equals)
                .isPresent();
        Consumer<String> progress = text -> terminal.err().print(jsonLog ? asJsonLines(text) : text);
        Consumer<String> verboseOnly = context.verbose() ? progress : ConsoleProgress.DISCARD;
        this.console =
                new ConsoleProgress(progress, context.format() == Format.TEXT ? terminal.out()::print : verboseOnly);
        Store store = Store.withKeyFile(home);
        this.outputs = new OutputsServer(context, store);
        this.liveness = ProcessLivenessLock.acquire(home);
        ExecutionContext executionContext = new ExecutionContext(
                liveness.worker(),
                new LocalJobHost(context.checkout().root(), scratch, environment),
                parallel == null ? 0 : parallel,
                context.verbose(),
                outputs.url(),
                console,
                EnvironmentGuard.NONE,
                outputs.sharing());
        this.engine = new Engine(
                store,
                executionContext,
                new RunOrigin(context.actor(), ""),
                context.checkout().repo());
    }

    private static String asJsonLines(String text) {
        return text.lines()
                .map(line -> Json.MAPPER
                                .createObjectNode()
                                .put("time", Instant.now().toString())
                                .put("message", line) + "\n")
                .collect(Collectors.joining());
    }

    Engine engine() {
        return engine;
    }

    RunRecord runToEnd(Worker worker) throws IOException, InterruptedException {
        context.terminal().shutdown().onSignal(() -> worker.interrupt(Shutdown.describeSignal(context.actor())));
        return WorkLoop.drive(worker, () -> false).orElseThrow();
    }

    /** Waits for the applies that a killed command has left running, as they hold their locks until they end. */
    void awaitEarlierApplies() throws IOException, InterruptedException {
        new LocalRecovery(context.home(), context.records(), context.terminal()).awaitApplies(console);
    }

    /** Prints a run that is over, and gives its exit code. */
    int report(RunRecord run) throws IOException {
        RepoStore records = context.records();
        context.print(() -> ReviewReport.of(records, run), () -> RunText.summary(run));
        if (run.status() == RunStatus.FAILED) {
            return run.needsReview() || run.stacks().stream().anyMatch(StackRecord::lockedOut)
                    ? ExitCode.REFUSED
                    : ExitCode.ERROR;
        }
        Set<String> policyChecks = run.spec().policy().policyChecks().active().keySet();
        if (run.mode() == Mode.PLAN
                && run.stacks().stream()
                        .flatMap(stack -> stack.failedChecks().stream())
                        .anyMatch(policyChecks::contains)) {
            return ExitCode.REFUSED;
        }
        return run.mode() == Mode.DRIFT && run.hasChanges() ? ExitCode.FOUND : ExitCode.OK;
    }

    @Override
    public void close() throws IOException {
        outputs.close();
        liveness.close();
    }
}
