package io.jenkins.plugins.stackorder.view.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.graph.Fingerprint;
import io.jenkins.plugins.stackorder.lifecycle.UnappliedChanges;
import io.jenkins.plugins.stackorder.ownership.SampleIndex;
import io.jenkins.plugins.stackorder.store.Graphs;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Slug;
import io.jenkins.plugins.stackorder.view.PathTemplate;
import io.jenkins.plugins.stackorder.view.Query;
import io.jenkins.plugins.stackorder.view.RequestError;
import io.jenkins.plugins.stackorder.view.SampleRepositories;
import io.jenkins.plugins.stackorder.view.SampleStore;
import io.jenkins.plugins.stackorder.view.TestViewer;
import io.jenkins.plugins.stackorder.view.VisibleStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every answer that a test gets here is also held against the OpenAPI file. */
class ApiTest {
    private static final String DATABASE = "/stacks/acme%2Finfra%2F%2Fprod%2Fdatabase";

    @TempDir
    static Path home;

    private static Contract contract;
    private static Store store;
    private static SampleRepositories sampleRepos;

    private final Set<String> answered = new TreeSet<>();
    private TestViewer caller = new TestViewer("ann", "infra", true);

    @BeforeAll
    static void seed() throws IOException {
        contract = Contract.read();
        store = Store.withKeyFile(home);
        sampleRepos = SampleRepositories.in(store);
    }

    private JsonNode call(String method, String url, String body) throws IOException {
        String[] parts = url.replace("PLAN", sampleRepos.plan().id())
                .replace("FAILED", sampleRepos.failed().id())
                .replace("HIDDEN", sampleRepos.hidden().id())
                .split("[?&]");
        Map<String, String> parameters = new TreeMap<>();
        Stream.of(parts).skip(1).map(pair -> pair.split("=", 2)).forEach(pair -> parameters.put(pair[0], pair[1]));
        Reply reply =
                Api.handle(new VisibleStore(store, caller), new Request(method, parts[0], new Query(parameters), body));
        JsonNode answer = reply.contentType().startsWith("text/")
                ? TextNode.valueOf(reply.body())
                : Json.MAPPER.readTree(reply.body());
        JsonNode response = contract.file().at("/components/responses/Error");
        if (reply.status() < 400) {
            String route = Api.routes().stream()
                    .filter(each -> new PathTemplate(each)
                            .match(method + " " + parts[0])
                            .isPresent())
                    .findFirst()
                    .orElseThrow();
            JsonNode operation = contract.operation(route);
            parameters
                    .keySet()
                    .forEach(name ->
                            assertThat(operation.path("parameters").toString()).contains("/" + name + "\""));
            response = operation.at("/responses/" + reply.status());
            answered.add(route);
        }
        contract.check(response, reply.contentType(), answer);
        return reply.status() < 400
                ? answer
                : TextNode.valueOf(reply.status() + " " + answer.path("code").asText() + ": "
                        + answer.path("message").asText());
    }

    private static void leaveUnapplied(String repo) throws IOException {
        UnappliedChanges unapplied = new UnappliedChanges(store.repo(repo));
        List<UnappliedChanges.Change> changes = Map.of("prod/dns", 7, "prod/api", 0).entrySet().stream()
                .map(change -> new UnappliedChanges.Change(
                        change.getKey(),
                        "c".repeat(40),
                        change.getValue(),
                        List.of("ann"),
                        Instant.EPOCH,
                        Fingerprint.UNKNOWN,
                        Fingerprint.UNKNOWN,
                        false))
                .toList();
        assertThat(unapplied.replace(unapplied.read(), new UnappliedChanges.State("", changes)))
                .isTrue();
    }

    private JsonNode get(String url) throws IOException {
        return call("GET", url, "");
    }

    private List<String> column(String url, String pointer) throws IOException {
        return get(url).path("items")
                .valueStream()
                .map(item -> item.at(pointer).asText())
                .toList();
    }

    @Test
    void theOpenApiFileHasExactlyTheRoutesAndEachAnswersAsDescribed() throws IOException {
        assertThat(get("/me").toString())
                .isEqualTo("{\"login\":\"ann\",\"permissions\":[\"unlock\",\"audit\",\"metrics\"]}");
        assertThat(get("/overview").toString())
                .contains(
                        "\"stacks\":15,\"drifted\":1,\"locks\":1,\"approvals\":1,\"running\":1",
                        "\"failed\":1",
                        "\"repos\":1");
        assertThat(column("/repos", "/last_run/id"))
                .containsExactly(sampleRepos.plan().id());
        assertThat(get("/repos/ACME/infra/graph?ref=4be1c0d")).isEqualTo(get("/repos/acme/infra/graph?ref=default"));
        assertThat(get("/repos/acme/infra/graph?run=PLAN").at("/waves/1").toString())
                .isEqualTo("[\"prod/cluster\",\"prod/database\",\"prod/dns\"]");
        assertThat(column("/repos/acme/infra/runs?pr=126", "/status")).containsExactly("failed", "planned");
        assertThat(column("/runs?status=applying&mode=apply", "/id"))
                .containsExactly(sampleRepos.waiting().id());
        assertThat(get("/runs/PLAN").path("totals").toString())
                .isEqualTo("{\"adds\":3,\"changes\":3,\"replaces\":2,\"destroys\":1}");
        assertThat(get("/runs/PLAN").at("/costs/0/change").asText()).isEqualTo("-25.55");
        assertThat(get("/runs/" + sampleRepos.waiting().id())
                        .at("/checkpoints/0/state")
                        .asText())
                .isEqualTo("waiting");
        assertThat(get("/runs/" + column("/runs?mode=drift", "/id").get(0)).findValuesAsText("kind"))
                .contains("outside", "clean");
        assertThat(get("/runs/PLAN/stacks/prod%2Fnetwork/plan").asText()).startsWith("aws_nat_gateway.legacy");
        assertThat(get("/runs/PLAN/stacks/prod/network/diff")
                        .at("/resources/1/lines/0/forces")
                        .asBoolean())
                .isTrue();
        assertThat(get("/runs/FAILED/stacks/staging%2Fcluster/log").asText()).contains("Done after");
        assertThat(column("/stacks?state=failing", "/key")).containsExactly("staging/workers");
        assertThat(column("/repos/acme/infra/stacks?q=CLUSTER", "/lock/holder")).containsExactly("", "PR #126");
        assertThat(get(DATABASE).toString())
                .contains(
                        "\"depends_on\":[{\"key\":\"prod/network\"",
                        "\"dependents\":[{\"key\":\"prod/api\"",
                        "\"kind\":\"outside\"");
        assertThat(column(DATABASE + "/runs", "/mode")).containsExactly("plan", "drift", "apply", "plan");
        assertThat(column(DATABASE + "/resources?q=iam", "/last_change/action")).containsExactly("create");
        assertThat(column("/locks", "/stack_key"))
                .isEqualTo(column("/repos/acme/infra/locks", "/stack_key"))
                .containsExactly("staging/cluster");
        assertThat(column("/approvals", "/checkpoint/environment")).containsExactly("production");
        leaveUnapplied("acme/infra");
        leaveUnapplied(sampleRepos.hidden().spec().source().repo());
        assertThat(column("/unapplied", "/stack")).containsExactly("prod/api", "prod/dns");
        assertThat(column("/repos/acme/infra/unapplied", "/pr")).containsExactly("null", "7");
        String cursor = get("/unapplied?limit=1").path("next_cursor").asText();
        assertThat(column("/unapplied?cursor=" + cursor, "/stack")).containsExactly("prod/dns");
        SampleIndex.shareSubnet(sampleRepos.infra().repo(), sampleRepos.vault().repo(), home);
        assertThat(column("/resources?q=AWS_subnet", "/address")).containsExactly("aws_subnet.private");
        assertThat(get("/resources?q=subnet-07d2aa01").findValuesAsText("stack_key"))
                .containsExactly("prod/network", "prod/database");
        assertThat(column("/resources?q=subnet-0000aa02", "/address")).isEmpty();
        assertThat(column("/modules?q=network", "/latest")).containsExactly("v1.4.0");
        assertThat(get("/modules/github.com%2Facme%2Fmodules%2F%2Fnetwork")
                        .at("/consumers/0/behind")
                        .asInt())
                .isEqualTo(2);

        call("POST", "/runs/PLAN/rerun", "");
        assertThat(caller.replanned()).containsExactly(sampleRepos.plan().id());
        sampleRepos.infra().lock(sampleRepos.plan(), "prod/database");
        assertThat(call("POST", DATABASE + "/unlock", "{\"reason\": \"stuck\"}").path("released"))
                .hasSize(1);
        assertThat(call("POST", "/unlock", "{\"repo\": \"acme/infra\", \"stacks\": [\"./prod/database/\"]}")
                        .path("released"))
                .isEmpty();
        assertThat(column("/audit?repo=acme/infra&from=2000-01-01", "/action"))
                .containsExactly("unlock", "rerun", "command", "apply");

        assertThat(contract.routes().stream().filter(route -> !route.equals(Contract.OUTPUTS)))
                .containsExactlyInAnyOrderElementsOf(Api.routes())
                .containsExactlyInAnyOrderElementsOf(answered);
        assertThat(contract.codes("Error"))
                .isEqualTo(Stream.of(RequestError.Code.values())
                        .map(Object::toString)
                        .toList());
    }

    @ParameterizedTest
    @CsvSource({
        "/runs?",
        "/stacks?",
        "/stacks?q=prod&",
        DATABASE + "/runs?",
        DATABASE + "/resources?",
        "/modules?",
        "/audit?"
    })
    void smallPagesAddUpToTheWholeList(String list) throws IOException {
        ArrayNode items = Json.MAPPER.createArrayNode();
        String cursor = "";
        do {
            JsonNode page = get(list + "limit=1&cursor=" + cursor);
            assertThat(page.path("items").size()).isLessThanOrEqualTo(1);
            page.path("items").forEach(items::add);
            cursor = page.path("next_cursor").asText("");
        } while (!cursor.isEmpty());

        assertThat(items)
                .hasSizeGreaterThan(1)
                .isEqualTo(get(list + "limit=99999").path("items"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            GET  | /runs?limit=0                      |            | 400 invalid: limit must be a whole number above 0.
            GET  | /runs?status=done                  |            | 400 invalid: status must be one of planning, planned
            GET  | /runs?cursor=eA                    |            | 400 invalid: cursor must be the next_cursor
            GET  | /audit?cursor=!                    |            | 400 invalid: cursor must be the next_cursor
            GET  | /audit?to=2026-02-30               |            | 400 invalid: to must be a date
            GET  | /repos/acme/infra/graph?ref=4be1   |            | 400 invalid: ref must be default, or seven
            GET  | /repos/acme/infra/graph?ref=0000000|            | 404 not_found: There is no graph
            GET  | /stacks/%zz                        |            | 400 invalid: path must be percent-encoded
            GET  | /stacks/app                        |            | 400 invalid: stack must be owner/name//key
            GET  | /stacks/acme/infra//prod/databse   |            | 404 not_found: acme/infra has no stack "prod/databse". Did you mean "prod/database"?
            GET  | /runs/..%2Flocks                   |            | 404 not_found: There is no run
            GET  | /runs/HIDDEN                       |            | 404 not_found: There is no run
            GET  | /repos/acme/infra/graph?run=HIDDEN |            | 404 not_found: There is no run
            GET  | /repos/acme/vault/runs             |            | 404 not_found: There is no repository acme/vault that you may see.
            GET  | /repos/acme/never/runs             |            | 404 not_found: There is no repository acme/never that you may see.
            GET  | /runs/PLAN/stacks/prod%2Fdns/plan  |            | 404 not_found: No plan text of prod/dns is kept
            GET  | /unlock                            |            | 404 not_found: There is no route GET /v1/unlock.
            POST | /unlock                            | {"repo":   | 400 invalid: body must be JSON
            POST | /unlock                            | []         | 400 invalid: body must be a JSON object
            POST | /unlock                            | {"repo": "acme/infra", "stacks": "a"} | 400 invalid: stacks must be a list
            POST | /unlock                            | {"repo": "acme/infra", "stacks": ["staging/cluster", "x"]} | 404 not_found
            POST | /unlock                            | {"repo": "acme/infra", "stacks": ["staging/cluster"], "run": "r"} | 409 conflict: Nothing was unlocked
            POST | /unlock                            | {"repo": "acme/infra", "stacks": ["staging/cluster"], "run": ["r"]} | 400 invalid: run must be a string
            POST | /stacks/acme/infra//staging/cluster/unlock | {"run_id": "r"} | 400 invalid: run_id must be left out: the fields are force_state, reason, run.
            POST | /runs/FAILED/rerun                 |            | 409 conflict: Only a plan run
            """)
    void aBadRequestSaysWhatIsWrongAndChangesNothing(String method, String url, String body, String error)
            throws IOException {
        assertThat(call(method, url, Objects.toString(body, "")).asText()).startsWith(error);
        assertThat(sampleRepos.infra().repo().locks()).hasSize(1);
    }

    @Test
    void aReaderGetsNoValuesNoAuditLogAndNoUnlock() throws IOException {
        caller = new TestViewer("eve", "infra", false);
        for (String part : List.of("plan", "diff", "log")) {
            assertThat(get("/runs/PLAN/stacks/prod%2Fnetwork/" + part).asText())
                    .startsWith("404 not_found")
                    .contains("ViewPlans");
        }
        assertThat(get("/audit").asText()).startsWith("404 not_found");
        assertThat(call("POST", DATABASE + "/unlock", "").asText()).startsWith("403 forbidden");
    }

    @Test
    void theRunsOfAnotherJobAreHiddenAndDamageHidesNoOtherRepository(@TempDir Path other) throws IOException {
        Store shared = store;
        store = Store.withKeyFile(other);
        try {
            for (String name : List.of("acme/infra", "acme/infra-2")) {
                SampleStore samples = new SampleStore(store, name, "secret")
                        .stack("a")
                        .graph(SampleRepositories.MAIN, Graphs.Rank.PLANNED);
                samples.lock(
                        samples.changes("a", SampleStore.resource("create", "r.a"))
                                .plan(Mode.PLAN, 0, "cat", Instant.now()),
                        "a");
            }
            assertThat(column("/runs", "/id")).isEmpty();
            assertThat(column("/stacks", "/last_plan")).containsExactly("null", "null");
            assertThat(column("/stacks/acme/infra//a/runs", "/run")).isEmpty();

            Files.writeString(other.resolve("repos/" + Slug.of("acme/infra") + "/locks.json"), "{");
            assertThat(column("/repos", "/error"))
                    .satisfiesExactly(
                            first -> assertThat(first).contains("damaged"),
                            second -> assertThat(second).isEqualTo("null"));
            assertThat(get("/locks").asText()).startsWith("503 unavailable").contains("locks.json");
            assertThat(get("/stacks?state=locked").asText()).startsWith("503 unavailable");
        } finally {
            store = shared;
        }
    }
}
