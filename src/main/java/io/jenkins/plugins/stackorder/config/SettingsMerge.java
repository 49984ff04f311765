package io.jenkins.plugins.stackorder.config;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.lang.gotemplate.GoTemplate;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import io.jenkins.plugins.stackorder.support.diagnostic.MemoryBudget;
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
final class SettingsMerge {
    /**
     * How an instance came to be.
     *
     * @param location null for the one instance of a directory that declares none
     * @param varFile its file from {@code from_var_files}
     * @param workspace the workspace that gave it its name
     */
    record Origin(
            @CheckForNull Location location,
            SettingsLevel override,
            @CheckForNull RenderedValue varFile,
            @CheckForNull RenderedValue workspace) {
        static Origin at(@CheckForNull Location location) {
            return new Origin(location, StackConfig.EMPTY.level(), null, null);
        }

        static Origin of(RenderedValue workspace) {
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
    private final GoTemplate.Data data;
    private final Origin origin;
    private final Set<Diagnostic> errors;
    private final List<EffectiveSetting> sources = new ArrayList<>();

    /** Root, stack, instance. */
    private final List<SettingsLevel> levels;

    SettingsMerge(
            RootConfig root,
            StackConfig stack,
            GoTemplate.Data data,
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
        sources.add(new EffectiveSetting("instance", data.instance(), origin.location()));
        String workspace = single("workspace", workspace(), "");
        Optional<RenderedValue> environment = environment();
        String environmentName = single("environment", environment, "default");
        Tool tool = effectiveValue("tool", SettingsLevel::tool, Tool.TERRAFORM);
        String toolVersion = effectiveValue("tool_version", SettingsLevel::toolVersion, "");
        PlanOutput planOutput = effectiveValue("plan_output", SettingsLevel::planOutput, PlanOutput.FULL);
        List<RenderedValue> backendConfig =
                recordSources("backend_config", concatenated(levels, SettingsLevel::backendConfig, text -> text));
        List<RenderedValue> varFiles = recordSources("var_files", varFiles());
        Map<Mode, Map<String, String>> env = env();
        List<RenderedValue> teams = recordSources(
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
                new Timeouts(
                        timeout("plan", SettingsLevel::planTimeout), timeout("apply", SettingsLevel::applyTimeout)));
        return new StackInstance(
                settings,
                recordSources("depends_on", concatenated(levels, SettingsLevel::dependsOn, text -> text)),
                recordSources("ignore_inferred", concatenated(levels, SettingsLevel::ignoreInferred, text -> text)),
                recordSources(
                        "watch",
                        concatenated(levels, SettingsLevel::watch, glob -> ValueRules.watchFrom(data.path(), glob))),
                backendConfig,
                varFiles,
                environment.isEmpty(),
                readers(),
                effectiveValue("outputs.sensitive", SettingsLevel::sensitive, "withhold")
                        .equals("share"),
                List.copyOf(sources),
                moved());
    }

    private List<MovedEntry> moved() {
        return levels.stream()
                .flatMap(level -> level.moved().stream())
                .flatMap(entry -> MovedEntry.render(entry, value -> render(value, text -> text), errors).stream())
                .toList();
    }

    /** Nothing for the default workspace. */
    Optional<RenderedValue> workspace() {
        return Optional.ofNullable(origin.workspace())
                .or(() -> rendered(mostSpecific(SettingsLevel::workspace)))
                .filter(entry -> !entry.value().equals("default"));
    }

    private Optional<RenderedValue> environment() {
        return rendered(levels.get(2).environment())
                .or(() -> rendered(levels.get(1).environment()))
                .or(() -> rendered(root.environments().bestMatch(data.path(), data.instance())))
                .or(() -> Optional.ofNullable(origin.location()).map(at -> new RenderedValue(data.instance(), at)));
    }

    private Optional<RenderedValue> rendered(Optional<TemplatedValue> setting) {
        return setting.flatMap(value -> entry(value, text -> text));
    }

    private List<RenderedValue> varFiles() {
        UnaryOperator<String> rule = path -> ValueRules.varFileFrom(data.path(), path);
        List<RenderedValue> files = new ArrayList<>(concatenated(levels.subList(0, 2), SettingsLevel::varFiles, rule));
        Optional.ofNullable(origin.varFile()).ifPresent(files::add);
        files.addAll(concatenated(levels.subList(2, 3), SettingsLevel::varFiles, rule));
        return List.copyOf(files);
    }

    private Map<Mode, Map<String, String>> env() {
        Map<String, Map<Mode, TemplatedValue>> variables = new TreeMap<>();
        levels.forEach(level -> variables.putAll(level.env()));
        if (variables.isEmpty()) {
            return NO_ENV;
        }
        Map<Mode, Map<String, String>> env = new EnumMap<>(Mode.class);
        Stream.of(Mode.values()).forEach(mode -> env.put(mode, new TreeMap<>()));
        variables.forEach((name, byMode) -> {
            Map<TemplatedValue, String> rendered = new HashMap<>();
            byMode.forEach((mode, value) -> {
                boolean first = !rendered.containsKey(value);
                String text = rendered.computeIfAbsent(value, it -> render(it, same -> same));
                env.get(mode).put(name, text);
                boolean everyMode = value.equals(byMode.get(Mode.PLAN)) && value.equals(byMode.get(Mode.APPLY));
                if (first || !everyMode) {
                    sources.add(new EffectiveSetting(
                            "env." + name + (everyMode ? "" : "." + mode), text, value.location()));
                }
            });
        });
        env.replaceAll((mode, values) -> Collections.unmodifiableMap(values));
        return Collections.unmodifiableMap(env);
    }

    private Optional<List<RenderedValue>> readers() {
        Optional<SettingsLevel.Located<List<TemplatedValue>>> located = mostSpecific(SettingsLevel::readers);
        Optional<List<RenderedValue>> readers = located.map(list -> entries(list.value().stream(), text -> text));
        if (located.isPresent() && readers.orElseThrow().isEmpty()) {
            sources.add(
                    new EffectiveSetting("outputs.readers", "[]", located.get().location()));
        } else {
            recordSources("outputs.readers", readers.orElse(List.of()));
        }
        return readers;
    }

    private <T> Optional<T> mostSpecific(Function<SettingsLevel, Optional<T>> setting) {
        return setting.apply(levels.get(2))
                .or(() -> setting.apply(levels.get(1)))
                .or(() -> setting.apply(levels.get(0)));
    }

    private <T> T effectiveValue(
            String name, Function<SettingsLevel, Optional<SettingsLevel.Located<T>>> setting, T fallback) {
        Optional<SettingsLevel.Located<T>> located = mostSpecific(setting);
        T value = located.map(SettingsLevel.Located::value).orElse(fallback);
        sources.add(new EffectiveSetting(
                name,
                value.toString(),
                located.map(SettingsLevel.Located::location).orElse(null)));
        return value;
    }

    private int timeout(String name, Function<SettingsLevel, Optional<SettingsLevel.Located<Integer>>> setting) {
        Optional<SettingsLevel.Located<Integer>> located = mostSpecific(setting);
        located.ifPresent(
                limit -> sources.add(new EffectiveSetting("timeouts." + name, limit.value() + "s", limit.location())));
        return located.map(SettingsLevel.Located::value).orElse(0);
    }

    private String single(String name, Optional<RenderedValue> entry, String fallback) {
        String value = entry.map(RenderedValue::value).orElse(fallback);
        sources.add(new EffectiveSetting(
                name, value, entry.map(RenderedValue::location).orElse(null)));
        return value;
    }

    private List<RenderedValue> recordSources(String name, List<RenderedValue> entries) {
        if (entries.isEmpty()) {
            sources.add(new EffectiveSetting(name, "", null));
        }
        entries.forEach(entry -> sources.add(new EffectiveSetting(name, entry.value(), entry.location())));
        return entries;
    }

    private List<RenderedValue> concatenated(
            List<SettingsLevel> from, Function<SettingsLevel, List<TemplatedValue>> list, UnaryOperator<String> rule) {
        List<TemplatedValue> values = new ArrayList<>();
        from.forEach(level -> values.addAll(list.apply(level)));
        return values.isEmpty() ? List.of() : entries(values.stream(), rule);
    }

    private List<RenderedValue> entries(Stream<TemplatedValue> values, UnaryOperator<String> rule) {
        return values.flatMap(value -> entry(value, rule).stream()).toList();
    }

    private Optional<RenderedValue> entry(TemplatedValue value, UnaryOperator<String> rule) {
        String text = render(value, rule);
        return text.isEmpty() ? Optional.empty() : Optional.of(new RenderedValue(text, value.location()));
    }

    private String render(TemplatedValue value, UnaryOperator<String> rule) {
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

    private static List<String> values(List<RenderedValue> entries) {
        return entries.isEmpty()
                ? List.of()
                : entries.stream().map(RenderedValue::value).toList();
    }
}
