package io.jenkins.plugins.stackorder.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.control.DriftLog;
import io.jenkins.plugins.stackorder.diagnostic.Location;
import io.jenkins.plugins.stackorder.run.Drift;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.Artifacts.Sealed;
import io.jenkins.plugins.stackorder.store.Documents;
import io.jenkins.plugins.stackorder.store.Lock;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.tool.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What the stores of both of the {@link Release}'s archives must give back. */
public final class ReleasedStore {
    public static final String REPO = "shop/estate";

    /** The record in each kind of file. Most are private to their readers, so they go by name. */
    private static final Map<String, String> RECORDS = Map.ofEntries(
            entry("key.json", "store.KeyFile$Content"),
            entry("audit/.*", "store.AuditLog$Entry"),
            entry("repository.json", "store.Runs$Index"),
            entry("locks.json", "store.RepoStore$Locks"),
            entry("stacks.json", "store.RepoStore$Histories"),
            entry("runs/.*", "run.RunRecord"),
            entry("index/.*", "run.Digest"),
            entry("graphs/(default|commits/).*", "store.Graphs$Head"),
            entry("graphs/contents/.*", "store.Graphs$Content"),
            entry("plans/.*text.json", "store.Artifacts$Text"),
            entry("plans/.*diff.json", "tool.Diff"),
            entry("plans/.*jobs.jsonl", "store.Notes$Earlier"),
            entry("resources/.*", "tool.Inventory"),
            entry("trails/latest.json", "store.Trails$Stacks"),
            entry("trails/tally.json", "store.Trails$Tally"),
            entry("trails/stacks/.*json", "store.Trails$Touches"),
            entry("trails/stacks/.*jsonl", "run.Mark"),
            entry("shelves/drift-.*/latest.json", "control.DriftLog$Latest"),
            entry("shelves/drift-.*/followed.json", "control.DriftLog$Followed"),
            entry("shelves/drift-.*/history-.*", "control.DriftLog$Entries"),
            entry("shelves/ties-.*/applies.json", "control.Ties$Applies"),
            entry("shelves/modules-.*", "modules.Usage"),
            entry("shelves/http-.*/index.json", "github.ledger.Ledger$Index"),
            entry("shelves/http-.*/pull-.*", "github.ledger.Dossier"),
            entry("shelves/http-.*/rota.json", "github.ledger.Rota"),
            entry("shelves/http-.*/outbox-.*", "github.outbox.Outbox$Tray"),
            entry("shelves/project-.*", "jenkins.github.Posts$Enrolment"),
            entry("shelves/jobs-.*", "jenkins.pages.Owners"));

    private ReleasedStore() {}

    /** Reads each record into today's class, and asserts that writing it again would lose nothing. Gives their number. */
    public static int readRecords(Path directory) throws IOException, ClassNotFoundException {
        int count = 0;
        for (Path file : Release.files(directory)) {
            String name = directory.relativize(file).toString().replaceFirst("^repos/[^/]+/", "");
            if (!name.matches(".*\\.(enc|log|mutex|complete|secret)")) {
                Class<?> type = recordOf(name);
                for (String line : Files.readAllLines(file)) {
                    Object read = Documents.parse(Location.of(name), line.getBytes(UTF_8), type);
                    Release.assertKept(name, Json.MAPPER.readTree(line), Json.MAPPER.readTree(Documents.bytes(read)));
                    count++;
                }
            }
        }
        return count;
    }

    private static Class<?> recordOf(String file) throws ClassNotFoundException {
        return Class.forName("io.jenkins.plugins.stackorder."
                + RECORDS.entrySet().stream()
                        .filter(kind -> file.matches(kind.getKey()))
                        .findFirst()
                        .orElseThrow(() -> new AssertionError("No record is known for " + file))
                        .getValue());
    }

    /** Asserts that the runs lead to every encrypted file and every log, and that each can be read. */
    public static void readFiles(Store store, Path directory) throws IOException {
        int read = 0;
        for (RepoStore repo : store.repos()) {
            for (String id : repo.runs().ids()) {
                for (StackRecord stack : repo.runs().get(id).stacks()) {
                    read += readFiles(repo, id, stack.key());
                }
            }
        }
        assertThat(store.repo(REPO).artifacts().latestOutputs("deploy/shop.yaml:base"))
                .hasValueSatisfying(outputs ->
                        assertThat(Json.MAPPER.valueToTree(outputs).toString()).contains("https://shop.example.com"));
        assertThat(Release.files(directory))
                .filteredOn(file -> file.toString().matches(".*\\.(enc|log)"))
                .hasSize(read + 1);
    }

    private static int readFiles(RepoStore repo, String run, String key) throws IOException {
        int read = 0;
        for (Sealed kind : Sealed.values()) {
            if (repo.artifacts().has(run, key, kind)) {
                String content = decrypt(repo, run, key, kind);
                assertThat(content).as("%s of %s", kind, key).startsWith(kind == Sealed.PLAN ? "PK" : "{");
                if (kind == Sealed.PLANNED_OUTPUTS || kind == Sealed.APPLIED_OUTPUTS) {
                    assertThat(repo.artifacts().outputs(run, key, kind)).isPresent();
                }
                read++;
            }
        }
        if (repo.notes(run).logSize(key) > 0) {
            assertThat(repo.notes(run).logTail(key, 4096).text()).startsWith("--- ");
            read++;
        }
        return read;
    }

    private static String decrypt(RepoStore repo, String run, String key, Sealed kind) throws IOException {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        repo.artifacts().copy(run, key, kind, content);
        return content.toString(ISO_8859_1);
    }

    /** Oldest first, such as "plan planned: stacks/app planned". */
    public static List<String> runs(RepoStore repo) throws IOException {
        List<String> runs = new ArrayList<>();
        for (String id : repo.runs().ids()) {
            RunRecord run = repo.runs().get(id);
            runs.add(
                    0,
                    run.mode() + " " + run.status() + ": "
                            + run.stacks().stream()
                                    .map(stack -> stack.key() + " " + stack.status())
                                    .collect(Collectors.joining(", ")));
        }
        return runs;
    }

    /** Such as "ann check shop/estate//stacks/app", newest first. */
    public static List<String> audit(Store store) throws IOException {
        return store.audit().newest(100).stream()
                .map(row -> row.actor() + " " + row.action() + " " + row.target())
                .toList();
    }

    /** What both the command line and the controller were made to do. */
    public static void assertHistory(RepoStore repo) throws IOException {
        assertThat(runs(repo))
                .contains(
                        "plan planned: stacks/legacy planned, stacks/network planned, stacks/app planned",
                        "apply failed: stacks/legacy unknown, stacks/network applied, stacks/app applied",
                        "plan superseded: deploy/shop.yaml:base deferred",
                        "apply applied: deploy/shop.yaml:base applied",
                        "drift planned: stacks/network planned",
                        "plan planned: stacks/app planned");

        Lock lock = repo.locks().get(0);
        assertThat(lock.stackKey()).isEqualTo("stacks/legacy");
        assertThat(lock.kept()).isEqualTo(Lock.Kept.UNKNOWN);
        assertThat(repo.artifacts().rescuingRuns()).containsExactly(lock.runId());
        assertThat(decrypt(repo, lock.runId(), lock.stackKey(), Sealed.RESCUED_STATE))
                .contains("only in the rescued state");

        assertThat(repo.histories().get("stacks/network").run()).isEqualTo(lock.runId());
        assertThat(repo.trails()
                        .touches("stacks/app")
                        .get("module.service.terraform_data.service")
                        .action())
                .isEqualTo("create");
        assertThat(new DriftLog(repo).history("stacks/network"))
                .extracting(check -> check.drift().kind())
                .containsExactly(Drift.Kind.CLEAN);
        assertThat(repo.graphs()
                        .report(repo.graphs().current().orElseThrow())
                        .orElseThrow()
                        .toString())
                .contains("stacks/vault", "reads_state");

        StackRecord app = repo.runs()
                .newest(run -> run.stacks().get(0).key().equals("stacks/app"))
                .orElseThrow()
                .stacks()
                .get(0);
        assertThat(repo.artifacts().text(app).orElseThrow()).contains("\"v1 in 10.0.0.0/16\" -> \"v2 in 10.0.0.0/16\"");
        assertThat(app.checks())
                .extracting(check -> check.name() + " " + check.status())
                .containsExactly("cost warn", "protect pass");
    }
}
