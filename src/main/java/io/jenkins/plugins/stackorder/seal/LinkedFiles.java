package io.jenkins.plugins.stackorder.seal;

import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.Sha256;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Files that a build keeps outside the checkout, behind a link such as {@code bazel-bin}. Nothing is restored there, so
 * they are only verified.
 */
final class LinkedFiles {
    private static final int MOST_FILES = 10_000;

    private LinkedFiles() {}

    /** The SHA-256 of each such file that is one of the named paths, or lies below one. */
    static Map<String, String> digests(Collection<String> named, ScopeFiles files, CredentialFiles credentialFiles)
            throws IOException {
        Map<String, String> digests = new TreeMap<>();
        for (String top : named) {
            if (!Files.exists(files.file(top)) || files.file(top).toRealPath().startsWith(files.file(""))) {
                continue;
            }
            for (String path : filesAt(top, files)) {
                Path file = files.file(path).toRealPath();
                if (!files.isState(Utf8Path.text(file)) && !credentialFiles.matches(file)) {
                    digests.put(path, Sha256.of(file));
                }
            }
        }
        return digests;
    }

    private static List<String> filesAt(String top, ScopeFiles files) throws IOException {
        List<String> found = new ArrayList<>();
        Set<Path> entered = new HashSet<>();
        Deque<String> pending = new ArrayDeque<>(List.of(top));
        while (!pending.isEmpty() && found.size() + entered.size() < MOST_FILES) {
            String path = pending.remove();
            Path file = files.file(path);
            if (files.isSkipped(path) || ScopeFiles.holdsDependencies(path) || !Files.isReadable(file)) {
                continue;
            }
            if (Files.isRegularFile(file)) {
                found.add(path);
            } else if (Files.isDirectory(file)
                    && !file.toRealPath().startsWith(files.file(""))
                    && entered.add(file.toRealPath())) {
                Folders.names(file).forEach(name -> pending.add(path + "/" + name));
            }
        }
        return found;
    }

    /** One that is missing passes, as only the plan may have read it. */
    static void verify(Path root, Map<String, String> digests) throws IOException {
        for (Map.Entry<String, String> each : digests.entrySet()) {
            Path file = root.resolve(Utf8Path.of(each.getKey()));
            if (Files.isRegularFile(file) && !Sha256.of(file).equals(each.getValue())) {
                throw new DiagnosticException(
                        each.getKey()
                                + " has changed since the plan, and cannot be restored, as a link leads it out of the checkout. Plan again.");
            }
        }
    }
}
