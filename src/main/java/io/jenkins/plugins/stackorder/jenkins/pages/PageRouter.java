package io.jenkins.plugins.stackorder.jenkins.pages;

import static java.nio.charset.StandardCharsets.UTF_8;

import hudson.ExtensionList;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.jenkins.PageNotice;
import io.jenkins.plugins.stackorder.jenkins.ScmIntegration;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.lifecycle.UnappliedChanges;
import io.jenkins.plugins.stackorder.lifecycle.UnlockWarnings;
import io.jenkins.plugins.stackorder.run.RunSummary;
import io.jenkins.plugins.stackorder.run.StackHistoryEntry;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.ResultPage;
import io.jenkins.plugins.stackorder.store.StackLock;
import io.jenkins.plugins.stackorder.view.AuditView;
import io.jenkins.plugins.stackorder.view.DriftChecks;
import io.jenkins.plugins.stackorder.view.GraphViewModel;
import io.jenkins.plugins.stackorder.view.Overview;
import io.jenkins.plugins.stackorder.view.PathTemplate;
import io.jenkins.plugins.stackorder.view.Query;
import io.jenkins.plugins.stackorder.view.RequestError;
import io.jenkins.plugins.stackorder.view.StackList;
import io.jenkins.plugins.stackorder.view.StackViewModel;
import io.jenkins.plugins.stackorder.view.StoredGraph;
import io.jenkins.plugins.stackorder.view.UnappliedStack;
import io.jenkins.plugins.stackorder.view.UserActions;
import io.jenkins.plugins.stackorder.view.VisibleStore;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Finds the page that a path names, and reads what it shows. */
@Restricted(NoExternalUse.class)
public final class PageRouter {
    private static final PathTemplate RUN = new PathTemplate("/runs/{id}");
    private static final PathTemplate RUN_PART = new PathTemplate("/runs/{id}/{part}");
    private static final PathTemplate REPO = new PathTemplate("/repos/{owner}/{name}");
    private static final PathTemplate REPO_PART = new PathTemplate("/repos/{owner}/{name}/{part}");
    private static final Query SHORT_LIST = Query.NONE.with("limit", 8);

    private final PageRequest pageRequest;
    private final VisibleStore visible;
    private final Query query;

    public record Home(
            Overview counts,
            List<Overview.Repo> repos,
            List<VisibleStore.Approval> approvals,
            List<UnappliedStack> unapplied,
            int unappliedNotShown,
            ResultPage<StackLock> locks,
            ResultPage<StackViewModel> drifted,
            ResultPage<RunSummary> runs) {}

    /** @param fixUrl where "Plan a fix" posts to; empty if the stack needs none, or the viewer may not ask */
    public record StackPage(
            StackViewModel stack,
            String svg,
            ResultPage<StackHistoryEntry> history,
            ResultPage<StackList.Resource> resources,
            DriftChecks checks,
            String fixUrl) {}

    public record GraphPage(GraphViewModel viewModel, String svg, List<GraphViewModel.Row> rows) {}

    PageRouter(PageRequest pageRequest) {
        this.pageRequest = pageRequest;
        this.visible = pageRequest.store();
        this.query = pageRequest.query();
    }

    void route(String path) throws IOException, ServletException {
        Optional<List<String>> run = RUN.match(path).or(() -> RUN_PART.match(path));
        Optional<List<String>> repo = REPO.match(path).or(() -> REPO_PART.match(path));
        if (pageRequest.request().getMethod().equals("POST")) {
            submit(path);
        } else if (run.isPresent()) {
            RunPage.serve(
                    pageRequest,
                    visible.run(run.get().get(0)),
                    run.get().size() > 1 ? run.get().get(1) : "");
        } else if (repo.isPresent()) {
            List<String> names = repo.get();
            showRepoPage(visible.repo(names.get(0) + "/" + names.get(1)), names.size() > 2 ? names.get(2) : "");
        } else {
            showGlobalPage(path.replaceFirst("^/", ""));
        }
    }

    private void showGlobalPage(String page) throws IOException, ServletException {
        switch (page) {
            case "module" -> show("module", query.text("key"), "", visible.module(query.text("key")));
            case "audit" -> show("audit", "Audit log", "", visible.audit().search(query));
            case "audit.csv", "audit.jsonl" -> export(page);
            default -> list(page, "", visible.repos());
        }
    }

    private void showRepoPage(RepoStore repo, String page) throws IOException, ServletException {
        switch (page) {
            case "graph" -> graph(repo);
            case "stack" -> stack(repo);
            default -> list(page, repo.name(), List.of(repo));
        }
    }

    private void list(String page, String repo, List<RepoStore> repos) throws IOException, ServletException {
        switch (page) {
            case "" -> show("home", repo.isEmpty() ? "Stackorder" : repo, repo, home(repos));
            case "stacks" -> show(page, "Stacks", repo, StackList.search(visible, repos, query));
            case "runs" -> show(page, "Runs", repo, visible.runs(repos, query));
            case "locks" -> show(page, "Locks", repo, visible.locks(repos, query));
            case "approvals" ->
                show(page, "Pending approvals", repo, query.page(visible.approvals(repos), VisibleStore.Approval::id));
            case "find" -> show(page, "Find a resource", repo, visible.resources(repos, query));
            case "modules" -> show(page, "Modules", repo, visible.modules(repos, query));
            default -> throw RequestError.notFound("such page");
        }
    }

    private Home home(List<RepoStore> repos) throws IOException {
        List<Overview.Repo> rows = Overview.repos(visible, repos);
        List<RepoStore> readable = IntStream.range(0, rows.size())
                .filter(i -> rows.get(i).error() == null)
                .mapToObj(repos::get)
                .toList();
        List<RepoStore> drifted = IntStream.range(0, rows.size())
                .filter(i -> rows.get(i).counts().drifted() > 0)
                .mapToObj(repos::get)
                .toList();
        List<UnappliedStack> unapplied = UnappliedStack.in(readable);
        List<UnappliedStack> shown = UnappliedStack.firstOfEachRepo(unapplied);
        return new Home(
                Overview.sum(rows),
                rows,
                visible.approvals(readable),
                shown,
                unapplied.size() - shown.size(),
                visible.locks(readable, SHORT_LIST),
                StackList.search(visible, drifted, SHORT_LIST.with("state", "drifted")),
                visible.runs(readable, SHORT_LIST));
    }

    private void graph(RepoStore repo) throws IOException, ServletException {
        String ref = query.text("ref");
        GraphViewModel viewModel = GraphViewModel.of(
                ref.isEmpty()
                        ? new StackList(repo, visible.viewer())
                        : new StackList(repo, visible.viewer(), StoredGraph.at(repo, ref)),
                query,
                (name, directory) -> (directory
                                ? query.with("dir", name)
                                : Query.NONE.with("focus", name).with("ref", ref))
                        .toString());
        show(
                "graph",
                "Graph",
                repo.name(),
                new GraphPage(viewModel, viewModel.picture().svg(), viewModel.rows()));
    }

    private void stack(RepoStore repo) throws IOException, ServletException {
        String key = query.parameters().getOrDefault("key", "");
        StackList stacks = new StackList(repo, visible.viewer());
        boolean resources = query.text("list").equals("resources");
        StackViewModel stack = stacks.get(key);
        StackPage page = new StackPage(
                stack,
                GraphViewModel.around(
                                stacks,
                                key,
                                (name, directory) -> directory
                                        ? pageRequest.links().graph(repo.name(), key, name)
                                        : pageRequest.links().stack(repo.name(), name))
                        .picture()
                        .svg(),
                stacks.history(
                        key,
                        resources
                                ? SHORT_LIST
                                : query.with("limit", query.text("cursor").isEmpty() ? 8 : 50)),
                stacks.resources(key, resources ? query : Query.NONE),
                DriftChecks.of(repo, key),
                fixUrl(repo, stack));
        show("stack", key, repo.name(), page);
    }

    private static String fixUrl(RepoStore repo, StackViewModel stack) throws IOException {
        boolean due = stack.drifted()
                || new UnappliedChanges(repo)
                        .read().changes().stream().anyMatch(change -> StackKey.isWithin(stack.key(), change.key()));
        return ExtensionList.lookup(ScmIntegration.class).stream()
                .filter(integration -> due)
                .flatMap(integration -> integration.fixUrl(repo.name()).stream())
                .findFirst()
                .orElse("");
    }

    private void export(String file) throws IOException {
        AuditView audit = visible.audit();
        boolean csv = file.endsWith(".csv");
        pageRequest.setHeaders((csv ? "text/csv" : "application/x-ndjson") + ";charset=UTF-8");
        pageRequest.response().setHeader("Content-Disposition", "attachment; filename=stackorder-" + file);
        Writer out = new OutputStreamWriter(pageRequest.response().getOutputStream(), UTF_8);
        audit.export(query, csv, out);
        out.flush();
    }

    private void show(String view, String title, String repo, Object model) throws IOException, ServletException {
        new Page(pageRequest, title, repo, model).show(view);
    }

    /** Performs a form's action, and redirects to the form's page with the outcome as a notice. */
    private void submit(String path) throws IOException {
        PageNotice notice;
        try {
            notice = new PageNotice(perform(path), false);
        } catch (RequestError | Refusal e) {
            notice = new PageNotice(e.getMessage(), true);
        }
        notice.putInto(pageRequest.request().getSession());
        String back = query.text("back");
        boolean local = back.matches(Pattern.quote(pageRequest.links().root()) + "/\\w[!-\\[\\]-~]*");
        pageRequest
                .response()
                .sendRedirect(303, local ? back : pageRequest.links().home());
    }

    private String perform(String path) throws IOException {
        if (path.equals("/replan")) {
            UserActions.replan(visible.viewer(), visible.run(query.text("run")));
            return "A new plan is on its way. This page leads to it as soon as it begins.";
        }
        if (!path.equals("/unlock")) {
            throw RequestError.notFound("such form");
        }
        String key = query.text("key");
        List<StackLock> freed = UserActions.unlock(
                visible.viewer(),
                visible.repo(query.text("repo")),
                List.of(key),
                query.text("run"),
                query.text("reason"),
                false);
        return key
                + (freed.isEmpty() ? " was not locked." : " is unlocked.")
                + UnlockWarnings.of(visible.repo(query.text("repo")), freed).stream()
                        .map(" "::concat)
                        .collect(Collectors.joining());
    }
}
