package io.jenkins.plugins.stackorder.store;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.run.Origin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.Source;
import io.jenkins.plugins.stackorder.run.Terms;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.tool.Folders;
import io.jenkins.plugins.stackorder.tool.Json;
import io.jenkins.plugins.stackorder.tool.Slug;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Writes records as the store does, without waiting for the disk after each. */
public final class Bulk {
    private Bulk() {}

    /** Copies of a run, a minute apart and for pull requests 1 to {@code count}. The index is left to be rebuilt. */
    public static void runs(Path home, String repo, RunRecord model, int count, Instant first) throws IOException {
        Path directory = home.resolve("repos").resolve(Slug.of(repo));
        Files.createDirectories(directory.resolve("runs"));
        Terms terms = model.terms();
        for (int i = 1; i <= count; i++) {
            Instant at = first.plusSeconds(60L * i);
            String id = RunIds.after(Optional.empty(), at);
            Origin origin = new Origin("ann", terms.origin().build(), Trigger.PULL_REQUEST, i);
            ObjectNode record = Json.STRICT.valueToTree(model);
            record.putPOJO("finished_at", at.plusSeconds(40).toString())
                    .putPOJO(
                            "terms",
                            new Terms(
                                    id,
                                    terms.mode(),
                                    new Source(repo, terms.source().sha(), ""),
                                    origin,
                                    id,
                                    terms.policy(),
                                    List.of(),
                                    at));
            Files.write(directory.resolve("runs/" + id + ".json"), Documents.bytes(record));
        }
        Folders.delete(directory.resolve("index"));
    }

    /** Entries a second apart, by {@code user0} and upwards. */
    public static void audit(Path home, String repo, int count, Instant first) throws IOException {
        Path file = Files.createDirectories(home.resolve("audit"))
                .resolve(YearMonth.from(first.atOffset(ZoneOffset.UTC)) + ".jsonl");
        try (OutputStream out = new BufferedOutputStream(
                Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND))) {
            for (int i = 0; i < count; i++) {
                out.write(Documents.bytes(new AuditLog.Entry(
                        first.plusSeconds(i),
                        "user" + i,
                        "unlock",
                        repo + "//stacks/app",
                        Map.of("reason", "the run ended", "holder", "PR #" + i))));
            }
        }
    }
}
