package io.jenkins.plugins.stackorder.scan.lookup;

import io.jenkins.plugins.stackorder.config.StackInstance;
import io.jenkins.plugins.stackorder.scan.lookup.Candidates.Candidate;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import io.jenkins.plugins.stackorder.support.diagnostic.MemoryBudget;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** The resources of all stacks, by the values of the arguments that data sources ask for. */
final class ResourceIndex {
    /** Keeps the cost linear where many different patterns each begin with a wildcard. */
    private static final long MAX_COMPARISONS = 20_000_000;

    private final MemoryBudget memory;
    private final Map<String, List<Candidate>> byType = new HashMap<>();
    private final Map<List<Object>, NavigableMap<String, List<Candidate>>> byValue = new HashMap<>();
    private final Map<List<Object>, Candidates> answers = new HashMap<>();
    private final Map<List<String>, List<EvaluatedBlock>> byStack = new HashMap<>();
    private final Map<List<Object>, List<String>> undecided = new HashMap<>();
    private long comparisons;

    ResourceIndex(MemoryBudget memory) {
        this.memory = memory;
    }

    void add(StackInstance stack, EvaluatedBlock resource) {
        memory.hold(resource.location(), resource.bytes());
        byType.computeIfAbsent(resource.type(), absent -> new ArrayList<>()).add(new Candidate(stack, resource));
        byStack.computeIfAbsent(List.of(resource.type(), stack.key()), absent -> new ArrayList<>())
                .add(resource);
    }

    boolean isExhausted() {
        return comparisons > MAX_COMPARISONS;
    }

    /** Those with the query's identity, less those that its context rules out. */
    Candidates find(Query query, Location asked) {
        Map<String, Argument> lists = new TreeMap<>(query.context());
        lists.values().removeIf(ResourceIndex::isOneValue);
        Candidates found =
                answers.computeIfAbsent(List.of(query.rule(), query.identity(), lists, query.isShallow()), absent -> {
                    List<Candidate> matching = search(query, lists);
                    memory.hold(asked, 300 + 60L * matching.size());
                    return new Candidates(matching);
                });
        for (Map.Entry<String, Argument> entry : query.context().entrySet()) {
            Argument wanted = entry.getValue();
            if (isOneValue(wanted)) {
                found = found.require(
                        entry.getKey() + " " + wanted.namedBy(),
                        wanted.values().get(0),
                        candidate -> comparable(candidate, entry.getKey(), wanted));
            }
        }
        return found;
    }

    private static boolean isOneValue(Argument argument) {
        return argument.values().size() == 1
                && prefix(argument, argument.values().get(0))
                        .equals(argument.values().get(0));
    }

    /** An id and the name that stands for an id say nothing about each other. */
    private static String comparable(Candidate candidate, String name, Argument wanted) {
        Argument own = candidate.block().arguments().getOrDefault(name, Argument.UNKNOWN);
        return own.values().size() == 1 && own.namedBy().equals(wanted.namedBy())
                ? own.values().get(0)
                : "";
    }

    private List<Candidate> search(Query query, Map<String, Argument> context) {
        List<List<Candidate>> fewest = query.identity().entrySet().stream()
                .map(entry -> having(query.rule(), entry.getKey(), entry.getValue()))
                .min(Comparator.comparingLong(
                        lists -> lists.stream().mapToLong(List::size).sum()))
                .orElseThrow();
        Set<Candidate> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        return fewest.stream()
                .flatMap(List::stream)
                .takeWhile(candidate -> ++comparisons <= MAX_COMPARISONS)
                .filter(seen::add)
                .filter(candidate -> !query.isShallow() || isDirectlyBelow(query, candidate))
                .filter(candidate -> query.identity().entrySet().stream()
                        .allMatch(entry -> values(query.rule(), candidate, entry.getKey()).stream()
                                .anyMatch(value -> accepts(entry.getValue(), value))))
                .filter(candidate -> context.entrySet().stream().allMatch(entry -> {
                    String value = comparable(candidate, entry.getKey(), entry.getValue());
                    return value.isEmpty() || accepts(entry.getValue(), value);
                }))
                .toList();
    }

    private static boolean isDirectlyBelow(Query query, Candidate candidate) {
        List<String> patterns =
                query.identity().getOrDefault("name", Argument.UNKNOWN).values();
        return values(query.rule(), candidate, "name").stream()
                .anyMatch(name -> patterns.contains(name.substring(0, name.lastIndexOf('/') + 1) + "*"));
    }

    /** The addresses of a stack's resources of which the code does not tell whether they have the query's identity. */
    List<String> undecided(Query query, String stack) {
        String type = query.rule().resource();
        Set<String> names = query.identity().keySet();
        return undecided.computeIfAbsent(
                List.of(type, Set.copyOf(names), stack),
                absent -> byStack.getOrDefault(List.of(type, stack), List.of()).stream()
                        .takeWhile(resource -> ++comparisons <= MAX_COMPARISONS)
                        .filter(resource -> names.stream().anyMatch(name -> isOpen(resource, name)))
                        .map(EvaluatedBlock::address)
                        .toList());
    }

    private static boolean isOpen(EvaluatedBlock resource, String name) {
        Argument own = resource.arguments().get(name);
        return own == null
                ? name.startsWith(Argument.TAG) && resource.arguments().containsKey(Argument.TAG)
                : !own.whollyKnown();
    }

    private List<List<Candidate>> having(Rule rule, String name, Argument wanted) {
        NavigableMap<String, List<Candidate>> index = byValue.computeIfAbsent(
                List.of(rule.resource(), name, rule.has(Rule.Option.DNS)), absent -> index(rule, name));
        List<List<Candidate>> found = new ArrayList<>();
        for (String value : wanted.values()) {
            String prefix = prefix(wanted, value);
            index
                    .subMap(prefix, true, prefix.equals(value) ? value : prefix + Character.MAX_VALUE, true)
                    .entrySet()
                    .stream()
                    .takeWhile(entry -> ++comparisons <= MAX_COMPARISONS)
                    .filter(entry -> prefix.equals(value) || matches(value, entry.getKey()))
                    .forEach(entry -> found.add(entry.getValue()));
        }
        return found;
    }

    private NavigableMap<String, List<Candidate>> index(Rule rule, String name) {
        NavigableMap<String, List<Candidate>> index = new TreeMap<>();
        for (Candidate candidate : byType.getOrDefault(rule.resource(), List.of())) {
            comparisons++;
            values(rule, candidate, name)
                    .forEach(value -> index.computeIfAbsent(value, absent -> new ArrayList<>())
                            .add(candidate));
        }
        return index;
    }

    private static List<String> values(Rule rule, Candidate candidate, String name) {
        return Query.normalized(rule, name, candidate.block().arguments().getOrDefault(name, Argument.UNKNOWN))
                .values();
    }

    private static boolean accepts(Argument wanted, String value) {
        return wanted.values().stream().anyMatch(one -> wanted.wildcards() ? matches(one, value) : one.equals(value));
    }

    /** The text before the first wildcard. */
    private static String prefix(Argument wanted, String value) {
        return wanted.wildcards() ? value.split("[*?]", 2)[0] : value;
    }

    /** Goes back only to the last star, so no pattern takes exponential time. */
    static boolean matches(String pattern, String text) {
        int star = -1;
        int resume = 0;
        int at = 0;
        int read = 0;
        while (read < text.length()) {
            if (at < pattern.length() && pattern.charAt(at) == '*') {
                star = at++;
                resume = read;
            } else if (at < pattern.length()
                    && (pattern.charAt(at) == '?' || pattern.charAt(at) == text.charAt(read))) {
                at++;
                read++;
            } else if (star >= 0) {
                at = star + 1;
                read = ++resume;
            } else {
                return false;
            }
        }
        return pattern.substring(at).chars().allMatch(c -> c == '*');
    }
}
