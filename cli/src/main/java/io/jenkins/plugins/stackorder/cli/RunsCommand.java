package io.jenkins.plugins.stackorder.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.engine.RunText;
import io.jenkins.plugins.stackorder.engine.Table;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunReport;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.Terms;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.StoreException;
import io.jenkins.plugins.stackorder.tool.Json;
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
    int run(Session session) throws IOException {
        RepoStore records = session.records();
        if (id != null) {
            show(session, records, records.runs().get(id));
            return Exit.OK;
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
        session.print(() -> Map.of("runs", runs.stream().map(RunReport::of).toList()), () -> table(runs));
        unreadable.forEach(message -> session.terminal().err().println("Error: " + message));
        return unreadable.isEmpty() ? Exit.OK : Exit.ERROR;
    }

    private static String table(List<RunRecord> runs) {
        Table table = new Table("RUN", "STARTED", "MODE", "STATUS", "COMMIT", "STACKS", "BY");
        for (RunRecord run : runs) {
            Terms terms = run.terms();
            table.add(
                    run.id(),
                    terms.createdAt().truncatedTo(ChronoUnit.SECONDS).toString(),
                    run.mode().toString(),
                    run.status().toString(),
                    terms.source().shortSha(),
                    String.valueOf(run.stacks().size()),
                    terms.origin().toString());
        }
        return runs.isEmpty() ? "There is no run yet. \"stackorder plan\" makes one.\n" : table.toString();
    }

    private static void show(Session session, RepoStore records, RunRecord run) throws IOException {
        ObjectNode report = RunReport.of(run);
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
            if (stack.status().isSetback() && !stack.message().isEmpty()) {
                text.append('\n')
                        .append(stack.key())
                        .append(": ")
                        .append(stack.message())
                        .append('\n');
            }
        }
        session.print(() -> report, () -> text + RunText.summary(run));
    }
}
