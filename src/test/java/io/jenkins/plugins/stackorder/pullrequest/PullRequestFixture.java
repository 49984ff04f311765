package io.jenkins.plugins.stackorder.pullrequest;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.engine.ConsoleProgress;
import io.jenkins.plugins.stackorder.engine.EnvironmentGuard;
import io.jenkins.plugins.stackorder.engine.ExecutionContext;
import io.jenkins.plugins.stackorder.engine.LocalJobHost;
import io.jenkins.plugins.stackorder.engine.SharedOutputsAccess;
import io.jenkins.plugins.stackorder.engine.Worker;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.lifecycle.CrossRepoDependencies;
import io.jenkins.plugins.stackorder.lifecycle.RunLifecycle;
import io.jenkins.plugins.stackorder.plan.PlanFacts;
import io.jenkins.plugins.stackorder.plan.Summaries;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.pullrequest.github.GitHubConnection;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeComment;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeGitHub;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePush;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeRequest;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeUser;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.pullrequest.outbox.RateLimiter;
import io.jenkins.plugins.stackorder.pullrequest.record.BranchBuildRequest;
import io.jenkins.plugins.stackorder.pullrequest.record.BuildRequest;
import io.jenkins.plugins.stackorder.run.JobOutcome;
import io.jenkins.plugins.stackorder.run.ReadyJob;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunSamples;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.Scheduler;
import io.jenkins.plugins.stackorder.run.Transitions;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.kohsuke.github.GitHub;
import org.kohsuke.github.GitHubBuilder;

/**
 * A pull request service on the fake GitHub, with no Jenkins and a clock that the test advances. Builds check real code
 * out and begin real runs; only the tool's results are simulated.
 */
final class PullRequestFixture implements GitHubConnection, BuildQueue, RelatedRepositories, AutoCloseable {
    static final Duration POLLING = Duration.ofMinutes(1);

    private static final Duration STEP = Duration.ofSeconds(1);
    private static final Summary ONE_REPLACED =
            Summaries.of(List.of("terraform_data.new"), List.of(), List.of(), List.of("terraform_data.old"));

    final FakeGitHub github;
    final PullRequestScenario scenario;
    final RepoStore records;

    /** The build requests that were scheduled, oldest first. */
    final Deque<BuildRequest> queue = new ArrayDeque<>();

    final Deque<BranchBuildRequest> branchRequests = new ArrayDeque<>();

    PlanFacts facts = RunSamples.facts(true, ONE_REPLACED, List.of(), false, "1.11.4", false);

    Function<String, String> planText = key -> "  + resource \"terraform_data\" \"new\" {}";

    /** How a job ends, where that is not with success. */
    Function<ReadyJob, Optional<JobOutcome>> outcomes = job -> Optional.empty();

    /** Called for each request that bypasses the client library, as those for a branch's rules do. */
    Consumer<URI> onRequest = url -> {};

    /** What the Jenkinsfile does to the checkout before it calls the step. */
    String checkoutEdit = "true";

    /** Whether builds merge the base branch in: the commit that their request names, or else the tip. */
    boolean merging;

    Set<String> mergeBots = Set.of();

    PullRequestService service;

    private final Path directory;
    private final Store store;
    private final Map<String, PullRequestService> relatedServices = new HashMap<>();
    private volatile Duration ahead = Duration.ZERO;

    final Clock clock = new Clock() {
        @Override
        public Instant instant() {
            return Instant.now().plus(ahead);
        }

        @Override
        public ZoneId getZone() {
            return ZoneOffset.UTC;
        }

        @Override
        public Clock withZone(ZoneId zone) {
            throw new UnsupportedOperationException();
        }
    };

    PullRequestFixture(Path directory) throws IOException {
        this.directory = directory;
        github = FakeGitHub.start(clock);
        scenario = new PullRequestScenario(github, directory);
        store = Store.withKeyFile(directory.resolve("store"));
        records = store.repo(scenario.repo.fullName());
        restart();
    }

    void restart() throws IOException {
        service = new PullRequestService(
                records, github.apiUrl(), this, this, this, new RateLimiter(clock, RateLimiter.SPACING), clock);
    }

    /** The service of another repository, whose builds join the same queues. */
    PullRequestService serviceFor(PullRequestScenario other) throws IOException {
        String name = other.repo.fullName();
        relatedServices.put(
                name,
                new PullRequestService(
                        store.repo(name),
                        github.apiUrl(),
                        this,
                        this,
                        this,
                        new RateLimiter(clock, RateLimiter.SPACING),
                        clock));
        return relatedServices.get(name);
    }

    @Override
    public SortedMap<String, SortedSet<String>> dependents(Collection<String> keys) throws IOException {
        return CrossRepoDependencies.dependents(store, records.name(), keys, relatedServices::containsKey);
    }

    @Override
    public Optional<PullRequestService> service(String repo) {
        return Optional.ofNullable(relatedServices.get(repo));
    }

    FakePush main(String... config) {
        return scenario.repo.on("main").write("stackorder.yaml", PullRequestScenario.config(config));
    }

    void advanceClock(Duration time) {
        ahead = ahead.plus(time);
    }

    boolean tick() throws IOException {
        advanceClock(STEP);
        return service.tick(POLLING);
    }

    void tickUntil(BooleanSupplier condition) throws IOException {
        for (int i = 0; !condition.getAsBoolean(); i++) {
            assertThat(i).as("ticks without the awaited result").isLessThan(600);
            tick();
        }
    }

    /** Advances the clock by up to ten minutes, until the service is idle or only waits for a build. */
    void tickUntilIdle() throws IOException {
        int waited = 0;
        for (int i = 0; i < 600 && waited < 8 && tick(); i++) {
            waited += queue.isEmpty() ? 0 : 1;
        }
    }

    /** @return the reply, or empty if there is none */
    String command(FakePull pull, FakeUser user, String text) throws IOException {
        FakeComment comment = pull.comment(user, text);
        service.onPullRequestEvent(pull.number());
        tickUntilIdle();
        return PullRequestScenario.reply(pull, comment);
    }

    FakePull planned(String branch, Map<String, String> files) throws Exception {
        FakePull pull = scenario.open(branch, files);
        build(pull);
        return pull;
    }

    /** Runs the next build of a pull request to its end, and has it reported. */
    RunRecord build(FakePull pull) throws Exception {
        RunRecord run = simulateRun(begin(pull), Duration.ZERO);
        tickUntilIdle();
        return run;
    }

    /** Begins the build of the oldest build request, or else an ordinary one, by the head strategy. */
    RunRecord begin(FakePull pull) throws Exception {
        return start(pull).run();
    }

    /** The same, for a test that runs the real tools. */
    Worker start(FakePull pull) throws Exception {
        Optional<BuildRequest> buildRequest = Optional.ofNullable(queue.poll());
        String commit = buildRequest
                .map(BuildRequest::commit)
                .filter(sha -> !sha.isEmpty())
                .orElse(pull.head());
        String base = merging && pull.isOpen()
                ? buildRequest
                        .map(BuildRequest::base)
                        .filter(sha -> !sha.isEmpty())
                        .orElse(scenario.repo.sha("main"))
                : "";
        return begin(
                pull.number(), commit, base, buildRequest.map(BuildRequest::id).orElse(""));
    }

    /** Runs the build of the oldest branch build request to its end, with the real tool. */
    RunRecord runBranchBuild() throws Exception {
        String id = branchRequests.element().id();
        RunRecord run = finish(begin(0, scenario.repo.sha("main"), "", id));
        endBuild();
        return run;
    }

    /** As {@link #build}, with the real tool. */
    RunRecord buildWithTool(FakePull pull) throws Exception {
        RunRecord run = finish(start(pull));
        tickUntilIdle();
        return run;
    }

    private static RunRecord finish(Worker worker) throws Exception {
        while (!worker.run().status().isOver()) {
            Thread.sleep(worker.tick() ? 0 : 20);
        }
        return worker.run();
    }

    /** Ends the build of the oldest branch build request. */
    void endBuild() throws IOException {
        service.buildEnded(
                new BuildInfo(
                        "job#1",
                        "",
                        "jenkins",
                        0,
                        List.of(),
                        "",
                        branchRequests.remove().id()),
                false);
    }

    private Worker begin(int pull, String commit, String base, String order) throws Exception {
        Path checkout = Files.createTempDirectory(directory, "checkout");
        Map<String, String> environment = Shell.environment(directory);
        String url = scenario.repo.cloneUrl().replace("://", "://ann:" + scenario.ann.token() + "@");
        Shell.run(
                checkout,
                environment,
                List.of(
                        "sh",
                        "-c",
                        "git init -q && git fetch -q \"$0\" '+refs/*:refs/all/*' && git checkout -q \"$1\"",
                        url,
                        commit));
        if (!base.isEmpty()) {
            Shell.run(
                    checkout,
                    environment,
                    List.of(
                            "git",
                            "-c",
                            "user.name=Jenkins",
                            "-c",
                            "user.email=jenkins@example.com",
                            "merge",
                            "-q",
                            "--no-edit",
                            base));
        }
        Shell.run(checkout, environment, List.of("sh", "-c", checkoutEdit));
        ExecutionContext context = new ExecutionContext(
                "worker",
                new LocalJobHost(checkout, directory.resolve("scratch"), environment),
                0,
                false,
                "",
                new ConsoleProgress(text -> {}, text -> {}),
                EnvironmentGuard.NONE,
                SharedOutputsAccess.NONE);
        return service.begin(
                new BuildInfo("job#1", "http://jenkins.example/job/1/", "jenkins", pull, List.of(commit), base, order),
                store,
                context);
    }

    private static boolean awaitsApproval(RunRecord run) {
        return Scheduler.next(run, 1).isEmpty() && !run.checkpoints().isEmpty();
    }

    /** @param each how long each stack takes, during which the service ticks */
    RunRecord simulateRun(RunRecord begun, Duration each) throws IOException {
        RunLifecycle lifecycle = new RunLifecycle(records);
        RunRecord run = begun;
        while (!run.status().isOver() && !awaitsApproval(run)) {
            ReadyJob job = Scheduler.next(run, 1).get(0);
            lifecycle.update(run.id(), current -> Transitions.start(current, job, "worker", Instant.now()));
            if (job.phase() == Phase.APPLY) {
                lifecycle.recordLaunch(run.id(), job.key(), "worker");
            } else {
                records.artifacts()
                        .put(run.id(), job.key(), Artifacts.ArtifactKind.CHANGES, InputStream.nullInputStream());
                records.artifacts().putText(run.id(), job.key(), planText.apply(job.key()));
            }
            for (long i = each.dividedBy(STEP); i > 0; i--) {
                tick();
            }
            JobOutcome outcome = outcomes.apply(job)
                    .orElse(
                            job.phase() == Phase.APPLY
                                    ? new JobOutcome.Applied()
                                    : RunSamples.planned(facts, List.of()));
            run = lifecycle.update(run.id(), current -> Transitions.finish(current, job.key(), outcome, Instant.now()));
        }
        return run;
    }

    /** Lets the next poll find what has happened, and waits until it is dealt with. */
    void poll() throws IOException {
        advanceClock(POLLING);
        for (int i = 0; i < 5; i++) {
            tick();
        }
        tickUntilIdle();
    }

    FakePull applied(String branch, Map<String, String> files) throws Exception {
        FakePull pull = planned(branch, files);
        assertThat(command(pull, scenario.bob, "/apply")).isEmpty();
        assertThat(build(pull).status()).isEqualTo(RunStatus.APPLIED);
        return pull;
    }

    @Override
    public GitHub open() throws IOException {
        return new GitHubBuilder()
                .withEndpoint(github.apiUrl())
                .withAppInstallationToken(scenario.app.token(scenario.org))
                .build();
    }

    @Override
    public String apiUrl() {
        return github.apiUrl();
    }

    @Override
    public HttpURLConnection request(URI url) throws IOException {
        onRequest.accept(url);
        HttpURLConnection request = (HttpURLConnection) url.toURL().openConnection();
        request.setRequestProperty("Authorization", "Bearer " + scenario.app.token(scenario.org));
        return request;
    }

    @Override
    public void release(GitHub connection) {
        // The connection holds nothing.
    }

    @Override
    public Set<String> mergeBots() {
        return mergeBots;
    }

    @Override
    public boolean isApp() {
        return true;
    }

    @Override
    public boolean schedule(PullRequest pull, BuildRequest buildRequest) {
        return queue.add(buildRequest);
    }

    @Override
    public boolean schedule(BranchBuildRequest branchRequest, String branch) {
        return branchRequests.add(branchRequest);
    }

    @Override
    public String unappliedPage(String branch) {
        return "http://jenkins.example/job/" + branch + "/stackorder-unapplied/";
    }

    @Override
    public boolean isQueuedOrRunning(String id) {
        return Stream.concat(
                        queue.stream().map(BuildRequest::id),
                        branchRequests.stream().map(BranchBuildRequest::id))
                .anyMatch(id::equals);
    }

    @Override
    public void close() {
        List<FakeRequest> unknown = github.unknownRequests();
        github.close();
        assertThat(unknown).isEmpty();
    }
}
