package io.jenkins.plugins.stackorder.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.testing.Repo;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever happens to a workspace between plan and apply, the apply does what it would in one fresh clone. */
class SealPropertyTest extends SealTestBase {
    private enum Disturbance {
        OTHER_BRANCH_PLANNED,
        SCRIPT_EDITED,
        SCRIPT_DELETED,
        VAR_FILE_EDITED,
        CODE_ADDED,
        BUILD_RUN_AGAIN,
        CLEANED,
        MODULE_MOVED,
        OTHER_CLONE
    }

    private Repo module;

    static IntStream seeds() {
        return IntStream.rangeClosed(1, Integer.getInteger("stackorder.seeds", 4));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void theOutcomeIsThatOfOneFreshClone(int seed) throws IOException {
        Random random = new Random(seed * 104729L);
        openSealed(Tool.values()[seed % 2], "apply: {from_plan: " + (seed % 4 < 2) + "}");
        module = gitModule("module", "reviewed");
        stack(
                "app",
                "variable \"label\" {}\n",
                archive("\"${var.stage} ${var.label} ${file(\"code.txt\")}\"", "build/app.zip"),
                deploys("${var.stage}.zip", "cat build/app.zip"),
                deploys("${var.stage}", "sh deploy.sh").replace("\"deploy\"", "\"script\""));
        stack("library", "module \"m\" {\n  source = \"" + sourceOf(module) + "\"\n}\n");
        instances("app")
                .hook(
                        "pre-plan",
                        "[ -z \"$STACKORDER_INSTANCE\" ] || { mkdir -p stacks/app/build; (echo $STACKORDER_INSTANCE; cat stacks/app/code.txt) >stacks/app/build/hooked; }");
        write("reviewed").commit();
        build("reviewed");
        cli.planAll();

        List<Disturbance> drawn = Stream.of(Disturbance.values())
                .filter(any -> random.nextInt(5) < 2)
                .toList();
        drawn.forEach(this::disturb);
        String work = repo.git("status", "--porcelain") + repo.git("diff");
        (drawn.contains(Disturbance.OTHER_CLONE) ? inNewClone() : cli).apply().exits(0);

        for (String stage : List.of("dev", "prod")) {
            assertThat(deployedZip(stage + ".zip")).as("%s", drawn).isEqualTo(stage + " reviewed reviewed\n");
            assertThat(deployed(stage).lines())
                    .as("%s", drawn)
                    .containsExactly("reviewed", stage, "reviewed", "reviewed");
            assertThat(repo.read("../app-" + stage + ".tfstate")).doesNotContain("unreviewed");
        }
        assertThat(deployed("module")).as("%s", drawn).isEqualTo("reviewed");
        assertThat(repo.git("status", "--porcelain") + repo.git("diff")).isEqualTo(work);
    }

    private Repo write(String version) {
        return repo.write("stacks/app/code.txt", version + "\n")
                .write("stacks/app/terraform.tfvars", "label = \"" + version + "\"\n")
                .write("stacks/app/deploy.sh", "echo " + version + "; cat build/hooked ../../dist/built");
    }

    private void build(String version) {
        repo.write("dist/built", version + "\n");
    }

    private void disturb(Disturbance disturbance) {
        switch (disturbance) {
            case OTHER_BRANCH_PLANNED -> {
                repo.git("checkout", "-qb", "other");
                write("unreviewed").commit();
                cli.planAll();
                repo.git("checkout", "-q", "main");
            }
            case SCRIPT_EDITED -> repo.write("stacks/app/deploy.sh", "echo unreviewed");
            case SCRIPT_DELETED -> repo.git("rm", "-qf", "stacks/app/deploy.sh");
            case VAR_FILE_EDITED -> repo.write("stacks/app/terraform.tfvars", "label = \"unreviewed\"\n");
            case CODE_ADDED -> repo.write("stacks/app/more.tf", Repo.resource("unreviewed", "1"));
            case BUILD_RUN_AGAIN -> build("unreviewed");
            case CLEANED -> repo.git("clean", "-qffdX");
            case MODULE_MOVED -> publish(module, "unreviewed");
            default -> {}
        }
    }
}
