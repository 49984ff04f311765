package io.jenkins.plugins.stackorder.config;

import io.jenkins.plugins.stackorder.lang.gotemplate.GoTemplate;
import io.jenkins.plugins.stackorder.lang.yaml.Field;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The settings that one of the three levels gives: the root file, a stack's file, or an instance's override. */
record SettingsLevel(
        Optional<Located<Tool>> tool,
        Optional<Located<String>> toolVersion,
        Optional<Located<PlanOutput>> planOutput,
        Optional<Located<Integer>> planTimeout,
        Optional<Located<Integer>> applyTimeout,
        Optional<TemplatedValue> workspace,
        Optional<TemplatedValue> environment,
        List<TemplatedValue> backendConfig,
        List<TemplatedValue> varFiles,
        List<TemplatedValue> dependsOn,
        List<TemplatedValue> ignoreInferred,
        List<TemplatedValue> watch,
        Map<String, Map<Mode, TemplatedValue>> env,
        List<RenderedValue> allowedTeams,
        Optional<Located<List<TemplatedValue>>> readers,
        Optional<Located<String>> sensitive,
        List<MovedEntry.Template> moved) {

    record Located<T>(T value, Location location) {}

    /** Reads whichever settings are there. The caller has checked which keys its level allows. */
    static SettingsLevel read(Field level) {
        Field outputs = level.get("outputs").section("readers", "sensitive");
        Field readers = outputs.get("readers");
        for (Field field : List.of(outputs, readers)) {
            if (field.isWritten() && !field.isSet()) {
                field.fail("This key has no value. Remove it, or write readers: [] to share with no stack.");
            }
        }
        Field timeouts = level.get("timeouts").section("plan", "apply");
        return new SettingsLevel(
                locatedValue(level.get("tool"), field -> field.choice(List.of(Tool.values()))),
                locatedValue(level.get("tool_version"), field -> field.unlessBlank(String::strip)),
                locatedValue(level.get("plan_output"), field -> field.choice(List.of(PlanOutput.values()))),
                locatedValue(timeouts.get("plan"), Timeouts::seconds),
                locatedValue(timeouts.get("apply"), Timeouts::seconds),
                single(level.get("workspace"), ValueRules::workspace),
                single(level.get("environment"), String::strip),
                TemplatedValue.readAll(level.get("backend_config").items(), ValueRules::backendConfig),
                TemplatedValue.readAll(level.get("var_files").items(), ValueRules::varFile),
                TemplatedValue.readAll(level.get("depends_on").nonBlankItems(), ValueRules::dependency),
                TemplatedValue.readAll(level.get("ignore_inferred").nonBlankItems(), StackKey::normalize),
                TemplatedValue.readAll(level.get("watch").nonBlankItems(), ValueRules::watch),
                env(level.get("env")),
                level.get("apply").get("allowed_teams").nonBlankItems().stream()
                        .flatMap(item ->
                                item.as(team -> new RenderedValue(ValueRules.team(team), item.location())).stream())
                        .toList(),
                locatedValue(readers, field -> field.isSet() ? Optional.of(readers(field)) : Optional.empty()),
                locatedValue(outputs.get("sensitive"), field -> field.choice(List.of("share", "withhold"))),
                MovedEntry.readAll(level.get("moved")));
    }

    private static <T> Optional<Located<T>> locatedValue(Field field, Function<Field, Optional<T>> reader) {
        return reader.apply(field).map(value -> new Located<>(value, field.location()));
    }

    private static Optional<TemplatedValue> single(Field field, UnaryOperator<String> rule) {
        return field.isBlank() ? Optional.empty() : TemplatedValue.read(field, rule);
    }

    private static List<TemplatedValue> readers(Field list) {
        List<TemplatedValue> readers = new ArrayList<>();
        for (Field item : list.nonBlankItems()) {
            item.text().ifPresent(text -> {
                // "path:{{ .Instance }}" ends in a colon for a stack without instances, and then means "path".
                UnaryOperator<String> rule = GoTemplate.isTemplate(text)
                        ? rendered -> ValueRules.reader(rendered.replaceFirst(":$", ""))
                        : ValueRules::reader;
                TemplatedValue.read(item, rule).ifPresent(readers::add);
            });
        }
        return readers;
    }

    private static Map<String, Map<Mode, TemplatedValue>> env(Field env) {
        Map<String, Map<Mode, TemplatedValue>> variables = new TreeMap<>();
        for (Field variable : env.pairs()) {
            ValueRules.variableProblem(variable.name()).ifPresent(variable::fail);
            Map<Mode, TemplatedValue> byMode = new EnumMap<>(Mode.class);
            if (variable.isMap()) {
                variable.section("plan", "apply", "drift");
                for (Mode mode : Mode.values()) {
                    envValue(variable.get(mode.toString())).ifPresent(value -> byMode.put(mode, value));
                }
                byMode.computeIfAbsent(Mode.DRIFT, mode -> byMode.get(Mode.PLAN));
            } else {
                envValue(variable).ifPresent(value -> Stream.of(Mode.values()).forEach(m -> byMode.put(m, value)));
            }
            variables.put(variable.name(), byMode);
        }
        return variables;
    }

    private static Optional<TemplatedValue> envValue(Field field) {
        if (field.isWritten() && !field.isSet()) {
            field.fail("This variable has no value. Write \"\" for an empty one.");
        }
        return TemplatedValue.read(field, UnaryOperator.identity());
    }
}
