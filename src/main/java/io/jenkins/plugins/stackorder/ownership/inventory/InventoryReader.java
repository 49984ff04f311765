package io.jenkins.plugins.stackorder.ownership.inventory;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.graph.LearntEdges;
import io.jenkins.plugins.stackorder.plan.PlanContext;
import io.jenkins.plugins.stackorder.support.JsonFields;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Reads one plan or one state into an inventory with plain digests, a resource at a time. */
@Restricted(NoExternalUse.class)
public final class InventoryReader {
    private final UnaryOperator<String> shown;
    private final ReadStates readStates;
    private final PlanScopes scopes = new PlanScopes();
    private final Map<String, ManagedObject> objects = new TreeMap<>();
    private final Map<String, List<ObjectUse>> uses = new TreeMap<>();
    private final Map<String, LearntEdges.FoundState> states = new TreeMap<>();
    private final List<Inventory.Change> changes = new ArrayList<>();
    private final Set<String> dataSources = new HashSet<>();
    private final Set<String> deferred = new TreeSet<>();
    private final Set<String> imported = new HashSet<>();

    public interface ContextSource {
        PlanContext read() throws IOException;
    }

    /** @param shown gives an address as it may be shown, as its key can be a secret */
    public InventoryReader(UnaryOperator<String> shown, ReadStates readStates) {
        this.shown = shown;
        this.readStates = readStates;
    }

    /**
     * @param file as {@code show -json} prints a plan
     * @param login what, besides its own settings, decides whom a provider logs in as
     */
    public Inventory readPlan(Path file, ContextSource context, String login) throws IOException {
        JsonFields.readFile(file, "show -json", (name, parser) -> {
            switch (name) {
                case "variables" -> scopes.readVariables(parser);
                case "configuration" -> scopes.readConfiguration(parser);
                case "resource_changes" -> JsonFields.readArray(parser, this::addChange);
                case "prior_state" -> JsonFields.readObject(parser, this::readPriorState);
                default -> {}
            }
        });
        // The prior state already has what is to be imported, and can still have data sources that are not read.
        Stream.of(
                        imported,
                        deferred,
                        dataSources.stream()
                                .filter(address -> !scopes.isConfigured(address))
                                .toList())
                .flatMap(Collection::stream)
                .forEach(address -> {
                    objects.remove(address);
                    uses.remove(address);
                    states.remove(address);
                });
        changes.replaceAll(change -> change.action() == Inventory.Action.CREATE
                ? new Inventory.Change(
                        change.action(),
                        change.object()
                                .withNewParents(scopes.arguments(change.object().address())))
                : change);
        return inventory(scopes.hasRealObjects() ? scopes.byBlock(context.read(), login) : Map.of());
    }

    /** @param file as {@code state pull} prints it */
    public Inventory readState(Path file) throws IOException {
        if (Files.size(file) > 1) {
            JsonFields.readFile(file, "state pull", (name, parser) -> {
                if (name.equals("resources")) {
                    JsonFields.readArray(parser, this::addStateResource);
                }
            });
        }
        return inventory(Map.of());
    }

    private void addStateResource(JsonNode resource) {
        String module = resource.path("module").asText();
        String block = (module.isEmpty() ? "" : module + ".") + (isData(resource) ? "data." : "")
                + resource.path("type").asText() + "." + resource.path("name").asText();
        for (JsonNode instance : resource.path("instances")) {
            if (!instance.has("deposed")) {
                add(
                        block + (instance.has("index_key") ? "[" + instance.get("index_key") + "]" : ""),
                        resource,
                        instance.path("attributes"));
            }
        }
    }

    private void readPriorState(String name, JsonParser parser) throws IOException {
        switch (name) {
            case "values", "root_module" -> JsonFields.readObject(parser, this::readPriorState);
            case "resources" ->
                JsonFields.readArray(parser, resource -> {
                    if (!resource.has("deposed_key")) {
                        add(resource.path("address").asText(), resource, resource.path("values"));
                    }
                });
            case "child_modules" -> {
                while (!parser.currentToken().isScalarValue() && parser.nextToken() == JsonToken.START_OBJECT) {
                    JsonFields.readObject(parser, this::readPriorState);
                }
            }
            default -> {}
        }
    }

    private void add(String address, JsonNode resource, JsonNode attributes) {
        ResourceValues values = values(address, resource, attributes);
        if (!isData(resource)) {
            values.existing().ifPresent(object -> objects.put(address, object));
            uses.put(address, values.held());
            scopes.addAccount(address, values.scope().account());
            return;
        }
        dataSources.add(address);
        List<String> read = readStates.digests(values.type(), attributes);
        if (read.isEmpty()) {
            uses.put(address, values.lookUp().stream().toList());
        } else {
            states.put(address, new LearntEdges.FoundState(values.address(), read));
        }
        if (values.type().equals("aws_caller_identity")) {
            scopes.addAccount(
                    address, ResourceIds.account(attributes.path("account_id").asText("")));
        }
    }

    private void addChange(JsonNode entry) {
        String address = entry.path("address").asText();
        JsonNode change = entry.path("change");
        Set<String> actions =
                change.path("actions").valueStream().map(JsonNode::asText).collect(Collectors.toSet());
        if (isData(entry) && actions.contains("read")) {
            deferred.add(address);
        }
        if (!entry.path("mode").asText().equals("managed")) {
            return;
        }
        Optional<ManagedObject> before =
                values(address, entry, change.path("before")).existing();
        if (change.has("importing")) {
            imported.add(address);
            addChange(Inventory.Action.IMPORT, before);
        } else if (actions.contains("forget") && !entry.has("deposed")) {
            before.ifPresent(object -> objects.put(address, object));
            addChange(Inventory.Action.FORGET, before);
        }
        if (actions.contains("delete")) {
            addChange(actions.contains("create") ? Inventory.Action.REPLACE : Inventory.Action.DESTROY, before);
        }
        if (actions.contains("create")) {
            addChange(
                    Inventory.Action.CREATE,
                    values(address, entry, change.path("after"))
                            .planned()
                            .filter(planned -> before.filter(old -> old.arguments()
                                                    .isEmpty()
                                            ? (!old.name().isEmpty()
                                                            && old.name().equals(planned.name()))
                                                    || !Collections.disjoint(old.ids(), planned.ids())
                                            : planned.arguments()
                                                    .entrySet()
                                                    .containsAll(old.arguments().entrySet()))
                                    .isEmpty()));
        }
    }

    private void addChange(Inventory.Action action, Optional<ManagedObject> object) {
        object.ifPresent(found -> changes.add(new Inventory.Change(action, found)));
    }

    private ResourceValues values(String address, JsonNode resource, JsonNode attributes) {
        return new ResourceValues(shown.apply(address), resource.path("type").asText(), attributes);
    }

    private static boolean isData(JsonNode resource) {
        return resource.path("mode").asText().equals("data");
    }

    private Inventory inventory(Map<String, ProviderScope> byBlock) {
        // An id that two resources of one stack share is a constant of their type.
        Function<ManagedObject, List<Object>> identity = object -> List.of(
                object.type(),
                object.ids(),
                object.name(),
                object.scope().or(byBlock.getOrDefault(Inventory.blockOf(object.address()), ProviderScope.UNKNOWN)));
        Map<List<Object>, Long> counts =
                objects.values().stream().collect(Collectors.groupingBy(identity, Collectors.counting()));
        Predicate<ManagedObject> identified = object -> !object.ids().isEmpty()
                || !object.arguments().isEmpty()
                || counts.getOrDefault(identity.apply(object), 0L) < 2;
        Set<String> own = new HashSet<>();
        for (ManagedObject object : objects.values()) {
            own.addAll(object.ids());
            own.add(ResourceIds.kind(object.type()) + object.name());
        }
        return new Inventory(
                objects.values().stream().filter(identified).toList(),
                uses.values().stream()
                        .flatMap(List::stream)
                        .flatMap(use -> ofOthers(use, own).stream())
                        .toList(),
                List.copyOf(states.values()),
                changes.stream()
                        .filter(change -> identified.test(change.object()))
                        .toList(),
                deferred.stream().map(shown).toList(),
                byBlock);
    }

    /** Most of the ids that a stack holds are those of its own objects. */
    private static Optional<ObjectUse> ofOthers(ObjectUse use, Set<String> own) {
        if (use.kind() == ObjectUse.Kind.LOOKS_UP) {
            return Optional.of(use);
        }
        List<String> ids = use.ids().stream().filter(id -> !own.contains(id)).toList();
        return ids.isEmpty() && (use.name().isEmpty() || own.contains(use.type() + use.name()))
                ? Optional.empty()
                : Optional.of(new ObjectUse(use.address(), use.kind(), use.type(), ids, use.name(), use.scope()));
    }
}
