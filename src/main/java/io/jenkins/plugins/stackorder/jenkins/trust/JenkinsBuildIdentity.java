package io.jenkins.plugins.stackorder.jenkins.trust;

import hudson.model.Label;
import hudson.model.Node;
import hudson.model.Run;
import io.jenkins.plugins.stackorder.engine.EnvironmentGuard;
import io.jenkins.plugins.stackorder.environment.BuildIdentity;
import io.jenkins.plugins.stackorder.environment.GitHubLogins;
import io.jenkins.plugins.stackorder.environment.JenkinsUser;
import io.jenkins.plugins.stackorder.environment.RuleBasedEnvironmentGuard;
import io.jenkins.plugins.stackorder.environment.freeze.FreezeCheck;
import io.jenkins.plugins.stackorder.jenkins.BuildCauses;
import io.jenkins.plugins.stackorder.jenkins.ScmIntegration;
import io.jenkins.plugins.stackorder.jenkins.StackorderConfiguration;
import io.jenkins.plugins.stackorder.jenkins.freeze.FreezeConfiguration;
import io.jenkins.plugins.stackorder.lifecycle.ApplyAuthorization;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackRecord;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import jenkins.model.Jenkins;
import jenkins.scm.api.SCMHead;
import jenkins.scm.api.SCMHeadOrigin;
import jenkins.scm.api.mixin.ChangeRequestSCMHead2;
import jenkins.scm.api.mixin.TagSCMHead;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Identifies a step's build and agent from the controller's own records. */
@Restricted(NoExternalUse.class)
public final class JenkinsBuildIdentity implements BuildIdentity {

    private final Run<?, ?> build;
    private final String node;
    private final boolean shared;

    private JenkinsBuildIdentity(Run<?, ?> build, String node, boolean shared) {
        this.build = build;
        this.node = node;
        this.shared = shared;
    }

    /**
     * @param node the name of the step's agent; empty for the built-in node
     * @param shared whether other steps of the build can join the step's run
     */
    public static EnvironmentGuard guard(Run<?, ?> build, String node, boolean shared) {
        return new RuleBasedEnvironmentGuard(
                StackorderConfiguration.get().store(),
                repo -> TrustConfiguration.get()
                        .entry(repo)
                        .map(entry -> entry.rules(new SystemCredentialsLookup(build))),
                new JenkinsBuildIdentity(build, node, shared),
                new FreezeCheck(StackorderConfiguration.get().store(), FreezeConfiguration.get(), Clock.systemUTC()));
    }

    /**
     * Whether an administrator has named a build's job for a repository, and the build is of no fork or other repository.
     *
     * @param trusted whether it has to be one of the trusted jobs, running its own script
     */
    public static boolean isConfiguredJob(Run<?, ?> build, String repo, boolean trusted) {
        JenkinsBuildIdentity identity = new JenkinsBuildIdentity(build, "", false);
        return !identity.isFromFork()
                && identity.repository().map(repo::equalsIgnoreCase).orElse(true)
                && TrustConfiguration.get()
                        .entry(repo)
                        .map(entry -> entry.rules(SystemCredentialsLookup.NO_BUILD))
                        .filter(rules -> trusted
                                ? rules.trustedJobs().matches(identity.job()) && !identity.isReplayed()
                                : rules.allowsJob(identity.job()))
                        .isPresent();
    }

    @Override
    public String build() {
        return build.getExternalizableId();
    }

    @Override
    public String job() {
        return build.getParent().getFullName();
    }

    @Override
    public Optional<String> repository() {
        return ScmIntegration.of(build).map(ScmIntegration.ScmBuild::repo);
    }

    private Optional<SCMHead> head() {
        return Optional.ofNullable(SCMHead.HeadByItem.findHead(build.getParent()));
    }

    @Override
    public String branch() {
        return head().filter(head -> !(head instanceof TagSCMHead))
                .map(head -> head instanceof ChangeRequestSCMHead2 change ? change.getOriginName() : head.getName())
                .orElse("");
    }

    @Override
    public boolean isFromFork() {
        return head().filter(head -> !(head.getOrigin() instanceof SCMHeadOrigin.Default))
                .isPresent();
    }

    @Override
    public boolean isReplayed() {
        return BuildCauses.isReplay(build);
    }

    @Override
    public boolean canSwitchAgent() {
        return shared;
    }

    private Optional<Node> node() {
        return Optional.ofNullable(
                node.isEmpty() ? Jenkins.get() : Jenkins.get().getNode(node));
    }

    @Override
    public boolean isOnAgentWithLabel(String expression) {
        Label label = Jenkins.get().getLabel(expression);
        return label != null
                && node().filter(label::matches)
                        .filter(AgentOrigin::isDefinedByAdministrator)
                        .isPresent();
    }

    @Override
    public boolean isOnReservedAgent() {
        return node().filter(TrustConfiguration.get()::reserves).isPresent();
    }

    @Override
    public boolean areRelated(String repo, String other) {
        return TrustConfiguration.get().areRelated(repo, other);
    }

    @Override
    public Optional<String> settingsError(String repo) {
        return TrustConfiguration.get().errorFor(repo, job());
    }

    @Override
    public ApplyAuthorization currentAuthorization(RunOrigin origin, SourceCommit source, List<StackRecord> stacks)
            throws IOException {
        return ScmIntegration.of(build)
                .orElseThrow(() -> new Refusal("The job has no GitHub source any more."))
                .integration()
                .currentAuthorization(build, origin, source, stacks);
    }

    @Override
    public Optional<JenkinsUser> user(String id) {
        return Approvers.findOrConfigured(id, build);
    }

    @Override
    public Optional<JenkinsUser> approver(String id) {
        return Approvers.find(id, build);
    }

    @Override
    public GitHubLogins logins() {
        return KnownLogins.of(build);
    }
}
