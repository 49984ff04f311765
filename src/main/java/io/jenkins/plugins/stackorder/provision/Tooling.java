package io.jenkins.plugins.stackorder.provision;

import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.deployment.Provisioner;
import io.jenkins.plugins.stackorder.deployment.Stage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** One kind of provisioner other than Terraform, whose steps every job knows. */
interface Tooling {
    static Tooling of(Provisioner.Type type) {
        return switch (type) {
            case ANSIBLE -> new AnsibleTooling();
            case HELM -> new HelmTooling();
            case COMPOSE -> new ComposeTooling();
            case SCRIPT -> new ScriptTooling();
            default -> throw new IllegalArgumentException(type + " has no tooling");
        };
    }

    /** The programs that a type needs besides Terraform or OpenTofu, by the type's name. */
    static List<String> programs(String type) {
        return switch (type) {
            case "ansible" -> List.of("ansible-playbook");
            case "helm" -> List.of("helm");
            case "compose" -> List.of("docker");
            default -> List.of();
        };
    }

    /** Why it has nothing to do in this job, or empty. Else it has written the files and set the variables that it needs. */
    String furnish(Bench bench) throws IOException;

    /** Adds its commands for a step. */
    void write(Bench bench, Stage.Step step, Steps steps) throws IOException;

    /** Reads what its {@code plan} step left. */
    Preview preview(Path job, WorkOrder order) throws IOException;

    /** The outputs that its {@code apply} step left. */
    default Map<String, JsonNode> outputs(Path job) throws IOException {
        return Map.of();
    }
}
