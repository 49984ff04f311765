package io.jenkins.plugins.stackorder.plan;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.JsonFields;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** A saved plan, as {@code show -json} prints it. */
@Restricted(NoExternalUse.class)
public final class PlanJson {
    private final List<Change> resources = new ArrayList<>();
    private final List<String> drifted = new ArrayList<>();
    private final List<Differ.Entry> entries = new ArrayList<>();
    private JsonNode outputChanges = MissingNode.getInstance();
    private JsonNode plannedOutputs = MissingNode.getInstance();
    private JsonNode priorOutputs = MissingNode.getInstance();
    private String toolVersion = "";
    private JsonNode checks = MissingNode.getInstance();
    private boolean recognised;
    private boolean incomplete;
    private Placeholders placeholders = Placeholders.NONE;

    private PlanJson() {}

    public static PlanJson read(Path file) throws IOException {
        PlanJson plan = new PlanJson();
        JsonFields.readFile(file, "show -json", plan::readField);
        if (!plan.recognised) {
            throw new DiagnosticException(
                    "\"show -json\" printed a plan format other than version 1. Upgrade Stackorder, or use an older version of the tool.");
        }
        return plan;
    }

    private void readField(String name, JsonParser parser) throws IOException {
        switch (name) {
            case "format_version" -> recognised = parser.getText().startsWith("1.");
            case "terraform_version" -> toolVersion = parser.getText();
            case "resource_changes" ->
                JsonFields.readArray(parser, entry -> {
                    if (isManaged(entry)) {
                        add(Change.of(entry.path("address").asText(), entry, entry.path("change")), entry);
                    }
                });
            case "action_invocations" -> JsonFields.readArray(parser, entry -> add(Change.invocation(entry), entry));
            case "resource_drift" ->
                JsonFields.readArray(parser, entry -> {
                    if (OutOfBandChanges.differ(entry.at("/change/before"), entry.at("/change/after"))) {
                        drifted.add(entry.path("address").asText());
                    }
                });
            case "complete" -> incomplete = parser.currentToken() == JsonToken.VALUE_FALSE;
            case "checks" -> checks = parser.readValueAsTree();
            case "output_changes" -> outputChanges = parser.readValueAsTree();
            case "planned_values" -> plannedOutputs = outputsOf(parser);
            case "prior_state" ->
                JsonFields.readObject(parser, (inner, values) -> {
                    if (inner.equals("values")) {
                        priorOutputs = outputsOf(values);
                    }
                });
            default -> {}
        }
    }

    /** Reading data and opening an ephemeral resource change nothing. Any other mode may. */
    static boolean isManaged(JsonNode entry) {
        return !List.of("data", "ephemeral").contains(entry.path("mode").asText());
    }

    private void add(Change change, JsonNode entry) {
        resources.add(change);
        if (change.hasEffect() || Flags.any(change.sensitive())) {
            entries.add(new Differ.Entry(change, entry, entry.path("change")));
        }
    }

    /** @param withValues false to give addresses and actions alone */
    public Diff diff(PlanSecrets secrets, boolean withValues) {
        Stream<Differ.Entry> outputs = changes().outputs().stream()
                .map(output ->
                        new Differ.Entry(output, MissingNode.getInstance(), outputChanges.path(output.address())));
        return Differ.of(Stream.concat(entries.stream(), outputs).toList(), secrets, withValues);
    }

    private static JsonNode outputsOf(JsonParser values) throws IOException {
        ObjectNode outputs = JsonNodeFactory.instance.objectNode();
        JsonFields.readObject(values, (name, parser) -> {
            if (name.equals("outputs")) {
                JsonFields.readObject(parser, (output, value) -> outputs.set(output, value.readValueAsTree()));
            }
        });
        return outputs;
    }

    public PlanJson withPlaceholders(Placeholders values) {
        placeholders = values;
        resources.replaceAll(values::markUnknown);
        return this;
    }

    /** Whether the plan says {@code "complete": false}. OpenTofu, and Terraform before 1.8, do not write that field. */
    public boolean isIncomplete() {
        return incomplete;
    }

    /** The resources that the refresh found changed or gone. Their keys are not redacted. */
    public List<String> drifted() {
        return drifted;
    }

    public JsonNode checks() {
        return checks;
    }

    public String toolVersion() {
        return toolVersion;
    }

    public Changes changes() {
        return new Changes(
                resources,
                outputChanges
                        .propertyStream()
                        .map(output -> Change.of(output.getKey(), MissingNode.getInstance(), output.getValue()))
                        .map(placeholders::markUnknown)
                        .toList());
    }

    /**
     * The changed outputs that are sensitive or absent both before and after, so that a reader without sensitive
     * outputs sees no change.
     */
    public List<String> sensitiveOutputs(Path savedPlan) throws IOException {
        List<String> names = new ArrayList<>(changes().changedOutputs());
        names.removeIf(name -> isNonSensitive(plannedOutputs, name));
        if (names.isEmpty() || !SavedPlanFile.isZip(savedPlan)) {
            return List.of();
        }
        // The JSON's prior state already has the new marks. The state that the plan began from is in the saved plan.
        try (ZipFile plan = new ZipFile(savedPlan.toFile())) {
            ZipEntry state = plan.getEntry("tfstate-prev");
            if (state == null) {
                return List.of();
            }
            try (JsonParser parser = Json.MAPPER.createParser(plan.getInputStream(state))) {
                parser.nextToken();
                JsonNode before = outputsOf(parser);
                return names.stream()
                        .filter(name -> !isNonSensitive(before, name))
                        .toList();
            }
        }
    }

    private static boolean isNonSensitive(JsonNode outputs, String name) {
        return outputs.has(name) && !outputs.path(name).path("sensitive").asBoolean();
    }

    /** Whether the plan only creates or imports, as it does when the stack has no state yet. */
    public boolean hasNoPriorState() {
        Changes changes = changes();
        return !changes.withoutNoOps().equals(Changes.NONE)
                && resources.stream()
                        .allMatch(change -> change.action() == Action.CREATE
                                || change.action() == Action.INVOKE
                                || !change.importing().isEmpty())
                && outputChanges.valueStream().noneMatch(output -> output.hasNonNull("before"));
    }

    public Outputs outputs(List<String> inheritedSecrets) {
        Map<String, Outputs.Output> values = new TreeMap<>();
        List<JsonNode> formerSecrets = new ArrayList<>();
        for (Change change : changes().outputs()) {
            String name = change.address();
            if (Flags.any(outputChanges.path(name).path("before_sensitive"))) {
                formerSecrets.add(outputChanges.path(name).path("before"));
            }
            JsonNode type = plannedOutputs.path(name).has("type")
                    ? plannedOutputs.path(name).get("type")
                    : priorOutputs.path(name).path("type");
            Outputs.Output output = new Outputs.Output(
                    change.after(),
                    type.isMissingNode() ? NullNode.getInstance() : type,
                    change.unknown(),
                    Flags.any(change.sensitive()));
            // A state holds no output that is null.
            if (!output.whollyKnown() || !output.value().isNull()) {
                values.put(name, output);
            }
        }
        // A targeted plan says nothing of the outputs that it leaves as they are.
        priorOutputs.forEachEntry((name, prior) -> {
            if (!outputChanges.has(name) && prior.hasNonNull("value")) {
                values.put(
                        name,
                        new Outputs.Output(
                                prior.get("value"),
                                prior.has("type") ? prior.get("type") : NullNode.getInstance(),
                                BooleanNode.FALSE,
                                prior.path("sensitive").asBoolean()));
            }
        });
        return Outputs.of(values, formerSecrets, inheritedSecrets);
    }
}
