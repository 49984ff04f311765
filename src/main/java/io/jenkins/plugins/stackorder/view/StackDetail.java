package io.jenkins.plugins.stackorder.view;

import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.plan.Diff;
import io.jenkins.plugins.stackorder.plan.ResourceResult;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.run.ApplyReport;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.run.UpstreamRead;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.Excerpt;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * All that a run's page shows of one stack.
 *
 * @param reasons why it is affected, in sentences
 * @param withValues false if the viewer may not read plans, so that {@code diff} has addresses alone
 * @param omitted how many resources {@code diff} leaves out because there are too many
 * @param cut whether its plan text goes on beyond {@code text}
 * @param rescued whether the store holds a state that its backend refused
 * @param readError why part of this cannot be read, or empty
 */
@Restricted(NoExternalUse.class)
public record StackDetail(
        RunViewModel.Row row,
        List<String> reasons,
        boolean withValues,
        List<Diff.Resource> diff,
        int omitted,
        List<Passage> text,
        boolean cut,
        Excerpt log,
        boolean rescued,
        String readError) {

    private static final int TEXT_LIMIT = 256 * 1024;
    private static final int PAGE_LIMIT = 1024 * 1024;
    private static final int LOG_LIMIT = 64 * 1024;
    private static final int MAX_LINES = 3000;
    private static final int MAX_RESULTS = 1000;
    private static final Pattern SYMBOL = Pattern.compile(" *(-/\\+|\\+/-|[-+~]) ");

    /** Lines of one kind: {@code add}, {@code change}, {@code destroy}, or empty. */
    public record Passage(String kind, String text) {}

    /** @param among how many stacks share the page's room for text */
    static StackDetail of(
            RepoStore repo, RunRecord run, RunViewModel.Row row, List<String> via, boolean withValues, int among) {
        StackRecord stack = row.stack();
        SavedPlan plan = stack.plan();
        List<Diff.Resource> diff = addressesOnly(stack.summary());
        String text = "";
        Excerpt log = new Excerpt("", false);
        String readError = "";
        try {
            if (withValues && plan != null && stack.hasChanges()) {
                diff = repo.runDetails(plan.run())
                        .diff(stack.key())
                        .map(stored -> Lists.concat(
                                stored.resources(),
                                addressesOnly(Summary.EMPTY.withTransfers(
                                        stack.summary().transfers()))))
                        .orElse(diff);
                text = repo.artifacts()
                        .text(stack)
                        .orElse("")
                        .replaceFirst("^\n+", "")
                        .stripTrailing();
            }
            log = withValues ? repo.runDetails(run.id()).logTail(stack.key(), LOG_LIMIT) : log;
        } catch (IOException | DiagnosticException e) {
            readError = "Part of this stack's plan cannot be read: " + e.getMessage();
        }
        int room = Math.min(TEXT_LIMIT, PAGE_LIMIT / among);
        int shown = 0;
        for (int lines = 0; shown < diff.size() && lines < MAX_LINES / among; shown++) {
            lines += 1
                    + diff.get(shown).lines().stream()
                            .mapToInt(line -> 1 + line.edits().size())
                            .sum();
        }
        return new StackDetail(
                row,
                stack.spec().reasons().stream()
                        .map(reason -> reasonSentence(reason, stack.spec(), via, run))
                        .toList(),
                withValues,
                diff.subList(0, shown),
                diff.size() - shown,
                passages(text.length() > room ? text.substring(0, text.lastIndexOf('\n', room) + 1) : text),
                text.length() > room,
                log,
                repo.artifacts().has(run.id(), stack.key(), Artifacts.ArtifactKind.RESCUED_STATE),
                readError);
    }

    /** The results of its first resources, if its apply stopped midway. */
    public List<ResourceResult> results() {
        ApplyReport.Entry result = row.result();
        return result == null || !result.stoppedMidway()
                ? List.of()
                : result.resources()
                        .subList(0, Math.min(MAX_RESULTS, result.resources().size()));
    }

    /** A diff of addresses alone, for when none is stored or may be shown. */
    private static List<Diff.Resource> addressesOnly(Summary summary) {
        return summary.items().stream()
                .map(item -> new Diff.Resource(item.address(), item.action(), item.note(), List.of(), 0))
                .toList();
    }

    private static String reasonSentence(Reason reason, StackSpec spec, List<String> via, RunRecord run) {
        Set<String> read = spec.reads().stream().map(UpstreamRead::key).collect(Collectors.toSet());
        Predicate<String> stack = key -> run.find(key).isPresent();
        return switch (reason) {
            case CHANGED -> !spec.destroyFrom().isEmpty() ? "The change removes it." : "Its own files changed.";
            case WATCH_PATH -> "A file that it watches changed.";
            case MODULE -> "It uses a module that changed" + nameList(via, stack.negate());
            case CONFIG -> "The change of stackorder.yaml alters its settings.";
            case UNAPPLIED -> "It differs from what was last applied to it, or that apply did not finish.";
            case READS_STATE -> "It reads the state of an affected stack" + nameList(via, read::contains);
            case LOOKS_UP -> "It looks up resources of an affected stack" + nameList(via, read::contains);
            case DEPENDENT -> "It depends on an affected stack" + nameList(via, stack);
            case MOVE -> "An entry under moved takes resources from it, or to it.";
            case REQUESTED -> spec.destroys() ? "Its destruction was asked for." : "It was asked for.";
        };
    }

    private static String nameList(List<String> via, Predicate<String> wanted) {
        List<String> names = via.stream().filter(wanted).toList();
        return names.isEmpty() ? "." : ": " + String.join(", ", names) + ".";
    }

    private static List<Passage> passages(String text) {
        List<Passage> passages = new ArrayList<>();
        StringBuilder lines = new StringBuilder();
        String kind = "";
        for (String line : text.lines().toList()) {
            Matcher symbol = SYMBOL.matcher(line);
            String own = !symbol.lookingAt()
                    ? ""
                    : symbol.group(1).equals("+") ? "add" : symbol.group(1).equals("~") ? "change" : "destroy";
            if (!own.equals(kind) && !lines.isEmpty()) {
                passages.add(new Passage(kind, lines.toString()));
                lines.setLength(0);
            }
            kind = own;
            lines.append(line).append('\n');
        }
        if (!lines.isEmpty()) {
            passages.add(new Passage(kind, lines.toString()));
        }
        return passages;
    }
}
