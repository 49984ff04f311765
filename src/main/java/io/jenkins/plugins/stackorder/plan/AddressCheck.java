package io.jenkins.plugins.stackorder.plan;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.support.JsonFields;
import io.jenkins.plugins.stackorder.support.Words;
import io.jenkins.plugins.stackorder.support.diagnostic.Suggestions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Finds an address of {@code -replace} or {@code -target} that names nothing. The tool only warns of one, if that. */
@Restricted(NoExternalUse.class)
public final class AddressCheck {
    private static final int MAX_NAMES = 5;

    /** Those of the plan and of the state before it. */
    private final Map<String, ResourceAddress> known = new TreeMap<>();

    private final Map<String, Change> changes = new HashMap<>();
    private final UnaryOperator<String> shown;

    private AddressCheck(UnaryOperator<String> shown) {
        this.shown = shown;
    }

    /**
     * @param json the plan, as {@code show -json} prints it
     * @param shown gives an address of the plan as it may be shown, as its key can be a secret
     */
    public static Optional<String> problem(PlanOptions options, Path json, UnaryOperator<String> shown)
            throws IOException {
        if (!options.hasAddresses()) {
            return Optional.empty();
        }
        AddressCheck check = new AddressCheck(shown);
        JsonFields.readFile(json, "show -json", check::readField);
        return Stream.concat(
                        options.targets().stream().map(check::targetProblem),
                        options.replace().stream().map(check::replaceProblem))
                .flatMap(Optional::stream)
                .findFirst();
    }

    private void readField(String name, JsonParser parser) throws IOException {
        switch (name) {
            case "resource_changes" -> JsonFields.readArray(parser, this::addChange);
            case "resources" ->
                JsonFields.readArray(parser, entry -> add(entry.path("address").asText()));
            case "prior_state", "values", "root_module" -> JsonFields.readObject(parser, this::readField);
            case "child_modules" -> {
                while (!parser.currentToken().isScalarValue() && parser.nextToken() == JsonToken.START_OBJECT) {
                    JsonFields.readObject(parser, this::readField);
                }
            }
            default -> {}
        }
    }

    private void addChange(JsonNode entry) {
        Change change = Change.of(entry.path("address").asText(), entry, entry.path("change"));
        add(change.address());
        add(change.movedFrom());
        if (change.deposed().isEmpty()) {
            changes.put(change.address(), change);
        }
    }

    private void add(String address) {
        ResourceAddress.parse(address).ifPresent(parsed -> known.put(address, parsed));
    }

    private List<String> matching(Predicate<ResourceAddress> wanted) {
        return known.keySet().stream()
                .filter(address -> wanted.test(known.get(address)))
                .toList();
    }

    private Optional<String> targetProblem(String typed) {
        return matching(PlanOptions.requireAddress(typed)::contains).isEmpty()
                ? Optional.of("The target " + typed + " names nothing in this stack." + suggestion(typed))
                : Optional.empty();
    }

    private Optional<String> replaceProblem(String typed) {
        ResourceAddress address = PlanOptions.requireAddress(typed);
        List<String> same = matching(address::isSameAs);
        if (same.isEmpty()) {
            List<String> instances = matching(address::contains);
            return Optional.of(
                    instances.isEmpty()
                            ? "There is no " + typed + " to replace in this stack." + suggestion(typed)
                            : typed + " has instances, and only an instance can be replaced. Name one of "
                                    + list(instances) + ".");
        }
        Change change = changes.get(same.get(0));
        if (change == null) {
            return Optional.of(typed + " would not be replaced, as the plan leaves it out."
                    + " Target it as well, or if it has moved, give its new address.");
        }
        return Set.of(Action.CREATE, Action.REPLACE, Action.REPLACE_CREATING_FIRST)
                        .contains(change.action())
                ? Optional.empty()
                : Optional.of(typed + " would not be replaced, but " + change.actionDescription()
                        + ". Plan without replacing it.");
    }

    private String suggestion(String typed) {
        if (known.isEmpty()) {
            return " Plan the whole stack to see its addresses.";
        }
        return Suggestions.closest(typed, known.keySet())
                .map(close -> " Did you mean " + shown.apply(close) + "?")
                .orElseGet(() -> " It has " + list(known.keySet()) + ".");
    }

    private String list(Collection<String> addresses) {
        return Words.firstFew(addresses.stream().map(shown).toList(), MAX_NAMES);
    }
}
