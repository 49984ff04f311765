package io.jenkins.plugins.stackorder.jenkins.github;

import com.cloudbees.plugins.credentials.common.StandardCredentials;
import hudson.model.Job;
import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.jenkins.settings.Remedy;
import io.jenkins.plugins.stackorder.jenkins.settings.SetupStep;
import io.jenkins.plugins.stackorder.pullrequest.authorization.RequiredApprovals;
import io.jenkins.plugins.stackorder.pullrequest.changes.CommitCache;
import io.jenkins.plugins.stackorder.pullrequest.changes.Commits;
import io.jenkins.plugins.stackorder.pullrequest.changes.DefaultBranchPolicy;
import io.jenkins.plugins.stackorder.pullrequest.github.AppPermissions;
import io.jenkins.plugins.stackorder.pullrequest.host.Blob;
import io.jenkins.plugins.stackorder.pullrequest.host.BranchRules;
import io.jenkins.plugins.stackorder.pullrequest.host.FailureKind;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.pullrequest.host.RequiredCheck;
import io.jenkins.plugins.stackorder.pullrequest.report.MergeGate;
import io.jenkins.plugins.stackorder.support.Words;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import jenkins.model.Jenkins;
import jenkins.scm.api.mixin.ChangeRequestCheckoutStrategy;
import org.jenkinsci.plugins.github_branch_source.BranchDiscoveryTrait;
import org.jenkinsci.plugins.github_branch_source.Connector;
import org.jenkinsci.plugins.github_branch_source.OriginPullRequestDiscoveryTrait;
import org.kohsuke.github.GHRepository;
import org.kohsuke.github.GitHub;

/** Checks a project's source, and its repository on GitHub, for the setup page. */
final class RepositorySetup {
    private static final String ACCESS = "Access to GitHub";
    private static final String CHECKOUT = "Access for checkouts";
    private static final String APP = "The App's permissions and events";
    private static final String DISCOVERY = "Branches and pull requests";
    private static final String CONFIGURATION = "Stacks";
    private static final String FIRST_BUILD = "First build";
    private static final String WEBHOOK = "Webhook";
    private static final String CHECK = "Required check";
    private static final String REVIEWS = "Branch rules";
    private static final String SOURCE_CREDENTIALS =
            "Choose a GitHub App that is installed on it, or a token, as the source's credentials.";

    private final GitHubProject project;
    private final ProjectConnection connection;
    private final List<SetupStep> sourceSteps = new ArrayList<>();
    private final List<SetupStep> buildSteps = new ArrayList<>();
    private final List<SetupStep> ruleSteps = new ArrayList<>();
    private List<StackSettings> stacks = List.of();
    private RootConfig config = RootConfig.DEFAULT;
    private String appId = "";
    private String jenkinsfile = "";

    private interface Question {
        SetupStep ask() throws IOException;
    }

    RepositorySetup(GitHubProject project) {
        this.project = project;
        this.connection = new ProjectConnection(() -> project);
        RepositoryPollers.get().ensureRefreshed();
        try (RepositoryClient client = connection.client(project.repo())) {
            String branch = client.defaultBranch();
            sourceSteps.add(SetupStep.done(
                    ACCESS,
                    "The project reads " + project.name()
                            + (connection.isApp()
                                    ? " as a GitHub App."
                                    : " with a token, so it reports commit statuses and not checks.")));
            if (project.hasSecondApp()) {
                sourceSteps.add(checkout(branch));
            }
            if (connection.isApp()) {
                sourceSteps.add(ask(APP, this::app));
            }
            sourceSteps.add(discovery());
            sourceSteps.add(ask(CONFIGURATION, () -> configuration(client, branch)));
            buildSteps.add(firstBuild(branch));
            buildSteps.add(webhook());
            ruleSteps.add(ask(CHECK, () -> requiredCheck(client.branches().requiredChecks(branch), branch)));
            ruleSteps.add(ask(REVIEWS, () -> reviews(client.branches().rules(branch), branch)));
        } catch (DiagnosticException e) {
            sourceSteps.add(SetupStep.toDo(ACCESS, e.getMessage(), credentials()));
        } catch (IOException | RuntimeException e) {
            // The branch source throws unchecked exceptions for an App that is not installed.
            sourceSteps.add(SetupStep.toDo(
                    ACCESS,
                    project.name() + " cannot be read (" + FailureKind.describe(e) + "). "
                            + (project.hasSecondApp()
                                    ? "Install the App of the repository's entry on it, and check that App's id and key."
                                    : SOURCE_CREDENTIALS),
                    credentials()));
        }
    }

    List<SetupStep> sourceSteps() {
        return sourceSteps;
    }

    /** They need an agent. */
    List<SetupStep> buildSteps() {
        return buildSteps;
    }

    /** They need a first pull request, as GitHub offers only checks that it has seen. */
    List<SetupStep> ruleSteps() {
        return ruleSteps;
    }

    /** Those of the default branch, if it could be scanned. */
    List<StackSettings> stacks() {
        return stacks;
    }

    /** Empty if the default branch has none at its root. */
    String jenkinsfile() {
        return jenkinsfile;
    }

    Remedy code() {
        return onGitHub("the repository", "");
    }

    private static SetupStep ask(String title, Question question) {
        try {
            return question.ask();
        } catch (IOException e) {
            return SetupStep.notChecked(
                    title, "GitHub did not answer this (" + FailureKind.describe(e) + "). Reload the page.");
        }
    }

    /** Every other step asks as the second App, which says nothing about the source's own credentials. */
    private SetupStep checkout(String branch) {
        StandardCredentials credentials = project.sourceCredentials();
        if (credentials == null) {
            return SetupStep.toDo(
                    CHECKOUT,
                    "The source of " + project.name() + " has no credentials. " + SOURCE_CREDENTIALS,
                    configure());
        }
        try {
            GitHub github = Connector.connect(connection.apiUrl(), credentials);
            try {
                GHRepository repository = github.getRepository(project.name());
                repository.getRef("heads/" + branch);
                repository
                        .queryPullRequests()
                        .base(branch)
                        .head(project.source().getRepoOwner() + ":" + branch)
                        .list()
                        .toList();
            } finally {
                Connector.release(github);
            }
            return SetupStep.done(CHECKOUT, "The source's own credentials read the code and the pull requests.");
        } catch (IOException | RuntimeException e) {
            return SetupStep.toDo(
                    CHECKOUT,
                    "The source's own credentials cannot read " + project.name() + " (" + FailureKind.describe(e)
                            + "). Install their App on it, with read access to contents and pull requests.",
                    configure());
        }
    }

    private SetupStep app() throws IOException {
        AppPermissions app = connection.appPermissions().orElseThrow();
        appId = app.appId();
        // The page's last step would otherwise go on reporting what was just put right.
        poller().filter(poller -> poller.project().owner().equals(project.owner()))
                .ifPresent(poller -> poller.setMissingPermissions(app.missing()));
        Remedy apps = onGitHub("the repository's Apps", "settings/installations");
        if (!app.missing().isEmpty()) {
            return SetupStep.toDo(
                    APP,
                    "The App lacks " + String.join(", ", app.missing()) + ". " + AppPermissionMonitor.advice(project),
                    apps);
        }
        return app.unsubscribed().isEmpty()
                ? SetupStep.done(APP, "The App has all that Stackorder needs.")
                : SetupStep.optional(
                        APP,
                        "Subscribe the App to " + String.join(", ", app.unsubscribed())
                                + ". Until then reviews and pushes are noticed late, and Re-run does nothing.",
                        apps);
    }

    private SetupStep discovery() {
        Optional<OriginPullRequestDiscoveryTrait> pulls = trait(OriginPullRequestDiscoveryTrait.class)
                .filter(trait -> !trait.getStrategies().isEmpty());
        if (pulls.isEmpty()
                || trait(BranchDiscoveryTrait.class)
                        .filter(BranchDiscoveryTrait::isBuildBranch)
                        .isEmpty()) {
            return SetupStep.toDo(
                    DISCOVERY,
                    "Give the source the behaviours \"Discover branches\" and \"Discover pull requests from origin\".",
                    configure());
        }
        return pulls.get().getStrategies().contains(ChangeRequestCheckoutStrategy.MERGE)
                ? SetupStep.done(DISCOVERY, "A pull request is planned as merged with its target branch.")
                : SetupStep.optional(
                        DISCOVERY,
                        "Choose \"Merging the pull request with the current target branch revision\", so that a plan includes what others have merged.",
                        configure());
    }

    private <T> Optional<T> trait(Class<T> type) {
        return project.source().getTraits().stream()
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst();
    }

    private SetupStep configuration(RepositoryClient client, String branch) throws IOException {
        Remedy code = code();
        Commits commits = new Commits(client, new CommitCache());
        String head = client.branchHead(branch);
        Blob script = commits.filesNamed(head, Set.of("Jenkinsfile")).get("Jenkinsfile");
        if (script != null) {
            jenkinsfile = new String(client.trees().blob(script.sha()), StandardCharsets.UTF_8);
        }
        try {
            DefaultBranchPolicy policy = DefaultBranchPolicy.at(commits, branch, head);
            config = policy.config();
            stacks = policy.graph().stacks().stream().map(Stack::settings).toList();
        } catch (DiagnosticException e) {
            return SetupStep.toDo(
                    CONFIGURATION, "The configuration on " + branch + " is not valid. " + e.getMessage(), code);
        }
        return stacks.isEmpty()
                ? SetupStep.toDo(
                        CONFIGURATION,
                        branch
                                + " has no stack that Stackorder finds. Run \"stackorder init\" in a clone, and merge what it writes.",
                        code)
                : SetupStep.done(CONFIGURATION, branch + " has " + Words.count(stacks.size(), "stack") + ".");
    }

    private Optional<RepositoryPoller> poller() {
        return RepositoryPollers.get().find(project.repo());
    }

    private SetupStep firstBuild(String branch) {
        if (poller().isPresent()) {
            return poller().get().project().owner().equals(project.owner())
                    ? SetupStep.done(FIRST_BUILD, "This project plans and applies the repository's pull requests.")
                    : SetupStep.toDo(
                            FIRST_BUILD,
                            "Another project plans and applies the repository's pull requests. Use that one, or disable it and build "
                                    + branch + " here.",
                            Remedy.link("the dashboard", ""));
        }
        return project.jobOf(branch)
                .map(job -> SetupStep.toDo(
                        FIRST_BUILD,
                        "No build has called stackorder() yet. " + whyNotBuilt(job, branch),
                        Remedy.link("the branch's job", job.getUrl())))
                .orElseGet(() -> SetupStep.toDo(
                        FIRST_BUILD,
                        "The project has no job for " + branch
                                + ". Merge the Jenkinsfile that \"stackorder init\" writes, and scan the repository.",
                        Remedy.link("the project", project.owner().getUrl())));
    }

    private String whyNotBuilt(Job<?, ?> job, String branch) {
        Optional<String> waiting = Stream.of(Jenkins.get().getQueue().getItems())
                .filter(item -> job.equals(item.task.getOwnerTask()))
                .flatMap(item -> Stream.ofNullable(item.getWhy()))
                .findFirst();
        if (waiting.isPresent()) {
            return "The build of " + branch + " waits: " + waiting.get()
                    + ". Connect an agent with the label that the Jenkinsfile asks for.";
        }
        return jenkinsfile.contains("stackorder(")
                ? "Read the log of the last build of " + branch + ", and build it again once the cause is gone."
                : "Put it into the Jenkinsfile on " + branch + ", after \"checkout scm\", and build that branch.";
    }

    private SetupStep webhook() {
        if (poller().isEmpty()) {
            return SetupStep.notChecked(
                    WEBHOOK, "Stackorder listens for the repository's webhooks from the first build on.");
        }
        return poller().flatMap(RepositoryPoller::lastWebhook)
                .map(last -> SetupStep.done(
                        WEBHOOK,
                        "The last one, " + last.event() + ", came at "
                                + last.at().truncatedTo(ChronoUnit.SECONDS) + "."))
                .orElseGet(() -> SetupStep.optional(
                        WEBHOOK,
                        "None has come since Stackorder began to listen. Comment on a pull request, and reload this page. If none comes, check that the webhook's URL is "
                                + Objects.requireNonNullElse(Jenkins.get().getRootUrl(), "the URL of Jenkins, with ")
                                + "github-webhook/ and that both sides have the same secret. Without webhooks, commands are found by polling, and new commits by the project's periodic scan.",
                        Remedy.link("System", "manage/configure#github")));
    }

    private SetupStep requiredCheck(List<RequiredCheck> required, String branch) {
        List<String> apps = required.stream()
                .filter(check -> check.name().equals(MergeGate.NAME))
                .map(RequiredCheck::app)
                .toList();
        if (apps.isEmpty()) {
            return SetupStep.toDo(
                    CHECK,
                    "Make " + MergeGate.NAME + " a required check of " + branch
                            + ", so that a change cannot be merged before it is applied. GitHub offers it once a pull request has had it.",
                    rules());
        }
        if (appId.isEmpty() || apps.stream().allMatch(app -> app.isEmpty() || app.equals(appId))) {
            return appId.isEmpty() || apps.contains(appId)
                    ? SetupStep.done(CHECK, branch + " requires " + MergeGate.NAME + ".")
                    : SetupStep.optional(
                            CHECK,
                            branch + " requires " + MergeGate.NAME
                                    + " from any source, so whoever can push can report it. Choose the App as its source.",
                            rules());
        }
        return SetupStep.toDo(
                CHECK,
                branch + " requires " + MergeGate.NAME
                        + " from another App, so nothing can be merged. Choose the App with the id " + appId
                        + " as its source.",
                rules());
    }

    private SetupStep reviews(BranchRules rules, String branch) {
        RequiredApprovals required = new RequiredApprovals(config.pullRequests(), rules);
        if (!required.any()) {
            return SetupStep.toDo(
                    REVIEWS,
                    "Whoever can push can apply without a review. Require an approval in the rules of " + branch
                            + ", or set apply.require_approvals in stackorder.yaml.",
                    rules());
        }
        return SetupStep.done(
                REVIEWS,
                "An apply needs "
                        + (required.count() > 0
                                ? Words.count(required.count(), "approval")
                                : "the approval of the code's owners")
                        + ".");
    }

    private Remedy credentials() {
        return project.hasSecondApp() ? Remedy.ENVIRONMENTS : configure();
    }

    private Remedy rules() {
        return onGitHub("the branch rules", "settings/branches");
    }

    private Remedy configure() {
        return Remedy.link("the project's configuration", project.owner().getUrl() + "configure");
    }

    private Remedy onGitHub(String page, String path) {
        return Remedy.link(
                page + " on GitHub", GitHubProject.webUrl(connection.apiUrl()) + "/" + project.name() + "/" + path);
    }
}
