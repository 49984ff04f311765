package io.jenkins.plugins.stackorder.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.control.Lifecycle;
import io.jenkins.plugins.stackorder.portal.Atlas;
import io.jenkins.plugins.stackorder.portal.Portal;
import io.jenkins.plugins.stackorder.portal.Query;
import io.jenkins.plugins.stackorder.portal.Seed;
import io.jenkins.plugins.stackorder.portal.Somebody;
import io.jenkins.plugins.stackorder.run.Digest;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.tool.Folders;
import io.jenkins.plugins.stackorder.tool.Slug;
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

    private Seed seed(String repo) {
        return new Seed(store(), repo, "job").stack("a").changes("a", Seed.resource("create", "r.a"));
    }

    @Test
    void theIndexMergesRepositoriesFollowsChangesAndOpensNoRecord() throws IOException {
        Seed first = seed("acme/a");
        RunRecord model = first.plan(Mode.PLAN, 0, "ann", JANUARY);
        seed("acme/b").plan(Mode.PLAN, 0, "ann", JANUARY.plusSeconds(1));
        Bulk.runs(home, "acme/a", model, 399, JANUARY);
        Bulk.runs(home, "acme/b", model, 250, JANUARY.plusSeconds(30));
        RunRecord newest = first.plan(Mode.PLAN, 0, "ann", Instant.now());
        new Lifecycle(first.repo()).supersede(model.id());
        List<String> expected = Stream.concat(
                        first.repo().runs().ids().stream(), store().repo("acme/b").runs().ids().stream())
                .sorted(Comparator.reverseOrder())
                .toList();
        Folders.delete(home.resolve("repos/" + Slug.of("acme/a") + "/runs"));

        List<Digest> all = new ArrayList<>();
        String cursor = "";
        do {
            Slice<Digest> page = RunIndex.search(store().repos(), ANY, cursor, 100);
            all.addAll(page.items());
            cursor = page.next();
        } while (!cursor.isEmpty());

        assertThat(all)
                .extracting(Digest::id)
                .hasSize(652)
                .startsWith(newest.id())
                .isEqualTo(expected);
        assertThat(all.get(651).status()).isEqualTo(RunStatus.SUPERSEDED);
    }

    @Test
    void anAuditSearchIsBoundedAndGoesOnFromItsCursor() throws IOException {
        Bulk.audit(home, "acme/a", 3, JANUARY);
        store().audit().append("big", "x", "", Map.of("text", "é".repeat(200_000)));
        for (int i = 0; i < 9; i++) {
            store().audit().append("filler", "x", "", Map.of("text", "y".repeat(4_000_000)));
        }
        AuditLog.Search search =
                new AuditLog.Search(List.of("USER1"), Instant.EPOCH, AuditLog.Search.NEVER, entry -> true);

        Slice<AuditLog.Entry> first = store().audit().search(search, "", 50);
        store().audit().append("user1", "later", "", Map.of());
        Slice<AuditLog.Entry> second = store().audit().search(search, first.next(), 50);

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
        Bulk.audit(home, "acme/a", 600, JANUARY);
        store().audit().append("=1+1", "say \"hi\", twice", "acme/a", Map.of());
        StringWriter csv = new StringWriter();

        new Portal(store(), new Somebody("ann", "a", true)).audit().export(Query.NONE, true, csv);

        assertThat(csv.toString())
                .hasLineCount(602)
                .contains("\"'=1+1\",\"say \"\"hi\"\", twice\",\"acme/a\",\"{}\"\r\n");
    }

    @Test
    void theDefaultGraphIsTheLatestOfTheHighestRank() throws IOException {
        Seed seed = seed("acme/a").graph("1111111a", Graphs.Rank.PLANNED).graph("1111111b", Graphs.Rank.PROPOSED);
        Graphs graphs = seed.repo().graphs();
        assertThat(graphs.current().orElseThrow().sha()).isEqualTo("1111111a");
        assertThatThrownBy(() -> Atlas.at(seed.repo(), "1111111")).hasMessageContaining("name one commit");

        graphs.deployed("1111111b");
        seed.graph("2222222", Graphs.Rank.PLANNED);
        assertThat(graphs.current().orElseThrow().sha()).isEqualTo("1111111b");

        seed.graph("3333333", Graphs.Rank.DEFAULT_BRANCH).stack("b").graph("3333333", Graphs.Rank.DEPLOYED);
        assertThat(Atlas.current(seed.repo()).keys()).containsExactly("a");
    }

    @Test
    void aDamagedHistoryStopsNoRun() throws IOException {
        Seed seed = seed("acme/a");
        seed.plan(Mode.PLAN, 0, "ann", JANUARY);
        Path latest = Files.writeString(home.resolve("repos/" + Slug.of("acme/a") + "/trails/latest.json"), "{");

        assertThat(seed.plan(Mode.PLAN, 0, "ann", JANUARY).status()).isEqualTo(RunStatus.PLANNED);
        assertThat(seed.repo().runs().active()).isEmpty();
        assertThat(latest).hasContent("{");
    }
}
