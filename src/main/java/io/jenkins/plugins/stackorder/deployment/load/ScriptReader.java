package io.jenkins.plugins.stackorder.deployment.load;

import io.jenkins.plugins.stackorder.config.Field;
import io.jenkins.plugins.stackorder.deployment.Script;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads {@code lifecycle}, and a stage's {@code scripts}. */
final class ScriptReader {
    private static final Pattern RUN = Pattern.compile(
            "deploy_(setup|check|plan|apply|destroy)(_before|_after)?|deploy_(run|stage)_(before|after)|deploy_plan_destroy");
    private static final Set<String> ONCE = Set.of("", "deployment", "environment", "workspace");

    private ScriptReader() {}

    static Map<String, List<Script>> lifecycle(Field lifecycle, Places places) {
        Map<String, List<Script>> phases = new LinkedHashMap<>();
        for (Field phase : lifecycle.pairs()) {
            if (!RUN.matcher(phase.name()).matches()) {
                phase.warn("This has no effect: no such phase is run. Phases are named like deploy_apply_before.");
            }
            phases.put(phase.name(), scripts(phase, places));
        }
        return phases;
    }

    /** A list, or a map that has one under {@code scripts}. */
    static List<Script> scripts(Field field, Places places) {
        Field list = field.isMap() ? field.section("description", "scripts").get("scripts") : field;
        return byPriority(list.filledItems().stream().flatMap(item -> script(item, places).stream()));
    }

    static List<Script> byPriority(Stream<Script> scripts) {
        return scripts.sorted(Comparator.comparingInt(Script::priority)).toList();
    }

    private static Optional<Script> script(Field item, Places places) {
        Field file = item.isMap()
                ? item.section("file", "description", "scope", "priority", "target")
                        .get("file")
                : item;
        String once = "a script runs once for its phase.";
        if (!ONCE.contains(Keys.text(item.get("scope")))) {
            Keys.noEffect(item, once, "scope");
        }
        Keys.noEffect(item, once, "target");
        int priority = item.get("priority").count().orElse(100);
        String written = Keys.requiredText(file);
        if (!written.isBlank() && Script.interpreter(written).isEmpty()) {
            file.fail("Name a script that ends in .sh, .bash, .py, .ps1, .js, .mjs or .go.");
            return Optional.empty();
        }
        return places.file(file).map(place -> new Script(place, priority, item.location()));
    }
}
