package io.jenkins.plugins.stackorder.kind.terragrunt;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.RenderedValue;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.lang.hcl.Hcl;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import io.jenkins.plugins.stackorder.scan.terraform.ScannedCode;
import io.jenkins.plugins.stackorder.scan.terraform.StateAddress;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** The units that one unit waits for, and those whose outputs it reads. */
final class UnitDependencies {
    private final UnitEvaluation evaluation;
    private final SortedSet<String> units;
    private final List<RenderedValue> edges = new ArrayList<>();
    private final List<ScannedCode.RemoteState> reads = new ArrayList<>();
    private final List<MockOutputs> mocks = new ArrayList<>();
    private final Set<String> expected = new TreeSet<>();
    private final Set<String> files = new TreeSet<>();

    UnitDependencies(UnitEvaluation evaluation, UnitConfiguration configuration, SortedSet<String> units) {
        this.evaluation = evaluation;
        this.units = units;
        List<UnitFile> unitFiles = configuration.unitFiles();
        unitFiles.forEach(this::addFile);
        OutputUses uses = new OutputUses(
                unitFiles.stream().map(UnitFile::body).toList(),
                unitFiles.stream().anyMatch(UnitFile::hasSyntaxErrors));
        for (List<UnitBlock> parts : configuration.dependencies()) {
            dependency(configuration, parts, uses.of(parts.get(0).name())).forEach(edges::add);
        }
        for (UnitBlock block : configuration.blocks("dependencies", 0)) {
            for (Value path : UnitBlock.elements(block.get("paths"))) {
                target(configuration, path, "", block.location()).stream()
                        .flatMap(directory -> unitsAt(directory).stream())
                        .forEach(unit -> edges.add(new RenderedValue(unit, block.location())));
            }
        }
        evaluation.generated().filter(GeneratedUnit::remote).ifPresent(unit -> addLikelyReads(configuration, unit));
        // Terragrunt does not order by the dependencies of a file that is only read, but it does fetch their outputs.
        List<UnitConfiguration> read = evaluation.configurationsRead();
        for (int i = 0; i < read.size(); i++) {
            UnitConfiguration other = read.get(i);
            other.unitFiles().forEach(UnitFile::watchReads);
            other.unitFiles().forEach(this::addFile);
            other.dependencies().forEach(parts -> dependency(other, parts, null));
        }
    }

    /** The blocks of a unit from a remote source are not known, but its values name the units that they read. */
    private void addLikelyReads(UnitConfiguration configuration, GeneratedUnit generated) {
        generated
                .pathValues()
                .flatMap(path -> unitsAt(directory(configuration, path)).stream())
                .distinct()
                .forEach(unit -> addRead(unit, RepoPath.name(unit), generated.location(), null));
    }

    /** The unit of a directory, or all those of its stack file. */
    private Set<String> unitsAt(String directory) {
        if (units.contains(directory)) {
            return Set.of(directory);
        }
        Tree.Target stackFile =
                evaluation.resolve(UnitEvaluation.join(evaluation.absoluteRoot(), directory + "/" + StackFiles.NAME));
        return stackFile.status() == Tree.Status.FILE ? units.subSet(directory + "/", directory + "0") : Set.of();
    }

    private void addFile(UnitFile unitFile) {
        files.add(evaluation.resolve(unitFile.path()).path());
    }

    List<RenderedValue> edges() {
        return edges;
    }

    List<ScannedCode.RemoteState> reads() {
        return reads;
    }

    UnitData unitData(boolean doubtful, String role) {
        return new UnitData(mocks, expected, doubtful, evaluation.hasAssumedUnsetVariable(), files, List.of(), role);
    }

    /** @param parts the blocks of one name, the strongest first */
    private List<RenderedValue> dependency(
            UnitConfiguration owner, List<UnitBlock> parts, @CheckForNull Set<String> outputs) {
        UnitBlock block = parts.stream()
                .filter(part ->
                        part.sets("config_path") && !part.get("config_path").equals(Value.of("")))
                .findFirst()
                .orElse(parts.get(0));
        Value path = block.get("config_path");
        UnitBlock enabled = blockThatSets(parts, "enabled");
        UnitBlock skip = blockThatSets(parts, "skip_outputs");
        Optional<String> target = enabled.is("enabled", false)
                ? Optional.empty()
                : target(owner, path, block.knownPrefix("config_path"), block.location());
        if (target.isPresent()) {
            if (!skip.is("skip_outputs", true)) {
                Set<String> read = unitsAt(target.get());
                (read.isEmpty() ? Set.of(target.get()) : read)
                        .forEach(unit -> addRead(
                                unit,
                                parts.get(0).name(),
                                parts.get(0).location(),
                                unit.equals(target.get()) ? outputs : null));
            }
            addMocks(target.get(), parts, !(enabled.get("enabled") instanceof Value.Unknown), outputs);
        } else if (path instanceof Value.Unknown) {
            addMocks(MockOutputs.UNKNOWN_UNIT, parts, false, outputs);
        } else {
            // A disabled dependency gives its mocks too, and a variable of the build may switch it on.
            path.asString().ifPresent(text -> addMocks(directory(owner, text), parts, false, outputs));
        }
        return target.stream()
                .flatMap(directory -> unitsAt(directory).stream())
                .map(unit -> new RenderedValue(unit, block.location()))
                .toList();
    }

    private void addRead(String unit, String name, Location location, @CheckForNull Set<String> outputs) {
        expected.add(unit);
        if (units.contains(unit)) {
            reads.add(new ScannedCode.RemoteState(
                    StateAddress.ofStack(unit),
                    location,
                    evaluation.relative(evaluation.unitDirectory()),
                    name,
                    StateAddress.STACK,
                    Map.of(),
                    "default",
                    outputs));
        }
    }

    private void addMocks(String unit, List<UnitBlock> parts, boolean certain, @CheckForNull Set<String> outputs) {
        String strategy = "mock_outputs_merge_strategy_with_state";
        String older = "mock_outputs_merge_with_state";
        Value written = blockThatSets(parts, strategy).get(strategy);
        boolean merged = written instanceof Value.Null
                ? blockThatSets(parts, older).sets(older)
                        && !blockThatSets(parts, older).is(older, false)
                : !written.equals(Value.of("no_merge"));
        boolean chosen = evaluation.hasAssumedUnsetVariable()
                && blockThatSets(parts, strategy).sourceText(strategy).contains("get_env");
        boolean fixed = !(blockThatSets(parts, "enabled").get("enabled") instanceof Value.Unknown);
        boolean deep = chosen || written instanceof Value.Unknown || written.equals(Value.of("deep_map_only"));
        parts.stream()
                .filter(part -> part.sets("mock_outputs"))
                .map(part -> part.get("mock_outputs"))
                .reduce((stronger, weaker) -> UnitConfiguration.merge(weaker, stronger, true))
                .ifPresent(values -> mocks.add(new MockOutputs(
                        unit,
                        Hcl.jsonTree(values),
                        merged || chosen,
                        deep,
                        certain,
                        outputs,
                        parts.get(0).name(),
                        fixed)));
    }

    private static UnitBlock blockThatSets(List<UnitBlock> parts, String setting) {
        return parts.stream().filter(part -> part.sets(setting)).findFirst().orElse(parts.get(0));
    }

    /** The directory that a path means, from the root of the repository. */
    private Optional<String> target(UnitConfiguration owner, Value path, String start, Location location) {
        if (path instanceof Value.Unknown unknown) {
            evaluation.walkResult().markIncomplete();
            evaluation.watchUnknownPath("a dependency", owner.directory(), start, unknown, location);
        }
        return path.asString().filter(text -> !text.isEmpty()).map(text -> {
            Tree.Target place = evaluation.resolve(UnitEvaluation.join(owner.directory(), text));
            String directory = directory(owner, text);
            evaluation.walkResult().watchLinks(place, "dependency", location);
            if (unitsAt(directory).isEmpty()) {
                evaluation.walkResult().watch(place, "dependency", location);
            }
            if (unitsAt(directory).isEmpty()
                    && (place.status() == Tree.Status.MISSING || !evaluation.isExcludedBySettings(directory))) {
                evaluation
                        .walkResult()
                        .warn(
                                location,
                                "The dependency " + directory
                                        + (place.status() == Tree.Status.MISSING
                                                ? " does not exist. Correct the path."
                                                : " is no unit of the graph, so it sets no order. Check"
                                                        + " terragrunt.root and what is excluded."));
            }
            return directory;
        });
    }

    private String directory(UnitConfiguration owner, String path) {
        String absolute = UnitEvaluation.join(owner.directory(), path);
        Tree.Target place = evaluation.resolve(absolute);
        if (!place.inside()) {
            return evaluation.relative(absolute);
        }
        return place.status() == Tree.Status.FILE ? TreePath.parent(place.path()) : place.path();
    }
}
