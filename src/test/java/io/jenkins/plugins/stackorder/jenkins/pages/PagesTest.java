package io.jenkins.plugins.stackorder.jenkins.pages;

import static io.jenkins.plugins.stackorder.view.SampleStore.resource;
import static org.assertj.core.api.Assertions.assertThat;

import hudson.model.Result;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.jenkins.JenkinsMonorepo;
import io.jenkins.plugins.stackorder.jenkins.trust.EnvironmentEntry;
import io.jenkins.plugins.stackorder.jenkins.trust.RepositoryEntry;
import io.jenkins.plugins.stackorder.jenkins.trust.TrustConfiguration;
import io.jenkins.plugins.stackorder.ownership.SampleIndex;
import io.jenkins.plugins.stackorder.run.Check;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.store.Graphs;
import io.jenkins.plugins.stackorder.testing.Repo;
import io.jenkins.plugins.stackorder.view.PathTemplate;
import io.jenkins.plugins.stackorder.view.SampleRepositories;
import io.jenkins.plugins.stackorder.view.SampleStore;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jenkinsci.plugins.workflow.job.WorkflowJob;
import org.jenkinsci.plugins.workflow.job.WorkflowRun;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

class PagesTest extends PagesTestBase {
    private static final String INFRA = "stackorder/repos/acme/infra/";
    private static final String MARKUP = "<img src=x onerror=alert(1)>\"'></script><b>&amp;";

    private static SampleRepositories sampleRepos;

    @BeforeAll
    static void seed() throws Exception {
        sampleRepos = SampleRepositories.in(store);
        createOwningJob(sampleRepos.infra().repo(), "infra", true);
        createOwningJob(sampleRepos.vault().repo(), "vault", true);
    }

    @Test
    void theRunPageSaysFirstWhatIsAtStake() throws Exception {
        browser.as("ann").open(page(sampleRepos.plan()));

        assertThat(browser.texts(".so-tile--loud")).containsExactly("±2 to replace", "−1 to destroy");
        assertThat(browser.text(".so-tiles")).contains("+3 to add", "~3 to change", "4 of 7 stacks", "-25.55 USD");
        assertThat(browser.texts(".so-losses li")).first().isEqualTo("destroy aws_nat_gateway.legacy prod/network");
        assertThat(browser.texts(".so-node__name")).hasSize(7);
        assertThat(browser.texts(".so-lane--critical > span:first-child"))
                .containsExactly("◆ prod/network", "◆ prod/database", "◆ prod/api");

        browser.click(".so-node[data-key='prod/database']");
        assertThat(browser.text(row("prod/database")))
                .contains(
                        "It reads the state of an affected stack: prod/network.",
                        "against what prod/network (id) will output",
                        "subnet_ids[1] \"subnet-07d2aa\" (known after apply) forces replacement");
        browser.click(row("prod/database") + " [data-tab=plan]");
        assertThat(browser.text(row("prod/database") + " [role=tabpanel]"))
                .startsWith("aws_db_subnet_group.main will change");
        browser.focused().sendKeys(Keys.ARROW_RIGHT);
        browser.focused().sendKeys(Keys.ARROW_RIGHT);
        assertThat(browser.text(row("prod/database") + " [role=tabpanel]"))
                .contains("checkov: warn Deletion protection is off.");
    }

    @Test
    void totalsThatLackAStackAndChecksThatFailAreSaidAtTheTop() throws Exception {
        SampleStore samples = new SampleStore(store, "acme/partial", "partial")
                .stack("a")
                .stack("b", "a")
                .stack("c");
        samples.fails("a", "Error: Invalid reference")
                .changes("c", resource("destroy", "r.c"))
                .checks("c", new Check("protect", Check.Verdict.FAIL, "r.c is protected.", "", "", Instant.now()));
        createOwningJob(samples.repo(), "partial", false);
        browser.as("ann")
                .open(page(samples.plan(Mode.PLAN, 0, "ann", Instant.now().minus(Duration.ofDays(5)))));

        assertThat(browser.texts("#so-head .jenkins-alert"))
                .containsExactly("The totals are not complete. There is no plan of a b", "A check fails on c");
        assertThat(browser.text(row("a"))).contains("Error: Invalid reference");
        assertThat(browser.text(row("c") + " [role=tabpanel]")).contains("r.c is protected.");
        browser.screenshot("partial");
    }

    @Test
    void theRootOfARepositoryIsAStackOnEveryPage() throws Exception {
        SampleStore samples = new SampleStore(store, "acme/root", "root")
                .stack(".")
                .stack("app", ".")
                .graph(SampleRepositories.MAIN, Graphs.Rank.DEFAULT_BRANCH)
                .changes(".", resource("create", "r.top"));
        createOwningJob(samples.repo(), "root", true);
        String run = page(samples.plan(Mode.PLAN, 0, "ann", Instant.now().minus(Duration.ofDays(5))));
        String repo = "stackorder/repos/acme/root/";

        browser.as("ann").open(run).click(".so-node[data-key='.']");
        assertThat(browser.text(row("."))).contains("r.top");
        browser.click(row(".") + " .so-tabs > a");
        browser.await(".so-page", "needed by 1");
        assertThat(browser.url()).endsWith(repo + "stack?key=.");
        assertThat(browser.open(repo + "graph").texts(".so-node__name")).containsExactly(".", "app");
        browser.open(repo + "stacks").click("tbody a[href$='key=.']");
        browser.await(".so-page", "needed by 1");
    }

    @Test
    void theTableFiltersAndSortsAndFetchesTheDetailsOfALargeRun() throws Exception {
        SampleStore samples = new SampleStore(store, "acme/large", "large");
        IntStream.rangeClosed(1, 12)
                .forEach(i ->
                        samples.stack("s" + i).changes("s" + i, resource(i == 7 ? "destroy" : "create", "r.n" + i)));
        createOwningJob(samples.repo(), "large", false);
        browser.as("ann")
                .open(page(samples.plan(Mode.PLAN, 0, "ann", Instant.now().minus(Duration.ofDays(5)))));

        browser.click("[data-sort=key]");
        assertThat(rows()).startsWith("s1", "s2", "s3").endsWith("s12");
        browser.click("[data-sort=weight]");
        assertThat(rows()).startsWith("s7");
        browser.find("#so-filter").sendKeys("S1");
        assertThat(rows()).containsExactly("s1", "s10", "s11", "s12");
        browser.find("#so-filter").sendKeys(Keys.BACK_SPACE, Keys.BACK_SPACE);
        browser.click("#so-kind [value=losses]");
        assertThat(rows()).containsExactly("s7");
        assertThat(browser.text("#so-shown")).isEqualTo("1 of 12 shown");

        browser.find(row("s7") + " button").sendKeys(Keys.ENTER);
        browser.await(row("s7"), "destroy r.n7 it is no longer in the code");
    }

    @Test
    void everyPageShowsItsFacts(@TempDir Path scratch) throws Exception {
        Map<String, List<String>> pages = new LinkedHashMap<>();
        pages.put(
                "stackorder/",
                List.of(
                        "acme/infra 15 1 failing 1 drifted 1 to approve 1 locked",
                        "Waiting for approval",
                        "prod/database acme/infra production"));
        pages.put(INFRA, List.of("15 stacks 1 running 1 to approve 1 locked 1 drifted 1 failing", "Plan · PR #128"));
        pages.put(INFRA + "stacks", List.of("prod/database production planned", "drifted", "locked by PR #126"));
        pages.put(
                INFRA + "stack?key=prod%2Fdatabase",
                List.of(
                        "changed outside Terraform",
                        "needs 1, needed by 1",
                        "They may be read by acme/billing",
                        "aws_iam_role.this aws_iam_role created 2 days ago",
                        "Apply · PR #101 applied"));
        pages.put(
                INFRA + "stack?key=staging%2Fworkers",
                List.of("1 unknown PR #126, by bob", "Apply · PR #126 failed 1 unknown", "Plan · PR #126 planned ±1"));
        pages.put(INFRA + "graph", List.of("15 of 15 stacks at 4be1c0d"));
        pages.put(
                INFRA + "runs",
                List.of(
                        "Drift check · infra #3 drifted",
                        "Apply · PR #126 failed 1 done, 1 unknown 4",
                        "Apply · PR #127 needs approval"));
        pages.put(
                "stackorder/locks",
                List.of("staging/cluster acme/infra PR #126 4 hours ago applied, and not merged yet"));
        pages.put("stackorder/approvals", List.of("production acme/infra PR #127 +1 1 0 of 1 bob"));
        pages.put("stackorder/modules", List.of("github.com/acme/modules//network git v1.4.0 2 stacks 1 stack behind"));
        pages.put(
                "stackorder/module?key=github.com%2Facme%2Fmodules%2F%2Fnetwork",
                List.of("prod/network acme/infra v1.2.0 2 versions behind"));
        SampleIndex.shareSubnet(sampleRepos.infra().repo(), sampleRepos.vault().repo(), scratch);
        pages.put(
                "stackorder/find?q=subnet",
                List.of(
                        "aws_subnet.private prod/network acme/infra acme/infra//prod/database looks up: data.aws_subnet.shared"));
        pages.put("stackorder/audit", List.of("ann command acme/infra#128"));
        pages.put(
                page(sampleRepos.failed()),
                List.of(
                        "the node group did not become ready",
                        "blocked by staging/workers",
                        "Next: Fix what stopped staging/workers"));
        pages.put(page(sampleRepos.plan()), List.of("Changes in 4 stacks"));
        pages.put(page(sampleRepos.plan()) + "?open" + row("prod/network"), List.of("Its own files changed."));
        browser.as("ann");
        int number = 0;
        for (Map.Entry<String, List<String>> page : pages.entrySet()) {
            assertThat(browser.open(page.getKey()).text(".so-page"))
                    .as(page.getKey())
                    .contains(page.getValue());
            assertThat(browser.run("return document.documentElement.scrollWidth <= innerWidth"))
                    .as("%s fits", page.getKey())
                    .isEqualTo(true);
            browser.screenshot("page-" + ++number);
            assertFitsALaptop();
        }
    }

    @Test
    void textStandsOutFromItsBackgroundInBothThemes() throws Exception {

        List<Object> backgrounds = new ArrayList<>();
        for (boolean dark : List.of(true, false)) {
            theme(dark);
            browser.as("ann").open(page(sampleRepos.plan()) + row("prod/network"));
            backgrounds.add(browser.run("return getComputedStyle(document.body).backgroundColor"));
            assertThat(probe("contrast")).as("dark: %s", dark).isEmpty();
            browser.open(INFRA);
            assertThat(probe("contrast")).as("dark: %s", dark).isEmpty();
        }
        assertThat(backgrounds).doesNotHaveDuplicates();
    }

    @Test
    void emptyPagesSayWhatToDoNext() throws Exception {
        browser.as("newcomer");
        Map.of(
                        "", "Put this into its Jenkinsfile",
                        "stacks", "Stacks appear with a repository's first plan.",
                        "runs", "Open a pull request",
                        "locks", "come here to see who holds it",
                        "approvals", "give it approvers",
                        "modules", "Pin a git module")
                .forEach((page, advice) -> assertThat(
                                browser.open("stackorder/" + page).text(".jenkins-notice"))
                        .contains(advice));
        browser.open("stackorder/");
        browser.screenshot("empty");
    }

    @Test
    void theGraphIsSearchedFocusedAndWalkedByKeyboard() throws Exception {
        browser.as("ann").open(INFRA + "graph").find("#so-find").sendKeys("prod/data");
        assertThat(browser.texts(".so-node--found .so-node__name")).containsExactly("prod/database");
        assertThat(browser.texts(".so-node--found .so-node__status")).containsExactly("drifted");

        browser.find("#so-find").sendKeys(Keys.ENTER);
        browser.await("#so-found", "4 of 15 stacks");
        assertThat(browser.url()).endsWith("graph?focus=prod%2Fdata");
        assertThat(browser.texts(".so-node__name"))
                .containsExactly("prod/api", "prod/database", "prod/monitoring", "prod/network");

        browser.run("document.querySelector('.so-node--focus').focus()");
        browser.focused().sendKeys(Keys.ARROW_LEFT);
        assertThat(browser.focused().getDomAttribute("data-key")).isEqualTo("prod/network");
        browser.click(".so-filters .jenkins-button--primary");
        browser.await("h1", "prod/database");
    }

    @Test
    void listsFilterAndPageAndTheAuditLogIsExported() throws Exception {
        browser.as("ann").open(INFRA + "runs?mode=apply&limit=2");
        assertThat(browser.texts("tbody a")).containsExactly("Apply · PR #127", "Apply · PR #126");
        browser.click("[rel=next]");
        browser.await("tbody a", "Apply · PR #101");

        browser.open("stackorder/audit").find("[name=actor]").sendKeys("BOB", Keys.ENTER);
        browser.await("tbody tr:only-child", "staging/cluster, staging/workers");
        assertThat(get(
                                "ann",
                                browser.find("a[href*='audit.csv']")
                                        .getDomAttribute("href")
                                        .replaceFirst(".*/stackorder/", ""))
                        .lines())
                .hasSize(2)
                .last()
                .asString()
                .contains("\"bob\",\"apply\",\"acme/infra\"");
        assertThat(get("ann", "audit.csv?from=yesterday")).startsWith("400").contains("from must be a date");
    }

    @Test
    void aRealRunIsApprovedFollowedLiveAndUnlocked() throws Exception {
        JenkinsMonorepo monorepo =
                new JenkinsMonorepo(directory.resolve("live"), Tool.TERRAFORM, "environments: {stacks/: production}");
        monorepo.stack(
                        "vpc",
                        Repo.running("hold", monorepo.hold()),
                        Repo.resource("key", "{ open = \"<i>shown</i>\", shut = sensitive(\"hunter2\") }"))
                .stack("app", Repo.resource("app", "1"))
                .repo()
                .dependsOn("app", "vpc")
                .commit();
        WorkflowJob job = monorepo.job(jenkins, "node { code(); stackorderPlan all: true; stackorderApply() }");
        EnvironmentEntry production = new EnvironmentEntry("production");
        production.setApprovers("ann");
        RepositoryEntry entry = new RepositoryEntry(monorepo.name(), job.getName());
        entry.setTrustedJobs(job.getName());
        entry.setEnvironments(List.of(production));
        TrustConfiguration.get().setRepositories(List.of(entry));
        WorkflowRun build = job.scheduleBuild2(0).waitForStart();
        JenkinsMonorepo.awaitLog(build, "Waiting for approval of production");

        browser.as("ann")
                .open("stackorder/repos/" + monorepo.name() + "/approvals")
                .click("tbody .jenkins-button");
        browser.await("#so-head", "needs approval");
        browser.click(row("stacks/vpc") + " button");
        browser.click(row("stacks/vpc") + " details:last-child summary");
        assertThat(browser.text(row("stacks/vpc")))
                .contains("triggers_replace.open \"<i>shown</i>\"", "triggers_replace.shut (sensitive value)");
        assertThat(browser.run("return document.body.textContent").toString()).doesNotContain("hunter2");
        browser.screenshot("approval");
        assertFitsAPhone("approval");
        browser.find("#so-checkpoints [name=comment]").sendKeys("Looks right");
        browser.click("[name=approve]");
        browser.await("#so-checkpoints", "Approved by ann. Looks right");

        browser.click(row("stacks/app") + " button");
        browser.click(row("stacks/app") + " [data-dialog]");
        browser.find("#so-unlock [name=reason]").sendKeys("not today");
        browser.screenshot("unlock");
        browser.click("#so-unlock .jenkins-button--primary");
        browser.await(".jenkins-alert-success", "stacks/app is unlocked.");
        assertThat(monorepo.locks()).containsExactly("stacks/vpc");

        browser.run("window.neverReloaded = true");
        browser.click(row("stacks/vpc") + " button");
        browser.click(row("stacks/vpc") + " [data-tab=log]");
        browser.await(row("stacks/vpc") + " .so-log", "holding");
        browser.await(".so-node[data-key='stacks/vpc']", "applying");
        monorepo.write("go", "");
        browser.await("#so-head h1 + .so-badge", "failed");
        assertThat(browser.texts(".so-node__status")).containsExactly("applied", "failed");
        assertThat(browser.text(row("stacks/vpc") + " .so-log")).contains("released", "applied in");
        assertThat(browser.text(row("stacks/app"))).contains("released this run's lock");
        assertThat(browser.run("return window.neverReloaded")).isEqualTo(true);
        JenkinsMonorepo.finish(jenkins, build, Result.FAILURE);
        browser.screenshot("live");

        assertThat(browser.open(build.getUrl()).texts(".so-summary"))
                .hasSize(2)
                .first()
                .asString()
                .startsWith("Plan planned +3");
        browser.screenshot("build");
        assertThat(get("ann", "v1/audit?q=not+today")).contains("\"actor\":\"ann\",\"action\":\"unlock\"");
        assertThat(get("ann", "v1/stacks/acme%2Flive%2F%2Fstacks%2Fvpc/resources"))
                .contains("terraform_data.key", "\"action\":\"create\"");
        assertThat(get("ann", "v1/repos/acme/live/graph")).contains("\"type\":\"depends_on\"");
        assertThat(post(
                        "ann",
                        "v1/runs/" + JenkinsMonorepo.newestRun(build).spec().planRun() + "/rerun",
                        ""))
                .startsWith("409")
                .contains("did more than plan");
    }

    @Test
    void whatAUserMayNotSeeIsNotFound() throws Exception {
        // A job that merely names a repository gives its readers nothing of it.
        createOwningJob(sampleRepos.vault().repo(), "intruder", false);
        assertThat(browser.as("eve").open("stackorder/").text(".so-page"))
                .contains("acme/infra")
                .doesNotContain("acme/vault", "Unlock");
        assertThat(browser.text("#side-panel")).doesNotContain("Audit");
        assertThat(browser.open(page(sampleRepos.plan())).text(".so-page")).doesNotContain("Re-plan");
        assertThat(browser.open(page(sampleRepos.hidden())).text(".so-page"))
                .contains("Not found")
                .doesNotContain("vault");
        assertThat(browser.errors()).singleElement().asString().contains("404");

        String run = "runs/" + sampleRepos.hidden().id();
        for (String path : List.of(
                "repos/acme/vault/",
                "repos/acme/vault/graph",
                "repos/acme/vault/stack?key=keys",
                run + "/plan?stack=keys",
                run + "/?part=live",
                "audit",
                "audit.csv",
                "v1/" + run,
                "v1/audit",
                "v1/stacks/acme%2Fvault%2F%2Fkeys")) {
            assertThat(get("eve", path)).as(path).startsWith("404").doesNotContain("aws_kms_key");
            assertThat(get("admin", path)).as(path).startsWith("200");
        }
        assertThat(get("ann", "audit.jsonl")).contains("acme/infra").doesNotContain("acme/vault");
        assertThat(post("eve", "v1/unlock", "{\"repo\": \"acme/infra\", \"stacks\": [\"staging/cluster\"]}"))
                .startsWith("403 {\"code\":\"forbidden\"");
        assertThat(post("eve", "unlock?repo=acme/infra&key=staging/cluster", ""))
                .startsWith("303");
        assertThat(post("eve", "v1/runs/" + sampleRepos.plan().id() + "/rerun", ""))
                .startsWith("403");
        assertThat(post("ann", "v1/stacks/acme%2Fvault%2F%2Fkeys/unlock", "")).startsWith("404");
        assertThat(sampleRepos.infra().repo().locks()).hasSize(1);
        assertThat(get("", "v1/me")).startsWith("401 {\"code\":\"unauthorized\"");
        assertThat(get("", "")).startsWith("403").doesNotContain("acme");
    }

    @Test
    void rightsFollowAJobThatIsRenamedAndEndWithIt() throws Exception {
        String run = runOf("acme/moving", "old");
        WorkflowJob job = jenkins.createProject(WorkflowJob.class, "old");
        assertThat(get("eve", run)).startsWith("404");

        job.renameTo("moved");
        assertThat(get("eve", run)).startsWith("200");

        jenkins.createProject(WorkflowJob.class, "old");
        assertThat(get("eve", runOf("acme/moving", "old"))).startsWith("404");
        assertThat(get("eve", run)).startsWith("200");
        String beforeDeletion = runOf("acme/moving", "moved");

        job.delete();
        jenkins.createProject(WorkflowJob.class, "moved");
        assertThat(get("eve", runOf("acme/moving", "moved"))).startsWith("200");
        assertThat(get("eve", run)).startsWith("404");
        assertThat(get("eve", beforeDeletion)).startsWith("404");
    }

    @Test
    void markupInNamesAndPlansStaysText() throws Exception {
        String key = "stacks/сеть $a+%41 #?" + MARKUP;
        SampleStore samples = new SampleStore(store, "acme/markup", "markup")
                .stack(key)
                .stack("b", key)
                .graph(SampleRepositories.MAIN, Graphs.Rank.PLANNED);
        samples.changes(key, resource("replace", MARKUP, MARKUP, MARKUP, MARKUP))
                .checks(key, new Check("c", Check.Verdict.WARN, MARKUP, MARKUP, "", Instant.now()));
        Instant then = Instant.now().minus(Duration.ofDays(5));
        RunRecord plan = samples.plan(Mode.PLAN, 0, MARKUP, then);
        samples.apply(plan, then);
        RunRecord failed = samples.fails(key, MARKUP).plan(Mode.PLAN, 0, MARKUP, then);
        samples.lock(plan, key);
        store.audit().append(MARKUP, MARKUP, "acme/markup//" + key, Map.of(MARKUP, MARKUP));
        createOwningJob(samples.repo(), "markup", false);
        String repo = "stackorder/repos/acme/markup/";
        String encoded = PathTemplate.encodeSegment(key);

        browser.as("ann");
        for (String path : List.of(
                page(plan),
                page(failed),
                repo + "stacks?q=" + encoded,
                repo + "stack?key=" + encoded,
                repo + "graph?focus=" + encoded,
                "stackorder/audit?repo=acme/markup",
                repo)) {
            assertThat(browser.open(path)
                            .run("return document.querySelector('.so-page').textContent")
                            .toString())
                    .as(path)
                    .contains(MARKUP);
            assertThat(browser.run("return document.querySelectorAll('img[src=x], [onerror], .so-page script').length"))
                    .as(path)
                    .isEqualTo(0L);
        }
        browser.click("[data-dialog=so-unlock]");
        assertThat(browser.text("#so-unlock h2")).isEqualTo("Unlock " + key + "?");
        browser.find("#so-unlock [name=reason]").sendKeys("done", Keys.ENTER);
        browser.await(".jenkins-alert-success", key + " is unlocked.");
        assertThat(get("ann", "repos/acme/markup/stack?key=x" + encoded))
                .startsWith("404")
                .doesNotContain("<img src=x");
        assertThat(get("ann", "v1/runs/" + plan.id() + "/stacks/" + encoded + "/plan"))
                .startsWith("200 " + MARKUP);
    }

    @Test
    void thePolicyIsEnforced() throws Exception {
        browser.as("ann").open("stackorder/locks");
        browser.run(
                "const s = document.createElement('script'); s.text = 'window.ran = true'; document.body.append(s)");

        assertThat(browser.run("return window.ran === true")).isEqualTo(false);
        assertThat(browser.errors()).singleElement().asString().contains("Content Security Policy");
    }

    @Test
    void metricsAreBehindTheirPermission() throws Exception {
        assertThat(get("admin", "metrics"))
                .startsWith("200")
                .contains("stackorder_drifted_stacks 1\n", "stackorder_build_info{commit=");
        assertThat(get("ann", "metrics")).startsWith("403").contains("Stackorder/Metrics");
        assertThat(get("", "metrics")).startsWith("401");
    }
}
