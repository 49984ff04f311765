package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.run.Origin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.scan.Selection;
import io.jenkins.plugins.stackorder.store.Lock;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.testing.Repo;
import io.jenkins.plugins.stackorder.testing.Shell;
import io.jenkins.plugins.stackorder.tool.Folders;
import io.jenkins.plugins.stackorder.tool.Patience;
import io.jenkins.plugins.stackorder.tool.Worksite;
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

/** A worker with the real tool, on a site whose clock and whose failures the test controls. */
abstract class WorkerTestBase {
    protected static final String HOLD =
            "touch $TEST/holding; n=0; while [ ! -e $TEST/go ] && [ -d $TEST ] && [ $n -lt 1800 ]; do sleep 0.1; n=$((n+1)); done";

    @TempDir
    protected Path temp;

    protected Repo repo;
    protected Map<String, String> environment;
    protected Warden warden = Warden.NONE;
    protected final StringBuffer log = new StringBuffer();
    protected Consumer<String> reader = log::append;

    /** Added to the real clock. */
    protected final AtomicLong skipped = new AtomicLong();

    /** The files that the site cannot give. */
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

    protected Worksite site() {
        Patience patience =
                new Patience(() -> System.nanoTime() + skipped.get(), Duration.ofSeconds(60), Duration.ZERO);
        Worksite real = new LocalSite(repo.root(), temp.resolve("scratch"), environment, patience);
        return (Worksite) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Worksite.class}, (proxy, method, arguments) -> {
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
        Station station = new Station(
                "worker", site(), 0, false, "", new Console(text -> reader.accept(text), text -> {}), warden);
        return new Engine(Store.withKeyFile(temp.resolve("store")), station, new Origin("tester", ""), "acme/infra");
    }

    protected RepoStore records() {
        return Store.withKeyFile(temp.resolve("store")).repo("acme/infra");
    }

    protected Worker plan() throws Exception {
        repo.commit();
        return engine().plan(Mode.PLAN, new Selection.All());
    }

    protected Worker apply() throws Exception {
        Engine engine = engine();
        return engine.apply(engine.request(null, List.of(), 0), null);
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
        return records().locks().stream().map(Lock::stackKey).toList();
    }

    protected static List<String> statuses(RunRecord run) {
        return run.stacks().stream()
                .map(stack -> stack.key().replace("stacks/", "") + " " + stack.status())
                .toList();
    }
}
