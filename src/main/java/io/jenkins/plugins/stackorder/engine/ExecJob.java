package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.config.Timeouts;
import io.jenkins.plugins.stackorder.graph.SensitiveReads;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.JobDirectory;
import io.jenkins.plugins.stackorder.job.JobExit;
import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.job.JobHost;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.job.ProviderCache;
import io.jenkins.plugins.stackorder.job.ToolCommand;
import io.jenkins.plugins.stackorder.job.ToolEnvironment;
import io.jenkins.plugins.stackorder.lifecycle.ExecLock;
import io.jenkins.plugins.stackorder.lifecycle.LastExec;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.outputs.provider.ProviderBundle;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.scan.Selection;
import io.jenkins.plugins.stackorder.seal.ReviewedInputs;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.RunIds;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.Slug;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** A job on this machine that initialises one stack, and runs a user's command of the tool on the standard streams of its script. */
@Restricted(NoExternalUse.class)
public final class ExecJob implements Closeable {
    private static final long POLL_MILLIS = 200;

    private final RepoStore repo;
    private final JobHost host;
    private final Job job;
    private final ToolCommand command;
    private final ExecLock lock;

    private ExecJob(RepoStore repo, JobHost host, Job job, ToolCommand command, ExecLock lock) {
        this.repo = repo;
        this.host = host;
        this.job = job;
        this.command = command;
        this.lock = lock;
    }

    /**
     * Finds the stack, writes the audit log, and takes the lock unless the command only reads.
     *
     * @throws Refusal if it is locked
     */
    public static ExecJob open(Engine engine, String key, ToolCommand command)
            throws IOException, InterruptedException {
        JobHost host = engine.context().host();
        RepoStore repo = engine.repoStore();
        ScannedStack scanned = new ScanRunner(host, engine.context().guard(), engine.origin(), repo.name())
                .run(environment -> new ScanTask(repo.name(), new Selection.Named(List.of(key)), environment))
                .scannedStacks()
                .get(0);
        ToolLocator tools = new ToolLocator(host);
        StackSpec spec = scanned.toSpec(tools.tool(scanned.settings()), Set.of(), true, Map.of());
        if (spec.inSequence()) {
            throw new DiagnosticException(spec.key()
                    + " gets its code and its values only in a run of its whole sequence. Run that instead.");
        }
        tools.requireInstalled(List.of(StackRecord.pending(spec)), List.of(scanned), repo.artifacts());
        Job job = job(host, tools, scanned, spec, command.onlyReads() ? Mode.PLAN : Mode.APPLY, repo);
        ExecLock.Access access = command.onlyReads()
                ? ExecLock.Access.READ
                : command.recovers() ? ExecLock.Access.RECOVER : ExecLock.Access.WRITE;
        Map<String, String> details = Map.of("command", new Redactor(job.secrets()).redact(command.withoutValues()));
        return new ExecJob(
                repo,
                host,
                job,
                command,
                ExecLock.acquire(
                        repo, new ExecLock.Request(spec, access, engine.origin().actor(), "exec", details)));
    }

    private static Job job(
            JobHost host, ToolLocator tools, ScannedStack scanned, StackSpec spec, Mode mode, RepoStore repo)
            throws IOException, InterruptedException {
        StackSettings own = scanned.settings();
        StackSettings settings = new StackSettings(
                own.path(),
                own.instance(),
                own.workspace(),
                own.environment(),
                spec.tool(),
                tools.version(own),
                own.planOutput(),
                own.backendConfig(),
                own.varFiles(),
                own.env(),
                own.allowedTeams(),
                new Timeouts(0, 0));
        Map<String, String> environment = host.environment();
        Map<String, String> variables = own.env().getOrDefault(mode, Map.of());
        String id = RunIds.after(Optional.empty(), Instant.now());
        return new Job(
                host.scratch() + "/" + id + "-" + Slug.of(spec.key()) + "-" + Phase.EXEC,
                Phase.EXEC,
                settings,
                tools.program(settings.tool(), settings.toolVersion()),
                ProviderCache.locate(environment, host.scratch()),
                tools.backendConfig(),
                scanned.backend(),
                scanned.kindData(),
                Map.of("STACKORDER_RUN_ID", id, "STACKORDER_REPOSITORY", repo.name()),
                Lists.concat(Redactor.secretsOf(environment), Redactor.secretsOf(variables)),
                false,
                "",
                ToolEnvironment.of(environment, variables, Set.of()),
                PlanOptions.NONE);
    }

    /** Writes the script, and gives its path. */
    public String prepare() throws IOException, InterruptedException {
        recordWrite();
        host.run(new JobTasks.Reset(job.directory()));
        Json.write(JobFile.COMMAND.in(Path.of(job.directory())), command);
        host.run(new SharedReads.InstallProvider(job.directory(), ProviderBundle.jar(), ""));
        host.run(new JobTasks.Prepare(job, null, ReviewedInputs.NONE));
        return JobFile.SCRIPT.in(job.directory());
    }

    /** Waits for the script, and gives it what it asks for. A stop reaches the tool as one signal, as for any job. */
    public void await(Process script, BooleanSupplier stopped) throws IOException, InterruptedException {
        Path directory = Path.of(job.directory());
        while (!script.waitFor(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
            if (Files.exists(JobFile.LIBRARIES_WANTED.in(directory))
                    && !Files.exists(JobFile.LIBRARIES_INSTALLED.in(directory))) {
                ProviderLibraryUpload.run(host, job.directory(), job.providerCache());
            }
            if (stopped.getAsBoolean()) {
                new JobDirectory(job.directory()).stop();
            }
        }
    }

    public String redact(String text) {
        return new Redactor(job.secrets()).redact(text);
    }

    /**
     * The tool's exit code, once the script has ended.
     *
     * @throws DiagnosticException if it did not come as far as the command
     */
    public int exitCode() throws IOException, InterruptedException {
        JobExit exit = JobExit.read(Path.of(job.directory()));
        if (exit.step().equals(Phase.EXEC.toString())) {
            return exit.code();
        }
        throw new DiagnosticException(host.run(new JobTasks.Collect(job, List.of(), SensitiveReads.NONE, null))
                .error());
    }

    /** The lock stays if the script was killed, as the tool may run on. */
    @Override
    public void close() throws IOException {
        Path directory = Path.of(job.directory());
        if (!Files.exists(JobFile.STARTED.in(directory)) || Files.exists(JobFile.EXIT.in(directory))) {
            lock.close();
            Folders.delete(directory);
        }
        recordWrite();
    }

    /** Plans from before it are not reused where they may depend on what it changes. */
    private void recordWrite() throws IOException {
        if (!command.onlyReads()) {
            LastExec.record(repo);
        }
    }
}
