package io.jenkins.plugins.stackorder.github.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.kohsuke.github.GHTree;
import org.kohsuke.github.GHTreeEntry;

/** The files of a repository's commits. */
public final class Trees {
    private final Client client;

    public Trees(Client client) {
        this.client = client;
    }

    /** Every file of a commit, by path. A listing that GitHub cuts short is fetched directory by directory. */
    public SortedMap<String, Blob> files(String commit) throws IOException {
        SortedMap<String, Blob> files = new TreeMap<>();
        list(commit, "", files);
        return Collections.unmodifiableSortedMap(files);
    }

    private void list(String tree, String prefix, Map<String, Blob> files) throws IOException {
        GHTree whole = client.repository().getTreeRecursive(tree, 1);
        GHTree listing = whole.isTruncated() ? client.repository().getTree(tree) : whole;
        if (listing.isTruncated()) {
            throw new IOException("GitHub cannot list all of the directory /" + prefix);
        }
        for (GHTreeEntry entry : listing.getTree()) {
            if (!entry.getType().equals("tree")) {
                files.put(prefix + entry.getPath(), new Blob(entry.getMode(), entry.getSha(), entry.getSize()));
            } else if (whole.isTruncated()) {
                list(entry.getSha(), prefix + entry.getPath() + "/", files);
            }
        }
    }

    public byte[] blob(String sha) throws IOException {
        try (InputStream in = client.repository().readBlob(sha)) {
            return in.readAllBytes();
        }
    }

    /** Gives the wanted files of a commit in one request. An archive may leave files out, or change them. */
    public void archive(String commit, Predicate<String> wanted, Consumer<byte[]> contents) throws IOException {
        client.repository()
                .readZip(
                        in -> {
                            ZipInputStream zip = new ZipInputStream(in, UTF_8);
                            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                                if (wanted.test(entry.getName()
                                        .substring(entry.getName().indexOf('/') + 1))) {
                                    contents.accept(zip.readAllBytes());
                                }
                            }
                            return commit;
                        },
                        commit);
    }
}
