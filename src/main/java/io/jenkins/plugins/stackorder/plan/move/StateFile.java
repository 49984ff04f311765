package io.jenkins.plugins.stackorder.plan.move;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.config.MoveAddress;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** A state as {@code state pull} prints it, by resource instance. It holds secrets, so no message quotes it. */
@Restricted(NoExternalUse.class)
public final class StateFile {
    private static final int VERSION = 4;
    private static final String UNREAD = "unread";

    private final ObjectNode head;
    private final NavigableMap<String, Instance> instances = new TreeMap<>();
    private final List<JsonNode> dataSources = new ArrayList<>();

    /**
     * @param resource the entry of its resource, without the instances
     * @param objects the current one and any that are deposed
     */
    record Instance(ObjectNode resource, List<ObjectNode> objects) {
        private List<JsonNode> values(String pointer) {
            return objects.stream().map(object -> object.at(pointer)).toList();
        }

        boolean isCopyOf(Instance other) {
            return values("/attributes").equals(other.values("/attributes"))
                    && values("/attributes_flat").equals(other.values("/attributes_flat"));
        }

        boolean hasIdOf(Instance other) {
            return values("/attributes/id").stream().allMatch(JsonNode::isTextual)
                    && values("/attributes/id").equals(other.values("/attributes/id"));
        }
    }

    private StateFile(ObjectNode head) {
        this.head = head;
    }

    /** @param bytes nothing for a stack that has no state yet */
    public static StateFile parse(String key, byte[] bytes) throws IOException {
        JsonNode state;
        try {
            state = Json.MAPPER.readTree(bytes);
        } catch (JsonProcessingException quotesTheState) {
            state = NullNode.getInstance();
        }
        if (state.isMissingNode()) {
            return new StateFile(Json.MAPPER.createObjectNode().put("version", VERSION));
        }
        if (!(state instanceof ObjectNode whole)
                || (!state.has(UNREAD) && state.path("version").asInt() != VERSION)) {
            throw new DiagnosticException("\"state pull\" did not print the state of " + key + " in version " + VERSION
                    + " of its format. If a wrapper of the tool prints more, send that to standard error.");
        }
        StateFile file = new StateFile(whole);
        whole.path("resources").forEach(file::add);
        whole.remove(List.of("resources", "check_results"));
        return file;
    }

    /** What to store in place of a state that could not be read. */
    public static byte[] unread(String error) throws IOException {
        return Json.MAPPER.writeValueAsBytes(Map.of(UNREAD, error));
    }

    private void add(JsonNode resource) {
        if (!resource.path("mode").asText().equals("managed")) {
            dataSources.add(resource);
            return;
        }
        JsonNode objects = ((ObjectNode) resource).remove("instances");
        for (JsonNode object : Objects.requireNonNullElse(objects, MissingNode.getInstance())) {
            String address = addressOf(resource) + (object.has("index_key") ? "[" + object.get("index_key") + "]" : "");
            instances
                    .computeIfAbsent(address, absent -> new Instance((ObjectNode) resource, new ArrayList<>()))
                    .objects()
                    .add((ObjectNode) object);
        }
    }

    private static String addressOf(JsonNode resource) {
        return new MoveAddress(
                        resource.path("module").asText(),
                        resource.path("type").asText(),
                        resource.path("name").asText(),
                        "")
                .resource();
    }

    /** Why it could not be read, or nothing. */
    String error() {
        return head.path(UNREAD).asText();
    }

    String lineage() {
        return head.path("lineage").asText();
    }

    /** Whether nothing was ever applied to it. Creating a workspace writes an empty state. */
    public boolean wasNeverApplied() {
        return instances.isEmpty()
                && head.path("serial").asLong() <= 1
                && head.path("outputs").isEmpty();
    }

    Set<String> addresses() {
        return instances.keySet();
    }

    Optional<Instance> instance(String address) {
        return Optional.ofNullable(instances.get(address));
    }

    /**
     * The instances at or below an address, or all for an empty one.
     *
     * @param anyKey whether an address that ends in no key stands for every key
     */
    List<String> select(String address, boolean anyKey) {
        return instances.subMap(address, address + Character.MAX_VALUE).keySet().stream()
                .filter(found -> address.isEmpty()
                        || found.equals(address)
                        || found.startsWith(address + ".")
                        || (anyKey && found.startsWith(address + "[")))
                .toList();
    }

    /**
     * The next version of this state. The tool refuses to push it over any but this one.
     *
     * @param arriving by their new addresses
     * @param abandoned whether no code is left for this state, so that it keeps no outputs once it is empty
     */
    byte[] changed(Map<String, Instance> arriving, Set<String> leaving, boolean abandoned) throws IOException {
        Map<String, ObjectNode> resources = new TreeMap<>();
        instances.forEach((address, instance) -> {
            if (!leaving.contains(address)) {
                resources
                        .computeIfAbsent(
                                addressOf(instance.resource()),
                                absent -> instance.resource().deepCopy())
                        .withArray("instances")
                        .addAll(instance.objects());
            }
        });
        arriving.forEach((address, instance) -> {
            if (!instances.containsKey(address)) {
                place(MoveAddress.parse(address), instance, resources);
            }
        });
        ObjectNode next = head.deepCopy().put("serial", head.path("serial").asLong() + 1);
        if (lineage().isEmpty()) {
            next.put("lineage", UUID.randomUUID().toString());
        }
        boolean emptied = abandoned && resources.isEmpty();
        if (emptied || !next.has("outputs")) {
            next.putObject("outputs");
        }
        next.putArray("resources")
                .addAll(emptied ? List.<JsonNode>of() : dataSources)
                .addAll(resources.values());
        return Json.MAPPER.writeValueAsBytes(next);
    }

    private static void place(MoveAddress address, Instance instance, Map<String, ObjectNode> resources) {
        ObjectNode resource = resources.computeIfAbsent(address.resource(), absent -> {
            ObjectNode renamed =
                    instance.resource().deepCopy().put("name", address.name()).put("module", address.module());
            return renamed.remove(address.module().isEmpty() ? List.of("module", "each") : List.of("each"));
        });
        for (ObjectNode object : instance.objects()) {
            ObjectNode copy = object.deepCopy().without("index_key");
            if (!address.key().isEmpty()) {
                copy.set("index_key", Json.parse(address.key(), JsonNode.class));
            }
            resource.withArray("instances").add(copy);
        }
    }
}
