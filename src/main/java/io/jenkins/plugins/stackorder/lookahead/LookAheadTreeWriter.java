package io.jenkins.plugins.stackorder.lookahead;

import io.jenkins.plugins.stackorder.config.ModuleFiles;
import io.jenkins.plugins.stackorder.graph.StateRead;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.LookAheadTree;
import io.jenkins.plugins.stackorder.lang.hcl.Block;
import io.jenkins.plugins.stackorder.lang.hcl.Hcl;
import io.jenkins.plugins.stackorder.lang.hcl.HclFile;
import io.jenkins.plugins.stackorder.outputs.provider.ProviderBundle;
import io.jenkins.plugins.stackorder.plan.PlannedResource;
import io.jenkins.plugins.stackorder.support.FileOutput;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import io.jenkins.plugins.stackorder.support.diagnostic.SourceText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes a look-ahead tree: real directories down to the stack and its modules, holding the files that differ from the
 * checkout's.
 */
final class LookAheadTreeWriter {
    private static final long LARGEST_FILE = 16L * 1024 * 1024;
    private static final Pattern EPHEMERAL = Pattern.compile("\\bephemeral\"?\\s*(?:[=:]\\s*(?:true|\\{)|\")");

    private final LookAhead lookAhead;
    private final Path root;
    private final Job job;
    private final Map<Path, Path> mirrors = new TreeMap<>();
    private final List<Path> rewritten = new ArrayList<>();
    private final List<Path> states = new ArrayList<>();
    private final Map<Path, List<PlannedLookUp>> lookUpsByModule = new HashMap<>();
    private int lookUpFiles;

    LookAheadTreeWriter(LookAhead lookAhead, Path root, Job job) throws IOException {
        this.lookAhead = lookAhead;
        this.root = root.toRealPath();
        this.job = job;
    }

    /** The tree repeats the whole real path, so that names derived from the path stay the same. */
    static Path treePathOf(Path real, Job job) {
        return Utf8Path.of(job.directory() + "/shadow" + Utf8Path.text(real));
    }

    LookAheadTree write() throws IOException {
        for (PlannedUpstream upstream : lookAhead.upstreams()) {
            Path state = Path.of(job.directory(), "upstream-" + states.size() + ".tfstate");
            states.add(state);
            Json.write(state, upstream.state(states.size()));
        }
        for (SharedUpstream shared : lookAhead.shared()) {
            FileOutput.writeString(
                    ProviderBundle.plannedOutputsFile(
                            ProviderBundle.directoryIn(job.directory()),
                            shared.upstream().key()),
                    shared.answer());
        }
        Map<Path, List<StateRead>> readsByModule = new HashMap<>();
        for (StateRead read : lookAhead.reads()) {
            readsByModule
                    .computeIfAbsent(real(read.directory()), directory -> new ArrayList<>())
                    .add(read);
        }
        Map<Path, List<HclFile>> modules = readModules();
        boolean ephemeral = modules.values().stream()
                .flatMap(List::stream)
                .anyMatch(file -> EPHEMERAL.matcher(file.source().text()).find());
        for (Map.Entry<Path, List<HclFile>> module : modules.entrySet()) {
            writeModule(
                    module.getKey(),
                    module.getValue(),
                    readsByModule.getOrDefault(module.getKey(), List.of()),
                    ephemeral);
        }
        return new LookAheadTree(
                treePathOf(real(stackDirectory()), job), List.copyOf(modules.keySet()), rewritten, mirrors, unmarked());
    }

    /** Whether the tree gives a data source the change of one of its resources. Nothing is written. */
    BiPredicate<PlannedLookUp, PlannedResource> givenResources() throws IOException {
        Map<Path, List<HclFile>> modules = readModules();
        Map<PlannedLookUp, DataSourceOverride> overrides = new HashMap<>();
        lookUpsByModule.forEach((directory, lookUps) -> {
            for (DataSourceOverride override :
                    DataSourceOverride.of(modules.getOrDefault(directory, List.of()), lookUps)) {
                lookUps.stream()
                        .filter(planned -> planned.block().equals(override.address()))
                        .forEach(planned -> overrides.put(planned, override));
            }
        });
        return (planned, resource) ->
                overrides.containsKey(planned) && overrides.get(planned).gives(resource);
    }

    private Map<Path, List<HclFile>> readModules() throws IOException {
        Map<Path, List<HclFile>> modules = new TreeMap<>();
        for (String directory : Stream.concat(Stream.of(stackDirectory()), lookAhead.modules().stream())
                .toList()) {
            modules.put(real(directory), parse(real(directory)));
        }
        placeLookUps(new ModuleCalls(real(stackDirectory()), modules));
        return modules;
    }

    private String stackDirectory() {
        return job.kindData().directory().isEmpty()
                ? job.stack().path()
                : job.kindData().directory();
    }

    private void writeModule(Path directory, List<HclFile> files, List<StateRead> reads, boolean ephemeral)
            throws IOException {
        Path treePath = mirror(directory);
        List<RemoteStateOverride> overrides = overrides(files, reads, directory.equals(real(stackDirectory())));
        List<SharedOutputsOverride> shared = SharedOutputsOverride.of(files, reads, lookAhead.shared());
        Set<String> replaced =
                shared.stream().map(SharedOutputsOverride::address).collect(Collectors.toCollection(HashSet::new));
        Set<String> partlyUnknown = new HashSet<>(replaced);
        for (RemoteStateOverride override : overrides) {
            replaced.add(override.address());
            if (override.readsUnknowns(lookAhead.upstreams())) {
                partlyUnknown.add(override.address());
            }
        }
        List<DataSourceOverride> lookUps =
                DataSourceOverride.of(files, lookUpsByModule.getOrDefault(directory, List.of()));
        List<TfeOutputsOverride> workspaces = TfeOutputsOverride.of(files, reads, lookAhead.upstreams());
        lookUps.forEach(override -> replaced.add(override.address()));
        workspaces.forEach(override -> replaced.add(override.address()));
        ReferenceRewriter rewriter = new ReferenceRewriter(replaced, partlyUnknown);
        for (HclFile file : files) {
            String text = rewriter.file(file);
            if (!text.equals(file.source().text())) {
                FileOutput.writeString(
                        treePath.resolve(Utf8Path.of(file.source().file())), text);
                rewritten.add(directory.resolve(Utf8Path.of(file.source().file())));
            }
        }
        StringBuilder added = new StringBuilder()
                .append(GeneratedNames.declare(GeneratedNames.UNKNOWN, "jsondecode(timestamp())"))
                .append(GeneratedNames.declare(GeneratedNames.SELF, GeneratedNames.UNKNOWN))
                .append(GeneratedNames.declare(
                        GeneratedNames.MARKED,
                        "fileexists(" + HclLiterals.string(unmarked().toString()) + ") ? 0 : 1"))
                .append(GeneratedNames.declare(
                        GeneratedNames.TREE_ROOT,
                        HclLiterals.string(Path.of(job.directory())
                                .toRealPath()
                                .resolve("shadow")
                                .toString())))
                .append(GeneratedNames.declare(GeneratedNames.REAL_ROOT, "\"\""));
        shared.forEach(replacement -> added.append(replacement.local()));
        workspaces.forEach(replacement -> added.append(replacement.local()));
        // A name that begins with another is read after it.
        String after = files.stream()
                .map(file -> file.source().file())
                .filter(name -> name.compareTo(GeneratedNames.PREFIX) > 0)
                .max(Comparator.naturalOrder())
                .orElse("");
        for (RemoteStateOverride override : overrides) {
            added.append(override.local(lookAhead.upstreams()));
            FileOutput.writeString(
                    treePath.resolve(Utf8Path.of(after + GeneratedNames.overrideFile(override.name()))),
                    override.overrideFile(rewriter, lookAhead.upstreams(), states));
        }
        for (DataSourceOverride override : lookUps) {
            Path values = Path.of(job.directory(), "looked-up-" + lookUpFiles++ + ".json");
            Json.write(values, override.plannedValues());
            added.append(override.locals(rewriter, values));
            Optional<String> file = override.overrideFile(rewriter);
            if (file.isPresent()) {
                FileOutput.writeString(
                        treePath.resolve(Utf8Path.of(after + GeneratedNames.overrideFile(override.address()))),
                        file.get());
            }
        }
        if (lookAhead.hasUnknowns()) {
            added.append(ProviderGuards.of(files, rewriter, ephemeral));
        }
        FileOutput.writeString(treePath.resolve(GeneratedNames.PREFIX + ".tf"), added);
    }

    private void placeLookUps(ModuleCalls calls) throws IOException {
        for (PlannedLookUp planned : lookAhead.lookUps()) {
            String known = planned.lookUp().directory();
            Optional<Path> directory = known.isEmpty()
                    ? calls.directoryOf(planned.lookUp().address())
                    : Optional.of(root.resolve(Utf8Path.of(known))).filter(Files::isDirectory);
            if (directory.isPresent()) {
                lookUpsByModule
                        .computeIfAbsent(directory.get().toRealPath(), absent -> new ArrayList<>())
                        .add(planned);
            }
        }
    }

    private List<RemoteStateOverride> overrides(List<HclFile> files, List<StateRead> reads, boolean rootModule) {
        Set<String> changing =
                lookAhead.upstreams().stream().map(PlannedUpstream::key).collect(Collectors.toSet());
        List<RemoteStateOverride> overrides = new ArrayList<>();
        reads.stream()
                .filter(read -> !read.shared() && !read.ofWorkspace())
                .collect(Collectors.groupingBy(StateRead::name, TreeMap::new, Collectors.toList()))
                .forEach((name, instances) -> {
                    List<Block> definitions = files.stream()
                            .flatMap(file -> file.body().blocks("data", 2).stream())
                            .filter(block -> block.labels().equals(List.of("terraform_remote_state", name)))
                            .toList();
                    // A block inside a check block is not found here, and has no bearing on the plan.
                    if (!definitions.isEmpty()
                            && instances.stream().anyMatch(read -> changing.contains(read.target()))) {
                        overrides.add(new RemoteStateOverride(name, definitions, instances, rootModule));
                    }
                });
        return overrides;
    }

    /** A file that does not parse is left for the tool to report. */
    private List<HclFile> parse(Path directory) throws IOException {
        List<HclFile> files = new ArrayList<>();
        for (String name :
                ModuleFiles.inReadingOrder(Folders.names(directory), job.stack().tool())) {
            Path file = directory.resolve(Utf8Path.of(name));
            if (Files.isRegularFile(file) && Files.size(file) <= LARGEST_FILE) {
                HclFile parsed = Hcl.parse(name, SourceText.decode(Files.readAllBytes(file)));
                if (parsed.diagnostics().isEmpty()) {
                    files.add(parsed);
                }
            }
        }
        return files;
    }

    private Path mirror(Path directory) throws IOException {
        Files.createDirectories(treePathOf(directory, job));
        // Relative paths may leave the repository by any distance, to a state kept outside it for one.
        for (Path real = directory; real != null; real = real.getParent()) {
            mirrors.put(real, treePathOf(real, job));
        }
        return treePathOf(directory, job);
    }

    private Path real(String directory) throws IOException {
        return root.resolve(Utf8Path.of(directory)).toRealPath();
    }

    private Path unmarked() {
        return Path.of(job.directory(), "unmarked");
    }
}
