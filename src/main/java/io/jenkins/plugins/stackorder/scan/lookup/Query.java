package io.jenkins.plugins.stackorder.scan.lookup;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * What a data source asks for, in the words of a resource.
 *
 * @param identity what a resource must be known to have
 * @param context what a resource must not be known to lack
 * @param whollyKnown whether the data source has no further condition, whose value is not known
 */
record Query(
        Rule rule, SortedMap<String, Argument> identity, SortedMap<String, Argument> context, boolean whollyKnown) {
    private static final String RECURSIVE = "recursive";

    /** How a data source reads, and what no resource's code decides. */
    private static final Set<String> IGNORED =
            Set.of("most_recent", "latest", "with_decryption", "state", "status", "timeouts");

    /** What holds a resource among many others, and so does not name it. */
    private static final Set<String> CONTAINERS = Set.of(
            "parent",
            "resource_group_name",
            "project",
            "location",
            "zone",
            "namespace",
            "availability_zone",
            "vpc_id",
            "owners");

    /** Empty if the code does not tell what the data source names. */
    static Optional<Query> of(EvaluatedBlock data, Rule rule) {
        SortedMap<String, Argument> context = new TreeMap<>();
        data.arguments().forEach((name, argument) -> {
            int dot = name.indexOf('.');
            String renamed = dot > 0 && rule.renamed().containsKey(name.substring(0, dot))
                    ? rule.renamed().get(name.substring(0, dot)) + name.substring(dot)
                    : rule.renamed().getOrDefault(name, name);
            if (!renamed.isEmpty() && !IGNORED.contains(name)) {
                context.put(renamed, argument);
            }
        });
        SortedMap<String, Argument> identity = new TreeMap<>(context);
        identity.keySet().retainAll(identifying(context.keySet()));
        context.keySet().removeAll(identity.keySet());
        if (identity.isEmpty() || !identity.values().stream().allMatch(Argument::known)) {
            return Optional.empty();
        }
        if (context.isEmpty()) {
            rule.defaults()
                    .forEach((name, value) -> context.put(rule.renamed().getOrDefault(name, name), Argument.of(value)));
        }
        boolean whollyKnown = !context.values().removeIf(argument -> !argument.known());
        identity.replaceAll((name, argument) -> rule.has(Rule.Option.BELOW)
                ? new Argument(
                        argument.map(path -> path.replaceFirst("/?$", "/*")).values(), "", true)
                : normalized(rule, name, argument));
        return Optional.of(new Query(rule, identity, context, whollyKnown));
    }

    private static List<String> identifying(Set<String> names) {
        List<String> naming = names.stream()
                .filter(name -> name.equals("name") || name.equals("tags") || name.startsWith(Argument.TAG))
                .toList();
        List<String> others = names.stream()
                .filter(name -> !CONTAINERS.contains(name) && !name.equals("region"))
                .toList();
        // The subnets of a network are named by that network alone.
        return !naming.isEmpty()
                ? naming
                : !others.isEmpty() ? others : names.contains("vpc_id") ? List.copyOf(names) : List.of();
    }

    static Argument normalized(Rule rule, String name, Argument argument) {
        return rule.has(Rule.Option.DNS) && name.endsWith("name")
                ? argument.map(domain -> domain.toLowerCase(Locale.ROOT).replaceFirst("\\.$", ""))
                : argument;
    }

    /** Whether it leaves out what lies deeper than directly below its path. */
    boolean isShallow() {
        return rule.has(Rule.Option.BELOW) && Argument.of("false").equals(context.get(RECURSIVE));
    }

    /** Such as {@code name and resource_group_name}. */
    String describe(EvaluatedBlock resource) {
        List<String> names = new ArrayList<>(identity.keySet());
        context.keySet().stream()
                .filter(name -> !name.endsWith("{}")
                        && resource.arguments()
                                .getOrDefault(name, Argument.UNKNOWN)
                                .known())
                .forEach(names::add);
        // A tag's key is evaluated, and so could be a secret.
        return names.stream()
                .map(name -> name.startsWith(Argument.TAG) ? "tags" : name)
                .distinct()
                .collect(Collectors.joining(", "));
    }
}
