package io.jenkins.plugins.stackorder.scan.lookup;

import io.jenkins.plugins.stackorder.support.Resources;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The table of {@code rules.txt}, and the general rule for the types that it does not list. */
@Restricted(NoExternalUse.class)
public final class Rules {
    private static final Rules TABLE = new Rules(Resources.text(Rules.class, "rules.txt"));

    private final Map<String, List<Rule>> byDataSource = new HashMap<>();
    private final List<String> withoutRegion = new ArrayList<>();
    private final Set<String> withoutAccount = new HashSet<>();
    private final Map<String, String> suffixes = new HashMap<>();

    private Rules(String text) {
        text.lines().filter(line -> !line.isBlank() && !line.startsWith("#")).forEach(line -> {
            List<String> words = List.of(line.split(" "));
            List<String> rest = words.subList(1, words.size());
            switch (words.get(0)) {
                case "no-region" -> withoutRegion.addAll(rest);
                case "no-account" -> withoutAccount.addAll(rest);
                case "suffix" -> suffixes.put(rest.get(0), rest.get(1));
                default -> addRow(words.get(0), rest.get(0), rest.subList(1, rest.size()));
            }
        });
    }

    private void addRow(String dataSource, String resource, List<String> words) {
        List<Rule> rules = byDataSource.computeIfAbsent(dataSource, absent -> new ArrayList<>());
        Map<String, String> renamed = new HashMap<>();
        Map<String, String> defaults = new HashMap<>();
        Set<Rule.Option> options = EnumSet.noneOf(Rule.Option.class);
        for (String word : words) {
            String[] pair = word.split("[=:]", 2);
            if (pair.length == 1) {
                options.add(Rule.Option.valueOf(word.toUpperCase(Locale.ROOT)));
            } else {
                (word.contains("=") ? renamed : defaults).put(pair[0], pair[1]);
            }
        }
        if (!resource.equals("-")) {
            rules.add(new Rule(resource.equals("=") ? dataSource : resource, renamed, defaults, options));
        }
    }

    /** Empty for a type that looks nothing up. */
    public static List<Rule> of(String dataSource) {
        List<Rule> listed = TABLE.byDataSource.get(dataSource);
        if (listed != null) {
            return listed;
        }
        List<Rule> rules = new ArrayList<>(List.of(plain(dataSource)));
        TABLE.suffixes.forEach((prefix, suffix) -> {
            if (dataSource.startsWith(prefix)) {
                rules.add(plain(
                        dataSource.endsWith(suffix)
                                ? dataSource.substring(0, dataSource.length() - suffix.length())
                                : dataSource + suffix));
            }
        });
        return rules;
    }

    private static Rule plain(String resource) {
        return new Rule(resource, Map.of(), Map.of(), Set.of());
    }

    /** @param name a type of resource, or an argument that refers to a resource */
    static boolean hasAccount(String name) {
        return !TABLE.withoutAccount.contains(name);
    }

    static boolean hasRegion(String resource) {
        return hasAccount(resource) && TABLE.withoutRegion.stream().noneMatch(resource::startsWith);
    }
}
