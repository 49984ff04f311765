package io.jenkins.plugins.stackorder.jenkins.pages;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.ExtensionList;
import hudson.model.Item;
import hudson.model.Run;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.jenkins.RunLink;
import io.jenkins.plugins.stackorder.jenkins.RunsAction;
import io.jenkins.plugins.stackorder.jenkins.ScmIntegration;
import io.jenkins.plugins.stackorder.jenkins.StackorderConfiguration;
import io.jenkins.plugins.stackorder.jenkins.trust.ApprovalEndpoint;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunSummary;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.RunDetails;
import io.jenkins.plugins.stackorder.view.Query;
import io.jenkins.plugins.stackorder.view.RequestError;
import io.jenkins.plugins.stackorder.view.RunViewModel;
import io.jenkins.plugins.stackorder.view.StackArtifacts;
import io.jenkins.plugins.stackorder.view.StackDetail;
import io.jenkins.plugins.stackorder.view.UserActions;
import io.jenkins.plugins.stackorder.view.VisibleStore;
import io.jenkins.plugins.stackorder.view.api.Reply;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.stapler.StaplerRequest2;
import org.kohsuke.stapler.StaplerResponse2;

/**
 * A run's page, below its build or on its own.
 *
 * @param self the URL that its parts are below
 * @param build null once it is deleted
 * @param details by stack key, for the rows whose details come with the page
 * @param version changes when the page would
 */
@Restricted(NoExternalUse.class)
public record RunPage(
        RunViewModel viewModel,
        String self,
        @CheckForNull Run<?, ?> build,
        boolean belowBuild,
        RelatedRuns related,
        Map<String, StackDetail> details,
        String svg,
        boolean mayReplan,
        boolean showValues,
        List<String> warnings,
        String version) {

    /** The details of so many stacks come with the page. The others are fetched when they are unfolded. */
    private static final int PRELOADED_DETAILS = 10;

    private static final int MAX_OPEN_ROWS = 50;
    private static final int CLOCK_SECONDS = 10;

    /** @param part {@code plan}, {@code log}, or empty for the page */
    public static void serve(Run<?, ?> build, String part, StaplerRequest2 request, StaplerResponse2 response)
            throws IOException, ServletException {
        PageRequest pageRequest = PageRequest.of(request, response);
        String id = pageRequest.query().text("run");
        pageRequest.handle(() -> {
            RunLink link = RunsAction.of(build).stream()
                    .filter(each -> id.isEmpty() || each.id().equals(id))
                    .findFirst()
                    .orElseThrow(() -> RequestError.notFound("run " + id + " of this build"));
            RepoStore repo = StackorderConfiguration.get().store().repo(link.repo());
            RunRecord record = link.read().orElseThrow(() -> RequestError.notFound("run " + link.id()));
            serve(pageRequest, new VisibleStore.Run(repo, record), part, build, true);
        });
    }

    static void serve(PageRequest pageRequest, VisibleStore.Run run, String part) throws IOException, ServletException {
        serve(
                pageRequest,
                run,
                part,
                pageRequest.viewer().build(run.repo(), run.record()).orElse(null),
                false);
    }

    private static void serve(
            PageRequest pageRequest,
            VisibleStore.Run run,
            String part,
            @CheckForNull Run<?, ?> build,
            boolean belowBuild)
            throws IOException, ServletException {
        Query query = pageRequest.query();
        boolean showValues = build == null
                ? pageRequest
                        .viewer()
                        .canReadPlans(run.repo(), run.build(), run.record().id())
                : build.hasPermission(JenkinsViewer.planPermission());
        if (!part.isEmpty()) {
            if (!part.equals("plan") && !part.equals("log")) {
                throw RequestError.notFound("such page");
            }
            StackArtifacts artifacts = new StackArtifacts(run, query.text("stack"), showValues);
            pageRequest.send(Reply.text(part.equals("plan") ? artifacts.plan() : artifacts.log()));
            return;
        }
        RunRecord record = run.record();
        RunViewModel viewModel = new RunViewModel(run.repo(), record, Instant.now());
        String view = List.of("live", "detail").contains(query.text("part")) ? query.text("part") : "run";
        List<RunViewModel.Row> open = openRows(viewModel, query, view);
        RelatedRuns related = RelatedRuns.of(pageRequest.store(), run, build);
        boolean mayReplan = mayReplan(pageRequest.viewer(), run, build) && !related.replanning();
        String version =
                version(run, viewModel, open, List.of(related, mayReplan, build != null && build.isBuilding()));
        if (view.equals("live") && version.equals(query.text("version"))) {
            pageRequest.response().setStatus(204);
            return;
        }
        Map<String, StackDetail> details = new LinkedHashMap<>();
        viewModel
                .details(open, showValues)
                .forEach(detail -> details.put(detail.row().key(), detail));
        RunPage page = new RunPage(
                viewModel,
                build != null && belowBuild
                        ? pageRequest.links().root() + "/" + build.getUrl() + "stackorder/"
                        : pageRequest.links().run(record.id()),
                build,
                belowBuild,
                related,
                details,
                view.equals("detail")
                        ? ""
                        : viewModel.picture(row -> "#stack-" + row.id()).svg(),
                mayReplan,
                showValues,
                pageRequest.store().warnings(record),
                version);
        new Page(pageRequest, new PageText().title(record.mode()), run.repo().name(), page).show(view);
    }

    private static List<RunViewModel.Row> openRows(RunViewModel viewModel, Query query, String view) {
        List<String> asked = List.of(query.text("open").split(","));
        Stream<RunViewModel.Row> unasked = viewModel.rows().stream()
                .filter(row -> !view.equals("detail") && (viewModel.rows().size() <= PRELOADED_DETAILS || row.urgent()))
                .limit(PRELOADED_DETAILS);
        return Stream.concat(
                        viewModel.rows().stream()
                                .filter(row -> asked.contains(row.id()))
                                .limit(MAX_OPEN_ROWS),
                        unasked)
                .distinct()
                .toList();
    }

    private static String version(
            VisibleStore.Run run, RunViewModel viewModel, List<RunViewModel.Row> open, List<Object> otherState) {
        RunDetails details = run.repo().runDetails(run.record().id());
        boolean working =
                run.record().stacks().stream().anyMatch(stack -> stack.status().isRunning());
        return Integer.toHexString(Objects.hash(
                run.record(),
                viewModel.rows(),
                otherState,
                open.stream().mapToLong(row -> details.logSize(row.key())).sum(),
                Instant.now().getEpochSecond() / (working ? CLOCK_SECONDS : 60)));
    }

    private static boolean mayReplan(JenkinsViewer viewer, VisibleStore.Run run, @CheckForNull Run<?, ?> build) {
        return UserActions.isReplannable(run.record())
                && viewer.canSee(run.repo())
                && viewer.hasPermission(run.repo(), run.build(), run.record().id(), Item.BUILD)
                && (run.record().spec().origin().pull() > 0
                        || (build != null && new ReplanBuilds(build, run.record()).canStart()));
    }

    /**
     * How often the page polls for changes: {@code fast}, {@code slow}, or {@code never} once nothing more can happen.
     */
    public String pollRate() {
        RunRecord run = viewModel.record();
        if (!run.status().isOver() || related.replanning() || (build != null && build.isBuilding())) {
            return "fast";
        }
        boolean mayBeApplied = run.mode() == Mode.PLAN && !run.superseded() && !run.leavesNothingToApply();
        return mayBeApplied || viewModel.rows().stream().anyMatch(row -> row.lock() != null) ? "slow" : "never";
    }

    public String url(RelatedRuns.Link other, Links links) {
        return belowBuild && other.sameBuild() ? self + Query.NONE.with("run", other.id()) : links.run(other.id());
    }

    /** Whether Re-plan made the run outside a pull request, so that its plans cannot be applied. */
    public boolean isReviewOnly() {
        RunOrigin origin = viewModel.record().spec().origin();
        return origin.trigger() == Trigger.REREQUEST && origin.pull() == 0;
    }

    /** Where approvals are given, as long as the build exists. */
    @CheckForNull
    public ApprovalEndpoint decisions() {
        return build == null ? null : new ApprovalEndpoint(build);
    }

    /** Null if the run is of no pull request, or no project serves its repository any more. */
    @CheckForNull
    public String pullUrl() {
        RunSummary run = viewModel.summary();
        return ExtensionList.lookup(ScmIntegration.class).stream()
                .filter(integration -> run.pull() > 0)
                .flatMap(integration -> integration.pullUrl(run.repo(), run.pull()).stream())
                .findFirst()
                .orElse(null);
    }

    /** The query that names a stack of this run. */
    public String about(String key) {
        return Query.NONE
                .with("run", viewModel.record().id())
                .with("stack", key)
                .toString();
    }
}
