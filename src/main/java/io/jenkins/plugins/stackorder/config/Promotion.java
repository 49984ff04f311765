package io.jenkins.plugins.stackorder.config;

import io.jenkins.plugins.stackorder.lang.yaml.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The root key {@code promotion}: environments in the order in which they are applied. Letter case does not count. */
@Restricted(NoExternalUse.class)
public record Promotion(List<String> environments) {
    public static final Promotion NONE = new Promotion(List.of());
    /** The rank of an environment that is not listed, and so waits for none. */
    public static final int UNLISTED = -1;

    private static final int MOST_ENVIRONMENTS = 100;

    /** The names in their order, each with the place where it is written. */
    static List<RenderedValue> read(Field list) {
        Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        List<RenderedValue> names = new ArrayList<>();
        for (Field item : list.items()) {
            item.text().map(String::strip).ifPresent(name -> {
                if (name.isEmpty()) {
                    item.fail("The environment's name is empty. Name one, or remove the item.");
                } else if (seen.add(name)) {
                    names.add(new RenderedValue(name, item.location()));
                } else {
                    item.fail("\"" + name + "\" is listed twice. Keep one.");
                }
            });
        }
        if (names.size() > MOST_ENVIRONMENTS) {
            list.fail("It can order at most " + MOST_ENVIRONMENTS + " environments. Remove some.");
        }
        return List.copyOf(names);
    }

    /** An environment's place in the order, from 0, or {@link #UNLISTED}. */
    public int rank(String environment) {
        return IntStream.range(0, environments.size())
                .filter(at -> environments.get(at).equalsIgnoreCase(environment))
                .findFirst()
                .orElse(UNLISTED);
    }
}
