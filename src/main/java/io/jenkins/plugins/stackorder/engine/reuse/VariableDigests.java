package io.jenkins.plugins.stackorder.engine.reuse;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.job.AgentTask;
import io.jenkins.plugins.stackorder.seal.UsedFiles;
import io.jenkins.plugins.stackorder.support.Sha256;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Digests the environment that jobs start with. Any variable may choose a provider's account or region, so all count but
 * those that are known to describe only the build, the machine or the terminal.
 */
record VariableDigests(Map<String, String> environment) implements AgentTask<VariableDigests.Result> {
    private static final Pattern IRRELEVANT = Pattern.compile(
            String.join(
                    "|",
                    "_|PWD|OLDPWD|SHLVL|SHELL|HOME|USER|LOGNAME|MAIL|HOSTNAME|PATH(\\+.*)?|TMPDIR|TZ|LANG|LANGUAGE|LC_.*",
                    "(COLOR)?TERM.*|COLUMNS|LINES|LS_COLORS|DISPLAY|WINDOWID|TMUX.*|SSH_.*|DBUS_.*|MOTD_SHOWN",
                    "XDG_(SESSION_.*|RUNTIME_DIR)|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|JAVA_.*|CLASSPATH",
                    "BUILD_(NUMBER|ID|URL|TAG|DISPLAY_NAME|USER.*)|JOB_(NAME|BASE_NAME|.*URL)|RUN_.*DISPLAY_URL|STAGE_NAME",
                    "NODE_(NAME|LABELS)|EXECUTOR_NUMBER|WORKSPACE(_TMP)?|CHANGE_.*|GIT_(PREVIOUS_.*)?COMMIT|HUDSON_.*",
                    "GIT_(AUTHOR|COMMITTER)_.*|JENKINS_(.*COOKIE|HOME|SECRET|NAME|AGENT_.*|TUNNEL)|POD_(LABEL|NAME|IP|CONTAINER)",
                    ".*_SERVICE_(HOST|PORT.*)|.*_PORT_\\d+_(TCP|UDP).*",
                    "GITHUB_(RUN_.*|SHA|WORKFLOW_SHA|ACTION.*|ENV|PATH|OUTPUT|STATE|STEP_SUMMARY|EVENT_PATH)|RUNNER_.*",
                    "CI_(JOB|PIPELINE|COMMIT|RUNNER|CONCURRENT)_.*",
                    // The role that such a token is exchanged for stands in another variable.
                    "AWS_WEB_IDENTITY_TOKEN_FILE|AZURE_FEDERATED_TOKEN_FILE",
                    "TF_LOG.*|TF_PLUGIN_CACHE_DIR|XDG_CACHE_HOME|STACKORDER_(HOME|PLAN_DIR|PROVIDER_CACHE|LOG_FORMAT|ACTOR|JAVA_OPTIONS)"));

    /** Jenkins gives a bound file a new path in every build, so its content counts instead. */
    private static final Pattern NAMES_A_FILE =
            Pattern.compile("(?i).*(CREDENTIAL|TOKEN|SECRET|PASSWORD|KEY|CERT|AUTH|CONFIG).*");

    private static final List<String> HOME_FILES = List.of(
            ".aws/config",
            ".aws/credentials",
            ".azure/azureProfile.json",
            ".config/gcloud/application_default_credentials.json",
            ".kube/config",
            ".terraformrc",
            ".tofurc",
            ".terraform.d/credentials.tfrc.json",
            ".vault-token");

    record Result(Map<String, String> digests) {}

    @Override
    public Result run(Path root) throws IOException {
        Map<String, String> digests = new TreeMap<>();
        String checkout = Utf8Path.text(root.toRealPath());
        for (Map.Entry<String, String> variable : environment.entrySet()) {
            String name = variable.getKey();
            String value = variable.getValue();
            if (IRRELEVANT.matcher(name).matches()) {
                continue;
            }
            boolean input = name.startsWith("TF_VAR_");
            String content = value.startsWith("/")
                            && (input || NAMES_A_FILE.matcher(name).matches())
                    ? UsedFiles.contentOf(Utf8Path.of(value))
                    : "";
            String text = input ? value + content : content.isEmpty() ? value.replace(checkout, "\0") : content;
            digests.put(name, Sha256.of(text.getBytes(UTF_8)));
        }
        String home = environment.getOrDefault("HOME", "");
        for (String name : home.startsWith("/") ? HOME_FILES : List.<String>of()) {
            Path file = Utf8Path.of(home).resolve(name);
            if (Files.exists(file)) {
                digests.put("~/" + name, UsedFiles.contentOf(file));
            }
        }
        return new Result(digests);
    }

    @Override
    public Class<Result> resultType() {
        return Result.class;
    }
}
