package io.jenkins.plugins.stackorder.config;

import io.jenkins.plugins.stackorder.diagnostic.Location;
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
record Level(
        Optional<Chosen<Tool>> tool,
        Optional<Chosen<String>> toolVersion,
        Optional<Chosen<PlanOutput>> planOutput,
        Optional<Chosen<Integer>> planTimeout,
        Optional<Chosen<Integer>> applyTimeout,
        Optional<Value> workspace,
        Optional<Value> environment,
        List<Value> backendConfig,
        List<Value> varFiles,
        List<Value> dependsOn,
        List<Value> ignoreInferred,
        List<Value> watch,
        Map<String, Map<Mode, Value>> env,
        List<Entry> allowedTeams,
        Optional<Chosen<List<Value>>> readers,
        Optional<Chosen<String>> sensitive) {

    record Chosen<T>(T value, Location location) {}

    /** Reads whichever settings are there. The caller has checked which keys its level allows. */
    static Level read(Field level) {
        Field outputs = level.get("outputs").section("readers", "sensitive");
        Field readers = outputs.get("readers");
        for (Field field : List.of(outputs, readers)) {
            if (field.isWritten() && !field.isSet()) {
                field.fail("This key has no value. Remove it, or write readers: [] to share with no stack.");
            }
        }
        Field timeouts = level.get("timeouts").section("plan", "apply");
        return new Level(
                chosen(level.get("tool"), field -> field.choice(List.of(Tool.values()))),
                chosen(level.get("tool_version"), field -> field.unlessBlank(String::strip)),
                chosen(level.get("plan_output"), field -> field.choice(List.of(PlanOutput.values()))),
                chosen(timeouts.get("plan"), Timeouts::seconds),
                chosen(timeouts.get("apply"), Timeouts::seconds),
                single(level.get("workspace"), Rules::workspace),
                single(level.get("environment"), String::strip),
                Value.readAll(level.get("backend_config").items(), Rules::backendConfig),
                Value.readAll(level.get("var_files").items(), Rules::varFile),
                Value.readAll(level.get("depends_on").filledItems(), Rules::dependency),
                Value.readAll(level.get("ignore_inferred").filledItems(), StackKey::normalize),
                Value.readAll(level.get("watch").filledItems(), Rules::watch),
                env(level.get("env")),
                level.get("apply").get("allowed_teams").filledItems().stream()
                        .flatMap(item -> item.as(team -> new Entry(Rules.team(team), item.location())).stream())
                        .toList(),
                chosen(readers, field -> field.isSet() ? Optional.of(readers(field)) : Optional.empty()),
                chosen(outputs.get("sensitive"), field -> field.choice(List.of("share", "withhold"))));
    }

    private static <T> Optional<Chosen<T>> chosen(Field field, Function<Field, Optional<T>> reader) {
        return reader.apply(field).map(value -> new Chosen<>(value, field.location()));
    }

    private static Optional<Value> single(Field field, UnaryOperator<String> rule) {
        return field.isBlank() ? Optional.empty() : Value.read(field, rule);
    }

    private static List<Value> readers(Field list) {
        List<Value> readers = new ArrayList<>();
        for (Field item : list.filledItems()) {
            item.text().ifPresent(text -> {
                // "path:{{ .Instance }}" ends in a colon for a stack without instances, and then means "path".
                UnaryOperator<String> rule = Template.isTemplate(text)
                        ? rendered -> Rules.reader(rendered.replaceFirst(":$", ""))
                        : Rules::reader;
                Value.read(item, rule).ifPresent(readers::add);
            });
        }
        return readers;
    }

    private static Map<String, Map<Mode, Value>> env(Field env) {
        Map<String, Map<Mode, Value>> variables = new TreeMap<>();
        for (Field variable : env.pairs()) {
            Rules.variableProblem(variable.name()).ifPresent(variable::fail);
            Map<Mode, Value> byMode = new EnumMap<>(Mode.class);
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

    private static Optional<Value> envValue(Field field) {
        if (field.isWritten() && !field.isSet()) {
            field.fail("This variable has no value. Write \"\" for an empty one.");
        }
        return Value.read(field, UnaryOperator.identity());
    }
}
