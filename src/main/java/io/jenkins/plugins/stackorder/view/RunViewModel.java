package io.jenkins.plugins.stackorder.view;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.engine.RunText;
import io.jenkins.plugins.stackorder.engine.WarningText;
import io.jenkins.plugins.stackorder.engine.review.PlanGroup;
import io.jenkins.plugins.stackorder.engine.review.PlanGroups;
import io.jenkins.plugins.stackorder.engine.review.ReviewText;
import io.jenkins.plugins.stackorder.plan.ResourceResult;
import io.jenkins.plugins.stackorder.plan.ToolWarning;
import io.jenkins.plugins.stackorder.run.ApplyReport;
import io.jenkins.plugins.stackorder.run.Drift;
import io.jenkins.plugins.stackorder.run.Rejections;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.RunSummary;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.run.Totals;
import io.jenkins.plugins.stackorder.run.UpstreamRead;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.StackLock;
import io.jenkins.plugins.stackorder.support.Excerpt;
import io.jenkins.plugins.stackorder.support.Slug;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.view.graph.GraphSvg;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** A run as its page shows it. */
@Restricted(NoExternalUse.class)
public final class RunViewModel {
    private static final int MAX_DESTRUCTIVE_CHANGES = 50;
    private static final int GROUP_TEXT_BYTES = 16 * 1024;

    private final RepoStore repo;
    private final RunRecord run;
    private final List<Row> rows;
    private final Timeline timeline;
    private final Map<String, Row> rowsByKey = new HashMap<>();

    @CheckForNull
    private final ApplyReport report;

    /**
     * @param id names the stack in the page
     * @param lock the one that holds it now, whichever run has taken it
     * @param result what became of it, in an apply that was not successful
     */
    public record Row(
            String id,
            StackRecord stack,
            Badge badge,
            Totals totals,
            @CheckForNull StackLock lock,
            @CheckForNull ApplyReport.Entry result) {
        public String key() {
            return stack.key();
        }

        public String changes() {
            return stack.plan() == null ? "" : RunText.changes(stack);
        }

        public List<Count> counts() {
            return Count.of(stack, result);
        }

        public Badge badgeOf(ResourceResult resource) {
            return new Badge(
                    resource.state().words(),
                    switch (resource.state()) {
                        case DONE -> Badge.Tone.GOOD;
                        case FAILED, UNKNOWN -> Badge.Tone.BAD;
                        case NOT_STARTED -> Badge.Tone.QUIET;
                    });
        }

        private Stream<DestroyedResource> entries() {
            if (result != null) {
                return result.resources().stream()
                        .map(each -> new DestroyedResource(this, each.action(), each.address(), badgeOf(each)));
            }
            return stack.leftOut()
                    ? Stream.empty()
                    : stack.summary().items().stream()
                            .map(item -> new DestroyedResource(this, item.action(), item.address(), null));
        }

        public List<String> reviewNotes() {
            return ReviewText.notes(stack);
        }

        /** Why a resource is in the plan, if the change did not cause that; else empty. */
        public String causeOf(String address) {
            return ReviewText.label(stack.otherCauses(), address);
        }

        public String partialNote() {
            return stack.partial() ? WarningText.PARTIAL : "";
        }

        public String note() {
            return RunText.note(stack);
        }

        public Duration took() {
            return stack.attempt() == null ? Duration.ZERO : stack.job().duration();
        }

        /** The sort key: destroyed and replaced resources count first, then all changes. */
        public long weight() {
            return totals.losses() * 1_000_000L + totals.all();
        }

        /** Whether it needs attention, and so is unfolded. */
        public boolean urgent() {
            return (stack.status().isUnsuccessful() && stack.status() != StackStatus.BLOCKED)
                    || !stack.failedChecks().isEmpty()
                    || failsCheckBlock()
                    || stack.summary().unknownActions() > 0;
        }

        private boolean failsCheckBlock() {
            return stack.warnings().stream().anyMatch(ToolWarning::failedCheck);
        }

        /** The words that the table's filter picks rows by. */
        public String kinds() {
            return (stack.hasChanges() && !stack.leftOut() ? "changes " : "")
                    + (totals.losses() > 0 ? "losses " : "")
                    + (stack.status().isUnsuccessful()
                                    || urgent()
                                    || stack.partial()
                                    || !stack.warnings().isEmpty()
                            ? "problems "
                            : "")
                    + (stack.status().isRunning() || stack.status() == StackStatus.PENDING ? "unfinished" : "");
        }
    }

    /**
     * A resource that is destroyed or replaced.
     *
     * @param result whether that happened, in an apply that was not successful
     */
    public record DestroyedResource(
            Row row,
            String action,
            String address,
            @CheckForNull Badge result) {}

    public RunViewModel(RepoStore repo, RunRecord run, Instant now) throws IOException {
        this.repo = repo;
        this.run = run;
        Map<String, StackLock> locks = new HashMap<>();
        repo.locks().forEach(lock -> locks.put(lock.stackKey(), lock));
        Set<String> held = new HashSet<>();
        VisibleStore.approvals(run)
                .forEach(approval -> held.addAll(approval.checkpoint().stacks()));
        Optional<ApplyReport> found = ApplyReport.of(run);
        Map<String, ApplyReport.Entry> results = found.map(ApplyReport::byKey).orElse(Map.of());
        Rejections rejections = new Rejections(run);
        this.report = found.orElse(null);
        this.rows = run.stacks().stream()
                .map(stack -> new Row(
                        Slug.of(stack.key()),
                        stack,
                        rejections.isRejected(stack) ? Badge.REJECTED : badge(stack, held.contains(stack.key())),
                        Totals.of(stack),
                        locks.get(stack.key()),
                        results.get(stack.key())))
                .toList();
        rows.forEach(row -> rowsByKey.put(row.key(), row));
        this.timeline = Timeline.of(run, repo.runDetails(run.id()).earlierJobs(), now);
    }

    private Badge badge(StackRecord stack, boolean held) {
        if (held && stack.status() == StackStatus.PENDING) {
            return new Badge("needs approval", Badge.Tone.WARN);
        }
        return Badge.of(
                run.mode(),
                stack.status(),
                stack.hasChanges(),
                stack.drift().map(Drift::kind).orElse(null));
    }

    public RunRecord record() {
        return run;
    }

    public RunSummary summary() {
        return RunSummary.of(run);
    }

    public Badge badge() {
        return badge(run);
    }

    public static Badge badge(RunRecord run) {
        if (!VisibleStore.approvals(run).isEmpty() || run.needsReview()) {
            return new Badge(run.needsReview() ? "needs review" : "needs approval", Badge.Tone.WARN);
        }
        return new Rejections(run).areOnlyFailure() ? Badge.REJECTED : Badge.of(RunSummary.of(run));
    }

    public String result() {
        return RunText.result(run);
    }

    public List<Row> rows() {
        return rows;
    }

    public Timeline timeline() {
        return timeline;
    }

    /** The stacks that need a plan and have none, so that the totals say nothing of them. */
    public List<Row> uncounted() {
        return rows.stream()
                .filter(row -> row.stack().plan() == null
                        && row.stack().hasUnappliedChanges()
                        && row.stack().status() != StackStatus.NOOP
                        && !(row.stack().status() == StackStatus.SKIPPED && run.mode() == Mode.APPLY))
                .toList();
    }

    /** The stacks at which an apply has stopped. */
    public List<Row> stopped() {
        return rows.stream()
                .filter(row -> run.mode() == Mode.APPLY
                        && row.stack().status().isUnsuccessful()
                        && row.stack().status() != StackStatus.BLOCKED)
                .toList();
    }

    /** The stacks that a check has failed. */
    public List<Row> refused() {
        return rows.stream()
                .filter(row -> !row.stack().failedChecks().isEmpty())
                .toList();
    }

    public Row row(StackRecord stack) {
        return rowsByKey.get(stack.key());
    }

    /** None until a plan run is over, or if no two plans are alike. */
    public List<PlanGroup> groups() {
        List<PlanGroup> groups =
                run.mode() == Mode.PLAN && run.status().isOver() ? PlanGroups.of(repo, run.stacks()) : List.of();
        return groups.stream().anyMatch(group -> group.size() > 1) ? groups : List.of();
    }

    /** The one plan that is shown for a group. */
    public String describe(PlanGroup group, boolean withValues) {
        String addresses = RunText.addresses(group.first().summary());
        String text = addresses;
        if (withValues) {
            try {
                text = repo.artifacts().text(group.first()).orElse(addresses);
            } catch (IOException | DiagnosticException e) {
                text = "The plan's text cannot be read: " + e.getMessage() + "\n" + addresses;
            }
            text = String.join("\n", ReviewText.comparison(group)) + "\n\n" + text.replaceFirst("^\n+", "");
        }
        return Excerpt.of(text.replaceFirst("^\n+", ""), GROUP_TEXT_BYTES).text();
    }

    /** The stacks whose apply undoes something that was done outside them. */
    public List<Row> undoing() {
        return rows.stream()
                .filter(row -> row.stack().needsApply()
                        && !row.stack().otherCauses().undone().isEmpty())
                .toList();
    }

    public List<Row> partial() {
        return rows.stream().filter(row -> row.stack().partial()).toList();
    }

    public List<Row> withFailedCheckBlocks() {
        return rows.stream().filter(Row::failsCheckBlock).toList();
    }

    /** The stacks with other warnings of the tool. */
    public List<Row> withWarnings() {
        return rows.stream()
                .filter(row -> row.stack().warnings().stream().anyMatch(warning -> !warning.failedCheck()))
                .toList();
    }

    public List<Row> withUnknownActions() {
        return rows.stream()
                .filter(row -> row.stack().summary().unknownActions() > 0)
                .toList();
    }

    /** The sums of the rows' counts. */
    public List<Count> totals() {
        List<Count> counts = rows.stream().flatMap(row -> row.counts().stream()).toList();
        return report == null
                ? Count.sum(counts, Count.Kind.ADD, Count.Kind.CHANGE, Count.Kind.REPLACE, Count.Kind.DESTROY)
                : Count.sum(counts, Count.Kind.DONE, Count.Kind.FAILED, Count.Kind.NOT_STARTED);
    }

    public boolean applied() {
        return run.status() == RunStatus.APPLIED;
    }

    public long stacksApplied() {
        return rows.stream()
                .filter(row -> row.stack().status() == StackStatus.APPLIED)
                .count();
    }

    /** Null unless it is an apply that was not successful. */
    @CheckForNull
    public ApplyReport report() {
        return report;
    }

    /** The first resources that are destroyed or replaced, destroyed ones first. */
    public List<DestroyedResource> losses() {
        return Stream.of("destroy", "replace")
                .flatMap(action -> rows.stream()
                        .flatMap(Row::entries)
                        .filter(destroyedResource -> destroyedResource.action().equals(action))
                        .limit(MAX_DESTRUCTIVE_CHANGES))
                .limit(MAX_DESTRUCTIVE_CHANGES)
                .toList();
    }

    /** @param withValues whether the viewer may read plans */
    public List<StackDetail> details(Collection<Row> wanted, boolean withValues) throws IOException {
        Map<String, List<String>> via = wanted.isEmpty()
                ? Map.of()
                : repo.runDetails(run.spec().planRun()).via();
        List<StackDetail> details = new ArrayList<>();
        for (Row row : wanted) {
            details.add(
                    StackDetail.of(repo, run, row, via.getOrDefault(row.key(), List.of()), withValues, wanted.size()));
        }
        return details;
    }

    /** @param link gives the URL of a row */
    public GraphSvg picture(Function<Row, String> link) {
        List<GraphSvg.Arrow> arrows = new ArrayList<>();
        for (Row row : rows) {
            Set<String> read =
                    row.stack().spec().reads().stream().map(UpstreamRead::key).collect(Collectors.toSet());
            row.stack()
                    .spec()
                    .upstreams()
                    .forEach(upstream -> arrows.add(new GraphSvg.Arrow(upstream, row.key(), read.contains(upstream))));
        }
        return new GraphSvg(
                rows.stream()
                        .map(row -> new GraphSvg.Box(
                                row.key(),
                                row.badge().text(),
                                row.badge().tone().toString(),
                                row.result() == null || row.stack().status() == StackStatus.APPLIED
                                        ? row.totals()
                                        : Totals.NONE,
                                link.apply(row),
                                false))
                        .toList(),
                arrows);
    }
}
