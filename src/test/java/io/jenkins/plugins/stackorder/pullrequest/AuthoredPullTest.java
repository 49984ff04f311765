package io.jenkins.plugins.stackorder.pullrequest;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePush;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Who decides the managed config of a pull request. */
class AuthoredPullTest extends PullRequestServiceTestBase {
    private static final String CONFIG =
            "backend: {script: {source: local, data: {path: platform/backend.py}}}\nmodule_mappings: {thing: {source: {source: local, data: {path: modules/thing}}}}\n";

    private static String backend(String bucket) {
        return "def config(**c): return {'type': 's3', 'bucket': '" + bucket + "'}\n";
    }

    private static String app(String size) {
        return "name: app\ncomponents: {a: {type: thing, properties: {size: " + size + "}}}\n";
    }

    private FakePush platform() {
        return fixture.main()
                .write("stacksmith-config.yaml", CONFIG)
                .write("platform/backend.py", backend("first"))
                .write("modules/thing/main.tf", "variable \"size\" {}\n")
                .write("app/stack.yaml", app("1"));
    }

    private FakePush owned() {
        return platform().write("CODEOWNERS", "/stacksmith-config.yaml @cat\n/platform/ @cat\n/app/ @bob\n");
    }

    private static String state(RunRecord run) {
        return run.stack("app").spec().stateId();
    }

    @Test
    void aBranchThatIsBehindIsPlannedAndAppliedWithTheDefaultBranchsConfig() throws Exception {
        owned().push();
        FakePull pull = scenario.open("feature", Map.of("app/stack.yaml", app("2")));
        scenario.repo.on("main").write("platform/backend.py", backend("second")).push();

        assertThat(state(fixture.build(pull))).isEqualTo("s3://second/app/terraform.tfstate");
        assertThat(PullRequestScenario.stickyComment(pull))
                .contains("backend.py as on main")
                .doesNotContain("changes the managed config", "that this plan lacks");

        scenario.repo.on("main").write("platform/backend.py", backend("third")).push();
        assertThat(requestApply(pull)).contains("The plan is stale");
        assertThat(state(fixture.build(pull))).isEqualTo("s3://third/app/terraform.tfstate");
        assertThat(requestApply(pull)).isEmpty();
        RunRecord applied = fixture.build(pull);
        assertThat(applied.status()).isEqualTo(RunStatus.APPLIED);
        assertThat(applied.spec().policy().replacedFiles()).containsValue(backend("third"));
    }

    @Test
    void environmentsThatAHookGivesOneStateAreNotApplied() throws Exception {
        platform()
                .write("web/stack.yaml", "name: web\ncomponents: {a: {type: thing, properties: {size: 1}}}\n")
                .write("web/common/stacksmith.yaml", "stacks: [{source: local, data: {path: ../stack.yaml}}]")
                .write("web/environments/prod.yaml", "vars: []")
                .push();

        assertThat(requestApply(fixture.planned("dev", Map.of("web/environments/dev.yaml", "vars: []"))))
                .contains("dev.yaml shares the state s3://first/web/terraform.tfstate", "prod.yaml");
    }

    @Test
    void operationsTakeNoOptionsOfTheirStackAndAreDestroyedWithIt() throws Exception {
        platform()
                .write(
                        "stacksmith-config.yaml",
                        CONFIG + "operations: {note: {runner: local, trigger: after_apply, command: [echo]}}")
                .write("app/stack.yaml", app("1") + "operations: {tell: {use: note}}")
                .push();
        FakePull pull = fixture.planned("feature", Map.of("README.md", "Retire the app"));

        fixture.command(pull, scenario.bob, "stackorder plan app* --replace module.a.b.c");
        assertThat(fixture.build(pull).stacks())
                .extracting(stack -> stack.key() + " " + stack.options().arguments())
                .containsExactly("app [-replace=module.a.b.c]", "app:operations []");

        assertThat(fixture.command(pull, scenario.bob, "stackorder destroy app"))
                .isEmpty();
        assertThat(fixture.build(pull).stacks())
                .extracting(stack -> stack.key() + " " + stack.options().arguments())
                .containsExactly("app:operations [-destroy]", "app [-destroy]");
    }

    @Test
    void aPlanIsStaleOnceTheDefaultBranchChangesAFileThatAHookMayRead() throws Exception {
        platform()
                .write(
                        "platform/backend.py",
                        "def config(**c): return {'type': 's3', 'bucket': open('bucket.txt').read()}")
                .write("bucket.txt", "first")
                .push();
        FakePull pull = fixture.planned("feature", Map.of("app/stack.yaml", app("2")));

        scenario.repo.on("main").write("bucket.txt", "second").push();

        assertThat(requestApply(pull)).contains("The plan is stale");
    }

    @Test
    void aChangeOfAScriptIsPlannedWithItSaysSoAndNeedsItsOwners() throws Exception {
        owned().push();
        FakePull pull = scenario.open("feature", Map.of("platform/backend.py", backend("mine")));

        assertThat(state(fixture.build(pull))).isEqualTo("s3://mine/app/terraform.tfstate");
        assertThat(PullRequestScenario.stickyComment(pull))
                .contains("changes the managed config, and is planned with its own version");
        pull.approve(scenario.bob);
        assertThat(requestApply(pull)).contains("none of its code owners has approved", "cat");
        pull.approve(scenario.cat);
        assertThat(requestApply(pull)).isEmpty();
    }

    @Test
    void aConfigOfTheStacksOwnNeedsTheOwnersOfTheOneThatItReplaces() throws Exception {
        owned().push();
        String own = "backend: {inline: \"" + backend("mine").strip()
                + "\"}\nmodule_mappings: {thing: {source: {source: local, data: {path: ../modules/thing}}}}";
        FakePull pull = fixture.planned(
                "feature",
                Map.of(
                        "app/mine.yaml",
                        own,
                        "app/stacksmith.yaml",
                        "configs: [{source: local, data: {path: mine.yaml}}]"));
        FakePull fresh =
                fixture.planned("fresh", Map.of("new/stacksmith-config.yaml", own, "new/stack.yaml", "name: fresh"));

        for (FakePull each : List.of(pull, fresh)) {
            each.approve(scenario.bob);
            assertThat(requestApply(each)).contains("none of its code owners has approved", "cat");
        }
    }

    @Test
    void withoutCodeOwnersAChangeOfTheConfigNeedsOneApproval() throws Exception {
        platform().push();
        FakePull pull = fixture.planned("feature", Map.of("platform/backend.py", backend("mine")));
        assertThat(requestApply(pull)).contains("which has no code owner");
        pull.approve(scenario.bob);
        assertThat(requestApply(pull)).isEmpty();
    }

    @Test
    void aSharedFileThatChangesNoCodeAndAForeignStackFileHoldUpNoMerge() throws Exception {
        fixture.main().write(stack("a")).push();
        assertThat(PullRequestScenario.check(
                        fixture.planned("swarm", Map.of("docker/stack.yaml", "services: {}")),
                        PullRequestScenario.MERGE_GATE))
                .startsWith("success");
        owned().push();
        assertThat(PullRequestScenario.check(
                        fixture.planned("remark", Map.of("stacksmith-config.yaml", "# A remark.\n" + CONFIG)),
                        PullRequestScenario.MERGE_GATE))
                .startsWith("success");
    }
}
