package io.jenkins.plugins.stackorder.seal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The paths of the checkout that a stack's plan, code and scripts spell out. */
final class NamedPaths {
    private static final long LARGEST_SCRIPT = 256 * 1024;
    private static final int LONGEST_PATH = 1024;
    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}_.@+/-]++");
    private static final Pattern UP = Pattern.compile("^(?:\\.{0,2}/)++");

    private final Path root;
    /** Whether the root is one of the directories, so that a bare name may be one of its subdirectories. */
    private final boolean fromRoot;

    private final Set<String> bases = new HashSet<>();
    private final Set<String> words = new HashSet<>();
    private final SortedSet<String> paths = new TreeSet<>();

    /** @param directories those from which, or from above which, relative paths start */
    NamedPaths(Path root, Collection<String> directories) {
        this.root = root;
        bases.add("");
        fromRoot = directories.contains(JobScope.COMMON);
        for (String directory : directories) {
            RepoPath.selfAndAncestors(directory).forEach(bases::add);
        }
    }

    void readPlan(Path json) throws IOException {
        if (!Files.exists(json)) {
            return;
        }
        try (JsonParser parser = Json.MAPPER.createParser(json.toFile())) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token == JsonToken.VALUE_STRING && parser.getTextLength() <= LONGEST_PATH) {
                    addPath(parser.getText());
                    read(parser.getText());
                }
            }
        }
    }

    /** Reads these files, and then the scripts that they name. */
    void readFiles(Collection<String> files) throws IOException {
        Set<String> seen = new HashSet<>();
        Collection<String> next = files;
        while (!next.isEmpty()) {
            for (String path : next) {
                Path file = root.resolve(Utf8Path.of(path));
                if (seen.add(path) && Files.isRegularFile(file) && Files.size(file) <= LARGEST_SCRIPT) {
                    String text = new String(Files.readAllBytes(file), UTF_8);
                    read(text.contains("\0") ? "" : text);
                }
            }
            next = paths.stream().filter(path -> !seen.contains(path)).toList();
        }
    }

    void read(String text) {
        Matcher word = WORD.matcher(text.replace(Utf8Path.text(root) + "/", "/"));
        while (word.find()) {
            if (word.end() - word.start() <= LONGEST_PATH && words.add(word.group())) {
                addPath(word.group());
            }
        }
    }

    /** Counts a path of the checkout as named. */
    void add(String path) {
        paths.add(path);
    }

    private void addPath(String text) {
        String rest = UP.matcher(text.replace(Utf8Path.text(root) + "/", "/")).replaceFirst("");
        String path = RepoPath.clean(rest);
        if (!(fromRoot || text.contains("/"))
                || path.equals(".")
                || RepoPath.escapesRoot(path)
                || path.contains("\0")) {
            return;
        }
        for (String base : bases) {
            // A name that a variable completes stands for its directory.
            String whole = base.isEmpty() ? path : base + "/" + path;
            for (String candidate : path.contains("/") ? List.of(whole, RepoPath.parent(whole)) : List.of(whole)) {
                if (Files.exists(root.resolve(Utf8Path.of(candidate)), LinkOption.NOFOLLOW_LINKS)) {
                    paths.add(candidate);
                    break;
                }
            }
        }
    }

    /** Each named file, and each named directory in which nothing is named by itself. */
    List<String> innermost() {
        return paths.stream()
                .filter(path -> !bases.contains(path)
                        && paths.subSet(path + "/", path + "0").isEmpty())
                .toList();
    }

    /** Whether the file's bare name stands anywhere, as in a script that changes to its directory first. */
    boolean hasName(String path) {
        return words.contains(RepoPath.name(path));
    }
}
