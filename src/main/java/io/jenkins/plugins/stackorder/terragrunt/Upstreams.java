package io.jenkins.plugins.stackorder.terragrunt;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Entry;
import io.jenkins.plugins.stackorder.diagnostic.Location;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.hcl.Value;
import io.jenkins.plugins.stackorder.scan.terraform.Findings;
import io.jenkins.plugins.stackorder.scan.terraform.StateAddress;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** The units that one unit waits for, and those whose outputs it reads. */
final class Upstreams {
    private final Reading reading;
    private final Set<String> units;
    private final List<Entry> edges = new ArrayList<>();
    private final List<Findings.RemoteState> reads = new ArrayList<>();
    private final List<Mocks> mocks = new ArrayList<>();
    private final Set<String> expected = new TreeSet<>();
    private final Set<String> files = new TreeSet<>();

    Upstreams(Reading reading, Configuration configuration, Set<String> units) {
        this.reading = reading;
        this.units = units;
        List<Document> documents = configuration.documents();
        documents.forEach(this::noteFile);
        OutputUses uses = new OutputUses(
                documents.stream().map(Document::body).toList(),
                documents.stream().anyMatch(Document::isBroken));
        for (List<Section> parts : configuration.dependencies()) {
            dependency(configuration, parts, uses.of(parts.get(0).name())).ifPresent(edges::add);
        }
        for (Section block : configuration.all("dependencies", 0)) {
            for (Value path : Section.elements(block.get("paths"))) {
                target(configuration, path, "", block.location())
                        .filter(units::contains)
                        .ifPresent(unit -> edges.add(new Entry(unit, block.location())));
            }
        }
        // Terragrunt does not order by the dependencies of a file that is only read, but it does fetch their outputs.
        List<Configuration> read = reading.configurationsRead();
        for (int i = 0; i < read.size(); i++) {
            Configuration other = read.get(i);
            other.documents().forEach(Document::watchReads);
            other.documents().forEach(this::noteFile);
            other.dependencies().forEach(parts -> dependency(other, parts, null));
        }
    }

    private void noteFile(Document document) {
        files.add(reading.resolve(document.path()).path());
    }

    List<Entry> edges() {
        return edges;
    }

    List<Findings.RemoteState> reads() {
        return reads;
    }

    UnitRecipe recipe(boolean doubtful) {
        return new UnitRecipe(mocks, expected, doubtful, reading.hasGuessed(), files);
    }

    /** @param parts the blocks of one name, the strongest first */
    private Optional<Entry> dependency(Configuration owner, List<Section> parts, @CheckForNull Set<String> outputs) {
        Section block = parts.stream()
                .filter(part ->
                        part.sets("config_path") && !part.get("config_path").equals(Value.of("")))
                .findFirst()
                .orElse(parts.get(0));
        Value path = block.get("config_path");
        Section enabled = giving(parts, "enabled");
        Section skip = giving(parts, "skip_outputs");
        Optional<String> target = enabled.is("enabled", false)
                ? Optional.empty()
                : target(owner, path, block.knownStart("config_path"), block.location());
        if (target.isPresent()) {
            if (!skip.is("skip_outputs", true)) {
                read(target.get(), parts.get(0), outputs);
            }
            noteMocks(target.get(), parts, !(enabled.get("enabled") instanceof Value.Unknown), outputs);
        } else if (path instanceof Value.Unknown) {
            noteMocks(Mocks.UNKNOWN_UNIT, parts, false, outputs);
        } else {
            // A disabled dependency gives its mocks too, and a variable of the build may switch it on.
            path.asString().ifPresent(text -> noteMocks(directory(owner, text), parts, false, outputs));
        }
        return target.filter(units::contains).map(unit -> new Entry(unit, block.location()));
    }

    private void read(String unit, Section block, @CheckForNull Set<String> outputs) {
        expected.add(unit);
        if (units.contains(unit)) {
            reads.add(new Findings.RemoteState(
                    StateAddress.ofStack(unit),
                    block.location(),
                    reading.relative(reading.unitDirectory()),
                    block.name(),
                    Map.of(),
                    "default",
                    outputs));
        }
    }

    private void noteMocks(String unit, List<Section> parts, boolean certain, @CheckForNull Set<String> outputs) {
        String strategy = "mock_outputs_merge_strategy_with_state";
        String older = "mock_outputs_merge_with_state";
        Value written = giving(parts, strategy).get(strategy);
        boolean merged = written instanceof Value.Null
                ? giving(parts, older).sets(older) && !giving(parts, older).is(older, false)
                : !written.equals(Value.of("no_merge"));
        boolean chosen =
                reading.hasGuessed() && giving(parts, strategy).text(strategy).contains("get_env");
        boolean fixed = !(giving(parts, "enabled").get("enabled") instanceof Value.Unknown);
        boolean deep = chosen || written instanceof Value.Unknown || written.equals(Value.of("deep_map_only"));
        parts.stream()
                .filter(part -> part.sets("mock_outputs"))
                .map(part -> part.get("mock_outputs"))
                .reduce((stronger, weaker) -> Configuration.merge(weaker, stronger, true))
                .ifPresent(values -> mocks.add(new Mocks(
                        unit,
                        Mocks.json(values),
                        merged || chosen,
                        deep,
                        certain,
                        outputs,
                        parts.get(0).name(),
                        fixed)));
    }

    private static Section giving(List<Section> parts, String setting) {
        return parts.stream().filter(part -> part.sets(setting)).findFirst().orElse(parts.get(0));
    }

    /** The directory that a path means, from the root of the repository. */
    private Optional<String> target(Configuration owner, Value path, String start, Location location) {
        if (path instanceof Value.Unknown unknown) {
            reading.trail().markIncomplete();
            reading.overSelect("a dependency", owner.directory(), start, unknown, location);
        }
        return path.asString().filter(text -> !text.isEmpty()).map(text -> {
            Tree.Target place = reading.resolve(Reading.join(owner.directory(), text));
            String directory = directory(owner, text);
            reading.trail().watchLinks(place, "dependency", location);
            if (!units.contains(directory)) {
                reading.trail().watch(place, "dependency", location);
                reading.trail()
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

    private String directory(Configuration owner, String path) {
        String absolute = Reading.join(owner.directory(), path);
        Tree.Target place = reading.resolve(absolute);
        if (!place.inside()) {
            return reading.relative(absolute);
        }
        return place.status() == Tree.Status.FILE ? TreePath.parent(place.path()) : place.path();
    }
}
