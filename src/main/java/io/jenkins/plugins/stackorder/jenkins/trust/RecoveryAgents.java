package io.jenkins.plugins.stackorder.jenkins.trust;

import hudson.model.Label;
import hudson.model.Node;
import io.jenkins.plugins.stackorder.environment.RecoveryRules;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.util.Optional;
import java.util.stream.Stream;
import jenkins.model.Jenkins;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Chooses the agent on which an administrator mends a stack's state, by the rules of the stack's applies. */
@Restricted(NoExternalUse.class)
public final class RecoveryAgents {
    private RecoveryAgents() {}

    /** Empty for a repository without an entry. */
    public static Optional<RecoveryRules> rules(RunRecord apply, String key) {
        return TrustConfiguration.get()
                .entry(apply.spec().source().repo())
                .map(entry -> new RecoveryRules(entry.rules(SystemCredentialsLookup.NO_BUILD), apply, key));
    }

    /**
     * @param label the one that the stack's environment reserves, or empty
     * @param named the administrator's choice, or empty
     * @param last the agent of the stack's last apply
     * @throws DiagnosticException if none that fits is online
     */
    public static Node choose(String label, String named, String last) {
        Jenkins jenkins = Jenkins.get();
        Stream<Node> candidates = named.isEmpty()
                ? Stream.concat(
                        Stream.ofNullable(last.isEmpty() ? jenkins : jenkins.getNode(last)),
                        label.isEmpty() ? Stream.empty() : jenkins.getNodes().stream())
                : Stream.ofNullable(jenkins.getNode(named));
        return candidates
                .filter(node -> node.getRootPath() != null && fits(node, label))
                .findFirst()
                .orElseThrow(() -> new DiagnosticException("Nothing was run: "
                        + (named.isEmpty() && label.isEmpty()
                                ? "the agent of the stack's last apply is not online"
                                : "no such agent is online")
                        + (label.isEmpty()
                                ? ". Name an agent that has the tool, and is not reserved for an environment."
                                : ". The stack needs one with the label " + label + ". Start one.")));
    }

    private static boolean fits(Node node, String label) {
        Label wanted = label.isEmpty() ? null : Jenkins.get().getLabel(label);
        return wanted == null
                ? !TrustConfiguration.get().reserves(node)
                : wanted.matches(node) && AgentOrigin.isDefinedByAdministrator(node);
    }
}
