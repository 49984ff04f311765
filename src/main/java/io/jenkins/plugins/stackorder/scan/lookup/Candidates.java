package io.jenkins.plugins.stackorder.scan.lookup;

import io.jenkins.plugins.stackorder.config.StackInstance;
import io.jenkins.plugins.stackorder.support.Lists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * The resources that a data source may mean. They are grouped once for each way of telling them apart, so a name that
 * every instance of a stack uses costs no more than one that is unique.
 */
final class Candidates {
    static final Candidates NONE = new Candidates(List.of());

    record Candidate(StackInstance stack, EvaluatedBlock block) {}

    private final List<Candidate> all;
    private final Map<String, Map<String, Candidates>> groups = new HashMap<>();

    Candidates(List<Candidate> all) {
        this.all = all;
    }

    List<Candidate> all() {
        return all;
    }

    /** Sorted by key. */
    Map<String, Candidates> byStack() {
        return grouped("stack", candidate -> candidate.stack().key());
    }

    /** Those that are known to have the value, or else those of which it is not known. */
    Candidates require(String what, String value, Function<Candidate, String> valueOf) {
        if (value.isEmpty()) {
            return this;
        }
        Map<String, Candidates> byValue = grouped(what, valueOf);
        return byValue.getOrDefault(value, byValue.getOrDefault("", NONE));
    }

    /** Those that have the value, or else all. */
    Candidates prefer(String what, String value, Function<Candidate, String> valueOf) {
        return value.isEmpty() ? this : grouped(what, valueOf).getOrDefault(value, this);
    }

    /** Where some have the value, those and the ones that have none; or else all. */
    Candidates withoutOthers(String what, String value, Function<Candidate, String> valueOf) {
        if (value.isEmpty() || !grouped(what, valueOf).containsKey(value)) {
            return this;
        }
        return new Candidates(Lists.concat(
                grouped(what, valueOf).get(value).all, grouped(what, valueOf).getOrDefault("", NONE).all));
    }

    Map<String, Candidates> grouped(String what, Function<Candidate, String> valueOf) {
        if (all.isEmpty()) {
            return Map.of();
        }
        return groups.computeIfAbsent(what, absent -> {
            Map<String, Candidates> byValue = new TreeMap<>();
            all.forEach(candidate -> byValue.computeIfAbsent(
                            valueOf.apply(candidate), value -> new Candidates(new ArrayList<>()))
                    .all
                    .add(candidate));
            return byValue;
        });
    }
}
