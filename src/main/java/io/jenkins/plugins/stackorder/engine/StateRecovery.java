package io.jenkins.plugins.stackorder.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.job.JobCredentials;
import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.job.JobHost;
import io.jenkins.plugins.stackorder.job.SavedBackend;
import io.jenkins.plugins.stackorder.lifecycle.ExecLock;
import io.jenkins.plugins.stackorder.lifecycle.RescuedState;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.RunIds;
import io.jenkins.plugins.stackorder.support.Excerpt;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Frees the tool's state lock, or pushes a rescued state, with no checkout and no build. It uses the backend of the
 * stack's last apply, so no code that was only planned can say where the credentials go.
 */
@Restricted(NoExternalUse.class)
public final class StateRecovery {
    private static final int OUTPUT_LIMIT = 16 * 1024;
    private static final String STATE = "rescued.tfstate";

    private final RepoStore repo;
    private final LastBackend last;
    private final RunRecord run;
    private final StackSpec stack;
    private final String actor;

    /** @param node the agent of the apply */
    record LastBackend(String run, String node, SavedBackend backend) {}

    /** Where the tool runs, and with what. */
    public record Access(JobHost host, String program, Credentials credentials) {}

    public interface Credentials {
        /** @param folder where the tool will find the files */
        Optional<JobCredentials> issue(String folder) throws IOException;
    }

    record WriteScript(String directory, SavedBackend backend, String program, List<String> command)
            implements JobTasks.VoidTask {
        @Override
        public void perform(Path root) throws IOException {
            backend.writeScript(Path.of(directory), program, command);
        }
    }

    /** @throws DiagnosticException if no apply has left a backend of this stack */
    public StateRecovery(RepoStore repo, String key, String actor) throws IOException {
        this.repo = repo;
        this.actor = actor;
        this.last = repo.artifacts()
                .lastBackend(key, LastBackend.class)
                .orElseThrow(() -> new DiagnosticException("No apply has left a remote backend of " + key + " in "
                        + repo.name() + ". Check the key, or run \"stackorder exec\" in a checkout."));
        this.run = repo.runs().get(last.run());
        this.stack = run.stack(key).spec();
    }

    /** Called before an apply is launched. */
    static void keepBackend(Artifacts artifacts, RunRecord run, StackRecord stack, String node) throws IOException {
        SavedPlan plan = stack.plan();
        Optional<SavedBackend> backend = plan == null
                ? Optional.empty()
                : artifacts.read(plan.run(), stack.key(), Artifacts.ArtifactKind.BACKEND, SavedBackend.class);
        if (backend.isPresent()) {
            artifacts.putLastBackend(stack.key(), new LastBackend(run.id(), node, backend.get()));
        }
    }

    /** The stack's last apply. */
    public RunRecord run() {
        return run;
    }

    /** The agent of that apply. */
    public String node() {
        return last.node();
    }

    public SavedBackend backend() {
        return last.backend();
    }

    /** @param lockId as the tool's error gives it */
    public void freeLock(Access access, String lockId, String reason) throws IOException, InterruptedException {
        if (!lockId.matches("[\\w][\\w./:@-]{0,255}")) {
            throw new DiagnosticException(
                    "That is not the id of a lock. Copy it from the line \"ID:\" of the tool's error.");
        }
        execute(
                access,
                "state_unlocked",
                reason,
                List.of("force-unlock", "-no-color", "-force", lockId),
                Optional.empty());
    }

    /** The tool refuses it if the backend has a newer state, or another stack's. */
    public void push(Access access, String runId, String reason) throws IOException, InterruptedException {
        execute(
                access,
                "state_pushed",
                reason,
                List.of("state", "push", "-no-color", STATE),
                Optional.of(RescuedState.of(repo, runId, stack.key())));
    }

    private void execute(
            Access access, String action, String reason, List<String> command, Optional<RescuedState> state)
            throws IOException, InterruptedException {
        if (reason.isBlank()) {
            throw new DiagnosticException("Nothing was run: the audit log needs a reason. Give one.");
        }
        JobHost host = access.host();
        String directory = host.scratch() + "/" + RunIds.after(Optional.empty(), Instant.now()) + "-recovery";
        Map<String, String> details = Map.of(
                "command",
                String.join(" ", command),
                "reason",
                reason,
                "agent",
                host.address().node());
        ExecLock lock =
                ExecLock.acquire(repo, new ExecLock.Request(stack, ExecLock.Access.RECOVER, actor, action, details));
        try (lock) {
            host.run(new JobTasks.Reset(directory));
            List<String> secrets =
                    new ArrayList<>(Lists.concat(backend().secrets(), Redactor.secretsOf(host.environment())));
            Optional<JobCredentials> credentials = access.credentials().issue(JobCredentials.directory(directory));
            if (credentials.isPresent()) {
                host.run(new CredentialRenewer.Install(directory, credentials.get()));
                secrets.addAll(credentials.get().masks());
            }
            if (state.isPresent()) {
                try (OutputStream out = host.write(directory + "/" + STATE)) {
                    state.get().copy(actor, out);
                }
            }
            host.run(new WriteScript(directory, backend(), access.program(), command));
            if (host.execute(List.of("sh", JobFile.SCRIPT.in(directory))) != 0) {
                try (InputStream in = host.read(SavedBackend.outputFile(directory))) {
                    String output = new Redactor(secrets).redact(new String(in.readNBytes(2 * OUTPUT_LIMIT), UTF_8));
                    throw new DiagnosticException(backend().tool() + " failed: "
                            + Excerpt.of(output.strip(), OUTPUT_LIMIT).text());
                }
            }
        } finally {
            host.run(new JobTasks.Remove(directory));
        }
    }
}
