package io.jenkins.plugins.stackorder.jenkins.github;

import static io.jenkins.plugins.stackorder.github.Scene.GATE;
import static io.jenkins.plugins.stackorder.github.Scene.check;
import static io.jenkins.plugins.stackorder.github.Scene.comment;
import static io.jenkins.plugins.stackorder.github.Scene.sticky;
import static io.jenkins.plugins.stackorder.testing.Policies.holding;
import static org.assertj.core.api.Assertions.assertThat;

import hudson.model.Result;
import io.jenkins.plugins.stackorder.control.DriftEntry;
import io.jenkins.plugins.stackorder.control.DriftLog;
import io.jenkins.plugins.stackorder.github.Scene;
import io.jenkins.plugins.stackorder.github.standin.FakePull;
import io.jenkins.plugins.stackorder.github.standin.FakePush;
import io.jenkins.plugins.stackorder.modules.Catalogue;
import io.jenkins.plugins.stackorder.run.Drift;
import io.jenkins.plugins.stackorder.testing.Policies;
import io.jenkins.plugins.stackorder.testing.Repo;
import io.jenkins.plugins.stackorder.testing.Shell;
import io.jenkins.plugins.stackorder.tool.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.jvnet.hudson.test.junit.jupiter.WithJenkins;

/** With the real conftest, checkov and terragrunt. Only Infracost is a script that prints its documented JSON. */
@WithJenkins
class DriftAndGatesTest extends PullRequestTestBase {
    private static final String ALSO_DRIFT = "node('tf') { checkout scm; stackorder(); stackorderDrift() }";

    private FakePush withConftest(String... config) {
        return main("gates: {conftest: enforced}", String.join("\n", config)).write("policy/rules.rego", Policies.REGO);
    }

    private String issue() {
        return scene.repo.issues().stream()
                .map(issue -> (issue.isOpen() ? "open: " : "closed: ") + issue.title() + "\n" + issue.body()
                        + issue.comments())
                .collect(Collectors.joining("\n"));
    }

    private DriftLog log() {
        return new DriftLog(stage.records());
    }

    private void terraform(Path directory, Map<String, String> variables, String... arguments) {
        Map<String, String> environment = Shell.environment(directory);
        environment.putAll(variables);
        Shell.run(
                directory,
                environment,
                Stream.concat(Stream.of("terraform"), Stream.of(arguments)).toList());
    }

    @Test
    void theScheduleChecksAStackWithNoTriggerInTheJenkinsfileAndGatesItsPlan() throws Exception {
        scene.app.grant("issues", "write");
        connect(withConftest().write(scene.stack("a", holding("x", "\"forbidden\""))), Stage.HEAD);
        github.webhooks().switchOff();
        withConftest("drift: {schedule: '* * * * *', open_issue: true}").push();
        PollingConfiguration.get().setPollSeconds(1);

        stage.expect(
                this::issue,
                "open: Drift detected in stacks/a",
                "### Code that was never applied",
                "**fail** `conftest`",
                "has the input forbidden");

        assertThat(stage.log("main", 2, Result.SUCCESS))
                .contains(
                        "Started by drift.schedule: check stacks/a",
                        "code that was never applied; fails the check conftest");
        DriftEntry entry = log().latest().get("stacks/a");
        assertThat(entry.sha()).isEqualTo(scene.repo.sha("main"));
        assertThat(entry.failedChecks()).containsExactly("conftest");
        assertThat(issue()).contains(jenkins.getURL() + "stackorder/runs/" + entry.run() + "/");
        assertThat(stage.locks()).isEmpty();
        assertThat(scene.file("a.tfstate")).doesNotExist();
    }

    @Test
    void anIssueTellsAChangeOutsideFromNewCodeAndClosesWhenTheStackIsClean() throws Exception {
        scene.app.grant("issues", "write");
        Path settings = Files.writeString(
                scene.file("settings.tfrc"),
                "provider_installation {\n  filesystem_mirror {\n    path = \"%s\"\n  }\n}\n"
                        .formatted(Objects.requireNonNull(
                                System.getenv("STACKORDER_TEST_PROVIDERS"), "bin/test sets this")));
        Map<String, String> variables = Map.of("TF_CLI_CONFIG_FILE", settings.toString());
        String file = "resource \"local_file\" \"motd\" {\n  filename = \"%s\"\n  content  = \"hello\"\n}\n"
                .formatted(scene.file("motd"));
        Path byHand = Files.createDirectories(scene.file("by-hand"));
        Files.writeString(byHand.resolve("main.tf"), scene.backend("a") + file);
        terraform(byHand, variables, "init");
        terraform(byHand, variables, "apply", "-auto-approve");
        Files.writeString(scene.file("motd"), "changed by hand");

        connect(
                main("drift: {open_issue: true}", "env: {TF_CLI_CONFIG_FILE: '" + settings + "'}")
                        .write("Jenkinsfile", ALSO_DRIFT)
                        .write(scene.stack("a", file)),
                Stage.HEAD);
        assertThat(stage.expect(this::issue, "open:", "### Changed outside Terraform", "- `local_file.motd`"))
                .doesNotContain("never applied");

        scene.repo.on("main").write("stacks/a/new.tf", holding("x", "1")).push();
        stage.expect(
                this::issue,
                "open:",
                "### Changed outside Terraform",
                "### Code that was never applied",
                "- `terraform_data.x`");

        Files.writeString(scene.file("motd"), "hello");
        scene.repo.on("main").delete("stacks/a/new.tf").push();
        stage.expect(this::issue, "closed:", "agrees with its code again");
        assertThat(scene.repo.issues()).hasSize(1);
        assertThat(log().history("stacks/a"))
                .extracting(DriftEntry::kind)
                .containsExactly(Drift.Kind.CLEAN, Drift.Kind.BOTH, Drift.Kind.OUTSIDE);
    }

    @Test
    void aStackThatAnOpenPullRequestHasAppliedHasNotDriftedAndItsOwnChecksDoNotCount() throws Exception {
        scene.app.grant("issues", "write");
        connect(
                main("drift: {open_issue: true}")
                        .write("Jenkinsfile", ALSO_DRIFT)
                        .write(scene.stack("a", "")),
                Stage.HEAD);
        FakePull pull = planned("change", Map.of("stacks/a/main.tf", scene.thing("a")));
        assertThat(stage.log("PR-1", 1, Result.SUCCESS)).contains("Drift in 1 stack", "stay out of the drift history");
        apply(pull);
        stage.finished("PR-1", 2);

        stage.project.getItem("main").scheduleBuild2(0);

        assertThat(stage.log("main", 2, Result.SUCCESS)).contains("applied by PR #1, which is not merged");
        assertThat(log().history("stacks/a"))
                .extracting(DriftEntry::kind)
                .containsExactly(Drift.Kind.PULL_REQUEST, Drift.Kind.CLEAN);
        assertThat(scene.repo.issues()).isEmpty();
    }

    @Test
    void aPullRequestCannotWeakenConftestAndItsFindingsFoldAwayOnceFixed() throws Exception {
        connect(withConftest(), Stage.MERGE);
        Map<String, String> files =
                new HashMap<>(scene.stack("a", holding("x", "sensitive(join(\"-\", [\"forbidden\", \"fruit\"]))")));
        files.putAll(Map.of(
                "stackorder.yaml",
                Scene.config("gates: {conftest: 'off'}"),
                "policy/rules.rego",
                Policies.LENIENT_REGO,
                "conftest.toml",
                "combine = true\n",
                "Jenkinsfile",
                "node('tf') { checkout scm; withEnv(['CONFTEST_COMBINE=true']) { stackorder() } }"));
        FakePull pull = planned("change", files);

        stage.expect(() -> check(pull, "stackorder/conftest: stacks/a"), "failure: 1 violation");
        stage.expect(() -> check(pull, GATE), "failure: A check fails on 1 stack");
        stage.expect(
                () -> sticky(pull),
                "**fail** `conftest` on `stacks/a`",
                "<details open>",
                "terraform_data.x has the input ***");
        assertThat(sticky(pull)).contains("changes to them count once it is merged");
        refusal(pull, scene.bob, "stacks/a fails the check conftest");
        assertThat(stage.log("PR-1", 1, Result.SUCCESS))
                .contains("has the input ***")
                .doesNotContain("forbidden-fruit");
        assertThat(github.requests()).noneMatch(request -> request.body().contains("forbidden-fruit"));

        pull.change().write("stacks/a/main.tf", holding("x", "\"fine\"")).push();
        assertThat(stage.expect(() -> sticky(pull), "<details><summary>1 check passed</summary>"))
                .doesNotContain("<details open>");
        stage.expect(() -> check(pull, GATE), "1 stack to apply");
    }

    @Test
    void checkovHeedsNoSkipOfThePullRequest() throws Exception {
        connect(
                main("gates: {checkov: {mode: enforced, policies: [checks]}}")
                        .write("checks/open.yaml", Policies.CHECKOV),
                Stage.HEAD);
        Map<String, String> files = new HashMap<>(scene.stack(
                "a",
                "resource \"terraform_data\" \"door\" {\n  #checkov:skip=CKV2_ACME_1:trust me\n  input = \"open\"\n}\n",
                holding("window", "\"shut\"")));
        files.putAll(Map.of(
                ".checkov.yaml", "skip-check: [CKV2_ACME_1]\n",
                "stacks/a/.checkov.yaml", "skip-check: [CKV2_ACME_1]\n",
                "Jenkinsfile",
                        "node('tf') { checkout scm; withEnv(['CKV_SKIP_CHECK=CKV2_ACME_1']) { stackorder() } }"));
        FakePull pull = planned("change", files);

        stage.expect(() -> check(pull, "stackorder/checkov: stacks/a"), "failure: 1 finding, 1 check passed");
        stage.expect(() -> sticky(pull), "CKV2_ACME_1 terraform_data.door: Nothing may be open");
        refusal(pull, scene.bob, "stacks/a fails the check checkov");
    }

    @Test
    void advisoryFindingsAndCostAreShownAndStopNothing() throws Exception {
        Path infracost = Files.writeString(
                Files.createDirectories(scene.file("bin")).resolve("infracost"), Policies.infracost());
        assertThat(infracost.toFile().setExecutable(true)).isTrue();
        connect(
                main("gates: {conftest: advisory, infracost: {currency: EUR, max_monthly_increase: 100}}")
                        .write("policy/rules.rego", Policies.REGO)
                        .write(
                                "Jenkinsfile",
                                "node('tf') { checkout scm; withEnv(['PATH+COST=" + scene.file("bin")
                                        + "']) { stackorder() } }"),
                Stage.HEAD);
        Map<String, String> files = new HashMap<>(scene.stack("a", holding("x", "\"large\"")));
        files.putAll(scene.stack("b", holding("x", "\"forbidden\"")));
        FakePull pull = planned("change", files);

        stage.expect(
                () -> sticky(pull),
                "**Cost**: +312.50 EUR a month, to 1,312.50 EUR",
                "- `stacks/a`: +300.00 EUR a month, to 1,300.00 EUR\n- `stacks/b`: +12.50 EUR a month",
                "**warn** `conftest` on `stacks/b`",
                "2 other checks passed");
        stage.expect(() -> check(pull, "stackorder/infracost: stacks/a"), "neutral: +300.00 EUR", "by 100 at most");
        apply(pull);
    }

    @Test
    void anEnforcedGateWhoseToolCrashesFailsAndTheJenkinsfileCannotAnswerForIt() throws Exception {
        connect(withConftest().write("policy/broken.rego", "package main\n\ndeny contains {{\n"), Stage.HEAD);
        Map<String, String> files = new HashMap<>(stack("a"));
        files.put("Jenkinsfile", """
                node('tf') {
                  checkout scm
                  def plan = stackorder()
                  stackorderCheck run: plan.id, stack: 'stacks/a', name: 'naming', status: 'pass'
                  stackorderCheck run: plan.id, stack: 'stacks/a', name: 'conftest', status: 'pass'
                }
                """);
        FakePull pull = planned("change", files);

        assertThat(stage.log("PR-1", 1, Result.FAILURE))
                .contains("rego_parse_error", "belongs to the gate of that name");
        stage.expect(() -> check(pull, "stackorder/naming: stacks/a"), "success");
        stage.expect(() -> check(pull, "stackorder/conftest: stacks/a"), "failure: it could not judge the plan");
        refusal(pull, scene.bob, "stacks/a fails the check conftest");
        assertThat(scene.log()).isEmpty();
    }

    @Test
    void theDestructionOfAProtectedResourceIsRefused() throws Exception {
        Path byHand = Files.createDirectories(scene.file("by-hand"));
        Files.writeString(byHand.resolve("main.tf"), scene.backend("db") + scene.thing("db"));
        terraform(byHand, Map.of(), "init");
        terraform(byHand, Map.of(), "apply", "-auto-approve");
        connect(
                main("gates: {conftest: enforced, protect: {types: [terraform_*]}}")
                        .write("policy/rules.rego", Policies.REGO)
                        .write(stack("db")),
                Stage.HEAD);
        scene.repo
                .on("remove")
                .by(scene.ann)
                .delete("stacks")
                .write("stackorder.yaml", Scene.config())
                .push();
        FakePull pull = scene.repo.open(scene.ann, "remove");
        stage.expect(() -> sticky(pull), "its resources live on");

        pull.comment(scene.bob, "stackorder destroy stacks/db");

        stage.expect(
                () -> sticky(pull),
                "**fail** `protect`",
                "terraform_data.db would be destroyed (type terraform_*)",
                "1 other check passed");
        refusal(pull, scene.bob, "stacks/db fails the check protect");
        assertThat(scene.log()).containsExactly("made db");
    }

    @Test
    void terragruntUnitsArePlannedAndAppliedInOrderAndAPlanThatIsMadeAgainIsGatedAgain() throws Exception {
        String root = """
                remote_state {
                  backend  = "local"
                  generate = { path = "backend.tf", if_exists = "overwrite" }
                  config   = { path = "%s/${path_relative_to_include()}.tfstate" }
                }
                """.formatted(scene.file("states"));
        connect(
                withConftest("terragrunt: {root: live}")
                        .write("live/root.hcl", root)
                        .write("policy/ids.rego", """
                                package ids

                                deny contains "the last unit holds an id" if {
                                    regex.match("^last-[0-9a-f-]{36}$", input.resource_changes[_].change.after.input)
                                }
                                """)
                        .write(
                                "modules/link/main.tf",
                                "variable \"text\" {}\n" + holding("x", "var.text")
                                        + Repo.output("id", "terraform_data.x.id")),
                Stage.HEAD);
        String unit =
                "include \"root\" {\n  path = find_in_parent_folders(\"root.hcl\")\n}\nterraform {\n  source = \"../../modules/link\"\n}\n";
        String needs =
                "dependency \"up\" {\n  config_path = \"../%s\"\n}\ninputs = { text = \"%s-${dependency.up.outputs.id}\" }\n";
        FakePull pull = planned(
                "change",
                Map.of(
                        "live/a/terragrunt.hcl", unit + "inputs = { text = \"first\" }\n",
                        "live/b/terragrunt.hcl", unit + needs.formatted("a", "after"),
                        "live/c/terragrunt.hcl", unit + needs.formatted("b", "last")));
        stage.expect(() -> check(pull, "stackorder/conftest: live/a"), "success");
        stage.expect(() -> check(pull, GATE), "3 stacks to apply");

        pull.comment(scene.bob, "stackorder apply");

        stage.expect(
                () -> comment(pull, APPLY_COMMENT),
                "2 of 3 stacks done",
                "**fail** `conftest` on `live/c`",
                "FAIL ids: the last unit holds an id");
        stage.expect(() -> check(pull, "stackorder/conftest: live/c"), "failure: 1 violation");
        stage.expect(() -> check(pull, GATE), "failure: A check fails on 1 stack");
        String first = Json.MAPPER
                .readTree(scene.file("states/a.tfstate").toFile())
                .at("/outputs/id/value")
                .asText();
        assertThat(scene.file("states/b.tfstate")).content().contains("after-" + first);
        assertThat(scene.file("states/c.tfstate")).doesNotExist();
    }

    @Test
    void aPushedTagBecomesAVersionOfAModule() throws Exception {
        connect(
                main().write(scene.stack(
                        "a",
                        "module \"m\" {\n  source = \"git::" + scene.repo.cloneUrl()
                                + "//modules/m?ref=v1.0.0\"\n}\n")),
                Stage.HEAD);
        Supplier<String> modules = () -> {
            try {
                return Json.MAPPER.writeValueAsString(Catalogue.read(List.of(stage.records())));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
        stage.expect(modules, "\"stack_key\":\"stacks/a\",\"ref\":\"v1.0.0\",\"behind\":null");

        scene.repo.tag(scene.ann, "v1.2.0", "A release");

        stage.expect(modules, "\"latest\":\"v1.2.0\"", "\"behind\":1");
    }
}
