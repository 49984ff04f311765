package io.jenkins.plugins.stackorder.environment;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.job.JobCredentials;
import io.jenkins.plugins.stackorder.run.ApprovalCheckpoint;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.store.AuditLog;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The agent label and the credentials with which an administrator mends a stack's state: those of its applies. */
@Restricted(NoExternalUse.class)
public final class RecoveryRules {
    private final RepositoryRules rules;
    private final RunRecord apply;
    private final String key;
    private final String environment;

    /** @param apply the stack's last one */
    public RecoveryRules(RepositoryRules rules, RunRecord apply, String key) {
        this.rules = rules;
        this.apply = apply;
        this.key = key;
        this.environment = apply.checkpoint(key)
                .map(ApprovalCheckpoint::environment)
                .orElse(rules.configuredName(apply.stack(key).spec().environment()));
    }

    /** Empty if its environment reserves no agents. */
    public String agentLabel() {
        return rules.environment(environment).map(Environment::agent).orElse("");
    }

    /** Empty if the stack has no identity, so that the agent's own credentials count. */
    public Optional<JobCredentials> issue(AuditLog audit, String actor, String folder) throws IOException {
        Optional<Identity> identity = rules.identity(Mode.APPLY, environment, key);
        if (identity.isEmpty()) {
            return Optional.empty();
        }
        SourceCommit source = apply.spec().source();
        TokenSubject subject =
                new TokenSubject(source.repo(), environment, Mode.APPLY, key, source.sha(), apply.id(), "", actor, 0);
        CredentialBundle bundle = new CredentialBundle(folder, Instant.now());
        for (Credential credential : identity.get().credentials()) {
            credential.issue(subject, bundle);
        }
        audit.append(
                actor,
                "credentials_issued",
                source.repo() + "//" + key,
                Map.of(
                        "run",
                        apply.id(),
                        "environment",
                        environment,
                        "mode",
                        Mode.APPLY.toString(),
                        "credentials",
                        identity.get().credentials().stream()
                                .map(Credential::describe)
                                .collect(Collectors.joining(", "))));
        return Optional.of(bundle.lease().secrets());
    }
}
