package io.jenkins.plugins.stackorder.jenkins.github;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import edu.umd.cs.findbugs.annotations.NonNull;
import hudson.ExtensionList;
import hudson.model.Action;
import hudson.model.Item;
import hudson.security.ACL;
import hudson.security.ACLContext;
import io.jenkins.plugins.stackorder.jenkins.ProblemMonitor;
import io.jenkins.plugins.stackorder.jenkins.settings.Remedy;
import io.jenkins.plugins.stackorder.jenkins.settings.SetupStep;
import io.jenkins.plugins.stackorder.jenkins.trust.AgentSetup;
import io.jenkins.plugins.stackorder.jenkins.trust.ApproverSetup;
import io.jenkins.plugins.stackorder.jenkins.trust.EnvironmentSetup;
import io.jenkins.plugins.stackorder.support.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import jenkins.model.Jenkins;
import jenkins.model.JenkinsLocationConfiguration;
import jenkins.model.TransientActionFactory;
import jenkins.scm.api.SCMSourceOwner;
import org.jenkinsci.plugins.variant.OptionalExtension;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.stapler.StaplerProxy;

/** The page of a GitHub project that shows which steps of its setup are done, and which is next. */
@Restricted(NoExternalUse.class)
public final class SetupAction implements Action, StaplerProxy {
    static final String URL = "stackorder-setup";

    private final SCMSourceOwner owner;

    /** The steps of one of the project's repositories, in the order in which to take them. */
    public record Checklist(String repo, List<SetupStep> steps) {
        @CheckForNull
        public SetupStep next() {
            return steps.stream()
                    .filter(step -> step.state() == SetupStep.State.TO_DO)
                    .findFirst()
                    .orElse(null);
        }
    }

    private SetupAction(SCMSourceOwner owner) {
        this.owner = owner;
    }

    @CheckForNull
    @Override
    public Object getTarget() {
        owner.checkPermission(Item.CONFIGURE);
        return GitHubProject.in(owner).findAny().isPresent() ? this : null;
    }

    @CheckForNull
    @Override
    public String getIconFileName() {
        return owner.hasPermission(Item.CONFIGURE)
                        && GitHubProject.in(owner).findAny().isPresent()
                ? "symbol-checkmark-done-outline plugin-ionicons-api"
                : null;
    }

    @Override
    public String getDisplayName() {
        return "Stackorder setup";
    }

    @Override
    public String getUrlName() {
        return URL;
    }

    public SCMSourceOwner getOwner() {
        return owner;
    }

    /** Asks GitHub and the agents afresh. */
    public List<Checklist> checklists() throws InterruptedException {
        boolean readsSettings = Jenkins.get().hasPermission(Jenkins.SYSTEM_READ);
        List<Checklist> checklists = new ArrayList<>();
        try (ACLContext system = ACL.as2(ACL.SYSTEM2)) {
            Objects.requireNonNull(system);
            for (GitHubProject project : GitHubProject.in(owner).toList()) {
                RepositorySetup repository = new RepositorySetup(project);
                List<SetupStep> steps = new ArrayList<>(List.of(jenkinsUrl()));
                steps.addAll(repository.sourceSteps());
                if (readsSettings) {
                    steps.add(AgentSetup.forPlans(repository.stacks()));
                    steps.addAll(repository.buildSteps());
                    steps.addAll(
                            new EnvironmentSetup(project.repo(), owner.getFullName(), repository.stacks()).steps());
                    ApproverSetup.check(project.repo(), new ProjectConnection(() -> project)::canWrite)
                            .ifPresent(steps::add);
                    steps.addAll(AgentSetup.forApplies(project.repo(), repository.stacks()));
                    AgentSetup.checkJenkinsfile(project.repo(), repository.jenkinsfile(), repository.code())
                            .ifPresent(steps::add);
                    steps.addAll(repository.ruleSteps());
                    steps.add(warnings());
                } else {
                    steps.addAll(repository.buildSteps());
                    steps.addAll(repository.ruleSteps());
                    steps.add(SetupStep.notChecked(
                            "Agents, environments and identities", "Ask an administrator to open this page."));
                }
                checklists.add(new Checklist(project.name(), steps));
            }
        }
        return checklists;
    }

    private static SetupStep jenkinsUrl() {
        String url = JenkinsLocationConfiguration.get().getUrl();
        return url == null
                ? SetupStep.toDo(
                        "Jenkins URL",
                        "Set the URL of Jenkins, to which comments and checks link.",
                        Remedy.link("System", "manage/configure#jenkins-location"))
                : SetupStep.done("Jenkins URL", "Comments and checks link to " + url + ".");
    }

    private static SetupStep warnings() {
        List<String> problems = ExtensionList.lookup(ProblemMonitor.class).stream()
                .filter(ProblemMonitor::isEnabled)
                .flatMap(monitor -> monitor.getProblems().stream())
                .toList();
        return problems.isEmpty()
                ? SetupStep.done("Warnings", "Manage Jenkins shows no warning of Stackorder's.")
                : SetupStep.toDo(
                        "Warnings",
                        "Manage Jenkins shows " + Words.count(problems.size(), "warning")
                                + " of Stackorder's. The first: " + problems.get(0),
                        Remedy.link("Manage Jenkins", "manage/"));
    }

    @OptionalExtension(requirePlugins = GitHubIntegration.PLUGIN)
    public static final class Factory extends TransientActionFactory<SCMSourceOwner> {
        @Override
        public Class<SCMSourceOwner> type() {
            return SCMSourceOwner.class;
        }

        @Override
        public Class<SetupAction> actionType() {
            return SetupAction.class;
        }

        @NonNull
        @Override
        public Collection<SetupAction> createFor(@NonNull SCMSourceOwner owner) {
            return List.of(new SetupAction(owner));
        }
    }
}
