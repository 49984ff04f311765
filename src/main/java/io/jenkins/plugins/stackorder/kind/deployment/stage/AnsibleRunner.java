package io.jenkins.plugins.stackorder.kind.deployment.stage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.jenkins.plugins.stackorder.job.CommandOutput;
import io.jenkins.plugins.stackorder.kind.deployment.Stage;
import io.jenkins.plugins.stackorder.support.FileOutput;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.Resources;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs a playbook. Its preview is Ansible's check mode, and its outputs are what it gives to {@code set_stats}. */
final class AnsibleRunner implements ProvisionerRunner {
    private static final String REPORT = "ansible.jsonl";
    private static final String CALLBACK = "stackorder_report.py";
    private static final Pattern TEMPLATE = Pattern.compile("\\{[{%#]");

    private final List<String> command = new ArrayList<>(List.of("ansible-playbook"));

    @Override
    public String prepare(StageJobContext jobContext) throws IOException {
        Optional<Path> playbook = playbook(jobContext);
        if (playbook.isEmpty()) {
            return "It has no destroy playbook.";
        }
        List<String> inventories = jobContext.settings("inventory");
        if (inventories.isEmpty()) {
            inventories = jobContext
                    .findInSource(
                            "inventory",
                            "inventory.yml",
                            "inventory.yaml",
                            "inventory.ini",
                            "hosts",
                            "hosts.yml",
                            "hosts.yaml",
                            "hosts.ini")
                    .map(Utf8Path::text)
                    .stream()
                    .toList();
        }
        inventories.forEach(inventory -> command.add("--inventory=" + inventory));
        jobContext.setting("limit").ifPresent(limit -> command.add("--limit=" + limit));
        jobContext.settings("tags").forEach(tag -> command.add("--tags=" + tag));
        Optional<String> named = jobContext.setting("ssh_private_key_secret");
        Optional<String> privateKey = named.isEmpty()
                ? jobContext.secretSettingText("ssh_private_key")
                : Optional.of(jobContext
                        .inputs
                        .secret(named.get())
                        .orElseThrow(() -> jobContext.cannotRun("ssh_private_key_secret names " + named.get()
                                + ". Declare that secret, and list it under the stage's secrets.")));
        privateKey.ifPresent(
                key -> command.add("--private-key=" + jobContext.addSecretFile("ssh-key", key.strip() + "\n")));
        command.add("--extra-vars=@"
                + jobContext.addSecretFile("inputs.yml", yaml(jobContext.allInputs(), MissingNode.getInstance())));
        if (jobContext.secretSetting("extra_vars") instanceof ObjectNode extra) {
            command.add("--extra-vars=@"
                    + jobContext.addSecretFile(
                            "extra.yml",
                            yaml(extra, jobContext.provisioner.configuration().path("extra_vars"))));
        }
        command.add(
                writeReportPlaybook(jobContext.directory().resolve("ansible")).toString());
        command.add(Utf8Path.text(playbook.get()));
        jobContext.export(
                "STACKORDER_ANSIBLE_REPORT",
                jobContext.directory().resolve(REPORT).toString());
        jobContext.export(
                "STACKORDER_ANSIBLE_SENSITIVE",
                jobContext.directory().resolve(CommandOutput.SENSITIVE_STATS).toString());
        jobContext.export("ANSIBLE_NOCOLOR", "1");

        return "";
    }

    private static Optional<Path> playbook(StageJobContext jobContext) throws IOException {
        Optional<String> named = jobContext.setting(jobContext.destroy ? "destroy_playbook" : "playbook");
        if (named.isPresent()) {
            return Optional.of(jobContext
                    .findInSource(named.get())
                    .orElseThrow(() -> jobContext.cannotRun("Its source has no playbook " + named.get() + ".")));
        }
        if (jobContext.destroy) {
            return jobContext.findInSource("destroy.yml", "destroy.yaml");
        }
        return Optional.of(
                Files.isDirectory(jobContext.source())
                        ? jobContext
                                .findInSource(
                                        "site.yml",
                                        "site.yaml",
                                        "playbook.yml",
                                        "playbook.yaml",
                                        "main.yml",
                                        "main.yaml")
                                .orElseThrow(
                                        () -> jobContext.cannotRun(
                                                "Its source has no site.yml. Add one, or name another under configuration.playbook."))
                        : jobContext.source());
    }

    /** Ansible loads the callbacks beside any playbook that it is given. A variable would replace the user's own path. */
    private static Path writeReportPlaybook(Path directory) throws IOException {
        FileOutput.write(
                Files.createDirectories(directory.resolve("callback_plugins")).resolve(CALLBACK),
                Resources.bytes(AnsibleRunner.class, CALLBACK));
        return FileOutput.writeString(
                directory.resolve("report.yml"),
                "- {name: Report to Stackorder, hosts: localhost, gather_facts: false}\n");
    }

    /**
     * The value as JSON. Text that looks like a template is marked {@code !unsafe}, unless the workspace file has
     * exactly that text.
     */
    private static String yaml(JsonNode value, JsonNode written) {
        if (value.isObject()) {
            return value.propertyStream()
                    .map(each ->
                            TextNode.valueOf(each.getKey()) + ": " + yaml(each.getValue(), written.path(each.getKey())))
                    .collect(Collectors.joining(", ", "{", "}"));
        }
        if (value.isArray()) {
            return IntStream.range(0, value.size())
                    .mapToObj(i -> yaml(value.get(i), written.path(i)))
                    .collect(Collectors.joining(", ", "[", "]"));
        }
        return (value.isTextual()
                                && !value.equals(written)
                                && TEMPLATE.matcher(value.asText()).find()
                        ? "!unsafe "
                        : "")
                + value;
    }

    @Override
    public void writeStep(StageJobContext jobContext, Stage.Step step, StageSteps steps) throws IOException {
        Path directory = jobContext.sourceDirectory();
        switch (step) {
            case SETUP ->
                jobContext
                        .findInSource("requirements.yml", "requirements.yaml")
                        .ifPresent(file -> steps.runTool(
                                "ansible-galaxy",
                                directory,
                                List.of("ansible-galaxy", "install", "-r", Utf8Path.text(file))));
            case CHECK ->
                steps.runTool(
                        "ansible-playbook --syntax-check",
                        directory,
                        Lists.concat(command, List.of("--syntax-check")),
                        "syntax.txt");
            case PLAN ->
                steps.runTool(
                        "ansible-playbook --check",
                        directory,
                        Lists.concat(command, List.of("--check", "--diff")),
                        CommandOutput.PREVIEW);
            default -> steps.runTool("ansible-playbook", directory, command);
        }
    }

    @Override
    public StagePreview readPreview(Path job, StageJobSpec spec) throws IOException {
        Map<String, Boolean> tasks = new LinkedHashMap<>();
        SortedSet<String> untried = new TreeSet<>();
        for (JsonNode entry : readReport(job)) {
            String address =
                    entry.path("host").asText() + ": " + entry.path("task").asText();
            String state = entry.path("state").asText();
            if (state.equals("untried")) {
                untried.add("  " + address + "\n");
            }
            if (!state.isEmpty()) {
                tasks.merge(
                        address,
                        state.equals("changed") || (state.equals("untried") && !spec.drift()),
                        Boolean::logicalOr);
            }
        }
        return new StagePreview(
                tasks.entrySet().stream()
                        .map(task -> StagePreview.Item.named(task.getKey(), task.getValue()))
                        .toList(),
                CommandOutput.text(job, CommandOutput.PREVIEW)
                                .replaceAll("(?m)^PLAY \\[Report to Stackorder].*\\R+PLAY RECAP.*\\R+", "")
                                .replaceAll("(?m) \\*{3,}$", "")
                        + (untried.isEmpty()
                                ? ""
                                : "These tasks have no check mode, and will run:\n" + String.join("", untried)),
                readOutputs(job),
                Json.MAPPER.createObjectNode());
    }

    private static List<JsonNode> readReport(Path job) throws IOException {
        if (!Files.exists(job.resolve(REPORT))) {
            throw new DiagnosticException(
                    "Ansible did not load Stackorder's callback, so nothing is known of its tasks. Use ansible-core 2.12 or newer.");
        }
        return CommandOutput.parseJson(CommandOutput.text(job, REPORT), "Ansible's report");
    }

    @Override
    public Map<String, JsonNode> readOutputs(Path job) throws IOException {
        Map<String, JsonNode> outputs = new TreeMap<>();
        readReport(job)
                .forEach(entry -> entry.path("outputs")
                        .properties()
                        .forEach(each -> outputs.put(each.getKey(), each.getValue())));
        return outputs;
    }
}
