package io.jenkins.plugins.stackorder.migrate;

import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.config.StackConfig;
import io.jenkins.plugins.stackorder.config.TerragruntConfig;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.lang.hcl.Attribute;
import io.jenkins.plugins.stackorder.lang.hcl.Body;
import io.jenkins.plugins.stackorder.support.Glob;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The locals of Terragrunt files from which terragrunt-atlantis-config made the projects of Atlantis. */
final class AtlantisLocals {
    private static final String SKIP = "atlantis_skip";
    private static final String EXTRA = "extra_atlantis_dependencies";

    private final RepositoryContents contents;
    private final InitNotes notes;
    private final Map<String, Body> files = new HashMap<>();
    private final Set<Location> reached = new HashSet<>();
    private final SortedSet<String> skipped = new TreeSet<>();
    private final SortedMap<String, List<String>> watches = new TreeMap<>();

    AtlantisLocals(RepositoryContents contents, List<String> unitDirectories, InitNotes notes) {
        this.contents = contents;
        this.notes = notes;
        List<Attribute> all = contents.filesMatching("(?!\\.).*\\.hcl(\\.json)?").stream()
                .filter(file -> !contents.isFixture(TreePath.parent(file)) && contents.mentions(file, "atlantis"))
                .flatMap(this::locals)
                .toList();
        if (all.isEmpty()) {
            return;
        }
        SortedMap<String, List<String>> units = units(unitDirectories);
        SortedMap<String, Attribute> skips = new TreeMap<>();
        units.forEach((unit, unitFiles) -> read(unit, unitFiles).ifPresent(skip -> skips.put(unit, skip)));
        skips.forEach((unit, skip) -> {
            // An entry of terragrunt.exclude also holds below its directory.
            if (skips.keySet().containsAll(TreePath.below(unit, units).keySet())) {
                skipped.add(unit);
                watches.remove(unit);
                notes.add(skip.location(), SKIP + " became an entry of terragrunt.exclude.");
            } else {
                noteLost(skip);
            }
        });
        all.stream().filter(local -> !reached.contains(local.location())).forEach(this::noteLost);
    }

    /** The units that stayed out of Atlantis. */
    SortedSet<String> skipped() {
        return skipped;
    }

    /** Globs from the repository's root, by unit. */
    SortedMap<String, List<String>> watches() {
        return watches;
    }

    private Body body(String file) {
        return files.computeIfAbsent(file, absent -> contents.parse(file, notes).body());
    }

    private Stream<Attribute> locals(String file) {
        return body(file).blocks("locals", 0).stream()
                .flatMap(block -> block.body().attributes().stream())
                .filter(local -> local.name().equals(EXTRA) || local.name().startsWith("atlantis_"));
    }

    /** For each unit, the files that it includes and then its own. A file that others include is no unit. */
    private SortedMap<String, List<String>> units(List<String> directories) {
        SortedMap<String, List<String>> units = new TreeMap<>();
        Set<String> included = new HashSet<>();
        for (String unit : directories) {
            Stream.of(TerragruntConfig.UNIT_FILE, TerragruntConfig.UNIT_FILE + ".json")
                    .map(name -> TreePath.child(unit, name))
                    .filter(contents::hasFile)
                    .findFirst()
                    .ifPresent(own -> {
                        PathFunctions functions = new PathFunctions(contents, unit, unit);
                        List<String> includes = Stream.of(0, 1)
                                .flatMap(labels -> body(own).blocks("include", labels).stream())
                                .flatMap(block -> functions.path(block, "path").stream())
                                .filter(contents::hasFile)
                                .distinct()
                                .toList();
                        included.addAll(includes);
                        units.put(unit, Lists.concat(includes, List.of(own)));
                    });
        }
        units.values().removeIf(unitFiles -> included.contains(unitFiles.get(unitFiles.size() - 1)));
        return units;
    }

    /** @return the local that skips the unit. The last one decides, while the watched files add up. */
    private Optional<Attribute> read(String unit, List<String> unitFiles) {
        Optional<Attribute> skip = Optional.empty();
        for (String file : unitFiles) {
            PathFunctions functions = new PathFunctions(contents, unit, TreePath.parent(file));
            for (Attribute local : locals(file).toList()) {
                reached.add(local.location());
                Optional<List<String>> texts = RepositoryContents.texts(local, functions);
                if (local.name().equals(SKIP)) {
                    skip = texts.filter(List.of("true")::equals).map(yes -> local);
                }
                if (texts.isEmpty() || !List.of(SKIP, EXTRA).contains(local.name())) {
                    noteLost(local);
                } else if (local.name().equals(EXTRA)) {
                    texts.get().stream().filter(path -> !path.isEmpty()).forEach(path -> watch(unit, path, local));
                }
            }
        }
        return skip;
    }

    private void noteLost(Attribute local) {
        String advice =
                switch (local.name()) {
                    case SKIP -> "List the units that it skips under terragrunt.exclude.";
                    case EXTRA -> "List its files under watch in the " + StackConfig.FILE_NAME + " of each unit.";
                    default -> "Put what it chose in " + RootConfig.FILE_NAME + " before you apply.";
                };
        notes.add(local.location(), local.name() + " was not carried over. " + advice);
    }

    private void watch(String unit, String written, Attribute local) {
        String path = PathFunctions.resolve(unit, written);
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
}
