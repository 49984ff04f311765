package io.jenkins.plugins.stackorder.jenkins.github;

import hudson.EnvVars;
import hudson.FilePath;
import hudson.model.Item;
import hudson.model.Job;
import hudson.model.Result;
import hudson.model.Run;
import hudson.model.TaskListener;
import hudson.model.listeners.RunListener;
import hudson.plugins.git.GitException;
import hudson.plugins.git.GitSCM;
import hudson.security.ACL;
import hudson.security.ACLContext;
import io.jenkins.plugins.stackorder.config.OutputSharing;
import io.jenkins.plugins.stackorder.engine.ExecutionContext;
import io.jenkins.plugins.stackorder.engine.NothingToDo;
import io.jenkins.plugins.stackorder.engine.Worker;
import io.jenkins.plugins.stackorder.jenkins.BuildCauses;
import io.jenkins.plugins.stackorder.jenkins.ScmIntegration;
import io.jenkins.plugins.stackorder.jenkins.StepScope;
import io.jenkins.plugins.stackorder.lifecycle.ApplyAuthorization;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.pullrequest.BuildInfo;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.logging.Level;
import java.util.logging.Logger;
import jenkins.model.Jenkins;
import jenkins.plugins.git.AbstractGitSCMSource;
import jenkins.scm.api.SCMHead;
import jenkins.scm.api.SCMHeadOrigin;
import jenkins.scm.api.SCMRevision;
import jenkins.scm.api.SCMRevisionAction;
import jenkins.scm.api.metadata.PrimaryInstanceMetadataAction;
import org.eclipse.jgit.transport.RefSpec;
import org.jenkinsci.plugins.github_branch_source.PullRequestSCMHead;
import org.jenkinsci.plugins.github_branch_source.PullRequestSCMRevision;
import org.jenkinsci.plugins.variant.OptionalExtension;
import org.jenkinsci.plugins.workflow.job.WorkflowRun;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Connects the builds of GitHub multibranch projects to the pull request service. It trusts only what the controller
 * attached to a build, never its script.
 */
@OptionalExtension(requirePlugins = GitHubIntegration.PLUGIN)
@Restricted(NoExternalUse.class)
public final class GitHubIntegration extends ScmIntegration {
    static final String PLUGIN = "github-branch-source";

    private static final Logger LOGGER = Logger.getLogger(GitHubIntegration.class.getName());

    private final PlainCheckouts checkouts = new PlainCheckouts();

    @Override
    protected Optional<ScmBuild> identifyBuild(Run<?, ?> build) {
        Optional<PullRequestSCMHead> head = pullOf(build);
        return GitHubProject.of(build.getParent())
                .map(project -> new ScmBuild(
                        this,
                        project.repo(),
                        head.isPresent() ? Trigger.PULL_REQUEST : Trigger.PUSH,
                        head.filter(pull -> !(pull.getOrigin() instanceof SCMHeadOrigin.Default))
                                .isPresent()));
    }

    @Override
    public Worker begin(StepScope scope, ExecutionContext context) throws IOException, InterruptedException {
        Run<?, ?> build = scope.build();
        if (BuildCauses.isReplay(build)) {
            throw new Refusal(
                    "A replay neither plans nor applies a pull request, as nobody has reviewed its script, and nor does a restart from a stage. Comment \"stackorder plan\" instead.");
        }
        try (ACLContext system = ACL.as2(ACL.SYSTEM2)) {
            Objects.requireNonNull(system);
            GitHubProject project = GitHubProject.of(build.getParent())
                    .orElseThrow(() -> new NothingToDo("The project has no GitHub source any more."));
            RepositoryIds.identify(project);
            RepositoryPoller poller = RepositoryPollers.get().register(project);
            Optional<BuildInfo> facts = facts(build, scope.origin().actor());
            if (facts.isEmpty()) {
                Optional<Worker> drift =
                        BuildCauses.isStartedByTimer(build) ? checkDrift(scope, context, List.of()) : Optional.empty();
                return drift.orElseThrow(() -> new NothingToDo(
                        "Nothing to do in this build: stacks are planned and applied through pull requests."));
            }
            if (facts.get().requestId().isEmpty()
                    && !isJobOfPull(project, build.getParent(), facts.get().pull())) {
                throw new NothingToDo(
                        "Nothing to do in this build: the pull request is closed, or another job plans it.");
            }
            try {
                return poller.service().begin(facts.get(), scope.store(), context);
            } finally {
                notifyChanged(build);
            }
        }
    }

    @Override
    public Optional<Worker> checkDrift(StepScope scope, ExecutionContext context, List<String> keys)
            throws IOException, InterruptedException {
        Run<?, ?> build = scope.build();
        try (ACLContext system = ACL.as2(ACL.SYSTEM2)) {
            Objects.requireNonNull(system);
            Optional<GitHubProject> project = GitHubProject.of(build.getParent());
            if (project.isEmpty()
                    || BuildCauses.isReplay(build)
                    || build.getParent().getAction(PrimaryInstanceMetadataAction.class) == null) {
                return Optional.empty();
            }
            // A project that only checks for drift must not take the repository's pull requests from another.
            Optional<RepositoryPoller> poller = pollerOf(build);
            Trigger trigger = BuildCauses.isStartedByTimer(build) ? Trigger.SCHEDULE : Trigger.PUSH;
            return poller.isEmpty()
                    ? Optional.empty()
                    : poller.get()
                            .service()
                            .checkDrift(facts(build, scope.origin().actor(), 0), trigger, keys, scope.store(), context);
        }
    }

    @Override
    public ApplyAuthorization currentAuthorization(
            Run<?, ?> build, RunOrigin origin, SourceCommit source, List<StackRecord> stacks) throws IOException {
        try (ACLContext system = ACL.as2(ACL.SYSTEM2)) {
            Objects.requireNonNull(system);
            GitHubProject project = GitHubProject.of(build.getParent())
                    .orElseThrow(() -> new Refusal("The project has no GitHub source any more."));
            return RepositoryPollers.get().register(project).service().currentAuthorization(origin, source, stacks);
        }
    }

    @Override
    public boolean canWrite(Run<?, ?> build, String login) throws IOException {
        try (ACLContext system = ACL.as2(ACL.SYSTEM2)) {
            Objects.requireNonNull(system);
            Optional<GitHubProject> project = GitHubProject.of(build.getParent());
            return project.isPresent() && new ProjectConnection(project::get).canWrite(login);
        }
    }

    @Override
    public void fetch(Run<?, ?> build, String commit, FilePath checkout, EnvVars environment, TaskListener log)
            throws IOException, InterruptedException {
        Optional<GitHubProject> project = GitHubProject.of(build.getParent());
        SCMHead head = SCMHead.HeadByItem.findHead(build.getParent());
        if (project.isPresent() && head != null && project.get().source().build(head) instanceof GitSCM scm) {
            try {
                scm.createClient(log, environment, build, checkout)
                        .fetch_()
                        .from(scm.getRepositories().get(0).getURIs().get(0), List.of(new RefSpec(commit)))
                        .tags(false)
                        .execute();
            } catch (GitException e) {
                log.getLogger().println("Cannot fetch commit " + commit + ": " + e.getMessage());
            }
        }
    }

    @Override
    public void identifyCheckouts(Run<?, ?> build, TaskListener log) {
        if (build instanceof WorkflowRun pipeline) {
            checkouts.identify(pipeline, log);
        }
    }

    @Override
    public void notifyChanged(Run<?, ?> build) {
        pollerOf(build)
                .ifPresent(poller -> poller.service()
                        .onRecordsChanged(facts(build, "").map(BuildInfo::pull).orElse(0)));
    }

    @Override
    public boolean serves(Run<?, ?> build) {
        RepositoryPollers.get().ensureRefreshed();
        return pollerOf(build).isPresent();
    }

    @Override
    public Optional<Item> servingProject(String repo) {
        try (ACLContext system = ACL.as2(ACL.SYSTEM2)) {
            Objects.requireNonNull(system);
            RepositoryPollers.get().ensureRefreshed();
            return RepositoryPollers.get()
                    .find(repo)
                    .map(poller -> poller.project().owner());
        }
    }

    @Override
    public Map<String, List<Item>> projects() {
        try (ACLContext system = ACL.as2(ACL.SYSTEM2)) {
            Objects.requireNonNull(system);
            Map<String, List<Item>> projects = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            for (GitHubProject project : GitHubProject.all()) {
                projects.computeIfAbsent(project.repo(), repo -> new ArrayList<>())
                        .add(project.owner());
            }
            return projects;
        }
    }

    @Override
    public Optional<Map<String, OutputSharing>> outputSharing(String repo, Set<String> keys) throws IOException {
        RepositoryPollers.get().ensureRefreshed();
        Optional<RepositoryPoller> poller = RepositoryPollers.get().find(repo);
        return poller.isPresent() ? Optional.of(poller.get().service().outputSharing(keys)) : Optional.empty();
    }

    @Override
    public boolean replan(RunRecord run, String user) throws IOException {
        SourceCommit source = run.spec().source();
        Optional<RepositoryPoller> poller = RepositoryPollers.get().find(source.repo());
        if (poller.isPresent()) {
            poller.get().service().replan(run.spec().origin().pull(), source.sha(), user);
        }
        return poller.isPresent();
    }

    @Override
    public Optional<String> fixUrl(String repo) {
        return RepositoryPollers.get()
                .find(repo)
                .flatMap(poller -> poller.project().defaultBranchJob())
                .filter(job -> job.hasPermission(Item.BUILD))
                .map(job -> job.getUrl() + UnappliedAction.URL + "/fix");
    }

    @Override
    public Optional<String> pullUrl(String repo, int pull) {
        return RepositoryPollers.get().find(repo).map(poller -> poller.project().pullUrl(pull));
    }

    private static Optional<RepositoryPoller> pollerOf(Run<?, ?> build) {
        return RepositoryPollers.get().serving(build.getParent());
    }

    private static boolean isJobOfPull(GitHubProject project, Job<?, ?> job, int pull) {
        return project.jobOf(pull).filter(job::equals).isPresent();
    }

    private static Optional<PullRequestSCMHead> pullOf(Run<?, ?> build) {
        return SCMHead.HeadByItem.findHead(build.getParent()) instanceof PullRequestSCMHead head
                ? Optional.of(head)
                : Optional.empty();
    }

    /** Empty for the build of a branch that Stackorder has not asked for. */
    private static Optional<BuildInfo> facts(Run<?, ?> build, String actor) {
        return pullOf(build)
                .map(PullRequestSCMHead::getNumber)
                .or(() ->
                        Optional.ofNullable(build.getAction(OrderAction.class)).map(OrderAction::pull))
                .map(pull -> facts(build, actor, pull));
    }

    private static BuildInfo facts(Run<?, ?> build, String actor, int number) {
        Optional<OrderAction> order = Optional.ofNullable(build.getAction(OrderAction.class));
        Optional<PullRequestSCMHead> head = pullOf(build);
        // The script comes from the commit that was the tip when the build started, which need not be the checkout's.
        List<SCMRevision> revisions = build.getActions(SCMRevisionAction.class).stream()
                .map(SCMRevisionAction::getRevision)
                .toList();
        String merged = head.filter(PullRequestSCMHead::isMerge).isPresent()
                        && !revisions.isEmpty()
                        && revisions.get(0) instanceof PullRequestSCMRevision first
                ? first.getBaseHash()
                : "";
        String root = Jenkins.get().getRootUrl();
        return new BuildInfo(
                build.getExternalizableId(),
                root == null ? "" : root + build.getUrl(),
                actor,
                number,
                revisions.stream().map(GitHubIntegration::commit).toList(),
                merged,
                order.map(OrderAction::id).orElse(""));
    }

    private static String commit(SCMRevision revision) {
        return revision instanceof PullRequestSCMRevision pull
                ? pull.getPullHash()
                : revision instanceof AbstractGitSCMSource.SCMRevisionImpl plain ? plain.getHash() : "";
    }

    @OptionalExtension(requirePlugins = PLUGIN)
    public static final class OnBuilds extends RunListener<Run<?, ?>> {
        @Override
        public void onCompleted(Run<?, ?> build, TaskListener listener) {
            Optional<RepositoryPoller> poller = pollerOf(build);
            Optional<BuildInfo> facts = facts(build, "");
            if (facts.isEmpty()) {
                poller.ifPresent(serving -> serving.service().onRecordsChanged(0));
            }
            if (poller.isEmpty() || facts.isEmpty() || BuildCauses.isReplay(build)) {
                return;
            }
            Result result = build.getResult();
            try {
                poller.get().service().buildEnded(facts.get(), result == Result.FAILURE || result == Result.ABORTED);
            } catch (IOException | DiagnosticException e) {
                LOGGER.log(Level.WARNING, e, () -> "Cannot note the end of " + build);
            }
        }
    }
}
