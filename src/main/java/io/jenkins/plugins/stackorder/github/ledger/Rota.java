package io.jenkins.plugins.stackorder.github.ledger;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * When each stack is next checked for drift.
 *
 * @param firedAt the last firing of the schedule that was acted on
 * @param due the stacks that wait for their turn
 * @param visited when each stack was last handed to a build
 */
public record Rota(Instant firedAt, Map<String, Instant> due, Map<String, Instant> visited) {
    public static final Rota EMPTY = new Rota(Instant.EPOCH, Map.of(), Map.of());

    private static final int MINUTES = 60;

    /** Spreads the stacks evenly over the minutes of an hour. One that is still waiting keeps its turn. */
    public Rota fire(Instant firing, List<String> keys) {
        Map<String, Instant> next = new TreeMap<>();
        for (int i = 0; i < keys.size(); i++) {
            next.put(
                    keys.get(i),
                    due.getOrDefault(keys.get(i), firing.plus((long) i * MINUTES / keys.size(), ChronoUnit.MINUTES)));
        }
        Map<String, Instant> known = new TreeMap<>(visited);
        known.keySet().retainAll(next.keySet());
        return new Rota(firing, next, known);
    }

    /** Without the turns that came before this time. */
    public Rota from(Instant time) {
        Map<String, Instant> next = new TreeMap<>(due);
        next.values().removeIf(time::isAfter);
        return new Rota(firedAt, next, visited);
    }

    /** Those whose turn has come, and that were not checked in this hour of the clock. */
    public List<String> ready(Instant now) {
        Instant hour = now.truncatedTo(ChronoUnit.HOURS);
        return due.keySet().stream()
                .filter(key -> !due.get(key).isAfter(now)
                        && visited.getOrDefault(key, Instant.EPOCH).isBefore(hour))
                .sorted()
                .toList();
    }

    /** Once those that are {@link #ready} have been handed to a build. */
    public Rota after(Instant now) {
        Map<String, Instant> known = new TreeMap<>(visited);
        ready(now).forEach(key -> known.put(key, now));
        return new Rota(firedAt, from(now.plusNanos(1)).due(), known);
    }
}
