package io.jenkins.plugins.stackorder.pullrequest.command;

import io.jenkins.plugins.stackorder.plan.PlanOptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Collects the options of a command that say how to plan and in which environments. */
final class CommandOptions {
    private static final Set<String> WITH_ADDRESS = Set.of("replace", "target");
    private static final Set<Verb> SELECTING = Set.of(Verb.PLAN, Verb.APPLY, Verb.DESTROY);

    private final Verb verb;
    private final Map<String, List<String>> values = new HashMap<>();
    private boolean refreshOnly;
    private boolean queue;

    CommandOptions(Verb verb) {
        this.verb = verb;
    }

    /**
     * Takes an option, and its value from the words that follow unless it has one after "=".
     *
     * @return false if the verb has no such option
     * @throws IllegalArgumentException if the value is missing
     */
    boolean take(String option, Iterator<CommandArguments.Word> rest) {
        String[] parts = option.replaceFirst("^--?", "").split("=", 2);
        String name = parts[0];
        if (verb == Verb.PLAN && name.equals("refresh-only") && parts.length == 1) {
            refreshOnly = true;
            return true;
        }
        if (verb == Verb.APPLY && option.equals("--queue")) {
            queue = true;
            return true;
        }
        if (!(verb == Verb.PLAN && WITH_ADDRESS.contains(name))
                && !(SELECTING.contains(verb) && name.equals("environment"))) {
            return false;
        }
        String value = parts.length > 1 && !parts[1].isEmpty()
                ? parts[1]
                : rest.hasNext() ? rest.next().text() : "";
        if (value.isBlank() || value.startsWith("-")) {
            throw new IllegalArgumentException(
                    "--" + name + " needs " + (WITH_ADDRESS.contains(name) ? "an address" : "a name") + " after it.");
        }
        values.computeIfAbsent(name, absent -> new ArrayList<>()).add(value);
        return true;
    }

    /** @throws DiagnosticException if they are not valid */
    PlanOptions planOptions() {
        return PlanOptions.of(addresses("replace"), addresses("target"), refreshOnly);
    }

    /** Phones turn the quotes of a key into curly ones. */
    private List<String> addresses(String name) {
        return values.getOrDefault(name, List.of()).stream()
                .map(address -> address.replace("[\u201C", "[\"").replace("\u201D]", "\"]"))
                .toList();
    }

    boolean queue() {
        return queue;
    }

    List<String> environments() {
        return List.copyOf(values.getOrDefault("environment", List.of()));
    }
}
