package io.jenkins.plugins.stackorder.pullrequest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.jenkins.plugins.stackorder.engine.Worker;
import io.jenkins.plugins.stackorder.environment.CheckpointApprovals;
import io.jenkins.plugins.stackorder.environment.JenkinsUser;
import io.jenkins.plugins.stackorder.lifecycle.UnappliedChanges;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.testing.DeploymentBuilder;
import io.jenkins.plugins.stackorder.testing.FetchedWorkspace;
import io.jenkins.plugins.stackorder.testing.Repo;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Pull requests that change deployments, with real stages. */
class DeploymentPullTest extends PullRequestServiceTestBase {
    private static final String GATE =
            "gates: [{name: release, type: approval, scope: [second], approvers: {c: {type: user, value: cat}}}]";

    private DeploymentBuilder shop(String size) {
        String log = " >>'" + scenario.file("log") + "'";
        return new DeploymentBuilder()
                .script("first", "", "echo id=$$ >\"$STACKORDER_OUTPUTS\"; echo first $size" + log)
                .file("first/destroy.sh", "echo undo first" + log)
                .script("second", "", "echo second ${id:+with an id}" + log)
                .file("second/destroy.sh", "echo undo second ${id:+with an id}" + log)
                .environment("variables: [{key: size, store: constant, value: " + size + "}]");
    }

    private static RunRecord work(Worker worker, Predicate<RunRecord> until) throws Exception {
        while (!worker.run().status().isOver() && !until.test(worker.run())) {
            Thread.sleep(worker.tick() ? 0 : 10);
        }
        return worker.run();
    }

    private RunRecord build(FakePull pull) throws Exception {
        RunRecord run = work(fixture.start(pull), never -> false);
        fixture.tickUntilIdle();
        return run;
    }

    @Test
    void aChangedLayerIsPreviewedAndAppliedBehindTheDefaultBranchsGates() throws Exception {
        fixture.main("apply: {require_approvals: 1}")
                .write(shop("small").spec(GATE).files())
                .write("other.yaml", DeploymentBuilder.document("environment", "other", List.of("properties: {}")))
                .write(
                        "deploy/other.yaml",
                        DeploymentBuilder.document(
                                "deployment",
                                "other",
                                List.of("workspace: {name: shop, file: workspace.yaml}", "environments: [other.yaml]")))
                .push();
        // It also takes the gate out.
        FakePull pull = scenario.open("larger", shop("large").files());
        assertThat(build(pull).byKey())
                .containsOnlyKeys(DeploymentBuilder.FILE + ":first", DeploymentBuilder.FILE + ":second");
        assertThat(PullRequestScenario.stickyComment(pull))
                .contains("Runs first/apply.sh")
                .doesNotContain("other.yaml");
        assertThat(PullRequestScenario.check(pull, PullRequestScenario.MERGE_GATE))
                .doesNotStartWith("success");
        assertThat(requestApply(pull)).contains("has 0 of 1 required approvals");

        pull.approve(scenario.cat);
        assertThat(requestApply(pull)).isEmpty();
        Worker worker = fixture.start(pull);
        RunRecord held = work(worker, run -> run.stacks().get(1).message().startsWith("Waiting for approval"));
        assertThat(scenario.log()).containsExactly("first large");

        CheckpointApprovals approvals = new CheckpointApprovals(fixture.records);
        String gate = DeploymentBuilder.FILE + "#release";
        assertThatThrownBy(() -> approvals.decide(
                        held.id(), gate, new JenkinsUser("bob", "bob", "bob"::equals), id -> false, true, ""))
                .hasMessageContaining("bob is not an approver");
        approvals.decide(held.id(), gate, new JenkinsUser("cat", "cat", "cat"::equals), id -> false, true, "");
        assertThat(work(worker, never -> false).status()).isEqualTo(RunStatus.APPLIED);
        fixture.tickUntilIdle();
        assertThat(scenario.log()).containsExactly("first large", "second with an id");
        assertThat(PullRequestScenario.check(pull, PullRequestScenario.MERGE_GATE))
                .startsWith("success");
    }

    @Test
    void aRemovedDeploymentIsDestroyedOnlyOnRequestAndInReverse() throws Exception {
        fixture.main().push();
        FakePull added = scenario.open(
                "add", shop("small").spec("locking: {enabled: true}").files());
        build(added);
        requestApply(added);
        assertThat(build(added).status()).isEqualTo(RunStatus.APPLIED);
        added.merge(scenario.bob);
        fixture.service.onPullRequestEvent(added.number());
        fixture.tickUntilIdle();

        scenario.repo
                .on("remove")
                .by(scenario.ann)
                .delete(DeploymentBuilder.FILE)
                .push();
        FakePull removal = scenario.repo.open(scenario.ann, "remove");
        assertThat(build(removal).spec().removed()).hasSize(2);
        fixture.command(removal, scenario.bob, "stackorder destroy " + DeploymentBuilder.FILE + ":*");
        assertThat(build(removal).stacks()).allMatch(StackRecord::hasChanges).hasSize(2);
        requestApply(removal);
        assertThat(build(removal).status()).isEqualTo(RunStatus.APPLIED);
        assertThat(scenario.log())
                .containsExactly("first small", "second with an id", "undo second with an id", "undo first");
    }

    @Test
    void aChangeThatBreaksALayerCannotBeMerged() throws Exception {
        fixture.main().write(shop("small").files()).push();
        FakePull pull = scenario.open("broken", Map.of("qa.yaml", "spec: ["));
        assertThat(build(pull).stack(DeploymentBuilder.FILE).message()).contains("qa.yaml:1");
        assertThat(PullRequestScenario.check(pull, PullRequestScenario.MERGE_GATE))
                .doesNotStartWith("success");
    }

    @Test
    void theControllerRunsNoScriptOfAPullRequestAndFetchesNothing() throws Exception {
        AtomicInteger fetches = new AtomicInteger();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            fetches.incrementAndGet();
            exchange.sendResponseHeaders(404, -1);
            exchange.close();
        });
        server.start();
        try {
            Map<String, String> files = shop("small").files();
            fixture.main().write(files).push();
            String layers =
                    "qa.yaml, {name: made, source: {type: script, source_path: make.sh}}, {name: far, source: {type: gitops,"
                            + " repository: 'http://127.0.0.1:%d/far.git', source_path: far.yaml}}"
                                    .formatted(server.getAddress().getPort());
            FakePull pull = scenario.open(
                    "layers",
                    Map.of(
                            DeploymentBuilder.FILE,
                            files.get(DeploymentBuilder.FILE).replace("qa.yaml", layers),
                            "make.sh",
                            "echo made >>'" + scenario.file("log") + "'; echo 'spec: {}'"));

            Worker worker = fixture.start(pull);
            fixture.tickUntilIdle();
            assertThat(worker.run().byKey()).hasSize(2);
            assertThat(scenario.log()).isEmpty();
            assertThat(fetches).hasValue(0);

            assertThat(work(worker, never -> false).stacks().get(0).message()).contains("cannot be fetched");
            assertThat(scenario.log()).contains("made");
            assertThat(fetches).hasPositiveValue();
        } finally {
            server.stop(0);
        }
    }

    @Test
    void aPreviewGetsNoSecretAndNoSensitiveOutputAndTheApplyGetsBoth() throws Exception {
        String log = " >>'" + scenario.file("log") + "'";
        DeploymentBuilder shop = new DeploymentBuilder()
                .script(
                        "first",
                        "secrets: [token, open]",
                        "echo _key=made-words >\"$STACKORDER_OUTPUTS\"; echo apply $token" + log)
                .file("first/plan.sh", "echo plan $token $open ${HOME:-unset}" + log)
                .script("second", "secrets: [_key]", "echo apply $_key" + log)
                .file("second/plan.sh", "echo plan $_key" + log + "; [ \"$_key\" != known-after-apply.invalid ]")
                .environment(
                        "secrets: [{key: token, store: environment, value: HOME}, {key: open, store: constant, value: plain}]");
        fixture.main().push();
        FakePull pull = scenario.open("add", shop.files());
        build(pull);
        assertThat(scenario.log()).containsExactly("plan known-after-apply.invalid plain unset", "plan");
        requestApply(pull);
        assertThat(build(pull).status()).isEqualTo(RunStatus.APPLIED);
        assertThat(scenario.log()).last().isEqualTo("apply made-words");
        assertThat(scenario.log()).anyMatch(line -> line.startsWith("apply /"));

        fixture.command(pull, scenario.bob, "stackorder plan " + DeploymentBuilder.FILE + ":second");
        StackRecord second = build(pull).stack(DeploymentBuilder.FILE + ":second");
        assertThat(scenario.log()).last().isEqualTo("plan known-after-apply.invalid");
        assertThat(second.status()).isEqualTo(StackStatus.DEFERRED);
        assertThat(second.message()).contains("output/deploy/shop.yaml:first/_key", "planSecrets");
    }

    @Test
    void stagesThatFollowFromAFetchedWorkspaceAreHeldToMainAsAnyOthers() throws Exception {
        FetchedWorkspace far = new FetchedWorkspace(scenario.file("far"), scenario.file("net.tfstate"));
        Map<String, String> files = far.deployment(
                scenario.file("log"), "environments: [" + far.layer("production", "main", "production.yaml") + "]");
        fixture.main().write(files).push();
        FakePull pull = scenario.open("code", Map.of("net/more.tf", Repo.resource("more", "1")));
        RunRecord planned = build(pull);
        assertThat(planned.stacks())
                .map(StackRecord::key)
                .containsExactly(DeploymentBuilder.FILE + ":net", DeploymentBuilder.FILE + ":app");
        assertThat(planned.stacks().get(0).spec().stateId()).endsWith("net.tfstate");
        assertThat(PullRequestScenario.check(pull, PullRequestScenario.MERGE_GATE))
                .endsWith("2 stacks to apply");

        assertThat(requestApply(pull)).isEmpty();
        assertThat(build(pull).status()).isEqualTo(RunStatus.APPLIED);
        assertThat(scenario.log()).containsExactly("workspace/fetched");
        assertThat(PullRequestScenario.check(pull, PullRequestScenario.MERGE_GATE))
                .startsWith("success");

        FakePull behind = scenario.open("behind", Map.of("app/notes.txt", "", "loose/main.tf", ""));
        build(behind);
        assertThat(PullRequestScenario.stickyComment(behind)).contains("no stack accounts for loose/main.tf");
        pull.merge(scenario.bob);
        fixture.service.onPullRequestEvent(pull.number());
        fixture.tickUntilIdle();
        assertThat(fixture.records.locks()).isEmpty();
        assertThat(new UnappliedChanges(fixture.records).read().changes()).isEmpty();
        assertThat(requestApply(behind)).contains("The plan is stale");
    }

    @Test
    void terraformIsPreviewedWithoutItsSecretAndWaitsForTheApplyIfItsBackendNeedsOne() throws Exception {
        String backend = "terraform, backend: {type: local, configuration: {path: '%s'}}";
        DeploymentBuilder shop = new DeploymentBuilder()
                .stage("db", backend.formatted(scenario.file("db.tfstate")), "secrets: [place]")
                .file("db/main.tf", "variable \"place\" {}\n", Repo.resource("db", "var.place"))
                .stage("app", backend.formatted("${secret:place}/app.tfstate"), "")
                .file("app/main.tf", Repo.resource("app", "1"))
                .environment("secrets: [{key: place, store: environment, value: HOME}]");
        fixture.main().push();
        FakePull pull = scenario.open("add", shop.files());
        assertThat(build(pull).stacks())
                .map(StackRecord::status)
                .containsExactly(StackStatus.PLANNED, StackStatus.DEFERRED);
        assertThat(PullRequestScenario.stickyComment(pull))
                .contains("(known after apply)", "does not get environment/HOME");

        assertThat(requestApply(pull)).isEmpty();
        assertThat(build(pull).stacks())
                .map(StackRecord::status)
                .containsExactly(StackStatus.APPLIED, StackStatus.CHANGED);
        assertThat(requestApply(pull)).isEmpty();
        assertThat(build(pull).status()).isEqualTo(RunStatus.APPLIED);
        assertThat(scenario.file("db.tfstate")).content().doesNotContain("invalid");
    }
}
