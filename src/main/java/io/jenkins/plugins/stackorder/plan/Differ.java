package io.jenkins.plugins.stackorder.plan;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.support.Excerpt;
import io.jenkins.plugins.stackorder.support.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes the {@link Diff} of a plan. */
final class Differ {

    private static final List<String> ORDER =
            List.of("unknown", "destroy", "replace", "forget", "update", "create", "invoke", "import", "move");
    private static final int RESOURCE_LINES = 200;
    private static final int PLAN_CHARACTERS = 4 * 1024 * 1024;
    private static final int VALUE_BYTES = 4 * 1024;
    private static final int MAX_DEPTH = 32;

    /** A provider may copy a sensitive value to an attribute that it does not mark. */
    private final Set<JsonNode> sensitive = new HashSet<>();

    private final PlanSecrets secrets;
    private final Redactor redactor;
    private final Redactor sensitiveCopyRedactor;
    private final boolean withValues;
    private int budget = PLAN_CHARACTERS;

    /** @param owner the entry of {@code resource_changes}, or nothing for an output */
    record Entry(Change change, JsonNode owner, JsonNode detail) {
        String action() {
            return switch (change.action()) {
                case CREATE -> "create";
                case UPDATE -> "update";
                case REPLACE, REPLACE_CREATING_FIRST -> "replace";
                case DELETE -> "destroy";
                case FORGET -> "forget";
                case INVOKE -> "invoke";
                case UNKNOWN -> "unknown";
                case NONE -> change.importing().isEmpty() ? "move" : "import";
            };
        }

        Side before() {
            return new Side(detail.path("before"), BooleanNode.FALSE, detail.path("before_sensitive"));
        }

        Side after() {
            return new Side(change.after(), change.unknown(), change.sensitive());
        }
    }

    record Side(JsonNode value, JsonNode unknown, JsonNode sensitive) {
        static final Side ABSENT = plain(MissingNode.getInstance());

        static Side plain(JsonNode value) {
            return new Side(value, BooleanNode.FALSE, BooleanNode.FALSE);
        }

        boolean isAbsent() {
            return (value.isNull() || value.isMissingNode()) && !unknown.booleanValue();
        }

        Side child(String name) {
            return new Side(value.path(name), unknown.path(name), sensitive.path(name));
        }

        List<Side> members() {
            return IntStream.range(0, value.size())
                    .mapToObj(i -> new Side(value.get(i), unknown.path(i), sensitive.path(i)))
                    .toList();
        }

        boolean isSameAs(Side other) {
            return (isAbsent() && other.isAbsent())
                    || (value.equals(other.value) && !Flags.any(unknown) && !Flags.any(other.unknown));
        }
    }

    private Differ(List<Entry> entries, PlanSecrets secrets, boolean withValues) {
        this.secrets = secrets;
        this.redactor = secrets.redactor();
        this.withValues = withValues;
        for (Entry entry : entries) {
            collectSensitive(entry.before().value(), entry.before().sensitive());
            collectSensitive(entry.after().value(), entry.after().sensitive());
        }
        this.sensitiveCopyRedactor = new Redactor(sensitive.stream()
                .filter(JsonNode::isTextual)
                .map(JsonNode::asText)
                .toList());
    }

    /** @param withValues false to give addresses and actions alone */
    static Diff of(List<Entry> entries, PlanSecrets secrets, boolean withValues) {
        Differ differ = new Differ(entries, secrets, withValues);
        return new Diff(entries.stream()
                .filter(entry -> entry.change().hasEffect())
                .sorted(Comparator.comparing((Entry entry) -> entry.owner().isMissingNode())
                        .thenComparing(entry -> ORDER.indexOf(entry.action()))
                        .thenComparing(entry -> entry.change().address()))
                .map(differ::resource)
                .toList());
    }

    private void collectSensitive(JsonNode value, JsonNode flags) {
        if (flags.booleanValue()) {
            if (!value.isEmpty() || value.asText().length() > 0 && !value.isBoolean() && !value.isNull()) {
                sensitive.add(value);
            }
            value.forEach(child -> collectSensitive(child, flags));
        } else if (flags.isArray()) {
            IntStream.range(0, flags.size()).forEach(i -> collectSensitive(value.path(i), flags.get(i)));
        } else {
            flags.properties().forEach(flag -> collectSensitive(value.path(flag.getKey()), flag.getValue()));
        }
    }

    private Diff.Resource resource(Entry entry) {
        boolean output = entry.owner().isMissingNode();
        Lines lines = new Lines(entry.detail().path("replace_paths"));
        if (withValues && entry.change().action() != Action.FORGET) {
            lines.compare(output ? "value" : "", entry.before(), entry.after(), 0);
        }
        lines.found.sort(Comparator.comparing(line -> !line.forces()));
        return new Diff.Resource(
                redactor.redact((output ? "output." : "") + entry.change().identity()),
                entry.action(),
                redactor.redact(note(entry)),
                lines.found,
                lines.omitted);
    }

    private static String note(Entry entry) {
        Change change = entry.change();
        String reason =
                switch (entry.owner().path("action_reason").asText()) {
                    case "replace_because_tainted" -> "it is tainted";
                    case "replace_by_request" -> "its replacement was asked for";
                    case "replace_by_triggers" -> "replace_triggered_by names a change";
                    case "delete_because_no_resource_config" -> "it is no longer in the code";
                    case "delete_because_no_module" -> "its module is no longer in the code";
                    case "delete_because_count_index" -> "its index is beyond count";
                    case "delete_because_each_key" -> "its key is no longer in for_each";
                    case "delete_because_wrong_repetition" -> "count or for_each was added or removed";
                    default -> "";
                };
        return Stream.of(
                        change.action() == Action.UNKNOWN ? Action.describeUnknown(change.toolActions()) : "",
                        reason,
                        change.forgets() && change.action() != Action.FORGET
                                ? "the old one is forgotten, not destroyed"
                                : "",
                        change.action() == Action.REPLACE_CREATING_FIRST ? "the new one is created first" : "",
                        change.movedFrom().isEmpty() ? "" : "moved from " + change.movedFrom(),
                        change.importing().isEmpty() || change.action() == Action.NONE ? "" : "imported")
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("; "));
    }

    private static String childPath(String path, String name) {
        if (name.matches("[A-Za-z_][\\w-]*")) {
            return path.isEmpty() ? name : path + "." + name;
        }
        return path + "[" + TextNode.valueOf(name) + "]";
    }

    /** The attributes of one resource that differ. */
    private final class Lines {
        private final List<Diff.Line> found = new ArrayList<>();
        private final List<String> forcingPaths = new ArrayList<>();
        private int omitted;

        Lines(JsonNode replacePaths) {
            for (JsonNode steps : replacePaths) {
                String path = "";
                for (JsonNode step : steps) {
                    path = step.isNumber() ? path + "[" + step + "]" : childPath(path, step.asText());
                }
                forcingPaths.add(path);
            }
        }

        void compare(String path, Side before, Side after, int depth) {
            if (before.isSameAs(after)) {
                return;
            }
            if (isHidden(before) || isHidden(after) || depth > MAX_DEPTH) {
                add(path, before, after, true);
            } else if (after.unknown().booleanValue()) {
                add(path, before, after, holdsHidden(before));
            } else if (bothAreOfKind(before, after, JsonNode::isObject)) {
                Stream.of(before.value(), after.value(), after.unknown())
                        .flatMap(JsonNode::propertyStream)
                        .map(Map.Entry::getKey)
                        .distinct()
                        .sorted()
                        .forEach(name ->
                                compare(childPath(path, name), before.child(name), after.child(name), depth + 1));
            } else if (bothAreOfKind(before, after, JsonNode::isArray)) {
                compareElements(path, before, after, depth);
            } else if (bothAreOfKind(decoded(before), decoded(after), JsonNode::isObject)
                    && !decoded(before).isSameAs(decoded(after))) {
                compare(path, decoded(before), decoded(after), depth + 1);
            } else {
                add(path, before, after, holdsHidden(before) || holdsHidden(after));
            }
        }

        /** A member that only moves is no change of its own, as the JSON does not tell sets from lists. */
        private void compareElements(String path, Side before, Side after, int depth) {
            List<Side> old = before.members();
            List<Side> now = after.members();
            List<Integer> removed = unmatched(old, now);
            List<Integer> added = unmatched(now, old);
            if (removed.isEmpty() && added.isEmpty() && !old.isEmpty()) {
                addLine(path, () -> Diff.FORMER_ORDER, () -> "(another order)");
            }
            for (int i = 0; i < Math.max(removed.size(), added.size()); i++) {
                compare(
                        path + "[" + (i < added.size() ? added.get(i) : removed.get(i)) + "]",
                        i < removed.size() ? old.get(removed.get(i)) : Side.ABSENT,
                        i < added.size() ? now.get(added.get(i)) : Side.ABSENT,
                        depth + 1);
            }
        }

        private void add(String path, Side before, Side after, boolean hidden) {
            // What a secret replaces is most often its own former value.
            addLine(
                    path,
                    () -> text(
                            path,
                            before,
                            hidden || redactor.containsSecret(after.value().toString())),
                    () -> text(path, after, hidden));
        }

        private void addLine(String path, Supplier<String> before, Supplier<String> after) {
            boolean forces = forcingPaths.stream()
                    .anyMatch(cause ->
                            path.equals(cause) || path.startsWith(cause + ".") || path.startsWith(cause + "["));
            if (budget <= 0 || found.size() >= (forces ? 2 * RESOURCE_LINES : RESOURCE_LINES)) {
                omitted++;
                return;
            }
            String old = before.get();
            String now = after.get();
            // Any other value is shown as JSON, which has no line ends.
            List<Diff.Edit> edits = old.contains("\n") && now.contains("\n")
                    ? LineDiff.of(old, now).stream()
                            .map(edit -> new Diff.Edit(edit.kind(), cut(edit.text())))
                            .toList()
                    : List.of();
            Diff.Line line = new Diff.Line(redact(path), cut(old), cut(now), forces, edits);
            budget -= 64
                    + line.path().length()
                    + line.before().length()
                    + line.after().length()
                    + edits.stream().mapToInt(edit -> 32 + edit.text().length()).sum();
            found.add(line);
        }
    }

    private static List<Integer> unmatched(List<Side> members, List<Side> others) {
        Map<JsonNode, Integer> free = new HashMap<>();
        others.stream()
                .filter(other -> !Flags.any(other.unknown()))
                .forEach(other -> free.merge(other.value(), 1, Integer::sum));
        List<Integer> left = new ArrayList<>();
        for (int i = 0; i < members.size(); i++) {
            if (Flags.any(members.get(i).unknown()) || free.merge(members.get(i).value(), -1, Integer::sum) < 0) {
                left.add(i);
            }
        }
        return left;
    }

    private static boolean bothAreOfKind(Side before, Side after, Predicate<JsonNode> kind) {
        return (before.isAbsent() || kind.test(before.value())) && (after.isAbsent() || kind.test(after.value()));
    }

    /** Policies and their like are JSON in a string. A secret could be cut apart by decoding, so one with any stays whole. */
    private Side decoded(Side side) {
        String text = side.value().asText();
        if (!side.value().isTextual()
                || !text.stripLeading().startsWith("{")
                || !redact(text).equals(text)) {
            return side;
        }
        try {
            return Side.plain(Json.STRICT.readTree(text));
        } catch (JsonProcessingException e) {
            return side;
        }
    }

    private boolean isHidden(Side side) {
        return side.sensitive().booleanValue() || sensitive.contains(side.value()) || secrets.hides(side.value());
    }

    private boolean holdsHidden(Side side) {
        return Flags.any(side.sensitive())
                || isHidden(side)
                || side.value().valueStream().anyMatch(child -> holdsHidden(Side.plain(child)));
    }

    private String text(String path, Side side, boolean hidden) {
        if (side.isAbsent() || side.unknown().booleanValue()) {
            return side.isAbsent() ? "" : Diff.UNKNOWN;
        }
        if (hidden) {
            return Diff.HIDDEN;
        }
        JsonNode value = redactStrings(side.value());
        // The redactor knows a password by the name before it.
        String name = path.replaceAll("\\[\\d+]|\"]$", "").replaceAll("(?s).*[^\\w]", "") + " = ";
        String named = redact(name + value);
        String text = named.startsWith(name) ? named.substring(name.length()) : Diff.HIDDEN;
        boolean block = value.asText().contains("\n") && text.contains("\\n");
        return block ? value.asText() : text;
    }

    private static String cut(String redacted) {
        return Excerpt.of(redacted, VALUE_BYTES).text();
    }

    /** Strings are redacted before they are quoted, as an escaped quote hides a secret's shape. */
    private JsonNode redactStrings(JsonNode value) {
        if (value.isArray()) {
            return Json.MAPPER
                    .createArrayNode()
                    .addAll(value.valueStream().map(this::redactStrings).toList());
        }
        if (value.isObject()) {
            ObjectNode object = Json.MAPPER.createObjectNode();
            value.properties().forEach(field -> object.set(field.getKey(), redactStrings(field.getValue())));
            return object;
        }
        return value.isTextual() ? TextNode.valueOf(redact(value.asText())) : value;
    }

    private String redact(String text) {
        return sensitive.isEmpty() ? redactor.redact(text) : sensitiveCopyRedactor.redact(redactor.redact(text));
    }
}
