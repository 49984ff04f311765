package io.jenkins.plugins.stackorder.kind.authored;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.config.EffectiveSetting;
import io.jenkins.plugins.stackorder.config.RenderedValue;
import io.jenkins.plugins.stackorder.config.StackConfig;
import io.jenkins.plugins.stackorder.config.StackInstance;
import io.jenkins.plugins.stackorder.graph.Backend;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.kind.authored.generate.CodeGenerator;
import io.jenkins.plugins.stackorder.kind.authored.model.ManagedConfig;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import io.jenkins.plugins.stackorder.scan.ScanContext;
import io.jenkins.plugins.stackorder.scan.StackSource;
import io.jenkins.plugins.stackorder.scan.terraform.ScannedCode;
import io.jenkins.plugins.stackorder.scan.terraform.StateAddress;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.LimitException;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import io.jenkins.plugins.stackorder.support.diagnostic.Suggestions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Generates every authored stack of a tree, and has the scan examine the code as it does any other. */
final class AuthoredStackScanner {
    private static final Duration CONTROLLER_TIME_LIMIT = Duration.ofMinutes(2);
    private static final long CONTROLLER_CODE_LIMIT = 64L << 20;

    /** What rendering one stack may need, besides the room that the scan's budget leaves anyway. */
    private static final long RENDERING_BYTES = 64L << 20;

    private static final Pattern BLOCK = Pattern.compile(" {4}\"([\\w-]+)\": \\{");

    private final ScanContext context;
    private final Set<Diagnostic> errors = new TreeSet<>(Diagnostic.ORDER);
    private final List<GeneratedRootModule> rootModules = new ArrayList<>();
    private final Map<String, List<GeneratedRootModule>> byName = new TreeMap<>();
    private final Set<Location> varFilesInUse = new HashSet<>();
    private final Instant start = Instant.now();
    private long totalCodeLength;
    private boolean allNamesKnown = true;

    AuthoredStackScanner(ScanContext context) {
        this.context = context;
    }

    StackSource.Found scan() {
        try (AuthoringContext authoring = new AuthoringContext(context)) {
            StackDefinitionFinder finder = new StackDefinitionFinder(context, authoring);
            for (StackDefinitionFiles definition : finder.all()) {
                for (GeneratedStack generated : GeneratedStack.of(definition, context)) {
                    context.memory().require(definition.location(), RENDERING_BYTES);
                    collectErrors(() -> new StackGenerator(context, authoring, generated)
                            .rootModules()
                            .forEach(this::add));
                    requireWithinLimits(authoring, definition);
                }
            }
            Set<String> used = rootModules.stream()
                    .flatMap(rootModule -> rootModule.data().layers().stream())
                    .collect(Collectors.toSet());
            if (errors.isEmpty()) {
                finder.filesNamed(ManagedConfig.FILE_NAMES).stream()
                        .filter(file -> !used.contains(file))
                        .forEach(file -> collectErrors(() -> authoring
                                .configLayers(List.of(StackDefinitionFinder.reference(file)), List.of())
                                .config()));
            }
        }
        List<ScannedCode> scanned = new ArrayList<>();
        if (errors.isEmpty()) {
            byName.values().forEach(this::requireDistinctNames);
            rootModules.forEach(rootModule -> scanned.add(context.countMemory(examine(rootModule))));
        }
        if (!errors.isEmpty()) {
            throw new DiagnosticException(List.copyOf(errors));
        }
        return new StackSource.Found(scanned, Set.of());
    }

    private void collectErrors(Runnable step) {
        try {
            step.run();
        } catch (DiagnosticException e) {
            context.memory().check();
            context.memory().hold(e.diagnostics().stream().filter(errors::add).toList());
            if (e instanceof LimitException) {
                throw e.with(List.copyOf(errors));
            }
        }
    }

    private void add(GeneratedRootModule rootModule) {
        context.memory()
                .hold(
                        rootModule.generated().definition().location(),
                        1000L + rootModule.code().length());
        rootModules.add(rootModule);
        rootModule.generated().presentVarFiles(context.tree()).forEach(varFilesInUse::add);
        totalCodeLength += rootModule.code().length();
        allNamesKnown = allNamesKnown && !rootModule.fingerprint().isEmpty();
        if (rootModule.generated().operation().isEmpty()) {
            byName.computeIfAbsent(rootModule.metadata().name().value(), name -> new ArrayList<>())
                    .add(rootModule);
        }
    }

    /** Each stack keeps to its own limits, and a pull request may bring any number of them to the controller. */
    private void requireWithinLimits(AuthoringContext authoring, StackDefinitionFiles definition) {
        if (authoring.isOnController()
                && (totalCodeLength > CONTROLLER_CODE_LIMIT
                        || Instant.now().isAfter(start.plus(CONTROLLER_TIME_LIMIT)))) {
            throw new DiagnosticException(
                    definition.location(),
                    "The authored stacks up to this one take more than 2 minutes or make more than 64 MiB of code, the limit on the controller.");
        }
    }

    /** Runfiles make one stack for each environment out of the same file, so theirs may share a name. */
    private void requireDistinctNames(List<GeneratedRootModule> sameName) {
        List<GeneratedRootModule> found = sameName.stream()
                .filter(rootModule ->
                        !rootModule.generated().definition().stackFiles().isEmpty()
                                && !rootModule.fingerprint().isEmpty())
                .toList();
        found.stream()
                .filter(rootModule -> !rootModule
                        .generated()
                        .definition()
                        .equals(found.get(0).generated().definition()))
                .forEach(rootModule -> errors.add(Diagnostic.error(
                        rootModule.metadata().name().location(),
                        "The stack at " + found.get(0).metadata().name().location() + " is named "
                                + rootModule.metadata().name().value() + " too. Rename one of them.")));
    }

    /** Of several stacks with the name, the one for the same instance or environment is meant. */
    private Optional<RenderedValue> dependency(GeneratedRootModule from, RenderedValue name) {
        List<GeneratedRootModule> named = byName.getOrDefault(name.value(), List.of());
        List<GeneratedRootModule> fitting = named.size() == 1
                ? named
                : named.stream()
                        .filter(other -> variant(other).equals(variant(from)))
                        .toList();
        if (fitting.size() == 1 && fitting.get(0).generated().equals(from.generated())) {
            errors.add(Diagnostic.error(name.location(), "A stack cannot depend on itself. Remove this entry."));
        } else if (fitting.size() == 1) {
            return Optional.of(new RenderedValue(fitting.get(0).generated().key(), name.location()));
        } else if (allNamesKnown) {
            errors.add(Diagnostic.error(
                    name.location(),
                    named.isEmpty()
                            ? "No authored stack is named \"" + name.value() + "\"."
                                    + (errors.size() < 20 ? Suggestions.didYouMean(name.value(), byName.keySet()) : "")
                                    + " A stack of another kind goes under depends_on in " + StackConfig.FILE_NAME + "."
                            : "Several stacks are named \"" + name.value()
                                    + "\". Put the key of one under depends_on in " + StackConfig.FILE_NAME + "."));
        }
        return Optional.empty();
    }

    private static String variant(GeneratedRootModule rootModule) {
        StackDefinitionFiles definition = rootModule.generated().definition();
        return definition.isDirectory()
                ? rootModule.generated().owner().settings().instance()
                : RepoPath.name(definition.path()).replaceFirst("\\.[^.]*$", "");
    }

    private ScannedCode examine(GeneratedRootModule rootModule) {
        GeneratedStack generated = rootModule.generated();
        List<RenderedValue> named =
                generated.operation().isEmpty() ? rootModule.metadata().dependsOn() : List.of();
        List<RenderedValue> dependsOn = named.stream()
                .flatMap(name -> dependency(rootModule, name).stream())
                .toList();
        Location location = generated.definition().location();
        List<EffectiveSetting> notes = new ArrayList<>(List.of(new EffectiveSetting(
                "name",
                rootModule.metadata().name().value(),
                rootModule.metadata().name().location())));
        rootModule.metadata().tags().forEach(tag -> notes.add(new EffectiveSetting("tags", tag, location)));
        rootModule
                .data()
                .managedConfigFiles()
                .forEach(file -> notes.add(new EffectiveSetting("managed config", file, Location.of(file))));
        if (!rootModule.toolVersion().isEmpty()) {
            notes.add(new EffectiveSetting(
                    "tool_version",
                    rootModule.toolVersion(),
                    Location.of(rootModule.data().layers().get(0))));
        }
        StackInstance instance = generated.instance(
                context.tree(), varFilesInUse, rootModule.toolVersion(), rootModule.backendConfig(), dependsOn, notes);
        context.tree()
                .addGeneratedFile(
                        generated.workingDirectory() + "/" + CodeGenerator.FILE_NAME,
                        rootModule.code().getBytes(UTF_8),
                        sourceLines(rootModule));
        ScannedCode found = context.code().scanStack(instance, generated.workingDirectory(), Value.NULL);
        context.code().release(generated.workingDirectory());
        boolean anyFile = rootModule.moduleArgumentsUnknown()
                && found.moduleDirectories().stream()
                        .anyMatch(module -> context.code()
                                .readsFiles(module, instance.settings().tool()));
        return new ScannedCode(
                instance,
                rootModule.possibleStateKey().map(Backend::unknown).orElse(found.backend()),
                rootModule.possibleStateKey().isPresent()
                        ? new StateAddress(Backend.UNKNOWN, null, null)
                        : found.address(),
                location,
                found.remoteStates(),
                found.sharedOutputs(),
                found.incomplete() || !rootModule.dependenciesKnown() || dependsOn.size() < named.size(),
                Stream.concat(found.watches().stream(), rootModule.watches().stream())
                        .toList(),
                found.moduleDirectories(),
                new StackKindData(
                        AuthoredKind.KIND,
                        generated.workingDirectory(),
                        rootModule.inputs(),
                        rootModule.fingerprint(),
                        Json.MAPPER
                                .valueToTree(anyFile ? rootModule.data().readingAnyFile() : rootModule.data())
                                .toString()),
                found.outputs());
    }

    /** For each line of the code, the component that it comes from, or else the stack's file. */
    private static NavigableMap<Integer, Location> sourceLines(GeneratedRootModule rootModule) {
        NavigableMap<Integer, Location> origins =
                new TreeMap<>(Map.of(0, rootModule.generated().definition().location()));
        boolean modules = false;
        int number = 0;
        for (Iterator<String> lines = rootModule.code().lines().iterator(); lines.hasNext(); ) {
            String line = lines.next();
            number++;
            Matcher block = BLOCK.matcher(line);
            if (line.startsWith("  \"")) {
                modules = line.startsWith("  \"module\"");
                origins.put(number, origins.get(0));
            } else if (modules && block.matches()) {
                origins.put(number, rootModule.componentLocations().getOrDefault(block.group(1), origins.get(0)));
            }
        }
        return origins;
    }
}
