package io.jenkins.plugins.stackorder.pullrequest.report;

import io.jenkins.plugins.stackorder.engine.RunText;
import io.jenkins.plugins.stackorder.engine.WarningText;
import io.jenkins.plugins.stackorder.engine.review.PlanGroup;
import io.jenkins.plugins.stackorder.engine.review.PlanGroups;
import io.jenkins.plugins.stackorder.engine.review.ReviewText;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.run.ReusedPlan;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.run.UpstreamChange;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.Words;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The text about stacks in comments and checks. It caches each stack's details, so use one instance for a report. */
@Restricted(NoExternalUse.class)
public final class StackText {
    private static final int DETAIL_BYTES = 60_000;

    private final RepoStore repo;
    private final PlanExcerpts excerpts;
    private final Map<StackRecord, String> details = new HashMap<>();

    public StackText(RepoStore repo) {
        this.repo = repo;
        this.excerpts = new PlanExcerpts(repo.artifacts());
    }

    GroupText groups(List<StackRecord> stacks) {
        return new GroupText(
                stacks,
                PlanGroups.of(
                        repo,
                        stacks.stream()
                                .filter(stack -> !stack.status().isUnsuccessful())
                                .toList()));
    }

    String sinceLastPlan(RunRecord plans) throws IOException {
        return SinceLastPlan.of(repo, plans);
    }

    /** Such as "3 to add, 1 to destroy". */
    static String totals(List<StackRecord> stacks) {
        List<Summary> summaries = stacks.stream().map(StackRecord::summary).toList();
        return summaries.stream().allMatch(Summary.EMPTY::equals)
                        && stacks.stream().anyMatch(StackRecord::hasChanges)
                ? "only state changes"
                : Summary.counts(summaries);
    }

    static String status(StackRecord stack) {
        String status =
                switch (stack.status()) {
                    case PLANNED ->
                        (stack.lookedAhead().isEmpty() ? "planned" : "planned (look-ahead)")
                                + (stack.notLookedAhead().isEmpty() ? "" : ", and again after its upstream");
                    case NOOP -> "nothing to do";
                    case CHANGED -> "changed, review again";
                    default -> stack.status().toString();
                };
        return stack.spec().destroys() ? "destroy: " + status : status;
    }

    /** A table of as many stacks as fit. */
    static String table(List<StackRecord> stacks, Function<StackRecord, String> status, int limit) {
        return table(stacks.stream().map(PlanGroup::of).toList(), status, Optional.empty(), limit);
    }

    /**
     * @param rows the counts of each are those of one member
     * @param why a further column, of why each is affected
     */
    static String table(
            List<PlanGroup> rows,
            Function<StackRecord, String> status,
            Optional<Function<StackRecord, String>> why,
            int limit) {
        StringBuilder table =
                new StringBuilder("| Wave | Stack | Environment | Add | Change | Destroy | Replace | Status |"
                        + (why.isPresent() ? " Why |" : "") + "\n|--:|---|---|--:|--:|--:|--:|---|"
                        + (why.isPresent() ? "---|" : "") + "\n");
        int used = Markdown.bytes(table);
        int left = rows.stream().mapToInt(PlanGroup::size).sum();
        for (PlanGroup group : rows) {
            StackRecord stack = group.first();
            Summary summary = stack.summary();
            String counts = stack.plan() == null
                    ? " | | |"
                    : " " + summary.adds() + " | " + summary.changes() + " | " + bold(summary.destroys()) + " | "
                            + bold(summary.replaces()) + " ";
            String row = "| "
                    + cell(group, member -> String.valueOf(member.spec().wave())) + " | " + Markdown.cell(stack.key())
                    + group.others() + (group.size() > 1 ? ", each" : "") + " | "
                    + cell(group, member -> Markdown.shortText(member.spec().environment())) + " |" + counts + "| "
                    + cell(group, status) + statusNotes(stack) + reuseNote(group)
                    + why.map(reason -> " | " + cell(group, reason)).orElse("") + " |\n";
            used += Markdown.bytes(row);
            if (used > limit) {
                break;
            }
            table.append(row);
            left -= group.size();
        }
        return table + (left > 0 ? "\nThe table leaves out " + Markdown.count(left, "stack") + ".\n" : "");
    }

    private static String cell(PlanGroup group, Function<StackRecord, String> text) {
        return Words.anyOfFirstFew(group.members().stream().map(text).distinct().toList(), 3);
    }

    private static String reuseNote(PlanGroup group) {
        List<Duration> ages = group.members().stream()
                .flatMap(stack -> stack.reused().stream())
                .map(ReusedPlan::age)
                .toList();
        if (ages.isEmpty()) {
            return "";
        }
        return (group.size() == 1 ? ", reused, " : ", " + ages.size() + " reused, up to ")
                + ReviewText.age(Collections.max(ages)) + " old";
    }

    /** Notes for the status cell: a partial plan, counts that have no column, and warnings. */
    private static String statusNotes(StackRecord stack) {
        return Stream.of(
                        stack.partial() ? "**partial plan**" : "",
                        stack.summary().rareCounts(),
                        WarningText.counts(stack.warnings()))
                .filter(note -> !note.isEmpty())
                .map(note -> ", " + note)
                .collect(Collectors.joining());
    }

    private static String bold(int count) {
        return count == 0 ? "0" : "**" + count + "**";
    }

    static boolean hasDetail(StackRecord stack) {
        return stack.hasChanges()
                || (stack.status() == StackStatus.PLANNED && !stack.message().isEmpty())
                || !stack.warnings().isEmpty()
                || stack.status().isUnsuccessful()
                || stack.status() == StackStatus.DEFERRED;
    }

    /** A stack's error, warnings and plan, in at most so many bytes. The limit must be 800 or more. */
    private String detail(StackRecord stack, int limit) throws IOException {
        StringBuilder text = new StringBuilder();
        boolean withPlan = stack.hasChanges()
                && (stack.status() == StackStatus.CHANGED || !stack.status().isUnsuccessful());
        String note = stack.status() == StackStatus.BLOCKED ? RunText.note(stack) : stack.message();
        boolean explained =
                withPlan && !stack.lookedAhead().isEmpty() && (note.isEmpty() || stack.status() == StackStatus.PLANNED);
        // Warnings stay out of the plan's block, where truncation would drop them first.
        note = Stream.of(
                        explained ? UpstreamChange.explain(stack.lookedAhead()) : "",
                        note,
                        withPlan ? String.join("\n", ReviewText.notes(stack)) : "",
                        stack.options().description(),
                        stack.partial() ? WarningText.PARTIAL : "",
                        WarningText.all(stack.warnings()))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("\n\n"));
        if (!note.isEmpty()) {
            text.append(Markdown.block("text", note, withPlan ? limit / 3 : limit));
        }
        if (withPlan) {
            String plan = excerpts.of(stack);
            text.append(Markdown.block(
                    "diff", plan.substring(0, Math.min(plan.length(), limit)), limit - Markdown.bytes(text)));
        }
        return text.toString();
    }

    /** The details, cut to the size of a check's summary. */
    String detail(StackRecord stack) throws IOException {
        String detail = details.get(stack);
        if (detail == null) {
            detail = detail(stack, DETAIL_BYTES);
            details.put(stack, detail);
        }
        return detail;
    }

    /** A folded section for each stack. Short ones get all that they need, and the long ones share the rest evenly. */
    String sections(List<StackRecord> stacks, int limit, String url) throws IOException {
        return groupSections(stacks.stream().map(PlanGroup::of).toList(), limit, url);
    }

    /** The same for groups, of which one member is shown. */
    String groupSections(List<PlanGroup> groups, int limit, String url) throws IOException {
        Map<String, PlanGroup> byFirst =
                groups.stream().collect(Collectors.toMap(group -> group.first().key(), group -> group));
        List<StackRecord> stacks = groups.stream().map(PlanGroup::first).toList();
        List<StackRecord> shown = new ArrayList<>();
        int left = limit - Markdown.bytes(url) - 200;
        int reserved = 0;
        for (StackRecord stack : stacks) {
            int frame = Markdown.bytes(section(byFirst.get(stack.key()), ""));
            reserved += 1024;
            if (left - frame < reserved) {
                break;
            }
            left -= frame;
            shown.add(stack);
        }
        Map<String, String> bodies = new HashMap<>();
        Map<String, Integer> sizes = new HashMap<>();
        for (StackRecord stack : shown) {
            bodies.put(stack.key(), detail(stack));
            sizes.put(stack.key(), Markdown.bytes(bodies.get(stack.key())));
        }
        List<StackRecord> shortestFirst = shown.stream()
                .sorted(Comparator.comparing(stack -> sizes.get(stack.key())))
                .toList();
        boolean cut = shown.size() < stacks.size();
        for (int i = 0; i < shortestFirst.size(); i++) {
            StackRecord stack = shortestFirst.get(i);
            int share = left / (shortestFirst.size() - i);
            if (sizes.get(stack.key()) > share) {
                bodies.put(stack.key(), detail(stack, share));
            }
            cut |= bodies.get(stack.key()).contains("\n[cut: ");
            left -= Markdown.bytes(bodies.get(stack.key()));
        }
        String omitted = shown.size() < stacks.size()
                ? "There is no room for the details of "
                        + Markdown.count(
                                groups.stream()
                                        .skip(shown.size())
                                        .mapToInt(PlanGroup::size)
                                        .sum(),
                                "more stack")
                        + ". "
                : "";
        return shown.stream()
                        .map(stack -> section(byFirst.get(stack.key()), bodies.get(stack.key())))
                        .collect(Collectors.joining())
                + (cut ? omitted + Markdown.link("The full plans are in Jenkins", url) + ".\n\n" : "");
    }

    private static String section(PlanGroup group, String body) {
        StackRecord stack = group.first();
        boolean failed = stack.status().isUnsuccessful();
        return (failed ? "<details open>" : "<details>") + "<summary><code>" + Markdown.html(stack.key()) + "</code>"
                + group.others() + ": "
                + (failed || stack.plan() == null ? status(stack) : RunText.changes(stack))
                + (group.size() > 1 ? " in each" : "") + "</summary>\n\n" + GroupText.preface(group) + body
                + "\n</details>\n\n";
    }
}
