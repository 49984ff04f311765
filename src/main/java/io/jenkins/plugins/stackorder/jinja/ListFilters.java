package io.jenkins.plugins.stackorder.jinja;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Jinja's filters of lists and maps. */
final class ListFilters {
    private ListFilters() {}

    static void addTo(Builtins table) {
        table.add("length|count()", (value, call) -> IntNode.valueOf(Values.length(value)));
        table.add(
                "items()",
                (value, call) ->
                        Special.isUndefined(value) ? Values.NODES.arrayNode() : Values.pairs(value, call.budget()));
        table.add(
                "dictsort(case_sensitive by reverse)",
                (value, call) -> sorted(
                        Values.items(Values.pairs(value, call.budget()), call.budget()),
                        pair -> folded(pair.get(call.text("by", "key").equals("key") ? 0 : 1), call),
                        call));
        table.add(
                "reverse()",
                (value, call) -> Members.slice(
                        value.isObject() ? Values.list(Values.items(value, call.budget())) : value,
                        List.of(NullNode.getInstance(), NullNode.getInstance(), IntNode.valueOf(-1)),
                        call.budget()));
        BiConsumer<String, BiFunction<List<JsonNode>, Call, JsonNode>> lists = (signature, body) ->
                table.add(signature, (value, call) -> body.apply(Values.items(value, call.budget()), call));
        lists.accept("list()", (items, call) -> Values.list(items));
        lists.accept("first()", (items, call) -> items.isEmpty() ? nothing() : items.get(0));
        lists.accept("last()", (items, call) -> items.isEmpty() ? nothing() : items.get(items.size() - 1));
        lists.accept(
                "min(case_sensitive attribute)",
                (items, call) -> items.stream().min(order(call)).orElseGet(ListFilters::nothing));
        lists.accept(
                "max(case_sensitive attribute)",
                (items, call) -> items.stream().max(order(call)).orElseGet(ListFilters::nothing));
        lists.accept(
                "join(d attribute)",
                (items, call) -> TextNode.valueOf(TextMethods.join(
                        items.stream().map(item -> part(item, call)).toList(), call.text("d", ""), call.budget())));
        lists.accept(
                "sum(attribute start)",
                (items, call) -> items.stream()
                        .map(item -> part(item, call))
                        .reduce(
                                call.value("start", IntNode.valueOf(0)),
                                (a, b) -> Operators.apply("+", a, b, call.budget())));
        lists.accept(
                "sort(reverse case_sensitive attribute)",
                (items, call) -> sorted(items, item -> sortKey(item, call), call));
        lists.accept("unique(case_sensitive attribute)", (items, call) -> {
            Set<String> seen = new HashSet<>();
            items.removeIf(item -> !seen.add(Printer.literal(folded(part(item, call), call), call.budget())));
            return Values.list(items);
        });
        lists.accept("map(*)", ListFilters::map);
        lists.accept("select(*)", (items, call) -> select(items, call, false, true));
        lists.accept("reject(*)", (items, call) -> select(items, call, false, false));
        lists.accept("selectattr(*)", (items, call) -> select(items, call, true, true));
        lists.accept("rejectattr(*)", (items, call) -> select(items, call, true, false));
        lists.accept("groupby(attribute default case_sensitive)", ListFilters::group);
        lists.accept("batch(linecount fill_with)", ListFilters::batch);
        lists.accept("slice(slices fill_with)", ListFilters::columns);
    }

    private static JsonNode nothing() {
        return Special.undefined("The list is empty, so it has no such item.");
    }

    private static JsonNode part(JsonNode item, Call call) {
        JsonNode part = call.optional("attribute")
                .map(path -> Members.along(item, path, call.budget()))
                .orElse(item);
        return Special.known(
                Special.isUndefined(part) ? call.optional("default").orElse(part) : part, "a filter");
    }

    private static JsonNode folded(JsonNode value, Call call) {
        return value.isTextual() && !call.flag("case_sensitive")
                ? new Text(call.budget())
                        .add(value.textValue().toLowerCase(Locale.ROOT))
                        .node()
                : value;
    }

    private static JsonNode sortKey(JsonNode item, Call call) {
        return call.optional("attribute")
                .<JsonNode>map(paths -> Values.list(Stream.of(Values.key(paths).split(",", 100))
                        .map(path -> Members.along(item, TextNode.valueOf(path), call.budget()))
                        .map(part -> folded(Special.known(part, "a filter"), call))
                        .toList()))
                .orElseGet(() -> folded(item, call));
    }

    private static Comparator<JsonNode> order(Call call) {
        return (a, b) -> Values.compare(folded(part(a, call), call), folded(part(b, call), call), call.budget());
    }

    private static JsonNode sorted(List<JsonNode> items, UnaryOperator<JsonNode> key, Call call) {
        int direction = call.flag("reverse") ? -1 : 1;
        return Values.list(items.stream()
                .map(item -> Map.entry(key.apply(item), item))
                .sorted((a, b) -> direction * Integer.signum(Values.compare(a.getKey(), b.getKey(), call.budget())))
                .map(Map.Entry::getValue)
                .toList());
    }

    private static JsonNode map(List<JsonNode> items, Call call) {
        if (call.positional().isEmpty()) {
            JsonNode path = call.takes("map", List.of("attribute", "default")).value("attribute");
            items.replaceAll(item -> Members.along(item, path, call.budget()));
            items.replaceAll(
                    item -> Special.isUndefined(item) ? call.optional("default").orElse(item) : item);
        } else {
            String name = call.positional().get(0).asText();
            Builtins.Body filter = Filters.ALL.require("filter", name);
            items.replaceAll(item -> call.budget()
                    .deeper(() -> filter.apply(
                            Filters.TOLERANT.contains(name) ? item : Special.known(item, "a filter"), call.from(1))));
        }
        return Values.list(items);
    }

    private static JsonNode select(List<JsonNode> items, Call call, boolean byAttribute, boolean keep) {
        int skipped = byAttribute ? 1 : 0;
        if (call.positional().size() < skipped) {
            throw new Fault("The name of the attribute is missing.");
        }
        items.removeIf(item -> {
            call.budget().tick();
            JsonNode subject =
                    byAttribute ? Members.along(item, call.positional().get(0), call.budget()) : item;
            return keep
                    != (call.positional().size() == skipped
                            ? Values.truth(subject)
                            : Tests.passes(call.positional().get(skipped).asText(), subject, call.from(skipped + 1)));
        });
        return Values.list(items);
    }

    private static JsonNode group(List<JsonNode> items, Call call) {
        SortedMap<JsonNode, Tuple> groups = new TreeMap<>((a, b) -> Values.compare(a, b, call.budget()));
        call.budget().items(3L * items.size());
        for (JsonNode item : items) {
            JsonNode key = part(item, call);
            Tuple group = groups.computeIfAbsent(
                    folded(key, call), absent -> new Tuple(List.of(key, Values.NODES.arrayNode())));
            ((ArrayNode) group.get(1)).add(item);
        }
        return Values.list(List.copyOf(groups.values()));
    }

    private static int count(Call call, String name) {
        int count = call.number(name);
        if (count < 1) {
            throw new Fault("The argument \"" + name + "\" must be at least 1.");
        }
        call.budget().items(count);
        return count;
    }

    private static JsonNode batch(List<JsonNode> items, Call call) {
        int size = count(call, "linecount");
        ArrayNode batches = Values.NODES.arrayNode();
        for (int start = 0; start < items.size(); start += size) {
            ArrayNode batch = Values.list(items.subList(start, Math.min(items.size(), start + size)));
            call.optional("fill_with").ifPresent(fill -> batch.addAll(Collections.nCopies(size - batch.size(), fill)));
            batches.add(batch);
        }
        return batches;
    }

    private static JsonNode columns(List<JsonNode> items, Call call) {
        int count = count(call, "slices");
        ArrayNode columns = Values.NODES.arrayNode();
        int start = 0;
        for (int i = 0; i < count; i++) {
            boolean longer = i < items.size() % count;
            int end = start + items.size() / count + (longer ? 1 : 0);
            ArrayNode column = Values.list(items.subList(start, end));
            call.optional("fill_with").filter(fill -> !longer).ifPresent(column::add);
            columns.add(column);
            start = end;
        }
        return columns;
    }
}
