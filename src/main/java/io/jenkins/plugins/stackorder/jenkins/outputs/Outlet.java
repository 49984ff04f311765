package io.jenkins.plugins.stackorder.jenkins.outputs;

import com.cloudbees.plugins.credentials.common.StandardUsernamePasswordCredentials;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.Extension;
import hudson.ExtensionList;
import hudson.model.Run;
import hudson.security.ACL;
import hudson.security.ACLContext;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.Offer;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.jenkins.Causes;
import io.jenkins.plugins.stackorder.jenkins.Forge;
import io.jenkins.plugins.stackorder.jenkins.StackorderConfiguration;
import io.jenkins.plugins.stackorder.jenkins.trust.BuildWitness;
import io.jenkins.plugins.stackorder.jenkins.trust.Keychain;
import io.jenkins.plugins.stackorder.jenkins.trust.TrustConfiguration;
import io.jenkins.plugins.stackorder.outputs.AwsAccount;
import io.jenkins.plugins.stackorder.outputs.Buckets;
import io.jenkins.plugins.stackorder.outputs.Denial;
import io.jenkins.plugins.stackorder.outputs.Exchange;
import io.jenkins.plugins.stackorder.outputs.Grant;
import io.jenkins.plugins.stackorder.outputs.Operator;
import io.jenkins.plugins.stackorder.outputs.S3Buckets;
import io.jenkins.plugins.stackorder.run.RunRecord;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.logging.Logger;
import jenkins.model.Jenkins;
import jenkins.scm.api.metadata.PrimaryInstanceMetadataAction;

/** The controller as the operator of shared outputs. It goes by its own configuration and records, never by a job's word. */
@Extension
public final class Outlet implements Operator {
    static final String SDK = "aws-java-sdk2-s3";
    private static final Logger LOGGER = Logger.getLogger(Outlet.class.getName());

    @CheckForNull
    private Exchange exchange;

    public static Exchange exchange() {
        return ExtensionList.lookupSingleton(Outlet.class).open();
    }

    private synchronized Exchange open() {
        if (exchange == null) {
            exchange = new Exchange(StackorderConfiguration.get().store(), this);
        }
        return exchange;
    }

    @Override
    public List<Grant> grants() {
        return OutputsConfiguration.get().effectiveGrants();
    }

    static boolean hasSdk() {
        return Jenkins.get().getPlugin(SDK) != null;
    }

    @Override
    public Buckets buckets() throws Denial {
        if (!hasSdk()) {
            throw new Denial(
                    Denial.Code.UNAVAILABLE,
                    "Reading states needs the plugin " + SDK + ". Ask an administrator to install it.");
        }
        OutputsConfiguration settings = OutputsConfiguration.get();
        List<String> key = List.of();
        if (!settings.getCredentialsId().isEmpty()) {
            key = Keychain.find(StandardUsernamePasswordCredentials.class, settings.getCredentialsId())
                    .map(found ->
                            List.of(found.getUsername(), found.getPassword().getPlainText()))
                    .filter(parts -> parts.stream().noneMatch(String::isBlank))
                    .orElseThrow(() -> new Denial(
                            Denial.Code.STATE_ACCESS_DENIED,
                            "The controller's access key for states is missing. Ask an administrator to add it."));
        }
        return new S3Buckets(new AwsAccount(key, settings.getRoleArn(), settings.getRegion(), settings.getEndpoint()));
    }

    @Override
    public Map<String, Offer> offers(String repo, Set<String> keys) throws IOException {
        try (ACLContext system = ACL.as2(ACL.SYSTEM2)) {
            Objects.requireNonNull(system);
            for (Forge forge : ExtensionList.lookup(Forge.class)) {
                Optional<Map<String, Offer>> offers = forge.offers(repo, keys);
                if (offers.isPresent()) {
                    return offers.get();
                }
            }
        }
        throw new DiagnosticException(
                "The default branch of " + repo
                        + " is not known, so it shares nothing. It needs a GitHub multibranch project that has called stackorder().");
    }

    @Override
    public boolean vouchesFor(RunRecord run) {
        String repo = run.terms().source().repo();
        return holds(run, build -> isServed(build, repo) || BuildWitness.isNamed(build, repo, false));
    }

    /** In a GitHub project an apply has passed the gate, but any branch's or replay's script can check for drift. */
    @Override
    public boolean believes(RunRecord run) {
        String repo = run.terms().source().repo();
        return holds(
                run,
                build -> isServed(build, repo)
                        ? run.mode() == Mode.APPLY
                                || (build.getParent().getAction(PrimaryInstanceMetadataAction.class) != null
                                        && !Causes.isReplay(build))
                        : BuildWitness.isNamed(build, repo, true));
    }

    private static boolean isServed(Run<?, ?> build, String repo) {
        return Forge.of(build)
                .filter(binding -> binding.repo().equalsIgnoreCase(repo)
                        && !binding.fork()
                        && binding.forge().serves(build))
                .isPresent();
    }

    private static boolean holds(RunRecord run, Predicate<Run<?, ?>> ofItsBuild) {
        try (ACLContext system = ACL.as2(ACL.SYSTEM2)) {
            Objects.requireNonNull(system);
            String id = run.terms().origin().build();
            Run<?, ?> build = id.isEmpty() ? null : Run.fromExternalizableId(id);
            return build != null && ofItsBuild.test(build);
        }
    }

    @Override
    public boolean related(String repo, String other) {
        return TrustConfiguration.get().relates(repo, other);
    }

    @Override
    public void warn(String message) {
        LOGGER.warning(message);
    }
}
