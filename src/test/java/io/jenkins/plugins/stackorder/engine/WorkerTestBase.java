package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.job.JobHost;
import io.jenkins.plugins.stackorder.job.WorkerTimeouts;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.scan.Selection;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.StackLock;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.testing.Repo;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A worker with the real tool, on a job host whose clock and failures the test controls. */
abstract class WorkerTestBase {
    protected static final String HOLD =
            "touch $TEST/holding; n=0; while [ ! -e $TEST/go ] && [ -d $TEST ] && [ $n -lt 1800 ]; do sleep 0.1; n=$((n+1)); done";

    @TempDir
    protected Path temp;

    protected Repo repo;
    protected Map<String, String> environment;
    protected EnvironmentGuard guard = EnvironmentGuard.NONE;
    protected final StringBuffer log = new StringBuffer();
    protected Consumer<String> logConsumer = log::append;

    /** Added to the real clock. */
    protected final AtomicLong skipped = new AtomicLong();

    /** A pattern for the files that the job host fails to read. */
    protected volatile String unreadable = "";

    protected Repo open(String... config) {
        repo = new Repo(temp.resolve("repo"), Tool.TERRAFORM, config);
        environment = Shell.environment(temp);
        environment.put("TEST", temp.toString());
        return repo;
    }

    @AfterEach
    protected void release() {
        repo.write("../go", "");
    }

    protected JobHost jobHost() {
        WorkerTimeouts timeouts =
                new WorkerTimeouts(() -> System.nanoTime() + skipped.get(), Duration.ofSeconds(60), Duration.ZERO);
        JobHost real = new LocalJobHost(repo.root(), temp.resolve("scratch"), environment, timeouts);
        return (JobHost) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {JobHost.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("read")
                            && arguments[0].toString().matches(unreadable)) {
                        throw new IOException(arguments[0] + ": Input/output error");
                    }
                    try {
                        return method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    private Engine engine() {
        ExecutionContext context = new ExecutionContext(
                "worker",
                jobHost(),
                0,
                false,
                "",
                new ConsoleProgress(text -> logConsumer.accept(text), text -> {}),
                guard,
                SharedOutputsAccess.NONE);
        return new Engine(Store.withKeyFile(temp.resolve("store")), context, new RunOrigin("tester", ""), "acme/infra");
    }

    protected RepoStore repoStore() {
        return Store.withKeyFile(temp.resolve("store")).repo("acme/infra");
    }

    protected Worker plan() throws Exception {
        repo.commit();
        return engine().plan(Mode.PLAN, new Selection.All());
    }

    protected Worker apply() throws Exception {
        Engine engine = engine();
        return engine.apply(engine.applyRequest(null, List.of(), List.of(), 0), null);
    }

    protected static RunRecord complete(Worker worker) throws Exception {
        return WorkLoop.drive(worker, () -> false).orElseThrow();
    }

    /** Plans, and applies until a command {@linkplain #HOLD holds}. */
    protected Worker applyUntilHeld() throws Exception {
        complete(plan());
        Worker worker = apply();
        tickUntil(worker, () -> Files.exists(temp.resolve("holding")));
        return worker;
    }

    protected static void tickUntil(Worker worker, Callable<Boolean> condition) throws InterruptedException {
        Shell.await("the worker has come so far", () -> {
            try {
                worker.tick();
                return condition.call();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        });
    }

    protected Path jobDirectory() throws IOException {
        return temp.resolve("scratch")
                .resolve(Folders.names(temp.resolve("scratch")).get(0));
    }

    protected List<String> locks() throws IOException {
        return repoStore().locks().stream().map(StackLock::stackKey).toList();
    }

    protected static List<String> statuses(RunRecord run) {
        return run.stacks().stream()
                .map(stack -> stack.key().replace("stacks/", "") + " " + stack.status())
                .toList();
    }
}
