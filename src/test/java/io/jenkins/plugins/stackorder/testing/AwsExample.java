package io.jenkins.plugins.stackorder.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** {@code examples/aws}, applied to moto. */
public final class AwsExample {
    /** Moto needs this to know AWS's own policies. */
    public static final Map<String, String> MOTO =
            Map.of("HOME", System.getProperty("user.home"), "MOTO_IAM_LOAD_MANAGED_POLICIES", "true");

    private static final ObjectMapper JSON = new ObjectMapper();

    private final JsonNode state;

    /** @param settings a CLI configuration whose mirror has the AWS provider */
    public AwsExample(Path directory, Path settings, int motoPort, String repository) throws IOException {
        Files.createDirectories(directory);
        for (String file : List.of("main.tf", "variables.tf", "outputs.tf", "production.tfvars")) {
            Files.copy(Path.of("examples/aws", file), directory.resolve(file));
        }
        String moto = "http://127.0.0.1:" + motoPort;
        Map<String, String> environment = Shell.environment(directory);
        // With the proxy, a request that missed the endpoint would still end at moto.
        environment.putAll(Map.of(
                "TF_CLI_CONFIG_FILE",
                settings.toString(),
                "AWS_ENDPOINT_URL",
                moto,
                "HTTPS_PROXY",
                moto,
                "AWS_REGION",
                "us-east-1",
                "AWS_ACCESS_KEY_ID",
                "administrator",
                "AWS_SECRET_ACCESS_KEY",
                "administrator"));
        Shell.run(directory, environment, List.of("terraform", "init"));
        Shell.run(
                directory,
                environment,
                List.of(
                        "terraform",
                        "apply",
                        "-auto-approve",
                        "-var-file=production.tfvars",
                        "-var=repository=" + repository));
        state = JSON.readTree(directory.resolve("terraform.tfstate").toFile());
    }

    /** As YAML. */
    public String identities() {
        return state.at("/outputs/identities/value").asText();
    }

    /** @param role "plan" or "apply" */
    public List<String> trusted(String role, String key) throws IOException {
        JsonNode values = policy("aws_iam_role", role, "assume_role_policy")
                .at("/Statement/0/Condition/StringEquals")
                .path(key);
        return (values.isArray() ? values.valueStream() : Stream.of(values))
                .map(JsonNode::asText)
                .toList();
    }

    /** The objects that the role may put into the states' bucket. */
    public List<String> writable(String role) throws IOException {
        return policy("aws_iam_role_policy", role, "policy")
                .path("Statement")
                .valueStream()
                .filter(statement -> statement.path("Action").toString().contains("s3:PutObject"))
                .map(statement -> statement.path("Resource").asText())
                .toList();
    }

    private JsonNode policy(String type, String role, String attribute) throws IOException {
        return JSON.readTree(state.path("resources")
                .valueStream()
                .filter(resource -> resource.path("type").asText().equals(type))
                .flatMap(resource -> resource.path("instances").valueStream())
                .filter(instance -> instance.path("index_key").asText().equals(role))
                .findFirst()
                .orElseThrow()
                .at("/attributes/" + attribute)
                .asText());
    }
}
