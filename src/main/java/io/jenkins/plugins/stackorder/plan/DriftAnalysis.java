package io.jenkins.plugins.stackorder.plan;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.support.JsonFields;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Splits the changes of a drift check into those made outside Terraform and those of code that was never applied,
 * attribute by attribute. A value that is unknown until the apply only follows from another change, and is ignored.
 *
 * @param outside the resources whose refresh found a difference that the plan undoes or passes on
 * @param unapplied the resources and outputs that would change even without such a difference
 */
@Restricted(NoExternalUse.class)
public record DriftAnalysis(List<String> outside, List<String> unapplied) {
    public static DriftAnalysis read(Path planJson) throws IOException {
        Classifier classifier = new Classifier();
        JsonFields.readFile(planJson, "show -json", classifier::readField);
        return classifier.classify();
    }

    /** The key in an address can be a secret. */
    public DriftAnalysis redacted(Redactor redactor) {
        return new DriftAnalysis(
                outside.stream().map(redactor::redactKeys).toList(),
                unapplied.stream().map(redactor::redactKeys).toList());
    }

    /** Counts every change as unapplied, for a tool that does not report what its refresh found. */
    public static DriftAnalysis fromSummary(Summary summary) {
        return new DriftAnalysis(
                List.of(),
                summary.items().stream()
                        .map(Summary.Item::address)
                        .distinct()
                        .sorted()
                        .toList());
    }

    private static final class Classifier {
        private final Map<String, JsonNode> refreshed = new HashMap<>();
        private final List<JsonNode> planned = new ArrayList<>();
        private final List<JsonNode> relevant = new ArrayList<>();
        private final SortedSet<String> outside = new TreeSet<>();
        private final SortedSet<String> unapplied = new TreeSet<>();
        private final SortedSet<String> indirectChanges = new TreeSet<>();

        void readField(String name, JsonParser parser) throws IOException {
            switch (name) {
                case "resource_drift" ->
                    JsonFields.readArray(
                            parser, entry -> refreshed.put(entry.path("address").asText(), entry.path("change")));
                case "resource_changes" ->
                    JsonFields.readArray(parser, entry -> {
                        if (PlanJson.isManaged(entry)
                                && Change.of("", entry, entry.path("change")).hasEffect()) {
                            planned.add(entry);
                        }
                    });
                case "relevant_attributes" -> JsonFields.readArray(parser, relevant::add);
                case "output_changes" ->
                    parser.<JsonNode>readValueAsTree().properties().stream()
                            .filter(output -> Action.of(output.getValue().path("actions")) != Action.NONE)
                            .forEach(output -> indirectChanges.add("output." + output.getKey()));
                default -> {}
            }
        }

        DriftAnalysis classify() {
            planned.forEach(this::classifyResource);
            for (JsonNode use : relevant) {
                JsonNode drift = refreshed.get(use.path("resource").asText());
                if (drift != null
                        && !use.path("attribute").isEmpty()
                        && differs(at(drift.path("before"), use), at(drift.path("after"), use))) {
                    outside.add(use.path("resource").asText());
                }
            }
            if (outside.isEmpty()) {
                unapplied.addAll(indirectChanges);
            }
            return new DriftAnalysis(List.copyOf(outside), List.copyOf(unapplied));
        }

        private static JsonNode at(JsonNode values, JsonNode use) {
            JsonNode value = values;
            for (JsonNode step : use.path("attribute")) {
                value = step.isNumber() ? value.path(step.asInt()) : value.path(step.asText());
            }
            return value;
        }

        private void classifyResource(JsonNode entry) {
            String address = entry.path("address").asText();
            JsonNode change = entry.path("change");
            JsonNode drift = refreshed.getOrDefault(address, MissingNode.getInstance());
            Action action = Action.of(change.path("actions"));
            if (action == Action.CREATE && drift.path("after").isNull()) {
                outside.add(address);
            } else if (List.of(Action.UPDATE, Action.REPLACE, Action.REPLACE_CREATING_FIRST)
                            .contains(action)
                    && !entry.path("action_reason").asText().equals("replace_because_tainted")) {
                JsonNode recorded = drift.isMissingNode() ? change.path("before") : drift.path("before");
                compare(address, recorded, change.path("before"), change.path("after"), change.path("after_unknown"));
                indirectChanges.add(address);
            } else {
                unapplied.add(address);
            }
        }

        /** @param recorded the value in the state, before the refresh */
        private void compare(String address, JsonNode recorded, JsonNode real, JsonNode wanted, JsonNode unknown) {
            if (unknown.booleanValue() || !differs(real, wanted)) {
                return;
            }
            if (Stream.of(recorded, real, wanted)
                    .noneMatch(value -> value.isArray() || (value.isValueNode() && !value.isNull()))) {
                Stream.of(real, wanted)
                        .flatMap(JsonNode::propertyStream)
                        .map(Map.Entry::getKey)
                        .distinct()
                        .forEach(name -> compare(
                                address, recorded.path(name), real.path(name), wanted.path(name), unknown.path(name)));
            } else if (real.isArray()
                    && wanted.isArray()
                    && real.size() == wanted.size()
                    && recorded.size() == real.size()) {
                IntStream.range(0, real.size())
                        .forEach(
                                i -> compare(address, recorded.path(i), real.path(i), wanted.path(i), unknown.path(i)));
            } else {
                boolean changedOutside = differs(recorded, real);
                if (changedOutside) {
                    outside.add(address);
                }
                if (!changedOutside || (differs(recorded, wanted) && !Flags.any(unknown))) {
                    unapplied.add(address);
                }
            }
        }
    }

    /** Providers turn null into an empty value and back when they refresh. */
    static boolean differs(JsonNode a, JsonNode b) {
        return !a.equals(b) && !(isNothing(a) && isNothing(b));
    }

    private static boolean isNothing(JsonNode value) {
        return value.isNull()
                || value.isMissingNode()
                || (value.isContainerNode() ? value.isEmpty() : value.asText().isEmpty());
    }
}
