package io.jenkins.plugins.stackorder.job;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.support.FileOutput;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A stack's backend as {@code init} recorded it, which is enough to reach its state without its code. It can hold secrets.
 *
 * @param variables the stack's {@code env} for applies
 */
@Restricted(NoExternalUse.class)
public record SavedBackend(
        String type, JsonNode config, String workspace, Tool tool, String toolVersion, Map<String, String> variables) {
    private static final long LARGEST_RECORD = 1024 * 1024;
    private static final String OUTPUT = "output";

    /** Empty for a local backend, which only its own machine can reach. */
    static Optional<SavedBackend> of(Path root, Job job) throws IOException {
        return job.backend().type().equals("local")
                ? Optional.empty()
                : recorded(root, job)
                        .filter(found ->
                                !found.type().equals("local") && found.config().isObject());
    }

    /** A local one too, as code without a backend has. Empty if the record cannot be read. */
    public static Optional<SavedBackend> recorded(Path root, Job job) throws IOException {
        Path file = job.toolDirectory(root).resolve(job.dataDirectory()).resolve("terraform.tfstate");
        if (file.toFile().length() > LARGEST_RECORD) {
            return Optional.empty();
        }
        try {
            JsonNode backend = Files.isRegularFile(file)
                    ? Json.MAPPER.readTree(Files.readAllBytes(file)).path("backend")
                    : Json.MAPPER.missingNode();
            String workspace = job.stack().workspace().isEmpty()
                    ? job.toolEnvironment().get("TF_WORKSPACE")
                    : job.stack().workspace();
            return Optional.of(new SavedBackend(
                    backend.path("type").asText("local"),
                    withoutNulls(backend.path("config")),
                    workspace,
                    job.stack().tool(),
                    job.stack().toolVersion(),
                    job.stack().env().getOrDefault(Mode.APPLY, Map.of())));
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
    }

    private static JsonNode withoutNulls(JsonNode value) {
        if (value instanceof ObjectNode object) {
            object.removeIf(JsonNode::isNull);
        }
        value.forEach(SavedBackend::withoutNulls);
        return value;
    }

    /** The values that no message may show. */
    public List<String> secrets() {
        Map<String, String> named = new HashMap<>(variables);
        config.forEachEntry((name, value) -> named.put(name, value.asText()));
        return Redactor.secretsOf(named);
    }

    /** Writes code that has only this backend, and an empty {@code no-providers} for its {@code init}. */
    public void writeCode(Path directory) throws IOException {
        Json.write(
                directory.resolve("backend.tf.json"),
                Map.of(
                        "terraform",
                        type.equals("cloud") ? Map.of(type, config) : Map.of("backend", Map.of(type, config))));
        Files.createDirectories(directory.resolve("no-providers"));
    }

    /**
     * Writes that code, and a script that runs a command of the tool on it.
     *
     * @param directory has the {@link JobCredentials}, if there are any
     */
    public void writeScript(Path directory, String program, List<String> command) throws IOException {
        writeCode(directory);
        Map<String, String> all = new TreeMap<>(variables);
        all.putAll(Map.of(
                "TF_DATA_DIR",
                ".terraform",
                "TF_WORKSPACE",
                workspace,
                "TF_CLI_ARGS",
                "",
                "TF_CLI_ARGS_init",
                "",
                "TF_IN_AUTOMATION",
                "1",
                "CHECKPOINT_DISABLE",
                "1"));
        String secrets = JobScript.quote(JobCredentials.variablesFile(Utf8Path.text(directory)));
        // init records the backend before it looks for the state's providers, which are not needed here.
        FileOutput.writeString(
                JobFile.SCRIPT.in(directory),
                String.join(
                        "\n",
                        "cd " + JobScript.quote(directory) + " && exec </dev/null >" + OUTPUT + " 2>&1 || exit",
                        "[ ! -f " + secrets + " ] || . " + secrets,
                        JobScript.withVariables(
                                        all,
                                        List.of(
                                                program,
                                                "init",
                                                "-input=false",
                                                "-no-color",
                                                "-plugin-dir=no-providers"))
                                + " >/dev/null 2>init ||",
                        "  [ -f .terraform/terraform.tfstate ] || { cat init; exit 1; }",
                        "exec " + JobScript.withVariables(all, Lists.concat(List.of(program), command)),
                        ""));
    }

    /** What that script has printed. */
    public static String outputFile(String directory) {
        return directory + "/" + OUTPUT;
    }
}
