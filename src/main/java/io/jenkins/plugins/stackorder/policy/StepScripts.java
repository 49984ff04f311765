package io.jenkins.plugins.stackorder.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Finds the files that decide a shell command's verdict: the scripts that it names, those that they name in turn, and
 * the files that a script names in its own directory. Any other file is what the command examines.
 */
final class StepScripts {
    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}_.@+/$-]+");
    private static final Pattern CHANGE_OF_DIRECTORY = Pattern.compile("\\b(?:cd|pushd|make +-C) +[\"']?([\\w./-]+)");
    private static final Pattern SCRIPT =
            Pattern.compile(".*(\\.(sh|bash|py|rb|pl|[cm]?js|ts|ps1|jq|awk|mk)|[Mm]akefile)");
    private static final Pattern STACK_CODE = Pattern.compile(".*\\.(tf|tofu|tfvars)(\\.json)?|.*terragrunt\\.hcl");
    private static final String ROOT = ".";

    private final Tree tree;
    private final Map<String, byte[]> found = new TreeMap<>();
    private final Deque<String> unread = new ArrayDeque<>();
    private int bytes;

    private StepScripts(Tree tree) {
        this.tree = tree;
    }

    /** By path from the repository root. */
    static Map<String, byte[]> of(String command, Tree tree) {
        StepScripts scripts = new StepScripts(tree);
        scripts.addNamedIn(command, "");
        while (!scripts.unread.isEmpty()) {
            String script = scripts.unread.pop();
            scripts.addNamedIn(new String(scripts.found.get(script), UTF_8), script);
        }
        return scripts.found;
    }

    /** @param script the file that has this text; empty for the command */
    private void addNamedIn(String text, String script) {
        String home = script.contains("/") ? script.substring(0, script.lastIndexOf('/')) : ROOT;
        Set<String> directories = new LinkedHashSet<>(List.of(ROOT, home));
        CHANGE_OF_DIRECTORY.matcher(text).results().forEach(change -> directories.add(change.group(1)));
        WORD.matcher(text.replaceAll("(?m)^[ \\t]*#.*", ""))
                .results()
                // A variable or a command in front of a path mostly stands for the root or the script's directory.
                .map(word -> word.group().replaceFirst("^(\\$\\w+)?/", ""))
                .distinct()
                .flatMap(word -> spellings(word, script).stream())
                .forEach(name -> directories.forEach(directory -> add(RepoPath.clean(directory + "/" + name), home)));
    }

    private static List<String> spellings(String word, String script) {
        if (word.equals("make")) {
            return List.of("Makefile", "makefile", "GNUmakefile");
        }
        if (script.endsWith(".py")) {
            String module = word.replace('.', '/');
            return List.of(word, module + ".py", module + "/__init__.py");
        }
        return script.matches(".*\\.(rb|js|ts)")
                ? List.of(word, word + script.substring(script.lastIndexOf('.')))
                : List.of(word);
    }

    private void add(String path, String home) {
        if (found.containsKey(path) || tree.resolve(path).status() != Tree.Status.FILE) {
            return;
        }
        boolean script = SCRIPT.matcher(path).matches()
                || (!RepoPath.name(path).contains(".") && new String(tree.read(path, 2), UTF_8).equals("#!"));
        if (!script && (!path.startsWith(home + "/") || STACK_CODE.matcher(path).matches())) {
            return;
        }
        byte[] content = tree.read(path, PolicyFiles.MOST_BYTES - bytes + 1);
        bytes += content.length;
        if (bytes > PolicyFiles.MOST_BYTES || found.size() == PolicyFiles.MOST_FILES) {
            throw new DiagnosticException(
                    Location.of(path),
                    "A step's scripts may be 2,000 files, of 8 MiB together. Install a larger program on the agent.");
        }
        found.put(path, content);
        if (script) {
            unread.add(path);
        }
    }
}
