package io.jenkins.plugins.stackorder.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.plan.Diff;
import io.jenkins.plugins.stackorder.run.JobAttempt;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.support.AtomicFile;
import io.jenkins.plugins.stackorder.support.Excerpt;
import io.jenkins.plugins.stackorder.support.FileOutput;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.Slug;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The details of a run that no apply needs, such as logs and diffs. They hold no secrets, and expire with the
 * run's plans.
 */
@Restricted(NoExternalUse.class)
public final class RunDetails {
    private static final int LOG_LIMIT = 16 * 1024 * 1024;
    private static final int MOST_REFUSALS = 3;
    private static final byte[] LOG_HEAD = ("{\"format\":" + VersionedJson.FORMAT + "}\n").getBytes(UTF_8);

    private final Path directory;

    /** A job of a stack that another job has followed in the same run. */
    public record EarlierJob(String key, JobAttempt attempt) {}

    /** An apply of this run's plans that never began. */
    public record RefusedApply(Instant at, String actor, String reason) {}

    /**
     * The change that a plan run is of.
     *
     * @param base the revision that it began from; empty for the default branch
     * @param lastPlan the run whose plans a pull request showed before, or empty
     */
    public record Change(String base, String lastPlan) {}

    private record Causes(Map<String, List<String>> via) {}

    RunDetails(Path repository, String run) {
        if (!RunIds.isId(run)) {
            throw new IllegalArgumentException("Not a run id: " + run);
        }
        this.directory = repository.resolve("plans").resolve(run);
    }

    public void putDiff(String key, Diff diff) throws IOException {
        VersionedJson.write(file(key, "diff.json"), diff);
    }

    public Optional<Diff> diff(String key) throws IOException {
        return VersionedJson.read(file(key, "diff.json"), Diff.class);
    }

    public void putChange(Change change) throws IOException {
        VersionedJson.write(directory.resolve("change.json"), change);
    }

    public Optional<Change> change() throws IOException {
        return VersionedJson.read(directory.resolve("change.json"), Change.class);
    }

    /** An earlier plan that the stack keeps, if its upstreams' plans allow that. */
    public void putOfferedPlan(String key, SavedPlan plan) throws IOException {
        VersionedJson.write(file(key, "offered.json"), plan);
    }

    public void withdrawOfferedPlan(String key) throws IOException {
        Files.deleteIfExists(file(key, "offered.json"));
    }

    public Optional<SavedPlan> offeredPlan(String key) throws IOException {
        return VersionedJson.read(file(key, "offered.json"), SavedPlan.class);
    }

    public void putVia(Collection<AffectedStack> stacks) throws IOException {
        Map<String, List<String>> via = new TreeMap<>();
        stacks.stream().filter(stack -> !stack.via().isEmpty()).forEach(stack -> via.put(stack.key(), stack.via()));
        if (!via.isEmpty()) {
            VersionedJson.write(directory.resolve("via.json"), new Causes(via));
        }
    }

    /** For each stack, the modules and upstream stacks that carried the change to it. */
    public Map<String, List<String>> via() throws IOException {
        return VersionedJson.read(directory.resolve("via.json"), Causes.class)
                .map(Causes::via)
                .orElse(Map.of());
    }

    /** The caller holds the repository. */
    public void add(EarlierJob job) throws IOException {
        new JsonLinesFile(directory.resolve("jobs.jsonl")).append(job, false);
    }

    public List<EarlierJob> earlierJobs() throws IOException {
        List<EarlierJob> jobs = new ArrayList<>();
        new JsonLinesFile(directory.resolve("jobs.jsonl")).readBack(Long.MAX_VALUE, (line, offset) -> {
            JsonLinesFile.parse(line, EarlierJob.class).ifPresent(jobs::add);
            return true;
        });
        return jobs;
    }

    /** The caller holds the repository. */
    public void add(RefusedApply refusal) throws IOException {
        new JsonLinesFile(directory.resolve("refusals.jsonl")).append(refusal, false);
    }

    /** The last few, newest first. */
    public List<RefusedApply> refusedApplies() throws IOException {
        List<RefusedApply> refusals = new ArrayList<>();
        new JsonLinesFile(directory.resolve("refusals.jsonl")).readBack(Long.MAX_VALUE, (line, offset) -> {
            JsonLinesFile.parse(line, RefusedApply.class).ifPresent(refusals::add);
            return refusals.size() < MOST_REFUSALS;
        });
        return refusals;
    }

    /** @param lines whole and redacted */
    public void log(String key, String lines) throws IOException {
        Path file = file(key, "log");
        Folders.createPrivate(directory);
        if (logSize(key) > LOG_LIMIT) {
            byte[] later = logTail(key, LOG_LIMIT / 2).text().getBytes(UTF_8);
            try (AtomicFile shorter = new AtomicFile(file)) {
                shorter.out().write(LOG_HEAD);
                shorter.out().write("[cut: the earlier lines are only in the build's log]\n".getBytes(UTF_8));
                shorter.out().write(later);
                shorter.commit();
            }
        }
        boolean fresh = logSize(key) == 0;
        try (OutputStream out = FileOutput.open(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
            if (fresh) {
                out.write(LOG_HEAD);
            }
            out.write((lines.endsWith("\n") ? lines : lines + "\n").getBytes(UTF_8));
        }
    }

    public long logSize(String key) {
        return file(key, "log").toFile().length();
    }

    /** The last lines of a stack's log that fit into {@code limit} bytes. */
    public Excerpt logTail(String key, int limit) throws IOException {
        try (InputStream in = Files.newInputStream(file(key, "log"))) {
            long skipped = Math.max(0, logSize(key) - LOG_HEAD.length - limit);
            if (!Arrays.equals(in.readNBytes(LOG_HEAD.length), LOG_HEAD)) {
                return new Excerpt("", false);
            }
            in.skipNBytes(skipped);
            String text = new String(in.readNBytes(limit), UTF_8);
            return new Excerpt(skipped == 0 ? text : text.substring(text.indexOf('\n') + 1), skipped > 0);
        } catch (NoSuchFileException e) {
            return new Excerpt("", false);
        }
    }

    private Path file(String key, String extension) {
        return directory.resolve(Slug.of(key) + "." + extension);
    }
}
