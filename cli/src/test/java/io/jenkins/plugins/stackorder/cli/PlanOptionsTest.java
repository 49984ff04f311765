package io.jenkins.plugins.stackorder.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.testing.Repo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PlanOptionsTest extends CliTestBase {
    private static final String ODD = "terraform_data.each[\"it's a, $(b) \\\"c\\\"\"]";

    private static String upstream(String version) {
        return """
                resource "terraform_data" "each" {
                  for_each = toset(["plain", "it's a, $(b) \\"c\\""])
                }
                resource "terraform_data" "other" {
                  input = "%s"
                }
                """.formatted(version)
                + Repo.resource("main", version)
                + Repo.output("id", "terraform_data.main.id")
                + Repo.output("other", "terraform_data.other.input");
    }

    @ParameterizedTest
    @EnumSource(Tool.class)
    void replacesTargetsAndRefreshesThroughLaterPlans(Tool tool) {
        open(tool, "apply: {from_plan: false}")
                .stack("a", upstream("1"))
                .stack(
                        "b",
                        Repo.reads("a"),
                        Repo.resource("main", "[%s, %s]".formatted(Repo.from("a", "id"), Repo.from("a", "other"))))
                .commit();
        cli.deployAll();

        Cli.Result replace =
                cli.json("plan", "--stack", "stacks/a", "--replace", ODD).exits(ExitCode.OK);
        assertThat(replace.stack("a").at("/options/replace/0").asText()).isEqualTo(ODD);
        assertThat(replace.stack("a").path("partial").asBoolean()).isFalse();
        assertThat(cli.apply().exits(ExitCode.OK).addresses("a", "replaced")).containsExactly(ODD);

        repo.stack("a", upstream("2")).commit();
        Cli.Result target = cli.run("plan", "--stack", "stacks/*", "--target", "terraform_data.main")
                .exits(ExitCode.OK);
        assertThat(target.out())
                .contains(
                        "stacks/a: 1 to replace, 1 output (partial plan)",
                        "stacks/b: 1 to replace (partial plan)",
                        "Planned with -target=terraform_data.main",
                        "look-ahead");
        assertThat(cli.apply().exits(ExitCode.OK).json().path("partial").asBoolean())
                .isTrue();

        assertThat(cli.json("plan", "--stack", "stacks/a", "--refresh-only")
                        .exits(ExitCode.OK)
                        .stack("a")
                        .path("partial")
                        .asBoolean())
                .isTrue();
        assertThat(cli.apply().exits(ExitCode.OK).addresses("a", "changed")).isEmpty();

        Cli.Result rest = cli.json("plan", "--base", "HEAD").exits(ExitCode.OK);
        assertThat(rest.stack("a").path("reasons").toString()).contains("unapplied");
        assertThat(rest.addresses("a", "changed")).containsExactly("terraform_data.other");
    }

    @Test
    void aWrongAddressOrStackGivesOneMessageAndNoPlan() {
        open().stack("a", upstream("1")).commit();
        assertThat(cli.json("plan", "--stack", "stacks/a", "--target", "terraform_data.mian")
                        .exits(ExitCode.ERROR)
                        .error("a"))
                .startsWith("The target terraform_data.mian names nothing in this stack.");
        cli.apply().exits(ExitCode.REFUSED);
        assertThat(cli.json("plan", "--stack", "stacks/a", "--replace", "terraform_data.mian")
                        .exits(ExitCode.ERROR)
                        .error("a"))
                .isEqualTo(
                        "There is no terraform_data.mian to replace in this stack. Did you mean terraform_data.main?");
        assertThat(cli.json("plan", "--stack", "stacks/a", "--replace", "terraform_data.each")
                        .error("a"))
                .contains("has instances", "terraform_data.each[\"plain\"]");
        assertThat(cli.run("plan", "--stack", "stacks/a", "--replace", "terraform_data.each[plain]")
                        .onlyMessage(ExitCode.ERROR))
                .contains("is not the address", "with the quotes");
        assertThat(cli.run("plan", "--stack", "stacks/b", "--target", "a.b").onlyMessage(ExitCode.ERROR))
                .contains("There is no stack");
        assertThat(cli.run("plan", "--target", "a.b").onlyMessage(ExitCode.ERROR))
                .contains("--stack");
        assertThat(repo.state("a")).isEmpty();
    }

    @Test
    void globsAndEnvironmentsSelect() {
        open().stack("a", Repo.resource("a", "1"))
                .stack("b", Repo.resource("b", "1"))
                .write("stacks/a/.stackorder.yaml", "environment: staging\n")
                .write("stacks/b/.stackorder.yaml", "environment: production\n")
                .commit();
        assertThat(cli.run("plan", "--stack", "stack/*").onlyMessage(ExitCode.ERROR))
                .contains("matches no stack", "stacks/a");
        assertThat(cli.run("plan", "--environment", "prod").onlyMessage(ExitCode.ERROR))
                .contains("Name one of production, staging.");
        assertThat(cli.json("plan", "--environment", "staging").statuses()).isEqualTo("a planned");
        assertThat(cli.json("plan", "--stack", "stacks/{a,b}").statuses()).isEqualTo("a planned, b planned");
        assertThat(cli.apply("--environment", "staging").statuses()).isEqualTo("a applied, b skipped");
        assertThat(cli.apply("--stack", "stacks/*").statuses()).isEqualTo("a skipped, b applied");
    }
}
