package io.jenkins.plugins.stackorder.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.jenkins.plugins.stackorder.support.AtomicFile;
import io.jenkins.plugins.stackorder.support.DirectoryLock;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.Slug;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The files of the ownership index, which all repositories share: an entry and the learnt edges for each stack, and
 * tables from a digest to the stacks whose entries have it. A table is spread over up to 65,536 files, so that a job
 * reads only a small part. Writers hold {@link #exclusively}; readers need no lock.
 */
@Restricted(NoExternalUse.class)
public final class OwnershipFiles {
    private static final String SUFFIX = ".json";
    private static final Pattern STACK = Pattern.compile("[\\w-]+/[\\w-]+-[0-9a-f]{8}");

    private final Path directory;
    private final EncryptedFiles encrypted;

    public enum Table {
        OWNERS,
        USERS
    }

    public enum Document {
        ENTRIES,
        EDGES
    }

    OwnershipFiles(Path directory, EncryptedFiles encrypted) {
        this.directory = directory;
        this.encrypted = encrypted;
    }

    /** What stands for a stack in the tables, and names its documents. */
    public static String stackName(String repo, String key) {
        return prefix(repo) + Slug.of(key);
    }

    /** What the names of a repository's stacks begin with. */
    public static String prefix(String repo) {
        return Slug.of(repo.toLowerCase(Locale.ROOT)) + "/";
    }

    /** The key of the digests, which is derived from that of the store. */
    public byte[] key() throws IOException {
        return encrypted.sign("ownership", "digests");
    }

    /** Never take a repository's lock inside it. */
    public <T> T exclusively(DirectoryLock.Section<T> section) throws IOException {
        return new DirectoryLock(directory).withLock(section);
    }

    public <T> Optional<T> read(Document document, String stack, Class<T> type) throws IOException {
        return VersionedJson.read(folder(document).resolve(stack + SUFFIX), type);
    }

    public void write(Document document, String stack, Object value) throws IOException {
        VersionedJson.write(folder(document).resolve(stack + SUFFIX), value);
    }

    public void delete(Document document, String stack) throws IOException {
        Files.deleteIfExists(folder(document).resolve(stack + SUFFIX));
    }

    /** The names of the repository's stacks that have such a document. */
    public List<String> stacks(Document document, String repo) throws IOException {
        String prefix = prefix(repo);
        return Folders.names(folder(document).resolve(prefix)).stream()
                .filter(name -> name.endsWith(SUFFIX))
                .map(name -> prefix + name.substring(0, name.length() - SUFFIX.length()))
                .toList();
    }

    /** After a crash it can name a stack whose entry lacks the digest, so the entry decides. */
    public Set<String> stacksWith(Table table, String digest) throws IOException {
        String start = digest + " ";
        return lines(part(table, digest)).stream()
                .filter(line -> line.startsWith(start))
                .map(line -> line.substring(start.length()))
                .filter(STACK.asMatchPredicate())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    public void add(Table table, String digest, String stack) throws IOException {
        Path file = part(table, digest);
        Folders.createPrivate(Objects.requireNonNull(file.getParent()));
        // The line break comes first, so that half a line of a crash does not spoil the next.
        Files.writeString(
                file, "\n" + digest + " " + stack, US_ASCII, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    public void remove(Table table, String digest, String stack) throws IOException {
        Path file = part(table, digest);
        String gone = digest + " " + stack;
        String rest = lines(file).stream()
                .filter(line -> !line.isEmpty() && !line.equals(gone))
                .collect(Collectors.joining("\n"));
        if (rest.isEmpty()) {
            Files.deleteIfExists(file);
            return;
        }
        try (AtomicFile target = new AtomicFile(file)) {
            target.out().write(rest.getBytes(US_ASCII));
            target.commit();
        }
    }

    private static List<String> lines(Path file) throws IOException {
        try {
            return Files.exists(file)
                    ? new String(Files.readAllBytes(file), US_ASCII).lines().toList()
                    : List.of();
        } catch (NoSuchFileException e) {
            return List.of();
        }
    }

    private Path part(Table table, String digest) {
        return folder(table).resolve(digest.substring(0, 2)).resolve(digest.substring(2, 4));
    }

    private Path folder(Enum<?> kind) {
        return directory.resolve(kind.name().toLowerCase(Locale.ROOT));
    }
}
