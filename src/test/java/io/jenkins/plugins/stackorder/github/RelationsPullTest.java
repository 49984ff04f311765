package io.jenkins.plugins.stackorder.github;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.engine.Worker;
import io.jenkins.plugins.stackorder.github.standin.FakePull;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Removals and moved states in pull requests, with the real tool. */
class RelationsPullTest extends RigTestBase {
    private RunRecord run(FakePull pull) throws Exception {
        Worker worker = rig.start(pull);
        while (!worker.run().status().isOver()) {
            worker.rest(worker.tick() ? 0 : 50);
        }
        rig.settle();
        return worker.run();
    }

    private void apply(FakePull pull) throws Exception {
        assertThat(ask(pull)).isEmpty();
        assertThat(run(pull).status()).isEqualTo(RunStatus.APPLIED);
    }

    /** The block stays, so that its provisioner notes the destruction. */
    private String none(String name) {
        return scene.thing(name).replaceFirst("\\{", "{\n  count = 0");
    }

    private void deploy(Map<String, String> files) throws Exception {
        rig.main().push();
        FakePull pull = scene.open("first", files);
        run(pull);
        apply(pull);
        pull.merge(scene.bob);
        rig.desk.hint(pull.number());
        rig.settle();
    }

    @Test
    void aFormerReaderLetsGoBeforeItsUpstreamDestroys() throws Exception {
        Map<String, String> files = new HashMap<>(stack("dns"));
        files.putAll(scene.stack("mail", scene.reads("dns"), scene.thing("mail")));
        deploy(files);
        FakePull pull =
                scene.open("retire", Map.of("stacks/dns/main.tf", none("dns"), "stacks/mail/main.tf", none("mail")));
        run(pull);

        assertThat(Scene.sticky(pull)).contains("stacks/dns is applied after stacks/mail");
        apply(pull);
        assertThat(scene.log()).endsWith("destroyed mail", "destroyed dns");
    }

    @Test
    void aStateIsNotSharedButMayBeTakenOver() throws Exception {
        rig.main().write(scene.stack("old", "")).push();
        String heir = scene.backend("old") + scene.thing("heir");

        assertThat(ask(rig.planned("share", Map.of("stacks/heir/main.tf", heir))))
                .contains("stacks/heir shares the state", "stacks/old");
        assertThat(ask(rig.planned("take", Map.of("stacks/heir/main.tf", heir, "stacks/old/backend.tf", ""))))
                .isEmpty();
    }

    @Test
    void aRenamedStackNeedsItsResourcesAndThenHoldsBothStates() throws Exception {
        deploy(stack("dns"));
        scene.repo
                .on("rename")
                .by(scene.ann)
                .delete("stacks/dns/main.tf")
                .delete("stacks/dns/backend.tf")
                .write(scene.stack("zones", scene.thing("dns")))
                .push();
        FakePull rename = scene.repo.open(scene.ann, "rename");
        run(rename);
        assertThat(ask(rename)).contains("stacks/zones has the code of stacks/dns", "dns.tfstate", "zones.tfstate");

        Files.copy(scene.file("dns.tfstate"), scene.file("zones.tfstate"));
        scene.repo
                .on("rename")
                .by(scene.ann)
                .write(Map.of("stacks/zones/more.tf", scene.thing("more")))
                .push();
        run(rename);
        apply(rename);
        FakePull other = scene.open("other", Map.of("stacks/dns/extra.tf", scene.thing("extra")));
        run(other);

        assertThat(ask(other)).contains("Locked by", "stacks/zones");
        assertThat(scene.log()).containsExactly("made dns", "made more");
    }
}
