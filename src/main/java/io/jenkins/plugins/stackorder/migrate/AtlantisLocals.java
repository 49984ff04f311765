package io.jenkins.plugins.stackorder.migrate;

import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.config.StackConfig;
import io.jenkins.plugins.stackorder.config.TerragruntConfig;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.lang.hcl.Attribute;
import io.jenkins.plugins.stackorder.lang.hcl.Dialect;
import io.jenkins.plugins.stackorder.lang.hcl.Expression;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import io.jenkins.plugins.stackorder.support.Glob;
import io.jenkins.plugins.stackorder.support.RepoPath;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** The locals of Terragrunt files from which terragrunt-atlantis-config made the projects of Atlantis. */
final class AtlantisLocals {
    private static final String SKIP = "atlantis_skip";
    private static final String EXTRA = "extra_atlantis_dependencies";

    private final RepositoryContents contents;
    private final InitNotes notes;
    private final SortedMap<String, String> units = new TreeMap<>();
    private final SortedSet<String> skipped = new TreeSet<>();
    private final SortedMap<String, List<String>> watches = new TreeMap<>();

    AtlantisLocals(RepositoryContents contents, List<String> unitDirectories, InitNotes notes) {
        this.contents = contents;
        this.notes = notes;
        unitDirectories.forEach(directory -> units.put(directory, directory));
        for (String file : contents.filesMatching("(?!\\.).*\\.hcl(\\.json)?")) {
            if (!contents.isFixture(TreePath.parent(file)) && contents.mentions(file, "atlantis")) {
                contents.parse(file, notes).body().blocks("locals", 0).stream()
                        .flatMap(block -> block.body().attributes().stream())
                        .filter(local ->
                                local.name().equals(EXTRA) || local.name().startsWith("atlantis_"))
                        .forEach(local -> read(file, local));
            }
        }
    }

    /** The units that stayed out of Atlantis. */
    SortedSet<String> skipped() {
        return skipped;
    }

    /** Globs from the repository's root, by unit. */
    SortedMap<String, List<String>> watches() {
        return watches;
    }

    private void read(String file, Attribute local) {
        String directory = TreePath.parent(file);
        // A file above other units is one that they include, and they may override it.
        boolean own = RepoPath.name(file).startsWith(TerragruntConfig.UNIT_FILE)
                && TreePath.below(directory, units).keySet().stream().allMatch(directory::equals);
        Optional<List<String>> texts = RepositoryContents.texts(local, new PathFunctions(contents, directory));
        if (local.name().equals(SKIP) && texts.equals(Optional.of(List.of("false")))) {
            return;
        }
        if (local.name().equals(SKIP) && own && texts.isPresent()) {
            skipped.add(directory);
            notes.add(local.location(), SKIP + " became an entry of terragrunt.exclude.");
        } else if (local.name().equals(EXTRA) && own && texts.isPresent()) {
            texts.get().forEach(path -> watch(directory, path, local));
        } else {
            notes.add(
                    local.location(),
                    local.name() + " was not carried over. "
                            + (local.name().equals(SKIP)
                                    ? "List the units that it skips under terragrunt.exclude."
                                    : local.name().equals(EXTRA)
                                            ? "List its files under watch in the " + StackConfig.FILE_NAME
                                                    + " of each unit."
                                            : "Put what it chose in " + RootConfig.FILE_NAME + " before you apply."));
        }
    }

    private void watch(String unit, String written, Attribute local) {
        String path = TreePath.join(written.startsWith("/") ? TreePath.ROOT : unit, written);
        String glob = contents.hasDirectory(path) ? Glob.escape(path) + "/**" : path;
        try {
            Glob.compile(glob);
            if (RepoPath.escapesRoot(path) || glob.contains("{{")) {
                throw new IllegalArgumentException("It is no path of the repository.");
            }
            watches.computeIfAbsent(unit, absent -> new ArrayList<>()).add(glob);
        } catch (IllegalArgumentException e) {
            notes.add(local.location(), EXTRA + " has " + written + ", which was not carried over. " + e.getMessage());
        }
    }

    /** Terragrunt's functions that give a path, with the repository's root as {@code /}. */
    private record PathFunctions(RepositoryContents contents, String unit) implements Dialect {
        @Override
        public boolean defines(String function) {
            return List.of("get_terragrunt_dir", "get_repo_root", "get_path_to_repo_root", "find_in_parent_folders")
                    .contains(function);
        }

        @Override
        public Optional<Value> call(Expression.Call call, List<Value> arguments) {
            if (!call.name().equals("find_in_parent_folders")) {
                return Optional.of(Value.of(call.name().equals("get_terragrunt_dir") ? "/" + unit : "/."));
            }
            String name =
                    arguments.stream().findFirst().flatMap(Value::asString).orElse(TerragruntConfig.UNIT_FILE);
            return Optional.of(TreePath.selfAndAncestors(unit).stream()
                    .skip(1)
                    .map(above -> TreePath.join(above, name))
                    .filter(path -> contents.hasFile(path) || contents.hasDirectory(path))
                    .findFirst()
                    .map(path -> Value.of("/" + path))
                    .orElse(new Value.Unknown("it is not found", call.location())));
        }
    }
}
