package io.jenkins.plugins.stackorder.engine.review;

import static java.nio.charset.StandardCharsets.UTF_8;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.job.AgentTask;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.job.PlanSecretsReader;
import io.jenkins.plugins.stackorder.plan.OtherCauses;
import io.jenkins.plugins.stackorder.plan.OutsideChanges;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.scan.git.History;
import io.jenkins.plugins.stackorder.scan.git.Repository;
import io.jenkins.plugins.stackorder.scan.tree.FileNames;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.RecentCache;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Finds the other causes of an ended job's plan.
 *
 * @param base the revision that the change began from, empty for the default branch, or null if the run is not of a change
 * @param onlyCode whether the change can reach the stack through nothing but its own and its modules' code
 * @param applied a commit that must be in the history of the base, or empty
 */
record FindCausesTask(
        Job job,
        Set<String> modules,
        Summary summary,
        @CheckForNull String base,
        boolean onlyCode,
        String applied) implements AgentTask<OtherCauses> {
    private static final int LARGEST_FILE = 16 * 1024 * 1024;

    /** By run. Nothing is there for a clone that lacks the base. */
    private static final RecentCache<String, Optional<Changed>> CHANGED = new RecentCache<>(
            200_000, found -> 1L + found.map(changed -> changed.paths().size()).orElse(0));

    /** @param commit the merge base */
    private record Changed(String commit, NavigableSet<String> paths) {}

    @Override
    public OtherCauses run(Path root) throws IOException {
        Path json = JobFile.PLAN_JSON.in(Path.of(job.directory()));
        OtherCauses outside = Files.exists(json) ? OutsideChanges.read(json) : OtherCauses.NONE;
        SortedSet<String> drift = new TreeSet<>(outside.drift());
        SortedSet<String> unapplied = new TreeSet<>();
        Optional<Changed> changed = base == null || (!onlyCode && drift.isEmpty())
                ? Optional.empty()
                : CHANGED.get(job.runId() + " " + root, () -> changedPaths(root));
        if (changed.isPresent()) {
            compareWithBase(root, changed.get(), drift, unapplied);
        }
        unapplied.removeAll(outside.undone());
        Redactor redactor = new Redactor(Lists.concat(job.secrets(), PlanSecretsReader.masksIn(job.directory())));
        Set<String> shown = summary.items().stream().map(Summary.Item::address).collect(Collectors.toSet());
        Function<Set<String>, SortedSet<String>> asShown = addresses -> addresses.stream()
                .map(redactor::redactKeys)
                .filter(shown::contains)
                .collect(Collectors.toCollection(TreeSet::new));
        // Hidden keys can make two addresses one.
        drift.removeIf(address -> !redactor.redactKeys(address).equals(address));
        return new OtherCauses(asShown.apply(outside.undone()), asShown.apply(drift), asShown.apply(unapplied));
    }

    private Optional<Changed> changedPaths(Path root) throws IOException {
        Repository git = Repository.require(root);
        try {
            String commit = git.mergeBase("".equals(base) ? null : base);
            return Optional.of(new Changed(
                    commit,
                    git.differences(commit).stream()
                            .map(Repository.Difference::path)
                            .collect(Collectors.toCollection(TreeSet::new))));
        } catch (DiagnosticException notInClone) {
            return Optional.empty();
        }
    }

    private void compareWithBase(Path root, Changed changed, Set<String> drift, Set<String> unapplied)
            throws IOException {
        String directory = RepoPath.clean(job.stack().path());
        List<String> own = below(changed.paths(), directory);
        List<String> inModules = modules.stream()
                .flatMap(module -> below(changed.paths(), module).stream())
                .toList();
        Map<String, String> after = code(root, directory);
        Map<String, String> before = new HashMap<>(after);
        History git = new History(root);
        boolean understood = onlyCode && after.keySet().stream().allMatch(path -> isNative(root, path));
        for (String path : own) {
            if (path.endsWith(".tf")
                    && RepoPath.clean("./" + RepoPath.parent(path)).equals(directory)) {
                before.remove(path);
                git.text(changed.commit(), path).ifPresent(text -> before.put(path, text));
            } else {
                understood &= inModules.contains(path);
            }
        }
        TouchedBlocks blocks =
                new TouchedBlocks(before, after, givenVariables(), !inModules.isEmpty() || hasOpenModule(root));
        boolean ignoredInModule = !drift.isEmpty() && hadIgnoreChanges(git, changed.commit(), inModules);
        drift.removeIf(address -> blocks.mayEndIgnoring(address) || (ignoredInModule && address.startsWith("module.")));
        List<String> untouched = summary.items().stream()
                .map(Summary.Item::address)
                .filter(address -> !blocks.mayAffect(address))
                .toList();
        if (understood && !untouched.isEmpty() && (applied.isEmpty() || git.isAncestor(applied, changed.commit()))) {
            unapplied.addAll(untouched);
        }
    }

    private static boolean isNative(Path root, String path) {
        return path.endsWith(".tf") && !Files.isSymbolicLink(root.resolve(Utf8Path.of(path)));
    }

    private static boolean hadIgnoreChanges(History git, String commit, List<String> paths) throws IOException {
        for (String path : paths) {
            if (FileNames.isCode(path) && git.text(commit, path).orElse("").contains("ignore_changes")) {
                return true;
            }
        }
        return false;
    }

    private boolean hasOpenModule(Path root) throws IOException {
        for (String module : modules) {
            for (Map.Entry<String, String> file : code(root, module).entrySet()) {
                if (!isNative(root, file.getKey()) || TouchedBlocks.isOpenModule(file.getKey(), file.getValue())) {
                    return true;
                }
            }
        }
        return false;
    }

    private Set<String> givenVariables() {
        return job.toolEnvironment().effective().keySet().stream()
                .filter(name -> name.startsWith("TF_VAR_"))
                .map(name -> name.substring("TF_VAR_".length()))
                .collect(Collectors.toSet());
    }

    private static List<String> below(NavigableSet<String> paths, String directory) {
        return List.copyOf(
                directory.isEmpty() || directory.equals(".") ? paths : paths.subSet(directory + "/", directory + "0"));
    }

    private static Map<String, String> code(Path root, String directory) throws IOException {
        Map<String, String> texts = new HashMap<>();
        for (String name : Folders.names(root.resolve(Utf8Path.of(directory)))) {
            String path = RepoPath.clean("./" + directory + "/" + name);
            Path file = root.resolve(Utf8Path.of(path));
            if (FileNames.isCode(name) && Files.isRegularFile(file)) {
                try (InputStream in = Files.newInputStream(file)) {
                    texts.put(path, new String(in.readNBytes(LARGEST_FILE), UTF_8));
                }
            }
        }
        return texts;
    }

    @Override
    public Class<OtherCauses> resultType() {
        return OtherCauses.class;
    }
}
