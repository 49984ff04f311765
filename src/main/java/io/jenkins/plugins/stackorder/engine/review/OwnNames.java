package io.jenkins.plugins.stackorder.engine.review;

import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.run.StackSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The names that are particular to a stack: its instance, the directories of its path, and its environment. */
final class OwnNames {
    private final Map<String, String> placeholders = new HashMap<>();
    private final Pattern pattern;

    OwnNames(StackSpec stack) {
        StackKey key = StackKey.parse(stack.key());
        List<String> names = new ArrayList<>(List.of(key.path().split("/")));
        Collections.reverse(names);
        names.add(0, key.instance());
        for (int i = 0; i < names.size(); i++) {
            add(names.get(i), String.valueOf(i));
        }
        add(stack.environment(), "environment");
        pattern = Pattern.compile(
                placeholders.keySet().stream()
                        .sorted(Comparator.comparing(String::length).reversed())
                        .map(Pattern::quote)
                        .collect(Collectors.joining("|", "(?<![\\p{L}\\p{N}])(?:", ")(?![\\p{L}\\p{N}])")),
                Pattern.CASE_INSENSITIVE);
    }

    private void add(String name, String role) {
        if (name.chars().anyMatch(Character::isLetterOrDigit)) {
            String lower = name.toLowerCase(Locale.ROOT);
            // Many resources allow only one of the two in a name.
            for (String spelling : List.of(lower, lower.replace('-', '_'), lower.replace('_', '-'))) {
                placeholders.putIfAbsent(spelling, "\0" + role + "\0");
            }
        }
    }

    String replaceIn(String text) {
        return placeholders.isEmpty()
                ? text
                : pattern.matcher(text)
                        .replaceAll(found -> Matcher.quoteReplacement(
                                placeholders.getOrDefault(found.group().toLowerCase(Locale.ROOT), found.group())));
    }
}
