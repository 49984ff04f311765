package io.jenkins.plugins.stackorder.plan;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.jenkins.plugins.stackorder.support.JsonFields;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Finds the resources in which a plan undoes what its refresh found. Unlike {@link DriftAnalysis} it must not blame
 * drift for anything that new code may have caused, so a value that is not known yet counts unless no code sets it.
 */
@Restricted(NoExternalUse.class)
public final class OutsideChanges {
    private static final Pattern KEY = Pattern.compile("\\[(?:\"(?:[^\"\\\\]++|\\\\.)*+\"|\\d++)]");

    private final Map<String, JsonNode> refreshed = new HashMap<>();
    private final List<JsonNode> planned = new ArrayList<>();
    private JsonNode configuration = MissingNode.getInstance();

    private final SortedSet<String> undone = new TreeSet<>();
    private final SortedSet<String> alsoChanged = new TreeSet<>();

    private OutsideChanges() {}

    /** The addresses are not redacted. */
    public static OtherCauses read(Path planJson) throws IOException {
        OutsideChanges found = new OutsideChanges();
        JsonFields.readFile(planJson, "show -json", found::readDrift);
        if (found.refreshed.isEmpty()) {
            return OtherCauses.NONE;
        }
        JsonFields.readFile(planJson, "show -json", found::readPlanned);
        found.planned.forEach(found::classify);
        SortedSet<String> drift = new TreeSet<>(found.undone);
        drift.removeAll(found.alsoChanged);
        return new OtherCauses(found.undone, drift, Collections.emptySortedSet());
    }

    /** An address without its instance keys, split at the dots. */
    public static List<String> steps(String address) {
        return List.of(KEY.matcher(address).replaceAll("").split("\\."));
    }

    private void readDrift(String name, JsonParser parser) throws IOException {
        if (name.equals("resource_drift")) {
            JsonFields.readArray(
                    parser, entry -> refreshed.put(entry.path("address").asText(), entry.path("change")));
        }
    }

    private void readPlanned(String name, JsonParser parser) throws IOException {
        if (name.equals("configuration")) {
            configuration = parser.readValueAsTree();
        } else if (name.equals("resource_changes")) {
            JsonFields.readArray(parser, entry -> {
                if (PlanJson.isManaged(entry)
                        && refreshed.containsKey(entry.path("address").asText())) {
                    planned.add(entry);
                }
            });
        }
    }

    private void classify(JsonNode entry) {
        String address = entry.path("address").asText();
        JsonNode change = entry.path("change");
        JsonNode drift = refreshed.get(address);
        Action action = Action.of(change.path("actions"));
        if (action == Action.CREATE && drift.path("after").isNull()) {
            undone.add(address);
        } else if (!List.of(Action.UPDATE, Action.REPLACE, Action.REPLACE_CREATING_FIRST)
                .contains(action)) {
            if (action != Action.NONE) {
                alsoChanged.add(address);
            }
            return;
        }
        String reason = entry.path("action_reason").asText("replace_because_cannot_update");
        if (entry.has("previous_address")
                || change.has("importing")
                || !reason.equals("replace_because_cannot_update")
                || mayBeSetByCode(address, drift.path("before"), change.path("after_unknown"))) {
            alsoChanged.add(address);
        }
        compare(
                address,
                drift.path("before"),
                change.path("before"),
                change.path("after"),
                change.path("after_unknown"));
    }

    /** The configuration does not show dynamic blocks, so what had blocks is taken to be set. */
    private boolean mayBeSetByCode(String address, JsonNode recorded, JsonNode unknown) {
        JsonNode block = block(address);
        return unknown.propertyStream()
                .filter(attribute -> Flags.any(attribute.getValue()))
                .anyMatch(attribute -> block.isMissingNode()
                        || !attribute.getValue().booleanValue()
                        || block.path("expressions").has(attribute.getKey())
                        || recorded.path(attribute.getKey()).path(0).isObject());
    }

    private JsonNode block(String address) {
        List<String> steps = steps(address);
        JsonNode module = configuration.path("root_module");
        int i = 0;
        for (; i + 2 < steps.size(); i += 2) {
            module = module.path("module_calls").path(steps.get(i + 1)).path("module");
        }
        String own = String.join(".", steps.subList(i, steps.size()));
        return module.path("resources")
                .valueStream()
                .filter(resource -> resource.path("address").asText().equals(own))
                .findFirst()
                .orElse(MissingNode.getInstance());
    }

    /** @param recorded the value in the state, before the refresh */
    private void compare(String address, JsonNode recorded, JsonNode real, JsonNode wanted, JsonNode unknown) {
        if (unknown.booleanValue()) {
            return;
        }
        List<JsonNode> all = List.of(recorded, real, wanted);
        if (all.stream().allMatch(value -> value.isObject() || value.isNull() || value.isMissingNode())) {
            all.stream()
                    .flatMap(JsonNode::propertyStream)
                    .map(Map.Entry::getKey)
                    .distinct()
                    .forEach(name -> compare(
                            address, recorded.path(name), real.path(name), wanted.path(name), unknown.path(name)));
        } else if (all.stream().allMatch(value -> value.isArray() && value.size() == real.size())) {
            for (int i = 0; i < real.size(); i++) {
                compare(address, recorded.path(i), real.path(i), wanted.path(i), unknown.path(i));
            }
        } else if (DriftAnalysis.differs(real, wanted) || real.isMissingNode()) {
            if (DriftAnalysis.differs(recorded, real) && DriftAnalysis.differs(real, wanted)) {
                undone.add(address);
            }
            if (DriftAnalysis.differs(recorded, wanted)) {
                alsoChanged.add(address);
            }
        }
    }
}
