package io.jenkins.plugins.stackorder.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.support.Sha256;
import io.jenkins.plugins.stackorder.testing.HttpBackend;
import io.jenkins.plugins.stackorder.testing.Policies;
import io.jenkins.plugins.stackorder.testing.Repo;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Groups, other causes and reused plans, with the real tool. */
class ReviewTest extends CliTestBase {
    private static String input(String name, String value) {
        return "resource \"terraform_data\" \"%s\" {\n  input = %s\n}\n".formatted(name, value);
    }

    private void branch() {
        repo.commit().git("checkout", "-qb", "feature");
    }

    private void policyOnMain(String rules) {
        repo.git("checkout", "-q", "main");
        repo.write("policy/rules.rego", rules).commit().git("checkout", "-q", "feature");
    }

    private Cli.Result push() {
        repo.commit();
        return cli.json("plan", "--base", "main");
    }

    private static List<String> reused(Cli.Result plan) {
        return plan.json()
                .path("stacks")
                .valueStream()
                .filter(stack -> stack.path("reused").asBoolean())
                .map(stack -> stack.path("key").asText().replace("stacks/", ""))
                .toList();
    }

    @Test
    void likePlansAreShownOnceAndReusedOnesAreApplied() {
        open();
        branch();
        for (String name : List.of("a", "b", "c")) {
            repo.stack(name, input("x", "\"" + name + (name.equals("c") ? "-large\"" : "-small\"")));
        }
        repo.commit();
        assertThat(cli.run("plan", "--base", "main").exits(ExitCode.OK).out())
                .containsSubsequence(
                        "=== stacks/c: 1 to add ===",
                        "is \"c-large\", unlike \"a-small\" in 2 other stacks",
                        "=== stacks/a and 1 more stack: 1 to add in each ===",
                        "\"a-small\" in stacks/a, \"b-small\" in stacks/b")
                .doesNotContain("=== stacks/b");

        repo.stack("c", input("x", "\"c-small\""));
        Cli.Result second = push().exits(ExitCode.OK);

        assertThat(reused(second)).containsExactly("a", "b");
        assertThat(second.stack("a").path("plan_age_seconds").isNumber()).isTrue();
        assertThat(second.json().path("groups")).hasToString("[{\"stacks\":[\"stacks/a\",\"stacks/b\",\"stacks/c\"]}]");
        repo.commit();
        assertThat(cli.run("plan", "--base", "main").out())
                .contains("3 plans reused", "=== stacks/a and 2 more", "reused, ");
        assertThat(cli.apply().exits(ExitCode.OK).statuses()).isEqualTo("a applied, b applied, c applied");
        assertThat(repo.state("b")).contains("b-small");
        assertThat(reused(push())).isEmpty();
    }

    @Test
    void aPlanIsMadeAgainWhenAnythingThatItUsedDiffers() {
        open().write(".gitignore", ".terraform/\n*.tfstate*\n*.built\n").write("../outside.txt", "one");
        branch();
        Repo module = new Repo(temp.resolve("module"), Tool.TERRAFORM)
                .write("main.tf", input("x", "1"))
                .commit();
        repo.stack("built", input("x", "file(\"${path.module}/${\"app\"}.built\")"))
                .write("stacks/built/app.built", "one");
        repo.stack("outside", input("x", "file(\"" + temp.resolve("outside.txt") + "\")"));
        repo.stack(
                "variable",
                "variable \"key\" { default = \"" + temp.resolve("outside.txt") + "\" }\n",
                input("x", "file(var.key)"));
        repo.stack("remote", "module \"m\" {\n  source = \"git::file://" + module.root() + "?ref=main\"\n}\n");
        push().exits(ExitCode.OK);
        assertThat(reused(push())).containsExactly("built", "outside", "remote", "variable");

        repo.write("stacks/built/app.built", "two").write("../outside.txt", "two");
        module.write("main.tf", input("x", "2")).commit();

        Cli.Result changed = push().exits(ExitCode.OK);
        assertThat(reused(changed)).isEmpty();
        assertThat(changed.err())
                .contains("stacks/built, stacks/outside, stacks/variable: a file differs", "branch or tag has moved");
    }

    @Test
    void aPlanIsFreshWhenAskedForAfterARefusalAndUnderOtherCredentials() throws IOException {
        open();
        branch();
        repo.stack("a", input("x", "1"));
        cli.with("AWS_SECRET_ACCESS_KEY", "first-secret");
        push().exits(ExitCode.OK);
        cli.with("BUILD_NUMBER", "2");
        assertThat(reused(push())).containsExactly("a");
        assertThat(reused(cli.json("plan", "--base", "main"))).isEmpty();
        repo.commit();
        assertThat(reused(cli.json("plan", "--base", "main", "--stack", "stacks/a")))
                .isEmpty();

        cli.with("AWS_SECRET_ACCESS_KEY", "second-secret");
        assertThat(push().err()).contains("Not reusing the plan of stacks/a: AWS_SECRET_ACCESS_KEY differs.");
        assertNotInStore(Sha256.of("second-secret".getBytes(StandardCharsets.UTF_8)));

        repo.git("checkout", "-q", "main");
        repo.stack("a", input("y", "1")).commit().git("checkout", "-q", "feature");
        cli.apply().exits(ExitCode.REFUSED);
        assertThat(reused(push())).isEmpty();
    }

    @Test
    void aReaderKeepsItsPlanWhileItsUpstreamsValuesStayAndIsCheckedUnderThePresentPolicy() {
        open("gates: {conftest: enforced}").write("policy/rules.rego", Policies.LENIENT_REGO);
        branch();
        repo.stack("up", input("x", "1"), Repo.output("v", "\"one\""))
                .stack("down", Repo.reads("up"), input("x", Repo.from("up", "v")), input("y", "\"forbidden\""));
        push().exits(ExitCode.OK);

        policyOnMain(Policies.REGO);
        repo.stack("up", input("x", "2"), Repo.output("v", "\"one\""));
        Cli.Result sameValue = push().exits(ExitCode.REFUSED);
        assertThat(reused(sameValue)).containsExactly("down");
        assertThat(sameValue.stack("down").at("/checks/0/status").asText()).isEqualTo("fail");

        policyOnMain(Policies.LENIENT_REGO);
        repo.stack("up", input("x", "2"), Repo.output("v", "\"two\""));
        assertThat(reused(push())).isEmpty();
        assertThat(reused(push().exits(ExitCode.OK))).containsExactly("up", "down");
        cli.apply().exits(ExitCode.OK);
        assertThat(repo.state("down")).contains("two");
    }

    @Test
    void aPlanIsMadeAgainWhenSomebodyElseHasWrittenAStateThatItUsed() throws IOException {
        try (HttpBackend backend = new HttpBackend()) {
            open();
            branch();
            repo.write("stacks/own/main.tf", backend.block(), Repo.output("v", "1"))
                    .write("stackorder.yaml", "stacks:\n  backends: [local, http]\n")
                    .stack("local", Repo.output("v", "1"))
                    .stack(
                            "reader",
                            "data \"terraform_remote_state\" \"up\" {\n  backend = \"http\"\n  config = { address = \"%s\" }\n}\n"
                                    .formatted(backend.address() + "/unknown"),
                            input("x", Repo.from("up", "v")));
            backend.write(state(1));
            push().exits(ExitCode.OK);
            assertThat(reused(push())).containsExactly("local", "own", "reader");

            backend.write(state(2));
            repo.write("stacks/local/terraform.tfstate", state(2));
            Cli.Result written = push().exits(ExitCode.OK);

            assertThat(reused(written)).isEmpty();
            assertThat(written.err())
                    .contains(
                            "stacks/local: its state, or one that it reads, differs",
                            "[stacks/own] Not reusing its plan: its state differs",
                            "[stacks/reader] Not reusing its plan: a state that it reads differs");
        }
    }

    private static String state(int serial) {
        return """
                {"version": 4, "serial": %1$d, "lineage": "one", "outputs": {"v": {"value": %1$d, "type": "number"}}}
                """.formatted(serial);
    }

    @Test
    void driftAndUnappliedWorkAreLabelledAndAReusedPlanIsHeldToTheState() {
        String file = "resource \"local_file\" \"%1$s\" {\n  filename = \"../../../%1$s\"\n  content = \"%2$s\"\n}\n";
        open().stack("a", file.formatted("hand", "one"), file.formatted("both", "one"))
                .commit();
        repo.write(
                "../settings.tfrc",
                "provider_installation {\n  filesystem_mirror { path = \"" + System.getenv("STACKORDER_TEST_PROVIDERS")
                        + "\" }\n}\n");
        cli.with("TF_CLI_CONFIG_FILE", temp.resolve("settings.tfrc").toString());
        cli.deployAll();
        repo.write("stacks/a/others.tf", input("others", "1"), input("follows", "local_file.both.content"));
        branch();
        repo.stack("a", file.formatted("hand", "one"), file.formatted("both", "two"));
        repo.write("../hand", "by hand").write("../both", "by hand");

        JsonNode causes = push().exits(ExitCode.OK).stack("a").path("other_causes");

        assertThat(causes)
                .hasToString("{\"undone\":[\"local_file.both\",\"local_file.hand\"],\"drift\":[\"local_file.hand\"],"
                        + "\"unapplied\":[\"terraform_data.others\"]}");
        repo.commit();
        assertThat(cli.run("plan", "--base", "main").out())
                .contains(
                        "WARNING: the apply undoes what was changed by hand",
                        "local_file.hand (drift)",
                        "1 plan reused");

        repo.write("stacks/a/terraform.tfstate", repo.state("a").replaceFirst("\"serial\": ", "\"serial\": 9"));
        assertThat(cli.apply().error("a")).contains("stale");
        assertThat(reused(push())).isEmpty();
    }
}
