package io.jenkins.plugins.stackorder.config;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.diagnostic.Location;
import io.jenkins.plugins.stackorder.diagnostic.MemoryBudget;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Merges the three levels for one instance and renders the result. */
final class Merge {
    /**
     * How an instance came to be.
     *
     * @param location null for the one instance of a directory that declares none
     * @param varFile its file from {@code from_var_files}
     * @param workspace the workspace that gave it its name
     */
    record Origin(
            @CheckForNull Location location,
            Level override,
            @CheckForNull Entry varFile,
            @CheckForNull Entry workspace) {
        static Origin at(@CheckForNull Location location) {
            return new Origin(location, StackConfig.EMPTY.level(), null, null);
        }

        static Origin of(Entry workspace) {
            return new Origin(workspace.location(), StackConfig.EMPTY.level(), null, workspace);
        }
    }

    private static final Map<Mode, Map<String, String>> NO_ENV = Collections.unmodifiableMap(
            new TreeMap<>(Map.of(Mode.PLAN, Map.of(), Mode.APPLY, Map.of(), Mode.DRIFT, Map.of())));

    private static final int INSTANCE_BYTES = 550;

    /** A setting, its entry, and its place among the variables of each mode. */
    private static final int VALUE_BYTES = 250;

    private final RootConfig root;
    private final MemoryBudget memory;
    private final Template.Data data;
    private final Origin origin;
    private final Set<Diagnostic> errors;
    private final List<Setting> sources = new ArrayList<>();

    /** Root, stack, instance. */
    private final List<Level> levels;

    Merge(
            RootConfig root,
            StackConfig stack,
            Template.Data data,
            Origin origin,
            Set<Diagnostic> errors,
            MemoryBudget memory) {
        this.memory = memory;
        this.root = root;
        this.data = data;
        this.origin = origin;
        this.errors = errors;
        this.levels = List.of(root.level(), stack.level(), origin.override());
    }

    StackInstance instance() {
        memory.hold(Location.of(data.path()), INSTANCE_BYTES);
        sources.add(new Setting("instance", data.instance(), origin.location()));
        String workspace = single("workspace", workspace(), "");
        Optional<Entry> environment = environment();
        String environmentName = single("environment", environment, "default");
        Tool tool = chosen("tool", Level::tool, Tool.TERRAFORM);
        String toolVersion = chosen("tool_version", Level::toolVersion, "");
        PlanOutput planOutput = chosen("plan_output", Level::planOutput, PlanOutput.FULL);
        List<Entry> backendConfig = note("backend_config", joined(levels, Level::backendConfig, text -> text));
        List<Entry> varFiles = note("var_files", varFiles());
        Map<Mode, Map<String, String>> env = env();
        List<Entry> teams = note(
                "apply.allowed_teams",
                mostSpecific(level -> Optional.of(level.allowedTeams()).filter(list -> !list.isEmpty()))
                        .orElse(List.of()));
        StackSettings settings = new StackSettings(
                data.path(),
                data.instance(),
                workspace,
                environmentName,
                tool,
                toolVersion,
                planOutput,
                values(backendConfig),
                values(varFiles),
                env,
                values(teams),
                new Timeouts(timeout("plan", Level::planTimeout), timeout("apply", Level::applyTimeout)));
        return new StackInstance(
                settings,
                note("depends_on", joined(levels, Level::dependsOn, text -> text)),
                note("ignore_inferred", joined(levels, Level::ignoreInferred, text -> text)),
                note("watch", joined(levels, Level::watch, glob -> Rules.watchFrom(data.path(), glob))),
                backendConfig,
                varFiles,
                environment.isEmpty(),
                readers(),
                chosen("outputs.sensitive", Level::sensitive, "withhold").equals("share"),
                List.copyOf(sources));
    }

    /** Nothing for the default workspace. */
    Optional<Entry> workspace() {
        return Optional.ofNullable(origin.workspace())
                .or(() -> rendered(mostSpecific(Level::workspace)))
                .filter(entry -> !entry.value().equals("default"));
    }

    private Optional<Entry> environment() {
        return rendered(levels.get(2).environment())
                .or(() -> rendered(levels.get(1).environment()))
                .or(() -> rendered(root.environments().bestMatch(data.path(), data.instance())))
                .or(() -> Optional.ofNullable(origin.location()).map(at -> new Entry(data.instance(), at)));
    }

    private Optional<Entry> rendered(Optional<Value> setting) {
        return setting.flatMap(value -> entry(value, text -> text));
    }

    private List<Entry> varFiles() {
        UnaryOperator<String> rule = path -> Rules.varFileFrom(data.path(), path);
        List<Entry> files = new ArrayList<>(joined(levels.subList(0, 2), Level::varFiles, rule));
        Optional.ofNullable(origin.varFile()).ifPresent(files::add);
        files.addAll(joined(levels.subList(2, 3), Level::varFiles, rule));
        return List.copyOf(files);
    }

    private Map<Mode, Map<String, String>> env() {
        Map<String, Map<Mode, Value>> variables = new TreeMap<>();
        levels.forEach(level -> variables.putAll(level.env()));
        if (variables.isEmpty()) {
            return NO_ENV;
        }
        Map<Mode, Map<String, String>> env = new EnumMap<>(Mode.class);
        Stream.of(Mode.values()).forEach(mode -> env.put(mode, new TreeMap<>()));
        variables.forEach((name, byMode) -> {
            Map<Value, String> rendered = new HashMap<>();
            byMode.forEach((mode, value) -> {
                boolean first = !rendered.containsKey(value);
                String text = rendered.computeIfAbsent(value, it -> render(it, same -> same));
                env.get(mode).put(name, text);
                boolean everyMode = value.equals(byMode.get(Mode.PLAN)) && value.equals(byMode.get(Mode.APPLY));
                if (first || !everyMode) {
                    sources.add(new Setting("env." + name + (everyMode ? "" : "." + mode), text, value.location()));
                }
            });
        });
        env.replaceAll((mode, values) -> Collections.unmodifiableMap(values));
        return Collections.unmodifiableMap(env);
    }

    private Optional<List<Entry>> readers() {
        Optional<Level.Chosen<List<Value>>> chosen = mostSpecific(Level::readers);
        Optional<List<Entry>> readers = chosen.map(list -> entries(list.value().stream(), text -> text));
        if (chosen.isPresent() && readers.orElseThrow().isEmpty()) {
            sources.add(new Setting("outputs.readers", "[]", chosen.get().location()));
        } else {
            note("outputs.readers", readers.orElse(List.of()));
        }
        return readers;
    }

    private <T> Optional<T> mostSpecific(Function<Level, Optional<T>> setting) {
        return setting.apply(levels.get(2))
                .or(() -> setting.apply(levels.get(1)))
                .or(() -> setting.apply(levels.get(0)));
    }

    private <T> T chosen(String name, Function<Level, Optional<Level.Chosen<T>>> setting, T fallback) {
        Optional<Level.Chosen<T>> chosen = mostSpecific(setting);
        T value = chosen.map(Level.Chosen::value).orElse(fallback);
        sources.add(new Setting(
                name, value.toString(), chosen.map(Level.Chosen::location).orElse(null)));
        return value;
    }

    private int timeout(String name, Function<Level, Optional<Level.Chosen<Integer>>> setting) {
        Optional<Level.Chosen<Integer>> chosen = mostSpecific(setting);
        chosen.ifPresent(limit -> sources.add(new Setting("timeouts." + name, limit.value() + "s", limit.location())));
        return chosen.map(Level.Chosen::value).orElse(0);
    }

    private String single(String name, Optional<Entry> entry, String fallback) {
        String value = entry.map(Entry::value).orElse(fallback);
        sources.add(new Setting(name, value, entry.map(Entry::location).orElse(null)));
        return value;
    }

    private List<Entry> note(String name, List<Entry> entries) {
        if (entries.isEmpty()) {
            sources.add(new Setting(name, "", null));
        }
        entries.forEach(entry -> sources.add(new Setting(name, entry.value(), entry.location())));
        return entries;
    }

    private List<Entry> joined(List<Level> from, Function<Level, List<Value>> list, UnaryOperator<String> rule) {
        List<Value> values = new ArrayList<>();
        from.forEach(level -> values.addAll(list.apply(level)));
        return values.isEmpty() ? List.of() : entries(values.stream(), rule);
    }

    private List<Entry> entries(Stream<Value> values, UnaryOperator<String> rule) {
        return values.flatMap(value -> entry(value, rule).stream()).toList();
    }

    private Optional<Entry> entry(Value value, UnaryOperator<String> rule) {
        String text = render(value, rule);
        return text.isEmpty() ? Optional.empty() : Optional.of(new Entry(text, value.location()));
    }

    private String render(Value value, UnaryOperator<String> rule) {
        try {
            String text = value.renderer().apply(data);
            memory.hold(value.location(), VALUE_BYTES + text.length());
            return text.isEmpty() ? text : rule.apply(text);
        } catch (IllegalArgumentException e) {
            Diagnostic error =
                    Diagnostic.error(value.location(), value.key() + " for " + data.key() + ": " + e.getMessage());
            memory.hold(List.of(error));
            errors.add(error);
            return "";
        }
    }

    private static List<String> values(List<Entry> entries) {
        return entries.isEmpty()
                ? List.of()
                : entries.stream().map(Entry::value).toList();
    }
}
