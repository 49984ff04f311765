package io.jenkins.plugins.stackorder.outputs.provider;

import io.jenkins.plugins.stackorder.support.AtomicFile;
import io.jenkins.plugins.stackorder.support.FileOutput;
import io.jenkins.plugins.stackorder.support.Resources;
import io.jenkins.plugins.stackorder.support.Sha256;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The jars that the provider's JVM needs beside its own classes. They are resources, and on no other class path. */
@Restricted(NoExternalUse.class)
public final class ProviderLibraries {
    /** Both POMs copy these artifacts, as the property {@code provider.libraries} lists them. */
    static final List<String> NAMES = List.of(
            "failureaccess",
            "grpc-api",
            "grpc-core",
            "grpc-okhttp",
            "grpc-stub",
            "grpc-util",
            "guava",
            "kotlin-stdlib",
            "okhttp",
            "okhttp-tls",
            "okio-jvm",
            "perfmark-api",
            "protobuf-javalite");

    private static final int MAX_JAR_BYTES = 16 * 1024 * 1024;
    private static final Duration RETENTION = Duration.ofDays(30);
    private static final Map<String, String> CHECKSUMS = new ConcurrentHashMap<>();

    private ProviderLibraries() {}

    public static byte[] jar(String name) {
        return Resources.bytes(ProviderLibraries.class, "lib/" + name + ".jar");
    }

    /** The SHA-256 of each, by name. */
    public static Map<String, String> checksums() {
        NAMES.forEach(name -> CHECKSUMS.computeIfAbsent(name, key -> Sha256.of(jar(key))));
        return new TreeMap<>(CHECKSUMS);
    }

    /** Gives a bundle on this machine all of them. A provider that is running keeps the files that it opened. */
    public static void install(Path bundleDir) throws IOException {
        for (String name : NAMES) {
            replace(directoryIn(bundleDir).resolve(name + ".jar"), jar(name));
        }
    }

    /**
     * Gives a job's bundle those that were sent, which the cache then keeps, and the others from the cache. Other builds
     * can write there, so the job gets a copy of the very bytes that were checked, and no link.
     *
     * @return the names of those that the cache lacks or has damaged
     */
    public static List<String> install(
            Path bundleDir, Path cache, Map<String, String> checksums, Map<String, byte[]> sent) throws IOException {
        Path directory = Files.createDirectories(directoryIn(bundleDir));
        List<String> missing = new ArrayList<>();
        for (Map.Entry<String, String> library : checksums.entrySet()) {
            String name = library.getKey();
            Path entry = cache.resolve(library.getValue() + ".jar");
            Optional<byte[]> jar = Optional.ofNullable(sent.get(name));
            jar.ifPresent(content -> keep(entry, content));
            jar = jar.or(() -> cached(entry, library.getValue()));
            if (jar.isPresent()) {
                FileOutput.write(directory.resolve(name + ".jar"), jar.get());
                markUsed(entry);
            } else {
                missing.add(name);
            }
        }
        if (!sent.isEmpty()) {
            removeUnused(cache);
        }
        return missing;
    }

    private static Path directoryIn(Path bundleDir) {
        return bundleDir.resolve("lib");
    }

    private static Optional<byte[]> cached(Path entry, String checksum) {
        if (!Files.isRegularFile(entry)) {
            return Optional.empty();
        }
        try (InputStream in = Files.newInputStream(entry)) {
            return Optional.of(in.readNBytes(MAX_JAR_BYTES))
                    .filter(content -> Sha256.of(content).equals(checksum));
        } catch (IOException unreadable) {
            return Optional.empty();
        }
    }

    private static void keep(Path entry, byte[] content) {
        ignoringFailure(() -> replace(entry, content));
    }

    private static void markUsed(Path entry) {
        ignoringFailure(() -> Files.setLastModifiedTime(entry, FileTime.from(Instant.now())));
    }

    /** Controllers of several releases may share an agent, so age decides and not the checksum. */
    private static void removeUnused(Path cache) {
        ignoringFailure(() -> {
            try (DirectoryStream<Path> entries = Files.newDirectoryStream(cache, "*.jar")) {
                for (Path entry : entries) {
                    if (Files.getLastModifiedTime(entry)
                            .toInstant()
                            .plus(RETENTION)
                            .isBefore(Instant.now())) {
                        Files.deleteIfExists(entry);
                    }
                }
            }
        });
    }

    private interface Work {
        void run() throws IOException;
    }

    /** A cache that is full or read-only must only cost the next job a transfer. */
    private static void ignoringFailure(Work work) {
        try {
            work.run();
        } catch (IOException e) {
            System.getLogger(ProviderLibraries.class.getName())
                    .log(System.Logger.Level.DEBUG, "The cache of the provider's libraries was passed over", e);
        }
    }

    private static void replace(Path target, byte[] content) throws IOException {
        try (AtomicFile file = new AtomicFile(target)) {
            file.out().write(content);
            file.commit();
        }
    }
}
