package io.jenkins.plugins.stackorder.engine;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.job.AgentTask;
import io.jenkins.plugins.stackorder.job.JobCredentials;
import io.jenkins.plugins.stackorder.job.JobHost;
import io.jenkins.plugins.stackorder.job.ScanCredentials;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.scan.terraform.TerraformCode;
import io.jenkins.plugins.stackorder.store.RunIds;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Runs the agent tasks that scan a checkout, and issues the plan credentials that they {@linkplain ScanCredentials
 * request}. The credentials are deleted as soon as the scan has ended.
 *
 * @param repo {@code owner/name}, or null to take it from the checkout
 */
@Restricted(NoExternalUse.class)
public record ScanRunner(
        JobHost host,
        EnvironmentGuard guard,
        RunOrigin origin,
        @CheckForNull String repo) {
    /** A task scans up to three commits, and each may request credentials only once the one before it is complete. */
    private static final int MAX_ROUNDS = 5;

    private static final JobCredentials NO_IDENTITY = new JobCredentials(Map.of(), Set.of(), Map.of(), List.of());

    record Requests(List<ScanCredentials.Request> all) {}

    record ListRequests(String directory) implements AgentTask<Requests> {
        @Override
        public Requests run(Path root) throws IOException {
            return new Requests(new ScanCredentials(directory).pendingRequests());
        }

        @Override
        public Class<Requests> resultType() {
            return Requests.class;
        }
    }

    /** @param scan creates the agent task, given the environment for its scans */
    public <T> T run(Function<Map<String, String>, AgentTask<T>> scan) throws IOException, InterruptedException {
        Map<String, String> environment = new HashMap<>(host.environment());
        environment.remove(ScanCredentials.VARIABLE);
        environment.put(TerraformCode.SECRET_VARIABLES, secretVariables(environment));
        if (guard.equals(EnvironmentGuard.NONE)) {
            return host.run(scan.apply(environment));
        }
        // Named like a job's directory, so that the same clean-up deletes it after a crash.
        ScanCredentials credentials =
                new ScanCredentials(host.scratch() + "/" + RunIds.after(Optional.empty(), Instant.now()) + "-scan");
        environment.put(ScanCredentials.VARIABLE, credentials.directory());
        try {
            for (int round = 0; round < MAX_ROUNDS; round++) {
                T result;
                try {
                    result = host.run(scan.apply(environment));
                } catch (DiagnosticException e) {
                    if (issueRequestedCredentials(credentials)) {
                        continue;
                    }
                    throw e;
                }
                if (!issueRequestedCredentials(credentials)) {
                    return result;
                }
            }
            throw new DiagnosticException(
                    "Each scan of the checkout finds other stacks. Do not change it while this step runs.");
        } finally {
            host.run(new JobTasks.Remove(credentials.directory()));
        }
    }

    private String secretVariables(Map<String, String> environment) throws IOException, InterruptedException {
        List<String> secrets = new ArrayList<>(host.secrets());
        secrets.addAll(Redactor.secretsOf(environment));
        return environment.entrySet().stream()
                .filter(variable -> variable.getKey().startsWith("TF_VAR_")
                        && secrets.stream()
                                .anyMatch(secret ->
                                        !secret.isEmpty() && variable.getValue().contains(secret)))
                .map(Map.Entry::getKey)
                .collect(Collectors.joining(","));
    }

    /** @return whether the scan had made any new request */
    private boolean issueRequestedCredentials(ScanCredentials credentials) throws IOException, InterruptedException {
        List<ScanCredentials.Request> requests =
                host.run(new ListRequests(credentials.directory())).all();
        if (requests.isEmpty()) {
            return false;
        }
        SourceCommit source = host.run(new IdentifyCommitTask(repo));
        for (ScanCredentials.Request request : requests) {
            String directory = credentials.directoryFor(request);
            host.run(new CredentialRenewer.Install(
                    directory,
                    guard.issueScanCredentials(source, origin, request, JobCredentials.directory(directory))
                            .orElse(NO_IDENTITY)));
        }
        return true;
    }
}
