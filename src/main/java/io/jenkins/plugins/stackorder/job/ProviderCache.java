package io.jenkins.plugins.stackorder.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.lang.hcl.LockFile;
import io.jenkins.plugins.stackorder.support.FileOutput;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.Sha256;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Providers shared by all jobs on a machine.
 *
 * <p>The tools' own cache is not safe for that: one {@code init} rewrites a provider that another is running. Here
 * the tool never sees the cache. An entry is named by the checksum that lock files know it by, appears by one rename
 * and is never changed. It is hard-linked into a stack's data directory, where {@code init} verifies it.
 */
@Restricted(NoExternalUse.class)
public final class ProviderCache {
    /** Where a stack's downloads go, whatever cache the user's settings name. */
    static final String DOWNLOADS = "downloads";

    public static final String LOCK_FILE = ".terraform.lock.hcl";

    private static final Duration RETENTION = Duration.ofDays(30);

    /** An address with its version. It becomes a path, so no part is a dot or two. */
    private static final Pattern PACKAGE = Pattern.compile("[\\w:-][\\w.:-]*/[\\w-]+/[\\w-]+/\\d[\\w.+-]*");

    private static final Pattern HASH = Pattern.compile("h1:[A-Za-z0-9+/]{43}=");

    /** Host, namespace, type, version and platform. */
    private static final int PACKAGE_DEPTH = 5;

    private static final int ADDRESS_DEPTH = 3;

    private final Path shared;
    /** The same, or else a part of it that is copied to the checkout's file system, where links can reach it. */
    private final Path cache;

    private final Path data;
    private final Path lockFile;

    ProviderCache(Path root, Job job) throws IOException {
        Path stack = job.toolDirectory(root);
        this.shared = Path.of(job.providerCache());
        this.cache = device(shared).equals(device(stack)) ? shared : root.resolve(".terraform/stackorder/.providers");
        this.data = stack.resolve(job.dataDirectory());
        this.lockFile = stack.resolve(LOCK_FILE);
    }

    private static Object device(Path path) throws IOException {
        Path existing = Stream.iterate(path.toAbsolutePath(), Objects::nonNull, Path::getParent)
                .filter(Files::exists)
                .findFirst()
                .orElse(path);
        return Files.getAttribute(existing, "unix:dev");
    }

    /** Where the cache of a machine with this environment is. */
    public static String locate(Map<String, String> environment, String scratch) {
        Function<String, Optional<String>> variable =
                name -> Optional.ofNullable(environment.get(name)).filter(value -> value.startsWith("/"));
        return variable.apply("STACKORDER_PROVIDER_CACHE")
                .or(() -> variable.apply("TF_PLUGIN_CACHE_DIR").map(directory -> directory + "/stackorder"))
                .or(() -> variable.apply("XDG_CACHE_HOME")
                        .or(() -> variable.apply("HOME").map(home -> home + "/.cache"))
                        .map(directory -> directory + "/stackorder/providers"))
                .orElse(scratch + "/providers");
    }

    /**
     * Before {@code init}: gives the stack the cached providers that its lock file names.
     *
     * @return the addresses of those that it has now
     */
    List<String> linkCachedProviders() throws IOException {
        Files.createDirectories(data.resolve(DOWNLOADS));
        ignoringFailure(this::copyToCheckoutFileSystem);
        Map<Path, Path> wanted = new HashMap<>();
        for (Map.Entry<String, Set<String>> provider : lockedProviders().entrySet()) {
            for (String hash : provider.getValue()) {
                for (String platform : Files.isReadable(cache.resolve(hash))
                        ? Folders.names(cache.resolve(hash))
                        : List.<String>of()) {
                    wanted.put(
                            data.resolve("providers").resolve(provider.getKey()).resolve(platform),
                            cache.resolve(hash).resolve(platform));
                }
            }
        }
        // The tool would write a download over a package that it cannot verify, and so into the cache's own files.
        for (Path installed : packages()) {
            Path entry = wanted.get(data.resolve("providers")
                    .resolve(installed.subpath(installed.getNameCount() - PACKAGE_DEPTH, installed.getNameCount())));
            if (!Files.exists(installed) || (isHardLinked(installed) && (entry == null || !isSame(installed, entry)))) {
                Folders.delete(installed);
            }
        }
        wanted.forEach((installed, entry) -> ignoringFailure(() -> {
            if (!Files.exists(installed)) {
                Files.deleteIfExists(installed);
                publish(entry, installed, "");
            }
            Files.setLastModifiedTime(entry.resolve(".."), FileTime.from(Instant.now()));
        }));
        return wanted.keySet().stream()
                .filter(Files::exists)
                .map(installed -> Utf8Path.text(
                        data.resolve("providers").relativize(installed).subpath(0, ADDRESS_DEPTH)))
                .distinct()
                .sorted()
                .toList();
    }

    private void copyToCheckoutFileSystem() throws IOException {
        if (cache.equals(shared)) {
            return;
        }
        for (String hash :
                lockedProviders().values().stream().flatMap(Set::stream).toList()) {
            if (Files.isDirectory(shared.resolve(hash))) {
                Files.setLastModifiedTime(shared.resolve(hash), FileTime.from(Instant.now()));
                if (!Files.exists(cache.resolve(hash))) {
                    addEntry(shared.resolve(hash), cache, hash, "");
                }
            }
        }
    }

    /**
     * After {@code init}: adds the stack's downloads to the cache, and drops entries that have not been used for 30
     * days.
     */
    void storeDownloads() {
        ignoringFailure(() -> {
            for (Map.Entry<String, Set<String>> provider : lockedProviders().entrySet()) {
                Path version = data.resolve(DOWNLOADS).resolve(provider.getKey());
                for (String platform : Folders.names(version)) {
                    Path download = version.resolve(platform);
                    if (Files.isDirectory(download, LinkOption.NOFOLLOW_LINKS) && !isHardLinked(download)) {
                        storeDownload(download, platform, provider.getValue());
                    }
                }
            }
        });
    }

    private void storeDownload(Path download, String platform, Set<String> hashes) throws IOException {
        String hash = hash(download);
        if (!hashes.contains(hash)) {
            return;
        }
        Path entry = cache.resolve(hash).resolve(platform);
        if (!Files.exists(entry)) {
            addEntry(download, cache, hash, platform);
            if (!Files.exists(shared.resolve(hash))) {
                addEntry(download, shared, hash, platform);
            }
            return;
        }
        // Several stacks have downloaded it at once.
        for (Path file : files(download)) {
            Path link = Files.createLink(
                    data.resolve(".draft-" + UUID.randomUUID()), entry.resolve(download.relativize(file)));
            Files.move(link, file, StandardCopyOption.ATOMIC_MOVE);
        }
    }

    private void addEntry(Path source, Path into, String hash, String platform) throws IOException {
        publish(source, into.resolve(hash), platform);
        if (!into.equals(shared) && !Files.exists(into.resolve(".gitignore"))) {
            FileOutput.writeString(into.resolve(".gitignore"), "*\n");
        }
        for (String name : Folders.names(into)) {
            if (name.matches("[0-9a-f]{64}|\\.draft-.*")
                    && Files.getLastModifiedTime(into.resolve(name))
                            .toInstant()
                            .plus(RETENTION)
                            .isBefore(Instant.now())) {
                Folders.delete(Files.move(into.resolve(name), into.resolve(".draft-" + UUID.randomUUID())));
            }
        }
    }

    /** Makes {@code target} appear whole, with the files of {@code source} under {@code inner}. Losing a race is fine. */
    private static void publish(Path source, Path target, String inner) throws IOException {
        Path temporary = target.resolveSibling(".draft-" + UUID.randomUUID());
        try {
            for (Path file : files(source)) {
                Path copy = temporary.resolve(inner).resolve(source.relativize(file));
                Files.createDirectories(Objects.requireNonNull(copy.getParent()));
                try {
                    Files.createLink(copy, file);
                } catch (FileSystemException otherFileSystem) {
                    Files.copy(file, copy, StandardCopyOption.COPY_ATTRIBUTES);
                }
            }
            Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Folders.delete(temporary);
        }
    }

    /** Each locked {@code host/namespace/type/version}, with its checksums in hexadecimal. */
    private Map<String, Set<String>> lockedProviders() throws IOException {
        Map<String, Set<String>> providers = new TreeMap<>();
        if (Files.isRegularFile(lockFile)) {
            for (LockFile.Provider provider : LockFile.parse(new String(Files.readAllBytes(lockFile), UTF_8))
                    .providers()) {
                String name = provider.address() + "/" + provider.version();
                if (PACKAGE.matcher(name).matches()) {
                    providers.put(
                            name,
                            provider.hashes().stream()
                                    .filter(HASH.asMatchPredicate())
                                    .map(hash -> HexFormat.of()
                                            .formatHex(Base64.getDecoder().decode(hash.substring("h1:".length()))))
                                    .collect(Collectors.toSet()));
                }
            }
        }
        return providers;
    }

    /** The downloads first: a package in {@code providers} may be a link to one. */
    private List<Path> packages() throws IOException {
        List<Path> packages = new ArrayList<>();
        for (Path top : List.of(data.resolve(DOWNLOADS), data.resolve("providers"))) {
            if (Files.isDirectory(top)) {
                try (Stream<Path> paths = Files.walk(top, PACKAGE_DEPTH)) {
                    paths.filter(path -> path.getNameCount() == top.getNameCount() + PACKAGE_DEPTH)
                            .forEach(packages::add);
                }
            }
        }
        return packages;
    }

    private static boolean isHardLinked(Path installed) throws IOException {
        for (Path file : files(installed)) {
            if ((int) Files.getAttribute(file, "unix:nlink") > 1) {
                return true;
            }
        }
        return false;
    }

    private static boolean isSame(Path installed, Path entry) throws IOException {
        Path file = files(installed).get(0);
        Path twin = entry.resolve(installed.relativize(file));
        return Files.exists(twin) && Files.isSameFile(file, twin);
    }

    /** The {@code h1} checksum of lock files: SHA-256 over a sorted listing of each file's SHA-256 and name. */
    private static String hash(Path directory) throws IOException {
        StringBuilder listing = new StringBuilder();
        for (Path file : files(directory)) {
            listing.append(Sha256.of(file))
                    .append("  ")
                    .append(directory.relativize(file))
                    .append('\n');
        }
        return Sha256.of(listing.toString().getBytes(UTF_8));
    }

    private static List<Path> files(Path directory) throws IOException {
        try (Stream<Path> paths = Files.walk(directory)) {
            return paths.filter(path -> Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS))
                    .sorted(Comparator.comparing(Path::toString))
                    .toList();
        }
    }

    private interface Work {
        void run() throws IOException;
    }

    /** Logs a failure and goes on: a cache that is full, read-only or changing must only cost a download. */
    private static void ignoringFailure(Work work) {
        try {
            work.run();
        } catch (IOException | UncheckedIOException e) {
            System.getLogger(ProviderCache.class.getName())
                    .log(System.Logger.Level.DEBUG, "The provider cache was passed over", e);
        }
    }
}
