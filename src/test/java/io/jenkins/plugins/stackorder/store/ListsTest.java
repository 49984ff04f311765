package io.jenkins.plugins.stackorder.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.lifecycle.RunLifecycle;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.RunSummary;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Slug;
import io.jenkins.plugins.stackorder.view.Query;
import io.jenkins.plugins.stackorder.view.SampleStore;
import io.jenkins.plugins.stackorder.view.StoredGraph;
import io.jenkins.plugins.stackorder.view.TestViewer;
import io.jenkins.plugins.stackorder.view.VisibleStore;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The lists that are read a page at a time. */
class ListsTest {
    private static final Instant JANUARY = Instant.parse("2025-01-05T00:00:00Z");
    private static final RunIndex.Search ANY = new RunIndex.Search(List.of(), run -> true);

    @TempDir
    Path home;

    private Store store() {
        return Store.withKeyFile(home);
    }

    private SampleStore seed(String repo) {
        return new SampleStore(store(), repo, "job").stack("a").changes("a", SampleStore.resource("create", "r.a"));
    }

    @Test
    void theIndexMergesRepositoriesFollowsChangesAndOpensNoRecord() throws IOException {
        SampleStore first = seed("acme/a");
        RunRecord model = first.plan(Mode.PLAN, 0, "ann", JANUARY);
        seed("acme/b").plan(Mode.PLAN, 0, "ann", JANUARY.plusSeconds(1));
        BulkRecords.runs(home, "acme/a", model, 399, JANUARY);
        BulkRecords.runs(home, "acme/b", model, 250, JANUARY.plusSeconds(30));
        RunRecord newest = first.plan(Mode.PLAN, 0, "ann", Instant.now());
        new RunLifecycle(first.repo()).supersede(model.id());
        List<String> expected = Stream.concat(
                        first.repo().runs().ids().stream(), store().repo("acme/b").runs().ids().stream())
                .sorted(Comparator.reverseOrder())
                .toList();
        Folders.delete(home.resolve("repos/" + Slug.of("acme/a") + "/runs"));

        List<RunSummary> all = new ArrayList<>();
        String cursor = "";
        do {
            ResultPage<RunSummary> page = RunIndex.search(store().repos(), ANY, cursor, 100);
            all.addAll(page.items());
            cursor = page.next();
        } while (!cursor.isEmpty());

        assertThat(all)
                .extracting(RunSummary::id)
                .hasSize(652)
                .startsWith(newest.id())
                .isEqualTo(expected);
        assertThat(all.get(651).status()).isEqualTo(RunStatus.SUPERSEDED);
    }

    @Test
    void anAuditSearchIsBoundedAndGoesOnFromItsCursor() throws IOException {
        BulkRecords.audit(home, "acme/a", 3, JANUARY);
        store().audit().append("big", "x", "", Map.of("text", "é".repeat(200_000)));
        for (int i = 0; i < 9; i++) {
            store().audit().append("filler", "x", "", Map.of("text", "y".repeat(4_000_000)));
        }
        AuditLog.Search search =
                new AuditLog.Search(List.of("USER1"), Instant.EPOCH, AuditLog.Search.NEVER, entry -> true);

        ResultPage<AuditLog.Entry> first = store().audit().search(search, "", 50);
        store().audit().append("user1", "later", "", Map.of());
        ResultPage<AuditLog.Entry> second = store().audit().search(search, first.next(), 50);

        assertThat(first.items()).isEmpty();
        assertThat(second.items()).extracting(AuditLog.Entry::at).containsExactly(JANUARY.plusSeconds(1));
        assertThat(second.next()).isEmpty();
        assertThat(store().audit()
                        .search(new AuditLog.Search(List.of(), JANUARY, JANUARY.plusSeconds(2), entry -> true), "", 50)
                        .items())
                .extracting(AuditLog.Entry::actor)
                .containsExactly("user1", "user0");
    }

    @Test
    void anExportQuotesItsCellsAndHoldsNoFormula() throws IOException {
        seed("acme/a").plan(Mode.PLAN, 0, "ann", JANUARY);
        BulkRecords.audit(home, "acme/a", 600, JANUARY);
        store().audit().append("=1+1", "say \"hi\", twice", "acme/a", Map.of());
        StringWriter csv = new StringWriter();

        new VisibleStore(store(), new TestViewer("ann", "a", true)).audit().export(Query.NONE, true, csv);

        assertThat(csv.toString())
                .hasLineCount(602)
                .contains("\"'=1+1\",\"say \"\"hi\"\", twice\",\"acme/a\",\"{}\"\r\n");
    }

    @Test
    void theDefaultGraphIsTheLatestOfTheHighestRank() throws IOException {
        SampleStore samples =
                seed("acme/a").graph("1111111a", Graphs.Rank.PLANNED).graph("1111111b", Graphs.Rank.PROPOSED);
        Graphs graphs = samples.repo().graphs();
        assertThat(graphs.current().orElseThrow().sha()).isEqualTo("1111111a");
        assertThatThrownBy(() -> StoredGraph.at(samples.repo(), "1111111")).hasMessageContaining("name one commit");

        graphs.markDeployed("1111111b");
        samples.graph("2222222", Graphs.Rank.PLANNED);
        assertThat(graphs.current().orElseThrow().sha()).isEqualTo("1111111b");

        samples.graph("3333333", Graphs.Rank.DEFAULT_BRANCH).stack("b").graph("3333333", Graphs.Rank.DEPLOYED);
        assertThat(StoredGraph.current(samples.repo()).keys()).containsExactly("a");
    }

    @Test
    void theEnvironmentsAreKnownWithoutTheGraphUnlessAnEarlierReleaseStoredIt() throws IOException {
        Graphs graphs = seed("acme/a").repo().graphs();
        ObjectNode graph = Json.MAPPER.createObjectNode();
        graph.putArray("stacks").addObject().put("key", "a").put("environment", "staging");
        graphs.put("1111111", graph, Graphs.Rank.DEFAULT_BRANCH);
        Path directory = home.resolve("repos/" + Slug.of("acme/a") + "/graphs");
        Path head = directory.resolve("default.json");
        String stored = Files.readString(head);

        Files.writeString(head, stored.replaceFirst(",\\s*\"environments\"[^]]*]", ""));
        assertThat(graphs.current().orElseThrow().environments()).isNull();
        assertThat(graphs.environments()).containsExactly("staging");

        Files.writeString(head, stored.replace("staging", "from-the-head"));
        assertThat(graphs.environments()).containsExactly("from-the-head");
    }

    @Test
    void aDamagedHistoryStopsNoRun() throws IOException {
        SampleStore samples = seed("acme/a");
        samples.plan(Mode.PLAN, 0, "ann", JANUARY);
        Path latest = Files.writeString(home.resolve("repos/" + Slug.of("acme/a") + "/trails/latest.json"), "{");

        assertThat(samples.plan(Mode.PLAN, 0, "ann", JANUARY).status()).isEqualTo(RunStatus.PLANNED);
        assertThat(samples.repo().runs().active()).isEmpty();
        assertThat(latest).hasContent("{");
    }
}
