package io.jenkins.plugins.stackorder.store;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.support.DirectoryLock;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import io.jenkins.plugins.stackorder.support.RecentCache;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The graphs of the commits that were planned. Commits with equal graphs share one file. */
@Restricted(NoExternalUse.class)
public final class Graphs {
    private static final Pattern COMMIT = Pattern.compile("[0-9a-f]{7,64}");
    private static final String SUFFIX = ".json";
    private static final int MOST_CACHED_KEYS = 500_000;

    /** By directory. The overview needs them of every repository, and a graph is far larger than its keys. */
    private static final RecentCache<Path, Keys> CURRENT_KEYS =
            new RecentCache<>(MOST_CACHED_KEYS, known -> known.keys().size() + 1L);

    /** By the file of the graph, for the heads that lack them. */
    private static final RecentCache<Path, List<String>> ENVIRONMENTS =
            new RecentCache<>(MOST_CACHED_KEYS, names -> names.size() + 1L);

    private final Path repository;
    private final Path directory;

    /**
     * How sure it is that a graph is the default branch's. A later graph of the same or a higher rank becomes the
     * current one.
     */
    public enum Rank {
        PROPOSED,
        PLANNED,
        /** It was applied, or checked for drift. */
        DEPLOYED,
        DEFAULT_BRANCH;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * @param content names the file that holds the graph
     * @param environments those of its stacks; absent if an earlier release stored it
     */
    public record Head(
            String sha,
            String treeHash,
            String content,
            int stacks,
            Rank rank,
            @CheckForNull @MayBeAbsent List<String> environments) {}

    private record Content(JsonNode graph) {}

    private record Keys(String content, Set<String> keys) {}

    Graphs(Path repository) {
        this.repository = repository;
        this.directory = repository.resolve("graphs");
    }

    /** @param report as {@code stackorder graph --format json} gives it */
    public void put(String sha, ObjectNode report, Rank rank) throws IOException {
        if (!COMMIT.matcher(sha).matches()) {
            return;
        }
        ObjectNode shared = report.objectNode();
        shared.setAll(report);
        Content content = new Content(shared.without(List.of("sha", "tree_hash")));
        String name = UUID.nameUUIDFromBytes(VersionedJson.bytes(content)).toString();
        if (!Files.exists(content(name))) {
            VersionedJson.write(content(name), content);
        }
        Head head = new Head(
                sha, report.path("tree_hash").asText(), name, keysIn(report).size(), rank, environmentsIn(report));
        if (at(sha).filter(known -> known.equals(head) || known.rank() == Rank.DEFAULT_BRANCH)
                .isEmpty()) {
            VersionedJson.write(commit(sha), head);
        }
        updateCurrent(head);
    }

    /** Of the repository's own stacks. */
    public static Set<String> keysIn(JsonNode report) {
        return ownStacks(report).map(stack -> stack.path("key").asText()).collect(Collectors.toUnmodifiableSet());
    }

    private static List<String> environmentsIn(JsonNode report) {
        return ownStacks(report)
                .map(stack -> stack.path("environment").asText())
                .distinct()
                .sorted()
                .toList();
    }

    private static Stream<JsonNode> ownStacks(JsonNode report) {
        return report.path("stacks")
                .valueStream()
                .filter(stack -> !stack.path("external").asBoolean());
    }

    /** The environments of the current graph's stacks. They are stored apart, so that the graph need not be read. */
    public List<String> environments() throws IOException {
        Head head = current().orElse(null);
        if (head == null) {
            return List.of();
        }
        List<String> stored = head.environments();
        return stored != null
                ? stored
                : ENVIRONMENTS.get(
                        content(head.content()),
                        () -> report(head).map(Graphs::environmentsIn).orElse(List.of()));
    }

    /** @param current as {@link #current} gave it */
    public Set<String> keys(Head current) throws IOException {
        Keys known = CURRENT_KEYS.find(directory).orElse(null);
        if (known == null || !known.content().equals(current.content())) {
            Optional<ObjectNode> report = report(current);
            if (report.isEmpty()) {
                return Set.of();
            }
            known = new Keys(current.content(), keysIn(report.get()));
            CURRENT_KEYS.put(directory, known);
        }
        return known.keys();
    }

    /** When the current graph was last replaced. There must be one. */
    public Instant currentSince() throws IOException {
        return Files.getLastModifiedTime(directory.resolve("default.json")).toInstant();
    }

    /** Records that an apply of the commit has run, successfully or not. */
    public void markDeployed(String sha) throws IOException {
        Optional<Head> known = at(sha);
        if (known.isPresent()) {
            Head head = known.get();
            updateCurrent(
                    new Head(sha, head.treeHash(), head.content(), head.stacks(), Rank.DEPLOYED, head.environments()));
        }
    }

    private void updateCurrent(Head head) throws IOException {
        new DirectoryLock(repository).withLock(() -> {
            if (current()
                    .filter(old -> old.equals(head) || old.rank().compareTo(head.rank()) > 0)
                    .isEmpty()) {
                VersionedJson.write(directory.resolve("default.json"), head);
            }
            return head;
        });
    }

    /** That of the default branch, as far as it is known. */
    public Optional<Head> current() throws IOException {
        return VersionedJson.read(directory.resolve("default.json"), Head.class);
    }

    public Optional<Head> at(String sha) throws IOException {
        return COMMIT.matcher(sha).matches() ? VersionedJson.read(commit(sha), Head.class) : Optional.empty();
    }

    /** The commits with a graph that begin with these seven or more digits. */
    public List<String> commits(String prefix) throws IOException {
        return !COMMIT.matcher(prefix).matches()
                ? List.of()
                : Folders.names(shard(prefix)).stream()
                        .filter(name -> name.startsWith(prefix) && name.endsWith(SUFFIX))
                        .map(name -> name.substring(0, name.length() - SUFFIX.length()))
                        .toList();
    }

    public Optional<ObjectNode> report(Head head) throws IOException {
        return !RunIds.isId(head.content())
                ? Optional.empty()
                : VersionedJson.read(content(head.content()), Content.class)
                        .map(Content::graph)
                        .filter(JsonNode::isObject)
                        .map(graph ->
                                ((ObjectNode) graph).put("sha", head.sha()).put("tree_hash", head.treeHash()));
    }

    private Path content(String name) {
        return directory.resolve("contents").resolve(name + SUFFIX);
    }

    private Path shard(String sha) {
        return directory.resolve("commits").resolve(sha.substring(0, 2));
    }

    private Path commit(String sha) {
        return shard(sha).resolve(sha + SUFFIX);
    }
}
