package io.jenkins.plugins.stackorder.view.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeType;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.engine.RunText;
import io.jenkins.plugins.stackorder.engine.review.ReviewReport;
import io.jenkins.plugins.stackorder.lifecycle.UnlockWarnings;
import io.jenkins.plugins.stackorder.plan.ToolWarning;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.Totals;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.ResultPage;
import io.jenkins.plugins.stackorder.store.StackLock;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.view.Overview;
import io.jenkins.plugins.stackorder.view.PathTemplate;
import io.jenkins.plugins.stackorder.view.Query;
import io.jenkins.plugins.stackorder.view.RequestError;
import io.jenkins.plugins.stackorder.view.StackArtifacts;
import io.jenkins.plugins.stackorder.view.StackList;
import io.jenkins.plugins.stackorder.view.StoredGraph;
import io.jenkins.plugins.stackorder.view.UserActions;
import io.jenkins.plugins.stackorder.view.Viewer;
import io.jenkins.plugins.stackorder.view.VisibleStore;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The routes below {@code /v1}. {@code docs/schemas/openapi.yaml} describes them. */
@Restricted(NoExternalUse.class)
public final class Api {
    private interface Handler {
        Reply handle(Api call) throws IOException;
    }

    private record Route(String method, PathTemplate path, Handler handler) {}

    /** The first that matches answers. */
    private static final List<Route> ROUTES = List.of(
            get("/me", Api::me),
            get("/overview", Api::overview),
            get("/repos", Api::repos),
            get("/repos/{owner}/{name}/graph", Api::graph),
            get("/repos/{owner}/{name}/runs", Api::runs),
            get("/repos/{owner}/{name}/stacks", Api::stacks),
            get("/repos/{owner}/{name}/locks", Api::locks),
            get("/repos/{owner}/{name}/unapplied", Api::unapplied),
            get("/runs", Api::runs),
            get("/runs/{id}", call -> Reply.json(call.report(call.run()))),
            get("/runs/{id}/stacks/{key}/plan", Api::plan),
            get(
                    "/runs/{id}/stacks/{key}/diff",
                    call -> Reply.json(call.artifacts().diff())),
            get(
                    "/runs/{id}/stacks/{key}/log",
                    call -> Reply.text(call.artifacts().log())),
            post("/runs/{id}/rerun", Api::rerun),
            get("/stacks", Api::stacks),
            get("/stacks/{stack}/runs", call -> Reply.list(call.stacksOfId().history(call.keyOfId(), call.query))),
            get(
                    "/stacks/{stack}/resources",
                    call -> Reply.list(call.stacksOfId().resources(call.keyOfId(), call.query))),
            get("/stacks/{stack}", call -> Reply.json(call.stacksOfId().get(call.keyOfId()))),
            post("/stacks/{stack}/unlock", Api::unlockOne),
            get("/resources", call -> Reply.list(call.visible.resources(call.visible.repos(), call.query))),
            get("/locks", Api::locks),
            post("/unlock", Api::unlockSeveral),
            get("/approvals", Api::approvals),
            get("/unapplied", Api::unapplied),
            get("/modules", call -> Reply.list(call.visible.modules(call.visible.repos(), call.query))),
            get("/modules/{module}", call -> Reply.json(call.visible.module(call.pathParameters.get(0)))),
            get("/audit", call -> Reply.list(call.visible.audit().search(call.query))));

    private static final Map<String, JsonNodeType> UNLOCK_FIELDS =
            Map.of("reason", JsonNodeType.STRING, "run", JsonNodeType.STRING, "force_state", JsonNodeType.BOOLEAN);

    private final VisibleStore visible;
    private final Request request;
    private final Query query;
    private final List<String> pathParameters;

    private Api(VisibleStore visible, Request request, List<String> names) {
        this.visible = visible;
        this.request = request;
        this.query = request.decodedQuery();
        this.pathParameters = names;
    }

    private static Route get(String path, Handler handler) {
        return new Route("GET", new PathTemplate(path), handler);
    }

    private static Route post(String path, Handler handler) {
        return new Route("POST", new PathTemplate(path), handler);
    }

    /** Such as {@code GET /runs/{id}}. */
    public static List<String> routes() {
        return ROUTES.stream().map(route -> route.method() + " " + route.path()).toList();
    }

    public static Reply handle(VisibleStore visible, Request request) {
        try {
            for (Route route : ROUTES) {
                Optional<List<String>> names = route.path().match(request.path());
                if (names.isPresent() && route.method().equals(request.method())) {
                    return route.handler().handle(new Api(visible, request, names.get()));
                }
            }
            throw new RequestError(
                    RequestError.Code.NOT_FOUND,
                    "There is no route " + request.method() + " /v1" + request.path() + ".");
        } catch (RequestError | DiagnosticException | IOException e) {
            return Reply.of(RequestError.of(e));
        }
    }

    private List<RepoStore> requestedRepos() throws IOException {
        return pathParameters.isEmpty()
                ? visible.repos()
                : List.of(visible.repo(pathParameters.get(0) + "/" + pathParameters.get(1)));
    }

    private VisibleStore.Run run() throws IOException {
        return visible.run(pathParameters.get(0));
    }

    private StackArtifacts artifacts() throws IOException {
        VisibleStore.Run run = run();
        return new StackArtifacts(run, StackKey.normalize(pathParameters.get(1)), canReadPlans(run));
    }

    private boolean canReadPlans(VisibleStore.Run run) {
        return visible.viewer()
                .canReadPlans(run.repo(), run.build(), run.record().id());
    }

    private RepoStore repoOfId() throws IOException {
        return visible.repo(id()[0]);
    }

    private StackList stacksOfId() throws IOException {
        return new StackList(repoOfId(), visible.viewer());
    }

    private String keyOfId() {
        return StackKey.normalize(id()[1]);
    }

    private String[] id() {
        String[] parts = pathParameters.get(0).split("//?", 3);
        if (parts.length < 3) {
            throw RequestError.invalid("stack", "owner/name//key, percent-encoded");
        }
        return new String[] {parts[0] + "/" + parts[1], parts[2]};
    }

    private Reply me() {
        ObjectNode me =
                Json.MAPPER.createObjectNode().put("login", visible.viewer().name());
        ArrayNode permissions = me.putArray("permissions");
        Stream.of(Viewer.Capability.values())
                .filter(visible.viewer()::has)
                .forEach(capability -> permissions.add(capability.toString()));
        return Reply.json(me);
    }

    private Reply overview() throws IOException {
        List<Overview.Repo> repos = Overview.repos(visible, visible.repos());
        return Reply.json(
                Json.MAPPER.<ObjectNode>valueToTree(Overview.sum(repos)).put("repos", repos.size()));
    }

    private Reply repos() throws IOException {
        ResultPage<RepoStore> page = query.page(visible.repos(), RepoStore::name);
        return Reply.list(new ResultPage<>(Overview.repos(visible, page.items()), page.next()));
    }

    private Reply graph() throws IOException {
        RepoStore repo = requestedRepos().get(0);
        if (query.text("run").isEmpty()) {
            return Reply.json(StoredGraph.at(repo, query.text("ref")).report());
        }
        VisibleStore.Run run = visible.run(query.text("run"));
        if (!run.repo().name().equals(repo.name())) {
            throw RequestError.notFound("run " + run.record().id() + " of " + repo.name());
        }
        String ref = query.text("ref").isEmpty() ? run.record().spec().source().sha() : query.text("ref");
        Map<Integer, List<String>> waves = run.record().stacks().stream()
                .collect(Collectors.groupingBy(
                        stack -> stack.spec().wave(),
                        TreeMap::new,
                        Collectors.mapping(StackRecord::key, Collectors.toList())));
        ObjectNode graph = StoredGraph.at(repo, ref).report();
        graph.set("waves", Json.MAPPER.valueToTree(waves.values()));
        return Reply.json(graph);
    }

    private Reply runs() throws IOException {
        return Reply.list(visible.runs(requestedRepos(), query));
    }

    private Reply stacks() throws IOException {
        return Reply.list(StackList.search(visible, requestedRepos(), query));
    }

    private Reply locks() throws IOException {
        return Reply.list(visible.locks(requestedRepos(), query));
    }

    private Reply unapplied() throws IOException {
        return Reply.list(query.page(UnappliedChange.in(requestedRepos()), UnappliedChange::cursor));
    }

    private Reply approvals() throws IOException {
        return Reply.list(query.page(visible.approvals(visible.repos()), VisibleStore.Approval::id));
    }

    /** The command line's JSON of a run, with the words that its table has. */
    private ObjectNode report(VisibleStore.Run found) throws IOException {
        RunRecord run = found.record();
        boolean withValues = canReadPlans(found);
        ObjectNode report = ReviewReport.of(found.repo(), run)
                .put("build", run.spec().origin().build())
                .put("result", RunText.result(run));
        report.set("warnings", Json.MAPPER.valueToTree(visible.warnings(run)));
        report.set("totals", Json.MAPPER.valueToTree(Totals.of(run)));
        report.set("checkpoints", Json.MAPPER.valueToTree(run.checkpoints()));
        for (int i = 0; i < run.stacks().size(); i++) {
            StackRecord stack = run.stacks().get(i);
            List<ToolWarning> warnings = stack.warnings().stream()
                    .map(warning -> withValues ? warning : warning.withoutDetail())
                    .toList();
            report.withObject("/stacks/" + i)
                    .<ObjectNode>set("warnings", Json.MAPPER.valueToTree(warnings))
                    .put("changes", RunText.countedChanges(stack))
                    .put("remark", RunText.note(stack))
                    .set("upstreams", Json.MAPPER.valueToTree(stack.spec().upstreams()));
        }
        return report;
    }

    private Reply plan() throws IOException {
        return Reply.text(artifacts().plan());
    }

    private Reply rerun() throws IOException {
        UserActions.replan(visible.viewer(), run());
        return Reply.json(202, Map.of("run", pathParameters.get(0)));
    }

    private Reply unlockOne() throws IOException {
        return unlock(repoOfId(), List.of(keyOfId()), request.json(UNLOCK_FIELDS));
    }

    private Reply unlockSeveral() throws IOException {
        Map<String, JsonNodeType> fields = new HashMap<>(UNLOCK_FIELDS);
        fields.put("repo", JsonNodeType.STRING);
        fields.put("stacks", JsonNodeType.ARRAY);
        JsonNode body = request.json(fields);
        if (!body.path("repo").isTextual()) {
            throw RequestError.invalid("repo", "owner/name");
        }
        JsonNode stacks = body.path("stacks");
        boolean valid = stacks.valueStream().allMatch(JsonNode::isTextual);
        return unlock(
                visible.repo(body.path("repo").asText()),
                valid ? stacks.valueStream().map(JsonNode::asText).toList() : List.of(),
                body);
    }

    private Reply unlock(RepoStore repo, List<String> keys, JsonNode body) throws IOException {
        List<StackLock> released = UserActions.unlock(
                visible.viewer(),
                repo,
                keys,
                body.path("run").asText(""),
                body.path("reason").asText(""),
                body.path("force_state").asBoolean());
        return Reply.json(Map.of("released", released, "warnings", UnlockWarnings.of(repo, released)));
    }
}
