package io.jenkins.plugins.stackorder.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.testing.Repo;
import org.junit.jupiter.api.Test;

class PromotionTest extends CliTestBase {
    @Test
    void productionWaitsForStagingAlsoWhenItIsPlannedByItself() {
        open(
                        Tool.TOFU,
                        "promotion: [staging, production]",
                        "environments: {stacks/stg: staging, stacks/prod: production}")
                .stack("prod", traces("prod"))
                .stack("stg", Repo.running("once", "test -e ../../../mended"))
                .commit();
        cli.planAll();
        assertThat(cli.apply().exits(1).statuses()).isEqualTo("stg failed, prod blocked");
        cli.run("plan", "--stack", "stacks/prod");
        assertThat(cli.apply().onlyMessage(3)).contains("stacks/prod must come after stacks/stg");

        repo.write("../mended", "");
        cli.run("plan", "--stack", "stacks/stg");
        cli.apply().exits(0);
        cli.run("destroy", "stacks/stg").exits(0);
        cli.run("plan", "--stack", "stacks/prod");
        assertThat(cli.apply().exits(0).statuses()).isEqualTo("prod applied");
    }
}
