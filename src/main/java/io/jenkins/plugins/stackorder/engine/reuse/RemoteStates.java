package io.jenkins.plugins.stackorder.engine.reuse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.job.JobScript;
import io.jenkins.plugins.stackorder.job.SavedBackend;
import io.jenkins.plugins.stackorder.support.FileOutput;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.JsonFields;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.Sha256;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The states in remote backends that a plan was made from. Anybody may have written them since, so a job reads them
 * again before the plan is kept. That needs neither the stack's code nor a provider.
 *
 * @param own null if the stack's own state is a file
 */
record RemoteStates(@CheckForNull Own own, List<Read> reads) {
    private static final String READS_CODE = """
            locals {
              reads = jsondecode(file("reads.json"))
            }
            data "terraform_remote_state" "read" {
              count     = length(local.reads)
              backend   = local.reads[count.index].backend
              config    = local.reads[count.index].config
              workspace = local.reads[count.index].workspace
              defaults  = local.reads[count.index].defaults
            }
            """;
    private static final String ANSWER = "answer.json";

    /** @param version see {@link #versionOf} */
    record Own(SavedBackend backend, String version) {}

    /**
     * An instance of {@code terraform_remote_state}.
     *
     * @param outputs a digest of what it gave
     */
    record Read(JsonNode arguments, String outputs) {
        static Read of(JsonNode values) throws IOException {
            ObjectNode arguments = Json.MAPPER.createObjectNode();
            List.of("backend", "config", "workspace", "defaults")
                    .forEach(name -> arguments.set(name, values.get(name)));
            return new Read(arguments, Sha256.of(Json.MAPPER.writeValueAsBytes(values.get("outputs"))));
        }
    }

    boolean needJob() {
        return own != null || !reads.isEmpty();
    }

    /** The lineage and the serial of a state, by which the tool tells a stale plan. Empty if it was never written. */
    static String versionOf(InputStream state) throws IOException {
        Map<String, String> fields = new HashMap<>(Map.of("lineage", "", "serial", "0"));
        try (var parser = Json.MAPPER.createParser(state)) {
            parser.nextToken();
            JsonFields.readObject(parser, (name, value) -> fields.replace(name, value.getText()));
        }
        return fields.get("lineage").isEmpty() ? "" : fields.get("lineage") + " " + fields.get("serial");
    }

    /** Writes the code that the steps run. */
    void writeCode(Job job) throws IOException {
        if (own != null) {
            own.backend().writeCode(Files.createDirectories(ownDirectory(job)));
        }
        if (!reads.isEmpty()) {
            Path directory = Files.createDirectories(readsDirectory(job));
            FileOutput.writeString(directory.resolve("main.tf"), READS_CODE);
            Json.write(
                    directory.resolve("reads.json"),
                    reads.stream().map(Read::arguments).toList());
        }
    }

    /** A step that fails leaves no answer, and the plan that is made instead reports why. */
    void writeSteps(JobScript script, Job job) {
        if (own != null) {
            Path directory = ownDirectory(job);
            String workspace = own.backend().workspace();
            // It records the backend before it misses the state's providers.
            run(script, job, directory, workspace, "init", "-input=false", "-plugin-dir=no-providers");
            run(script, job, directory, workspace, "state", "pull");
            keepAnswer(script, directory);
        }
        if (!reads.isEmpty()) {
            Path directory = readsDirectory(job);
            run(script, job, directory, "", "plan", "-input=false", "-out=reads.tfplan");
            run(script, job, directory, "", "show", "-json", "reads.tfplan");
            keepAnswer(script, directory);
        }
    }

    private static void run(JobScript script, Job job, Path directory, String workspace, String... arguments) {
        Map<String, String> variables = new TreeMap<>(job.toolEnvironment().set());
        job.toolEnvironment().effective().keySet().stream()
                .filter(name -> name.startsWith("TF_CLI_ARGS"))
                .forEach(name -> variables.put(name, ""));
        variables.putAll(Map.of("TF_DATA_DIR", ".terraform", "TF_WORKSPACE", workspace, "CHECKPOINT_DISABLE", "1"));
        List<String> command =
                Lists.concat(List.of(job.program(), "-chdir=" + Utf8Path.text(directory)), List.of(arguments));
        script.line("begin pull");
        script.line("attempt_quickly " + JobScript.withVariables(variables, command) + " 2>/dev/null >"
                + JobScript.quote(directory.resolve("printed")));
    }

    private static void keepAnswer(JobScript script, Path directory) {
        script.line("[ \"$code\" != 0 ] || mv " + JobScript.quote(directory.resolve("printed")) + " "
                + JobScript.quote(directory.resolve(ANSWER)));
    }

    /** Why the plan cannot be kept, once the steps have run. */
    Optional<String> difference(Job job) {
        try {
            if (own != null) {
                try (InputStream state = Files.newInputStream(ownDirectory(job).resolve(ANSWER))) {
                    if (!versionOf(state).equals(own.version())) {
                        return Optional.of("its state differs");
                    }
                }
            }
            return reads.isEmpty() || hasSameOutputs(readsDirectory(job).resolve(ANSWER))
                    ? Optional.empty()
                    : Optional.of("a state that it reads differs");
        } catch (IOException | DiagnosticException unreadable) {
            return Optional.of("a state cannot be read without the stack's code");
        }
    }

    private boolean hasSameOutputs(Path planJson) throws IOException {
        Map<Integer, String> present = new HashMap<>();
        for (JsonNode source : DataSources.readBy(planJson)) {
            present.put(
                    source.path("index").asInt(), Read.of(source.path("values")).outputs());
        }
        for (int i = 0; i < reads.size(); i++) {
            if (!reads.get(i).outputs().equals(present.get(i))) {
                return false;
            }
        }
        return true;
    }

    private static Path ownDirectory(Job job) {
        return JobFile.PLAN_STATES.in(Path.of(job.directory())).resolve("own");
    }

    private static Path readsDirectory(Job job) {
        return JobFile.PLAN_STATES.in(Path.of(job.directory())).resolve("reads");
    }
}
