package io.jenkins.plugins.stackorder.plan;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.jenkins.plugins.stackorder.config.MoveAddress;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Lists;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Finds a resource that one plan destroys and another creates in much the same form. No method returns a value of theirs. */
@Restricted(NoExternalUse.class)
public final class LikeResources {
    /** How many resources of one type are compared with each one that is created. */
    private static final int MOST_COMPARED = 200;

    private final Map<String, Deque<Resource>> destroyedByType = new HashMap<>();
    private final Map<String, Deque<Resource>> destroyedByName = new HashMap<>();
    private final List<Resource> created = new ArrayList<>();

    /** By stack, the addresses in its state. */
    private final Map<String, NavigableSet<String>> held = new HashMap<>();

    private final Map<String, Set<String>> destroyedIn = new HashMap<>();
    private final Map<String, Set<String>> createdIn = new HashMap<>();

    private record Resource(String stack, String address, String type, String name, JsonNode values) {}

    /**
     * @param changes a job's {@code changes.json}, or nothing
     * @param summary of the same plan; an address that it hides is left out
     */
    public void add(String stack, byte[] changes, Summary summary) throws IOException {
        Set<String> shown = new HashSet<>(Lists.concat(summary.added(), summary.destroyed()));
        held.put(stack, new TreeSet<>());
        destroyedIn.put(stack, Set.copyOf(summary.destroyed()));
        createdIn.put(stack, Set.copyOf(summary.added()));
        for (Change change : changes.length == 0
                ? List.<Change>of()
                : Json.MAPPER.readValue(changes, ReviewedPlan.class).resources()) {
            if (change.action() != Action.CREATE
                    && resource(stack, change.address(), change.after()).isPresent()) {
                held.get(stack).add(change.address());
            }
            Change.Former former = change.former();
            if (shown.contains(change.address()) && change.deposed().isEmpty() && former != null) {
                boolean creates = change.action() == Action.CREATE;
                resource(stack, change.address(), creates ? change.after() : former.value())
                        .ifPresent(creates ? created::add : this::addDestroyed);
            }
        }
    }

    private void addDestroyed(Resource resource) {
        destroyedByType
                .computeIfAbsent(resource.type(), absent -> new ArrayDeque<>())
                .add(resource);
        destroyedByName
                .computeIfAbsent(resource.name(), absent -> new ArrayDeque<>())
                .add(resource);
    }

    private static Optional<Resource> resource(String stack, String text, JsonNode values) {
        try {
            MoveAddress address = MoveAddress.parse(text);
            return Optional.of(new Resource(
                    stack, text, address.type(), address.type() + "." + address.name() + " " + address.key(), values));
        } catch (IllegalArgumentException noResource) {
            return Optional.empty();
        }
    }

    /** What to move, with a module or a resource in place of its instances where all of them go the same way. */
    public List<Transfer> moves() {
        Map<Transfer, Boolean> whole = new HashMap<>();
        return pairs().stream()
                .map(pair -> enclosing(pair).stream()
                        .filter(wider -> whole.computeIfAbsent(wider, this::movesWhole))
                        .findFirst()
                        .orElse(pair))
                .distinct()
                .toList();
    }

    /** The modules and resources that hold the two at the same place, the widest first. */
    private static List<Transfer> enclosing(Transfer pair) {
        List<Transfer> enclosing = new ArrayList<>();
        for (int end = 1; end < pair.from().length(); end++) {
            String rest = pair.from().substring(end);
            if ((rest.startsWith(".") || rest.startsWith("[")) && pair.to().endsWith(rest)) {
                String from = pair.from().substring(0, end);
                String to = pair.to().substring(0, pair.to().length() - rest.length());
                if (typeOf(from).isPresent() && typeOf(from).equals(typeOf(to))) {
                    enclosing.add(new Transfer(pair.source(), pair.destination(), from, to, true));
                }
            }
        }
        return enclosing;
    }

    private static Optional<String> typeOf(String address) {
        return resource("", address, NullNode.getInstance()).map(Resource::type);
    }

    private boolean movesWhole(Transfer wider) {
        String from = wider.from();
        return held.get(wider.source()).subSet(from, from + Character.MAX_VALUE).stream()
                .map(address -> address.substring(from.length()))
                .filter(rest -> rest.isEmpty() || rest.startsWith(".") || rest.startsWith("["))
                .allMatch(rest -> destroyedIn.get(wider.source()).contains(from + rest)
                        && createdIn.get(wider.destination()).contains(wider.to() + rest));
    }

    /** Each resource is in one pair at most. Those of the same name are paired first. */
    private List<Transfer> pairs() {
        Set<Resource> paired = Collections.newSetFromMap(new IdentityHashMap<>());
        List<Transfer> pairs = new ArrayList<>();
        for (boolean sameName : List.of(true, false)) {
            for (Resource now : created) {
                Deque<Resource> candidates =
                        sameName ? destroyedByName.get(now.name()) : destroyedByType.get(now.type());
                if (candidates != null && !paired.contains(now)) {
                    candidates.stream()
                            .limit(MOST_COMPARED)
                            .filter(old -> !paired.contains(old)
                                    && !old.stack().equals(now.stack())
                                    && isLike(old, now, sameName))
                            .findFirst()
                            .ifPresent(old -> {
                                Collections.addAll(paired, old, now);
                                pairs.add(new Transfer(old.stack(), now.stack(), old.address(), now.address(), true));
                            });
                    while (!candidates.isEmpty() && paired.contains(candidates.peek())) {
                        candidates.remove();
                    }
                }
            }
        }
        return pairs;
    }

    /** Under another name all of its known values have to agree, and under the same name half of them. */
    private static boolean isLike(Resource old, Resource now, boolean sameName) {
        List<Boolean> agree = now.values()
                .propertyStream()
                .filter(value -> Json.texts(value.getValue()).findAny().isPresent())
                .map(value -> value.getValue().equals(old.values().path(value.getKey())))
                .toList();
        int equal = Collections.frequency(agree, true);
        return sameName ? 2 * equal >= agree.size() : equal > 0 && equal == agree.size();
    }
}
