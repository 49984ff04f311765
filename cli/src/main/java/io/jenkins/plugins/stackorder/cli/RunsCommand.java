package io.jenkins.plugins.stackorder.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.engine.ApplyText;
import io.jenkins.plugins.stackorder.engine.RunText;
import io.jenkins.plugins.stackorder.engine.TextTable;
import io.jenkins.plugins.stackorder.engine.WarningText;
import io.jenkins.plugins.stackorder.engine.review.ReviewReport;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.plan.ToolWarning;
import io.jenkins.plugins.stackorder.run.ApplyReport;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunReport;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.RunSummary;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.StoreException;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.view.Badge;
import io.jenkins.plugins.stackorder.view.PathTemplate;
import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "runs", description = "List runs, newest first, or show one with its plans.")
final class RunsCommand extends Subcommand {
    @Parameters(paramLabel = "ID", arity = "0..1", description = "The run to show.")
    @CheckForNull
    private String id;

    @Option(names = "--limit", paramLabel = "N", description = "How many to list. Default: 50.")
    private int limit = 50;

    @Override
    boolean supportsServer() {
        return true;
    }

    @Override
    int run(CommandContext context) throws IOException, InterruptedException {
        Optional<ControllerClient> controller = context.server();
        if (controller.isPresent() && id != null) {
            show(context, controller.get(), "/runs/" + PathTemplate.encodeSegment(id));
            return ExitCode.OK;
        }
        if (controller.isPresent()) {
            List<RunSummary> summaries = controller
                    .get()
                    .list(ControllerClient.path(context.checkout().repo()) + "/runs", limit, RunSummary.class);
            context.print(() -> Map.of("runs", summaries), () -> table(summaries));
            return ExitCode.OK;
        }
        RepoStore records = context.records();
        if (id != null) {
            show(context, records, records.runs().get(id));
            return ExitCode.OK;
        }
        List<RunRecord> runs = new ArrayList<>();
        List<String> unreadable = new ArrayList<>();
        for (String each :
                records.runs().ids().stream().limit(Math.max(0, limit)).toList()) {
            try {
                runs.add(records.runs().get(each));
            } catch (StoreException e) {
                unreadable.add(e.getMessage());
            }
        }
        context.print(
                () -> Map.of("runs", runs.stream().map(RunReport::of).toList()),
                () -> table(runs.stream().map(RunSummary::of).toList()));
        unreadable.forEach(message -> context.terminal().err().println("Error: " + message));
        return unreadable.isEmpty() ? ExitCode.OK : ExitCode.ERROR;
    }

    private static void show(CommandContext context, ControllerClient controller, String path)
            throws IOException, InterruptedException {
        JsonNode run = controller.get(path);
        Optional<ApplyReport> report = run.hasNonNull("apply_report")
                ? Optional.of(Json.MAPPER.treeToValue(run.path("apply_report"), ApplyReport.class))
                : Optional.empty();
        Map<String, ApplyReport.Entry> results = report.map(ApplyReport::byKey).orElse(Map.of());
        TextTable table = new TextTable("WAVE", "STACK", "STATUS", "CHANGES", "NOTE");
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < run.path("stacks").size(); i++) {
            ObjectNode stack = run.withObject("/stacks/" + i);
            String key = stack.path("key").asText();
            Optional<String> plan = Optional.empty();
            if (stack.path("has_changes").asBoolean()) {
                plan = controller.text(path + "/stacks/" + PathTemplate.encodeKey(key) + "/plan");
                Summary summary = Json.MAPPER.treeToValue(stack.path("summary"), Summary.class);
                text.append("\n=== " + key + ": " + stack.path("changes").asText() + " ===\n")
                        .append(plan.map(whole -> "\n" + whole.strip() + "\n")
                                .orElseGet(() -> RunText.addresses(summary)));
            }
            List<ToolWarning> warnings = new ArrayList<>();
            for (JsonNode warning : stack.path("warnings")) {
                warnings.add(Json.MAPPER.treeToValue(warning, ToolWarning.class));
            }
            text.append(WarningText.block(key, stack.path("partial").asBoolean(), warnings));
            stack.put("plan_text", plan.orElse(null));
            if (stack.hasNonNull("error")) {
                text.append("\n" + key + ": " + stack.path("error").asText() + "\n");
            }
            ApplyReport.Entry result = results.get(key);
            table.add(
                    stack.path("wave").asText(),
                    key,
                    result == null ? status(run, stack) : result.status(),
                    ApplyText.changes(result, stack.path("changes").asText()),
                    stack.path("remark").asText());
        }
        context.print(
                () -> run,
                () -> text + report.map(ApplyText::resources).orElse("") + "\n" + table + "\n"
                        + run.path("result").asText() + "\n"
                        + report.map(ApplyText::totalsAndNextStep).orElse(""));
    }

    private static String status(JsonNode run, JsonNode stack) {
        String status = stack.path("status").asText();
        return run.path("mode").asText().equals(Mode.DRIFT.toString()) && status.equals(StackStatus.PLANNED.toString())
                ? "checked"
                : status;
    }

    private static String table(List<RunSummary> runs) {
        TextTable table = new TextTable("RUN", "STARTED", "MODE", "STATUS", "COMMIT", "STACKS", "BY");
        for (RunSummary run : runs) {
            table.add(
                    run.id(),
                    run.createdAt().truncatedTo(ChronoUnit.SECONDS).toString(),
                    run.mode().toString(),
                    run.mode() == Mode.DRIFT && run.status() == RunStatus.PLANNED
                            ? Badge.of(run).text()
                            : run.status().toString(),
                    new SourceCommit(run.repo(), run.sha(), "").shortSha(),
                    String.valueOf(run.stacks()),
                    run.origin().toString());
        }
        return runs.isEmpty() ? "There is no run yet. \"stackorder plan\" makes one.\n" : table.toString();
    }

    private static void show(CommandContext context, RepoStore records, RunRecord run) throws IOException {
        ObjectNode report = ReviewReport.of(records, run);
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < run.stacks().size(); i++) {
            StackRecord stack = run.stacks().get(i);
            Optional<String> plan = records.artifacts().text(stack);
            report.withObject("/stacks/" + i)
                    .put("plan_text", plan.orElse(null))
                    .set(
                            "resources",
                            Json.MAPPER.valueToTree(records.artifacts()
                                    .resources(run.id(), stack.key())
                                    .orElse(null)));
            if (stack.hasChanges()) {
                text.append(RunText.plan(stack, plan.orElse("")));
            }
            RunText.findings(stack).forEach(text::append);
            if (stack.status().isUnsuccessful() && !stack.message().isEmpty()) {
                text.append('\n')
                        .append(stack.key())
                        .append(": ")
                        .append(stack.message())
                        .append('\n');
            }
        }
        context.print(() -> report, () -> text + RunText.summary(run));
    }
}
