package io.jenkins.plugins.stackorder.engine.review;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Sorts the values that several stacks give one attribute into kinds. Values of one kind count as alike. */
final class ValueKinds {
    /** Among fewer stacks, values that all differ may as well be choices, such as three instance sizes. */
    static final int FEWEST_OWN_VALUES = 5;

    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}]++");

    private ValueKinds() {}

    /** The kind of each value, in their order. */
    static List<String> of(List<PlanShape.Value> values) {
        Map<String, Long> literal =
                counts(values.stream().map(PlanShape.Value::text).toList());
        Map<String, Long> general =
                counts(values.stream().map(PlanShape.Value::general).toList());
        // A stack's name can occur by chance in a value that all stacks have.
        List<String> kinds = values.stream()
                .map(value -> literal.get(value.text()) > general.get(value.general()) ? value.text() : value.general())
                .collect(Collectors.toCollection(ArrayList::new));
        Map<String, Long> counts = counts(kinds);
        List<Integer> own = IntStream.range(0, kinds.size())
                .filter(i -> counts.get(kinds.get(i)) == 1)
                .boxed()
                .toList();
        if (values.stream().allMatch(PlanShape.Value::computed) && 2 * mostCommon(counts) <= values.size()) {
            return Collections.nCopies(values.size(), "");
        }
        if (2 * own.size() > values.size()) {
            own.stream()
                    .collect(Collectors.groupingBy(
                            i -> WORD.matcher(kinds.get(i)).replaceAll("w")))
                    .forEach((punctuation, members) -> dropOwnWords(punctuation, members, kinds));
        }
        return kinds;
    }

    /**
     * Where nearly every stack has a value of its own, only the words that vary throughout are particular. So
     * {@code 10.1.0.0/16} is like {@code 10.2.0.0/16}, and {@code 0.0.0.0/0} is not.
     */
    private static void dropOwnWords(String punctuation, List<Integer> members, List<String> kinds) {
        if (members.size() < FEWEST_OWN_VALUES) {
            return;
        }
        List<String[]> words = members.stream()
                .map(i -> WORD.matcher(kinds.get(i))
                        .results()
                        .map(MatchResult::group)
                        .toArray(String[]::new))
                .toList();
        boolean beforeOwn = false;
        for (int i = words.get(0).length - 1; i >= 0; i--) {
            int place = i;
            Map<String, Long> counts =
                    counts(words.stream().map(own -> own[place]).toList());
            boolean varies = mostCommon(counts) * FEWEST_OWN_VALUES <= members.size();
            for (String[] own : words) {
                // A count carries over into the number before it, as from 10.0.255.0 to 10.1.0.0.
                boolean carried = beforeOwn
                        && counts.get(own[i]) >= FEWEST_OWN_VALUES
                        && own[i].chars().allMatch(Character::isDigit);
                own[i] = varies || carried ? "*" : own[i];
            }
            beforeOwn = varies;
        }
        for (int i = 0; i < members.size(); i++) {
            kinds.set(members.get(i), "\1" + punctuation + "\1" + String.join(" ", words.get(i)));
        }
    }

    private static long mostCommon(Map<String, Long> counts) {
        return Collections.max(counts.values());
    }

    private static Map<String, Long> counts(List<String> texts) {
        return texts.stream().collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
    }
}
