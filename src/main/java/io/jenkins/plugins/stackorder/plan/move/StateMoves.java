package io.jenkins.plugins.stackorder.plan.move;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.graph.Move;
import io.jenkins.plugins.stackorder.graph.Moves;
import io.jenkins.plugins.stackorder.support.diagnostic.Suggestions;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * What some entries of {@code moved} do to the states of their stacks. A resource that both states hold, as after an
 * apply that was killed, still counts as one to move: it has yet to leave its source.
 */
@Restricted(NoExternalUse.class)
public final class StateMoves {
    private static final Pattern KEY = Pattern.compile("\\[(?:\\d++|\"(?:[^\"\\\\]++|\\\\.)*+\")]");

    private final List<Move> entries;
    private final Map<String, StateFile> states;
    private final Set<String> abandoned;
    private final Map<Place, Step> bySource = new LinkedHashMap<>();
    private final Map<Place, Step> byDestination = new HashMap<>();
    private final Map<Move, String> problems = new LinkedHashMap<>();

    private record Place(String stack, String address) {}

    /** The move of one resource instance. */
    public record Step(Move entry, String from, String to) {}

    /**
     * @param states by key, of each destination and of each source that was found
     * @param abandoned the sources that the tree no longer has
     */
    public StateMoves(Collection<Move> entries, Map<String, StateFile> states, Set<String> abandoned) {
        // The more exact entry takes a resource, so that another can take the rest.
        this.entries = entries.stream()
                .distinct()
                .sorted(Comparator.comparing((Move entry) -> -entry.from().length())
                        .thenComparing(Move::identity))
                .toList();
        this.states = states;
        this.abandoned = abandoned;
        for (Move entry : this.entries) {
            add(entry).ifPresent(problem -> problems.put(entry, entry.location() + ": moved: " + problem));
        }
    }

    /** @return why the entry cannot be carried out */
    private Optional<String> add(Move entry) {
        StateFile destination = states.get(entry.destination());
        boolean arrived = isInDestination(entry);
        if (!entry.unknownSource().isEmpty()) {
            return Optional.of(entry.unknownSource())
                    .filter(problem -> !arrived && !isPassedOn(entry) && !entry.addedLater());
        }
        StateFile source = states.get(entry.source());
        List<String> taken = source.select(entry.from(), takesAnyKey(entry));
        if (taken.isEmpty()) {
            return arrived || isPassedOn(entry) || hasGoneToAnotherInstance(entry)
                    ? Optional.empty()
                    : whyNothingIsThere(entry, source);
        }
        // They may be one object under two names, from which nothing may be removed.
        if (source.lineage().equals(destination.lineage())) {
            return arrived && abandoned.contains(entry.source())
                    ? Optional.empty()
                    : Optional.of(entry.source() + " and " + entry.destination()
                            + " have one state, or one has a copy of the other's." + " Give " + entry.destination()
                            + " an empty state of its own, or remove this entry.");
        }
        for (String from : taken) {
            Optional<String> problem = add(new Step(
                    entry, from, entry.to() + from.substring(entry.from().length())));
            if (problem.isPresent()) {
                return problem;
            }
        }
        return Optional.empty();
    }

    private Optional<String> add(Step step) {
        Move entry = step.entry();
        Step rival = bySource.get(new Place(entry.source(), step.from()));
        if (rival != null) {
            return Optional.of(step.from() + " of " + entry.source() + " is also moved to "
                            + rival.entry().destination() + ", by "
                            + rival.entry().location() + ". Keep one of the two.")
                    .filter(problem -> rival.entry().from().equals(entry.from()));
        }
        if (states.get(entry.destination()).instance(step.to()).isPresent()
                && !hasArrived(step, states.get(entry.destination()))) {
            return Optional.of(entry.destination() + " already has " + step.to() + ", which is not the " + step.from()
                    + " of " + entry.source() + ". Move it to another address, or remove this entry.");
        }
        Step other = byDestination.putIfAbsent(new Place(entry.destination(), step.to()), step);
        if (other != null) {
            return Optional.of(other.entry().location() + " also moves a resource to " + step.to()
                    + ". Give one of the two another address.");
        }
        bySource.put(new Place(entry.source(), step.from()), step);
        return Optional.empty();
    }

    private static boolean takesAnyKey(Move entry) {
        return !entry.from().endsWith("]") && !entry.to().endsWith("]");
    }

    private boolean isInDestination(Move entry) {
        return !states.get(entry.destination())
                .select(entry.to(), takesAnyKey(entry))
                .isEmpty();
    }

    /** Whether the same line has moved the same resources to another instance of the destination. */
    private boolean hasGoneToAnotherInstance(Move entry) {
        return entries.stream()
                .anyMatch(other -> other.location().equals(entry.location())
                        && other.source().equals(entry.source())
                        && other.from().equals(entry.from())
                        && isInDestination(other));
    }

    /** Whether a later entry has taken out of the destination what this one brought. */
    private boolean isPassedOn(Move entry) {
        return entries.stream()
                .anyMatch(later -> later.source().equals(entry.destination())
                        && (later.takesWholeState()
                                || entry.to().equals(later.from())
                                || entry.to().startsWith(later.from() + ".")));
    }

    private Optional<String> whyNothingIsThere(Move entry, StateFile source) {
        if (!source.error().isEmpty()) {
            return Optional.of(
                    "The former state of " + Moves.stackOf(entry.source()) + " cannot be read. " + source.error());
        }
        if (entry.addedLater()) {
            return Optional.empty();
        }
        if (entry.takesWholeState()) {
            return Optional.of("The former state of " + Moves.stackOf(entry.source())
                            + " holds nothing, and neither does that of " + entry.destination()
                            + ". If there is nothing to move, remove this entry.")
                    .filter(problem -> abandoned.contains(entry.source()));
        }
        // A new instance of both stacks creates what the others have moved.
        if (source.wasNeverApplied() && !abandoned.contains(entry.source())) {
            return Optional.empty();
        }
        String suggestion = Suggestions.didYouMean(entry.from(), source.addresses());
        return Optional.of("The state of " + entry.source() + " has no " + entry.from() + ", and that of "
                + entry.destination() + " has no " + entry.to() + "."
                + (suggestion.isEmpty() ? " Correct the address, or remove this entry." : suggestion));
    }

    /** Whether this state of the step's destination has the resource. One that was copied by hand may have changed since. */
    public boolean hasArrived(Step step, StateFile destination) {
        StateFile.Instance original = original(step);
        return destination
                .instance(step.to())
                .filter(found -> found.isCopyOf(original)
                        || (abandoned.contains(step.entry().source()) && found.hasIdOf(original)))
                .isPresent();
    }

    private StateFile.Instance original(Step step) {
        return states.get(step.entry().source()).instance(step.from()).orElseThrow();
    }

    /** One sentence for each entry that cannot be carried out. With any, nothing may move. */
    public Map<Move, String> problems() {
        return problems;
    }

    public List<Step> steps() {
        return List.copyOf(bySource.values());
    }

    public List<Step> into(String key) {
        return steps().stream()
                .filter(step -> step.entry().destination().equals(key))
                .toList();
    }

    public List<Step> outOf(String key) {
        return steps().stream()
                .filter(step -> step.entry().source().equals(key))
                .toList();
    }

    /** A stack's state once everything has moved. */
    public byte[] afterMove(String key) throws IOException {
        return states.get(key).changed(arriving(key), leaving(key), false);
    }

    /** A stack's state with what it takes over, and still with what it gives away. */
    public byte[] withArrivals(String key) throws IOException {
        return states.get(key).changed(arriving(key), Set.of(), false);
    }

    /** @param present the stack's state as it is now */
    public byte[] withoutDepartures(String key, StateFile present) throws IOException {
        return present.changed(Map.of(), leaving(key), abandoned.contains(key));
    }

    private Set<String> leaving(String key) {
        return outOf(key).stream().map(Step::from).collect(Collectors.toSet());
    }

    /** A resource keeps those of its dependencies that come along. The name of any other may mean something else here. */
    private Map<String, StateFile.Instance> arriving(String key) {
        Map<Place, String> renamed = new HashMap<>();
        into(key)
                .forEach(step -> renamed.put(
                        new Place(step.entry().source(), withoutKeys(step.from())), withoutKeys(step.to())));
        Map<String, StateFile.Instance> arriving = new TreeMap<>();
        for (Step step : into(key)) {
            List<ObjectNode> objects =
                    original(step).objects().stream().map(ObjectNode::deepCopy).toList();
            for (ObjectNode object : objects) {
                JsonNode former = object.path("dependencies");
                ArrayNode kept = object.putArray("dependencies");
                former.valueStream()
                        .map(name -> renamed.get(new Place(step.entry().source(), name.asText())))
                        .filter(Objects::nonNull)
                        .forEach(kept::add);
            }
            arriving.put(step.to(), new StateFile.Instance(original(step).resource(), objects));
        }
        return arriving;
    }

    private static String withoutKeys(String address) {
        return KEY.matcher(address).replaceAll("");
    }
}
