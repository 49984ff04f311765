package io.jenkins.plugins.stackorder.pullrequest;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.run.RunStatus;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Removals and moved states in pull requests, with the real tool. */
class RelationsPullTest extends PullRequestServiceTestBase {
    private void apply(FakePull pull) throws Exception {
        assertThat(requestApply(pull)).isEmpty();
        assertThat(fixture.buildWithTool(pull).status()).isEqualTo(RunStatus.APPLIED);
    }

    /** The block stays, so that its provisioner notes the destruction. */
    private String none(String name) {
        return scenario.loggingResource(name).replaceFirst("\\{", "{\n  count = 0");
    }

    private void deploy(Map<String, String> files) throws Exception {
        fixture.main().push();
        FakePull pull = scenario.open("first", files);
        fixture.buildWithTool(pull);
        apply(pull);
        pull.merge(scenario.bob);
        fixture.service.onPullRequestEvent(pull.number());
        fixture.tickUntilIdle();
    }

    @Test
    void aFormerReaderLetsGoBeforeItsUpstreamDestroys() throws Exception {
        Map<String, String> files = new HashMap<>(stack("dns"));
        files.putAll(scenario.stack("mail", scenario.reads("dns"), scenario.loggingResource("mail")));
        deploy(files);
        FakePull pull =
                scenario.open("retire", Map.of("stacks/dns/main.tf", none("dns"), "stacks/mail/main.tf", none("mail")));
        fixture.buildWithTool(pull);

        assertThat(PullRequestScenario.stickyComment(pull)).contains("stacks/dns is applied after stacks/mail");
        apply(pull);
        assertThat(scenario.log()).endsWith("destroyed mail", "destroyed dns");
    }

    @Test
    void aStateIsNotSharedButMayBeTakenOver() throws Exception {
        fixture.main().write(scenario.stack("old", "")).push();
        String heir = scenario.backend("old") + scenario.loggingResource("heir");

        assertThat(requestApply(fixture.planned("share", Map.of("stacks/heir/main.tf", heir))))
                .contains("stacks/heir shares the state", "stacks/old");
        assertThat(requestApply(
                        fixture.planned("take", Map.of("stacks/heir/main.tf", heir, "stacks/old/backend.tf", ""))))
                .isEmpty();
    }

    @Test
    void aRenamedStackNeedsItsResourcesAndThenHoldsBothStates() throws Exception {
        deploy(stack("dns"));
        scenario.repo
                .on("rename")
                .by(scenario.ann)
                .delete("stacks/dns/main.tf")
                .delete("stacks/dns/backend.tf")
                .write(scenario.stack("zones", scenario.loggingResource("dns")))
                .push();
        FakePull rename = scenario.repo.open(scenario.ann, "rename");
        fixture.buildWithTool(rename);
        assertThat(requestApply(rename))
                .contains("stacks/zones has the code of stacks/dns", "dns.tfstate", "zones.tfstate");

        Files.copy(scenario.file("dns.tfstate"), scenario.file("zones.tfstate"));
        scenario.repo
                .on("rename")
                .by(scenario.ann)
                .write(Map.of("stacks/zones/more.tf", scenario.loggingResource("more")))
                .push();
        fixture.buildWithTool(rename);
        apply(rename);
        FakePull other = scenario.open("other", Map.of("stacks/dns/extra.tf", scenario.loggingResource("extra")));
        fixture.buildWithTool(other);

        assertThat(requestApply(other)).contains("Locked by", "stacks/zones");
        assertThat(scenario.log()).containsExactly("made dns", "made more");
    }
}
