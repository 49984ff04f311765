package io.jenkins.plugins.stackorder.jenkins.github;

import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.MERGE_GATE;
import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.check;
import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.stickyComment;
import static org.assertj.core.api.Assertions.assertThat;

import hudson.model.Result;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.jenkins.StackorderConfiguration;
import io.jenkins.plugins.stackorder.lifecycle.CrossRepoDependencies;
import io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.store.AuditLog;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.testing.Repo;
import io.jenkins.plugins.stackorder.testing.Shell;
import io.jenkins.plugins.stackorder.testing.Slow;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.jvnet.hudson.test.junit.jupiter.WithJenkins;

@WithJenkins
@Slow
class TerragruntAndRepositoriesTest extends PullRequestTestBase {
    private String unit(String more) {
        return """
                terraform {
                  source = "../../modules/link"
                }
                remote_state {
                  backend  = "local"
                  generate = { path = "backend.tf", if_exists = "overwrite" }
                  config   = { path = "%s/${basename(get_terragrunt_dir())}.tfstate" }
                }
                %s
                """.formatted(scenario.file(""), more);
    }

    @Test
    void anApplyOfUnitsHasTheirDependentsInAnotherRepositoryPlanned() throws Exception {
        connect(
                main("propagate: {cross_repo: plan}\ngates: {checkov: off}")
                        .write(
                                "projects.yml",
                                "terragrunt: {root: live}\nsteps:\n  post_plan:\n    - {name: Naming, run: 'true'}\n")
                        .write(
                                "modules/link/main.tf",
                                "variable \"after\" { default = \"\" }\n"
                                        + Repo.resource("link", "var.after")
                                        + Repo.output("id", "terraform_data.link.id")),
                MultibranchFixture.MERGE);
        PullRequestScenario other = scenario.sibling("apps");
        other.repo
                .on("main")
                .write("Jenkinsfile", MultibranchFixture.PLAIN_JENKINSFILE)
                .write("stackorder.yaml", PullRequestScenario.config())
                .write(other.stack(
                        "shop",
                        other.reads("vpc"),
                        other.loggingResource("shop"),
                        Repo.output("vpc", Repo.from("vpc", "id"))))
                .write("stacks/shop/.stackorder.yaml", "depends_on: [" + scenario.repo.fullName() + "//live/vpc]\n")
                .write(other.stack("unrelated", other.loggingResource("unrelated")))
                .push();
        MultibranchFixture apps = new MultibranchFixture(
                jenkins, github, other, MultibranchFixture.app(github, other), MultibranchFixture.MERGE);
        Shell.await("the dependent is known", this::isTied);

        FakePull pull = planned(
                "units",
                Map.of(
                        "Jenkinsfile",
                        "node('tf') { checkout scm; echo \"External: ${stackorderScan(all: true).external}\"; stackorder() }",
                        "live/vpc/terragrunt.hcl",
                        unit(""),
                        "live/dns/terragrunt.hcl",
                        unit("dependency \"vpc\" {\n  config_path = \"../vpc\"\n}\n"
                                + "inputs = { after = md5(dependency.vpc.outputs.id) }")));
        fixture.expect(() -> stickyComment(pull), "planned (look-ahead)", "1 stack of other repositories");
        fixture.expect(() -> check(pull, "stackorder/naming: live/dns"), "success");
        assertThat(fixture.log("PR-1", 1, Result.SUCCESS))
                .contains("External: [" + other.repo.fullName() + "//stacks/shop]");

        // A hash of a stand-in differs from the real one, so without force live/dns would stop for review.
        pull.comment(scenario.bob, "tfpr apply --force");
        fixture.expect(() -> check(pull, MERGE_GATE), "success: Everything is applied");

        String id = Json.MAPPER
                .readTree(scenario.file("vpc.tfstate").toFile())
                .at("/outputs/id/value")
                .asText();
        assertThat(apps.log("main", 2, Result.SUCCESS)).contains("stacks/shop", id);
        RunRecord run = apps.records().runs().newest(any -> true).orElseThrow();
        assertThat(run.mode()).isEqualTo(Mode.PLAN);
        assertThat(run.spec().origin().trigger()).isEqualTo(Trigger.PUSH);
        assertThat(run.spec().source().sha()).isEqualTo(other.repo.sha("main"));
        assertThat(run.stacks()).extracting(StackRecord::key).containsExactly("stacks/shop");
        assertThat(scenario.log()).isEmpty();
        assertThat(fixture.records().audit().newest(100))
                .filteredOn(entry -> entry.action().equals("cross_repo_plan"))
                .extracting(AuditLog.Entry::target)
                .containsExactly(other.repo.fullName());
        apps.close();

        pull.merge(scenario.ann);
        scenario.repo.on("remove").by(scenario.ann).delete("live/dns").push();
        FakePull removal = scenario.repo.open(scenario.ann, "remove");
        fixture.expect(() -> stickyComment(removal), "`stackorder destroy live/dns`");
        removal.comment(scenario.bob, "stackorder destroy live/dns");
        fixture.expect(() -> stickyComment(removal), "1 to destroy");
        apply(removal);
        assertThat(Json.MAPPER.readTree(scenario.file("dns.tfstate").toFile()).path("resources"))
                .isEmpty();
    }

    private boolean isTied() {
        try {
            return !CrossRepoDependencies.dependents(
                            StackorderConfiguration.get().store(),
                            scenario.repo.fullName(),
                            List.of("live/vpc"),
                            any -> true)
                    .isEmpty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
