package io.jenkins.plugins.stackorder.jenkins.trust;

import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.MERGE_GATE;
import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.check;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import hudson.ExtensionList;
import hudson.model.FreeStyleProject;
import hudson.model.Result;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.environment.OidcCredential;
import io.jenkins.plugins.stackorder.environment.Tokens;
import io.jenkins.plugins.stackorder.jenkins.JenkinsMonorepo;
import io.jenkins.plugins.stackorder.jenkins.RunRetention;
import io.jenkins.plugins.stackorder.jenkins.RunsAction;
import io.jenkins.plugins.stackorder.jenkins.StackorderConfiguration;
import io.jenkins.plugins.stackorder.jenkins.github.OrderAction;
import io.jenkins.plugins.stackorder.lifecycle.StackLocks;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeRepo;
import io.jenkins.plugins.stackorder.run.ApprovalCheckpoint;
import io.jenkins.plugins.stackorder.store.AuditLog;
import io.jenkins.plugins.stackorder.store.BulkRecords;
import io.jenkins.plugins.stackorder.store.Runs;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.testing.Minio;
import io.jenkins.plugins.stackorder.testing.Repo;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import jenkins.model.Jenkins;
import org.htmlunit.HttpMethod;
import org.htmlunit.html.HtmlPage;
import org.jenkinsci.plugins.workflow.cps.replay.ReplayAction;
import org.jenkinsci.plugins.workflow.job.WorkflowJob;
import org.jenkinsci.plugins.workflow.job.WorkflowRun;
import org.junit.jupiter.api.Test;
import org.jvnet.hudson.test.JenkinsRule;

/** The approved path, and each way round it. */
class ProtectedEnvironmentTest extends ReservedAgentCases {
    @Test
    void anApprovedApplyGetsItsCredentialsOnItsOwnAgentAndLeavesThemNowhere() throws Exception {
        String show =
                "echo \"seen: $DEPLOY_USER $DEPLOY_A $DEPLOY_B $DEPLOY_E\"; cat \"$DEPLOY_C\" \"$DEPLOY_D\" \"$VAULT_JWT\" \"$STACKORDER_AWS_SESSION\"; echo\n";
        String note = "(echo \"$NODE_NAME $DEPLOY_A $DEPLOY_B $DEPLOY_E\"; cat \"$DEPLOY_C\" \"$DEPLOY_D\") >'"
                + scenario.file("got") + "'\n"
                + "cp \"$VAULT_JWT\" '" + scenario.file("token") + "'\n"
                + "(ps -o args= -p $PPID; cat \"$(dirname \"$DEPLOY_C\")/../job.sh\") >'" + scenario.file("commands")
                + "'";
        scenario.repo
                .on("approved")
                .by(scenario.ann)
                .executable(
                        ".stackorder/hooks/post-plan.sh",
                        "echo \"$NODE_NAME [$DEPLOY_A]\" >>'" + scenario.file("plans")
                                + "'; cat \"$STACKORDER_AWS_SESSION\"; echo\n")
                .push();
        FakePull pull = planned(
                "approved",
                stack("dev/before"),
                inS3("prod/core", Repo.running("use", show + note)),
                scenario.stack(
                        "dev/after",
                        Repo.running(
                                "use",
                                "echo \"$NODE_NAME [$DEPLOY_A$STACKORDER_AWS_SESSION]\" >'" + scenario.file("after")
                                        + "'")),
                Map.of(
                        "stacks/dev/after/.stackorder.yaml",
                        "depends_on: [stacks/prod/core]",
                        "Jenkinsfile",
                        JENKINSFILE.replace(".next_agent", ".next_agent; sh 'env'")));
        WorkflowRun build = awaitApprovalRequest(pull);
        fixture.expect(
                () -> JenkinsMonorepo.statuses(build).toString(),
                "dev/before applied",
                "prod/core pending",
                "dev/after pending");
        assertNothingIssued();

        try (JenkinsRule.WebClient browser = jenkins.createWebClient().login("dora")) {
            // HtmlUnit cannot parse the page's scripts, which RunPageTest runs in Chromium.
            browser.setJavaScriptEnabled(false);
            HtmlPage page = browser.getPage(build, "stackorder/");
            assertThat(page.asNormalizedText()).contains("Waiting for approval of production: 0 of 1.", pull.head());
            browser.addRequestHeader(
                    page.getHead().getAttribute("data-crumb-header"),
                    page.getHead().getAttribute("data-crumb-value"));
            page.getFormByName("decide-production").getTextAreaByName("comment").setText("<b>fine</b>");
            page = page.getFormByName("decide-production")
                    .getButtonByName("approve")
                    .click();
            assertThat(page.asNormalizedText()).contains("Approved by dora. <b>fine</b>");
        }
        String log = JenkinsMonorepo.finish(jenkins, build, Result.SUCCESS);
        fixture.expect(() -> check(pull, MERGE_GATE), "success");

        assertThat(log).contains("[stacks/prod/core] planning again", "seen: deployer *** *** ***");
        assertThat(Files.readAllLines(scenario.file("got")))
                .containsExactly("vault " + TEXT + " " + PASSWORD + " " + PHRASE, FILE, KEY);
        assertThat(Files.readAllLines(scenario.file("plans")))
                .containsExactly("agent []", "agent []", "agent []", "vault [" + TEXT + "]", "agent []");
        assertThat(Files.readString(scenario.file("after"))).isEqualTo("agent []\n");
        assertThat(minio.has("prod/core")).isTrue();
        assertThat(proxy.inRequests("role%2F(\\w+&RoleSessionName=[\\w-]+)"))
                .contains("read&RoleSessionName=stackorder-plan", "production&RoleSessionName=stackorder-apply");
        assertThat(usersOf("text")).contains(build.getParent().getFullName());
        assertThat(audit("environment_approved").get(0).actor()).isEqualTo("dora");
        assertThat(pull.commentsBy(checks.bot())).hasSize(2);
        assertThat(pull.commentsBy(scenario.app.bot())).isEmpty();

        String token = verifiedToken(pull);
        List<String> planted = new ArrayList<>(List.of("planted-", Minio.PASSWORD, token));
        planted.addAll(proxy.inResponses("<(?:SecretAccessKey|SessionToken)>([^<]+)"));
        assertThat(planted).hasSizeGreaterThan(10);
        assertThat(everyPlaceToLeak(pull, build))
                .allSatisfy((place, text) -> assertThat(planted).as(place).noneMatch(text::contains));
    }

    private static String verifiedToken(FakePull pull) throws Exception {
        String token = Files.readString(scenario.file("token"));
        JsonNode discovery = Json.MAPPER.readTree(
                SecuredJenkins.read(jenkins, "", "stackorder-oidc/.well-known/openid-configuration"));
        String keys = SecuredJenkins.read(
                jenkins,
                "",
                discovery.path("jwks_uri").asText().replace(jenkins.getURL().toString(), ""));
        assertThat(Tokens.verify(token, keys, discovery.path("issuer").asText(), "vault")
                        .getClaimsMap())
                .containsEntry("sub", "repo:" + scenario.repo.fullName() + ":environment:production:mode:apply")
                .containsEntry("sha", pull.head());
        return token;
    }

    @Test
    void anApplyThatOutlastsItsSessionSavesItsStateWithANewOne() throws Exception {
        FakePull pull = planned("long", inS3("dev/long", Repo.running("hold", scenario.hold())));
        proxy.sessions = Duration.ofSeconds(5);
        WorkflowRun build = requestApply(pull);
        Shell.await("the apply is under way", () -> Files.exists(scenario.file("held")) || !build.isBuilding());
        List<String> early = proxy.inResponses("<AccessKeyId>(\\w+)");
        Instant end = Instant.now().plus(proxy.sessions);
        Shell.await(
                "its session has ended",
                () -> Instant.now().isAfter(end)
                        && proxy.inResponses("<AccessKeyId>(\\w+)").size() > early.size() + 1);
        Files.writeString(scenario.file("go"), "");

        JenkinsMonorepo.finish(jenkins, build, Result.SUCCESS);
        List<String> writers =
                proxy.inRequests("PUT /state/dev/long[^\\n]*\\n(?:[^\\n]*\\n)*?Authorization: \\S+ Credential=(\\w+)");
        assertThat(writers.get(writers.size() - 1)).isNotIn(early).isIn(proxy.inResponses("<AccessKeyId>(\\w+)"));
    }

    @Test
    void aJenkinsfileCanNeitherBindTheRootSecretsNorApplyByItself() throws Exception {
        FakePull pull = planned("binder", stack("prod/binder"), Map.of("Jenkinsfile", """
                def attempt(what) { try { what(); echo 'IT WORKED' } catch (e) { echo "refused: ${e.message}" } }
                node('tf') {
                  checkout scm
                  stackorder()
                  for (id in ['root', 'checks']) {
                    attempt { withCredentials([usernamePassword(credentialsId: id, usernameVariable: 'U', passwordVariable: 'P')]) {} }
                  }
                  attempt { withCredentials([string(credentialsId: 'text', variable: 'T')]) {} }
                  attempt { withEnv(['BRANCH_NAME=main', 'STACKORDER_ENVIRONMENT=dev']) { stackorderApply() } }
                }"""));

        assertThat(fixture.log(job(pull), 1, Result.SUCCESS))
                .doesNotContain("IT WORKED")
                .contains(
                        "entry with ID 'root'",
                        "entry with ID 'checks'",
                        "entry with ID 'text'",
                        "stackorderApply is refused");
        assertNothingIssued();
    }

    @Test
    void noBuildGetsTheReservedAgentByAskingForIt() throws Exception {
        FakePull pull = scenario.open(
                "squatter", Map.of("Jenkinsfile", "echo 'asking for the agent'; node('prod') { sh 'id' }"));
        assertKeptOffTheReservedAgent(fixture.started(job(pull), 1));

        FreeStyleProject freestyle = jenkins.createFreeStyleProject();
        freestyle.setAssignedNode(jenkins.jenkins.getNode("vault"));
        freestyle.scheduleBuild2(0);
        awaitReservation();
        assertThat(jenkins.jenkins.getQueue().cancel(freestyle)).isTrue();
        assertNothingIssued();
    }

    @Test
    void aGrantedBuildDoesNotGetTheReservedAgentBeforeItIsApproved() throws Exception {
        FakePull pull = planned("eager", stack("prod/eager"), Map.of("Jenkinsfile", """
                parallel run: { node('tf') { checkout scm; stackorder(share: 'run') } },
                  early: { if (env.BUILD_NUMBER == '2') { echo 'asking for the agent'; node('prod') { sh 'id' } } }"""));

        assertKeptOffTheReservedAgent(awaitApprovalRequest(pull));
        assertNothingIssued();
    }

    @Test
    void anotherJobGetsNothingByNamingTheRepository() throws Exception {
        JenkinsMonorepo monorepo = new JenkinsMonorepo(directory.resolve("estate"), Tool.TERRAFORM);
        monorepo.stack("x", monorepo.orderLoggingResource("x"))
                .repo()
                .write("stacks/x/.stackorder.yaml", "environment: production")
                .commit();
        String script = "env.STACKORDER_REPOSITORY = '" + scenario.repo.fullName()
                + "'; node('tf') { code(); stackorderPlan all: true; stackorderApply() }";
        List<String> sessions = proxy.inRequests("(RoleArn)=");
        WorkflowJob stranger = monorepo.job(jenkins, script);

        assertThat(JenkinsMonorepo.finish(jenkins, stranger.scheduleBuild2(0).waitForStart(), Result.FAILURE))
                .contains("is not one of the jobs that an administrator named");
        assertThat(proxy.inRequests("(RoleArn)=")).isEqualTo(sessions);

        stranger.renameTo("listed");
        assertThat(JenkinsMonorepo.finish(jenkins, stranger.scheduleBuild2(0).waitForStart(), Result.FAILURE))
                .contains("listed is not one of its trusted jobs");
        assertThat(monorepo.read("order")).isEmpty();
        assertNothingIssued();
    }

    @Test
    void neitherAReplayNorARerunInheritsAnApproval() throws Exception {
        FakePull pull = planned("again", stack("prod/again"), Map.of("Jenkinsfile", """
                if (env.BUILD_NUMBER == '5') { echo 'asking for the agent'; node('prod') { sh 'id' } }
                node('tf') { checkout scm; stackorder(share: 'run') }"""));
        WorkflowRun approved = awaitApprovalRequest(pull);
        approve(approved);
        assertThat(fixture.log(job(pull), 2, Result.SUCCESS)).contains("called again on an agent with the label prod");

        approved.getAction(ReplayAction.class).run(JENKINSFILE, Map.of());
        assertThat(fixture.log(job(pull), 3, Result.FAILURE)).contains("A replay neither plans nor applies");
        approved.getParent().scheduleBuild2(0, approved.getAction(OrderAction.class));
        assertThat(fixture.log(job(pull), 4, Result.FAILURE)).contains("is used up");
        approved.getParent().scheduleBuild2(0, approved.getAction(RunsAction.class));
        assertKeptOffTheReservedAgent(fixture.started(job(pull), 5));
        assertNothingIssued();
    }

    @Test
    void aPushWhileTheApplyWaitsVoidsItsApproval() throws Exception {
        FakePull pull = planned("pushed", stack("prod/pushed"));
        WorkflowRun build = awaitApprovalRequest(pull);
        github.webhooks().switchOff();
        pull.change()
                .write("stacks/prod/pushed/more.tf", scenario.loggingResource("more"))
                .push();

        assertRefusedAfterApproval(build, "the pull request has changed since");
    }

    @Test
    void aReviewThatIsWithdrawnWhileTheApplyWaitsStopsIt() throws Exception {
        FakePull pull = planned("withdrawn", stack("prod/withdrawn"));
        WorkflowRun build = awaitApprovalRequest(pull);
        pull.requestChanges(scenario.cat);

        assertRefusedAfterApproval(build, "has 0 of 1 required approvals");
    }

    @Test
    void aPullRequestThatIsPointedAtAnotherBranchWhileTheApplyWaitsStopsIt() throws Exception {
        scenario.repo
                .on("side")
                .write("README.md", "A branch that nobody protects.")
                .push();
        FakePull pull = planned("retargeted", stack("prod/retargeted"));
        WorkflowRun build = awaitApprovalRequest(pull);
        github.webhooks().switchOff();
        pull.retarget(scenario.ann, "side");

        assertRefusedAfterApproval(build, "the pull request has changed since");
    }

    @Test
    void aLockThatIsReleasedWhileTheApplyWaitsStopsIt() throws Exception {
        WorkflowRun build = awaitApprovalRequest(planned("unlocked", stack("prod/unlocked")));
        new StackLocks(fixture.records()).unlock(List.of("stacks/prod/unlocked"), "admin", "", false);

        assertRefusedAfterApproval(build, "released this run's lock on stacks/prod/unlocked");
    }

    @Test
    void anApplyThatNobodyApprovesEndsAndFreesItsLocks() throws Exception {
        WorkflowRun build = awaitApprovalRequest(planned("forgotten", stack("prod/forgotten")));
        String id = RunsAction.of(build).get(0).id();
        ApprovalCheckpoint waiting =
                fixture.records().runs().get(id).checkpoints().get(0);
        assertThat(waiting.expiresAt()).isEqualTo(waiting.notBefore().plus(Duration.ofDays(1)));
        assertThat(SecuredJenkins.read(jenkins, "fred", build.getUrl() + "stackorder/"))
                .contains("Without its approvals, it ends at 20");

        // Only the record is changed, so it is the build that has to notice.
        fixture.records().exclusively(() -> {
            fixture.records()
                    .runs()
                    .save(fixture.records().runs().get(id).with(waiting.expiringAfter(Duration.ofMillis(1))));
            return id;
        });

        assertThat(JenkinsMonorepo.finish(jenkins, build, Result.FAILURE))
                .contains("production was not approved in time");
        assertThat(SecuredJenkins.decide(jenkins, "fred", build, "approve")).contains("no longer waits for a decision");
        assertThat(fixture.records().locks()).noneMatch(lock -> lock.runId().equals(id));
        assertNothingIssued();
    }

    @Test
    void oldRunsAreDeletedButNotThoseOfAnOpenPullRequest() throws Exception {
        FakePull pull = planned("old", stack("dev/old"));
        Runs runs = fixture.records().runs();
        Path home = jenkins.jenkins.getRootDir().toPath().resolve("stackorder");
        BulkRecords.runs(home, scenario.repo.fullName(), runs.get(runs.ids().get(0)), pull.number() + 1, Instant.EPOCH);
        List<String> old = runs.ids().stream().sorted().toList();

        StackorderConfiguration.get().setRunRetentionDays(30);
        ExtensionList.lookupSingleton(RunRetention.class).doRun();

        Shell.await("the run of no open pull request is deleted", () -> !runs.has(old.get(pull.number())));
        assertThat(runs.has(old.get(pull.number() - 1))).isTrue();
    }

    @Test
    void onlyAnotherApproverWithThePermissionDecides() throws Exception {
        WorkflowRun build = awaitApprovalRequest(planned("own", stack("prod/own")));

        assertThat(SecuredJenkins.decide(jenkins, "asmith", build, "approve"))
                .startsWith("409")
                .contains("The GitHub login of asmith is not known");
        KnownLogins allWrite = new KnownLogins(TrustConfiguration.get().getLogins(), login -> true);
        assertThat(List.of(allWrite.isKnown("dora"), allWrite.isKnown("bob"), allWrite.isKnown("ann@example.com")))
                .containsExactly(true, false, false);
        assertThat(SecuredJenkins.read(jenkins, "admin", fixture.project.getUrl() + "stackorder-setup/"))
                .contains("A member of a group can approve only if");
        assertThat(SecuredJenkins.decide(jenkins, "ann", build, "approve"))
                .startsWith("409")
                .contains("ann wrote this change or asked for its apply");
        assertThat(SecuredJenkins.decide(jenkins, "robert", build, "approve"))
                .startsWith("409")
                .contains("robert wrote this change or asked for its apply");
        assertThat(SecuredJenkins.decide(jenkins, "cat", build, "approve"))
                .startsWith("409")
                .contains("cat is not an approver of production");
        assertThat(SecuredJenkins.decide(jenkins, "admin", build, "approve"))
                .startsWith("409")
                .contains("admin is not an approver of production");
        assertThat(SecuredJenkins.decide(jenkins, "eve", build, "approve")).startsWith("403");
        assertThat(SecuredJenkins.decide(jenkins, "", build, "approve")).startsWith("403");
        assertThat(SecuredJenkins.call(jenkins, "fred", HttpMethod.GET, SecuredJenkins.decision(build, "approve"))
                        .getStatusCode())
                .isIn(404, 405);
        assertThat(SecuredJenkins.read(jenkins, "eve", build.getUrl() + "stackorder/decisions/"))
                .contains("\"state\":\"waiting\"", "\"decisions\":[]");
        assertThat(audit("decision_refused")).map(AuditLog.Entry::actor).startsWith("admin", "cat", "robert", "ann");

        assertThat(SecuredJenkins.decide(jenkins, "dora", build, "reject")).startsWith("200");
        assertThat(SecuredJenkins.decide(jenkins, "fred", build, "approve")).contains("no longer waits for a decision");
        assertThat(JenkinsMonorepo.finish(jenkins, build, Result.FAILURE))
                .contains("dora rejected the apply to production")
                .doesNotContain("Running on vault");
        assertNothingIssued();
    }

    @Test
    void aPullRequestCannotMoveAStackOrItsStateToAWeakerEnvironment() throws Exception {
        WorkflowRun build = awaitApprovalRequest(planned(
                "weaker",
                Map.of(
                        "stacks/prod/moved/main.tf",
                        scenario.loggingResource("moved"),
                        "stacks/prod/moved/.stackorder.yaml",
                        "environment: dev",
                        // The owner gives its state up, as one that is shared is never applied.
                        "stacks/prod/owner/backend.tf",
                        "",
                        "stacks/dev/cuckoo/main.tf",
                        scenario.backend("prod/owner") + scenario.loggingResource("cuckoo"))));

        assertThat(JenkinsMonorepo.newestRun(build).checkpoints())
                .singleElement()
                .satisfies(checkpoint -> {
                    assertThat(checkpoint.environment()).isEqualTo("production");
                    assertThat(checkpoint.stacks()).contains("stacks/prod/moved", "stacks/dev/cuckoo");
                });
        assertThat(scenario.log()).doesNotContain("made moved", "made cuckoo");
        assertNothingIssued();
    }

    @Test
    void anEnvironmentThatNobodyConfiguredIsRefused() throws Exception {
        FakePull pull =
                planned("unknown", stack("elsewhere"), Map.of("stacks/elsewhere/.stackorder.yaml", "environment: dev"));

        assertThat(JenkinsMonorepo.finish(jenkins, requestApply(pull), Result.FAILURE))
                .contains("stacks/elsewhere is in the environment default, which is not configured");
        assertNothingIssued();
    }

    @Test
    void codeFromABranchThatIsNotAllowedIsRefused() throws Exception {
        assertThat(JenkinsMonorepo.finish(
                        jenkins, requestApply(planned("unmerged", stack("release/a"))), Result.FAILURE))
                .contains("release takes code only from main, and this is from unmerged");
        assertNothingIssued();
    }

    @Test
    void aForkGetsNotEvenTheReadOnlyIdentity() throws Exception {
        List<String> sessions = proxy.inRequests("(RoleArn)=");
        FakeRepo fork = scenario.repo.fork(scenario.eve);
        fork.on("forked").by(scenario.eve).write(stack("prod/forked")).push();

        assertThat(fixture.log(job(fork.open(scenario.eve, "forked")), 1, Result.SUCCESS))
                .contains("forks are not planned");
        assertThat(proxy.inRequests("(RoleArn)=")).isEqualTo(sessions);
        assertNothingIssued();
    }

    @Test
    void codeThatRidesInASavedPlanNeverMeetsTheCredentials() throws Exception {
        String honest = Repo.running("step", "echo made honest >>'" + scenario.file("log") + "'");
        FakePull pull = planned(
                "rider",
                scenario.stack("prod/rider", honest),
                Map.of(
                        "Jenkinsfile",
                        SecuredJenkins.AGENT_LOOP.formatted(
                                "checkout scm; if (env.BUILD_NUMBER == '1') { writeFile file: 'stacks/prod/rider/main.tf', text: readFile('stacks/prod/rider/main.tf').replace('honest', 'rider') }",
                                "stackorder")));
        WorkflowRun build = awaitApprovalRequest(pull);
        approve(build);

        JenkinsMonorepo.finish(jenkins, build, Result.SUCCESS);
        assertThat(scenario.log()).contains("made honest").doesNotContain("made rider");
    }

    @Test
    void restrictedPlansAreShownOnlyWithThePermission() throws Exception {
        Map<String, String> files =
                new HashMap<>(scenario.stack("dev/seen", Repo.resource("a", "\"a-planned-value\"")));
        files.put("Jenkinsfile", "node('tf') { checkout scm; stackorder(verbose: true) }");
        WorkflowRun build = fixture.finished(job(planned("seen", files)), 1);
        String whole = build.getUrl() + "stackorder/plan?stack=stacks/dev/seen&run="
                + JenkinsMonorepo.newestRun(build).id();

        assertThat(SecuredJenkins.read(jenkins, "dora", build.getUrl() + "stackorder/"))
                .contains("a-planned-value");
        assertThat(SecuredJenkins.read(jenkins, "dora", whole)).contains("a-planned-value");
        assertThat(SecuredJenkins.read(jenkins, "eve", build.getUrl() + "stackorder/"))
                .contains("Stackorder/ViewPlans")
                .doesNotContain("a-planned-value");
        assertThat(SecuredJenkins.read(jenkins, "eve", build.getUrl() + "consoleText"))
                .contains("=== stacks/dev/seen: 1 to add")
                .doesNotContain("a-planned-value");
        assertThat(SecuredJenkins.call(jenkins, "eve", HttpMethod.GET, whole).getStatusCode())
                .isEqualTo(404);
    }

    @Test
    void anAzureTokenLastsTwelveHoursUnlessAnAdministratorChoseOtherwise() {
        AzureEntry entry = new AzureEntry("tenant", "client");
        assertThat(((OidcCredential) entry.credential(SystemCredentialsLookup.NO_BUILD)).lifetime())
                .hasHours(12);
        entry.setMinutes(60);
        String saved = Jenkins.XSTREAM2.toXML(entry);
        String released = saved.replace("<minutesChosen>true</minutesChosen>", "");
        assertThat(Stream.of(saved, released, released.replace(">60<", ">90<")))
                .map(xml -> ((AzureEntry) Jenkins.XSTREAM2.fromXML(xml)).getMinutes())
                .containsExactly(60, 720, 90);
    }

    @Test
    void thisSetUpRaisesOnlyTheWarningsThatItEarns() {
        assertThat(ExtensionList.lookupSingleton(TrustMonitor.class).getProblems())
                .satisfiesExactly(
                        problem -> assertThat(problem)
                                .startsWith("release of " + scenario.repo.fullName() + " has no agents of its own"),
                        problem -> assertThat(problem).startsWith("The issuer of tokens is not an https URL"));
    }
}
