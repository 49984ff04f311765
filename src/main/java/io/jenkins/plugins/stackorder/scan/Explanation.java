package io.jenkins.plugins.stackorder.scan;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.config.EffectiveSetting;
import io.jenkins.plugins.stackorder.graph.Edge;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.LearntEdges;
import io.jenkins.plugins.stackorder.graph.LookUp;
import io.jenkins.plugins.stackorder.graph.Node;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.graph.StateRead;
import io.jenkins.plugins.stackorder.redact.SettingMasker;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Why a stack is as it is: where each setting, edge and watch path comes from. */
@Restricted(NoExternalUse.class)
public final class Explanation {
    private final Graph graph;
    private final Stack stack;
    private final Node node;

    private Explanation(Graph graph, Stack stack) {
        this.graph = graph;
        this.stack = stack;
        node = Node.stack(stack.key());
    }

    /** @throws DiagnosticException if the key names no stack */
    public static Explanation of(Scan scan, String key) {
        return new Explanation(scan.graph(), scan.graph().stack(scan.graph().requireKey(key)));
    }

    public String text() {
        StringBuilder text = new StringBuilder(stack.key()).append("\n\nState object\n  ");
        text.append(Objects.toString(
                        stack.stateId(), "unknown (" + stack.backend().type() + " backend)"))
                .append('\n');
        section(
                text,
                "Settings",
                settings().stream()
                        .map(setting -> List.of(
                                setting.name(),
                                setting.value().isEmpty() ? "(none)" : setting.value(),
                                setting.source())));
        section(text, "Needs", graph.edgesFrom(node).stream().map(edge -> row(edge, edge.to())));
        section(text, "Needed by", graph.edgesTo(node).stream().map(edge -> row(edge, edge.from())));
        section(
                text,
                "Outputs it uses",
                stack.reads().stream().map(read -> List.of(read.target(), outputs(read), line(read.location()))));
        section(
                text,
                "Resources it looks up",
                stack.lookUps().stream()
                        .map(lookUp -> List.of(
                                lookUp.target(),
                                String.join(", ", lookUp.resources()),
                                lookUp.address(),
                                line(lookUp.location()),
                                lookUp.evidence())));
        section(
                text,
                "State it reads outside this repository",
                stack.outsideReads().stream().map(read -> List.of(read.value(), line(read.location()))));
        section(
                text,
                "Local modules, at any depth",
                stack.moduleDirectories().stream().map(List::of));
        section(
                text,
                "Watch paths",
                stack.watches().stream().map(watch -> List.of(watch.text(), watch.cause(), line(watch.location()))));
        return text.toString();
    }

    public ObjectNode json() {
        ObjectNode json =
                JsonNodeFactory.instance.objectNode().put("key", stack.key()).put("state", stack.stateId());
        ArrayNode settings = json.putArray("settings");
        settings()
                .forEach(setting -> settings.addObject()
                        .put("name", setting.name())
                        .put("value", setting.value())
                        .put("source", setting.source()));
        json.putArray("needs")
                .addAll(graph.edgesFrom(node).stream().map(this::json).toList());
        json.putArray("needed_by")
                .addAll(graph.edgesTo(node).stream().map(this::json).toList());
        ArrayNode reads = json.putArray("reads");
        for (StateRead read : stack.reads()) {
            ObjectNode item = withLocation(reads.addObject().put("stack", read.target()), read.location());
            Set<String> outputs = read.outputs();
            if (outputs == null) {
                item.putNull("outputs");
            } else {
                GraphJson.strings(item.putArray("outputs"), outputs);
            }
        }
        ArrayNode lookUps = json.putArray("look_ups");
        for (LookUp lookUp : stack.lookUps()) {
            ObjectNode item = lookUps.addObject().put("stack", lookUp.target()).put("data_source", lookUp.address());
            GraphJson.strings(item.putArray("resources"), lookUp.resources());
            withLocation(
                    item.put("evidence", lookUp.evidence())
                            .put("source", lookUp.source().toString()),
                    lookUp.location());
        }
        ArrayNode outside = json.putArray("outside_reads");
        stack.outsideReads()
                .forEach(read -> withLocation(outside.addObject().put("state", read.value()), read.location()));
        GraphJson.strings(json.putArray("modules"), stack.moduleDirectories());
        ArrayNode watches = json.putArray("watch_paths");
        stack.watches()
                .forEach(watch -> withLocation(
                        watches.addObject().put("path", watch.text()).put("cause", watch.cause()), watch.location()));
        return json;
    }

    private List<EffectiveSetting> settings() {
        return stack.instance().sources().stream()
                .map(setting -> new EffectiveSetting(
                        setting.name(),
                        setting.name().equals("backend_config")
                                ? SettingMasker.maskBackendConfig(setting.value())
                                : SettingMasker.maskValue(setting.name(), setting.value()),
                        setting.location()))
                .toList();
    }

    private ObjectNode json(Edge edge) {
        ObjectNode json = withLocation(GraphJson.edge(edge), edge.location());
        return graph.breaksCycle(edge) ? json.put("unordered", true) : json;
    }

    private static ObjectNode withLocation(ObjectNode json, Location location) {
        json.put("file", location.file());
        return location.line() > 0 ? json.put("line", location.line()) : json;
    }

    private List<String> row(Edge edge, Node other) {
        String note = graph.breaksCycle(edge) ? " (unordered, to break a cycle)" : "";
        // A learnt edge has no line, and a look-up has its evidence in a section of its own.
        String evidence = edge.type() == Edge.Type.READS_STATE ? edge.meta().get(LearntEdges.EVIDENCE) : null;
        return List.of(
                other.key(), edge.type() + note, evidence == null ? line(edge.location()) : "from a plan: " + evidence);
    }

    private static String outputs(StateRead read) {
        Set<String> outputs = read.outputs();
        return outputs == null ? "(any)" : outputs.isEmpty() ? "(none)" : String.join(", ", outputs);
    }

    private static String line(Location location) {
        return new Location(location.file(), location.line(), 0).toString();
    }

    private static void section(StringBuilder text, String title, Stream<List<String>> content) {
        List<List<String>> rows = content.map(row -> row.stream()
                        .map(cell -> cell.replaceAll("\\p{Cntrl}", " "))
                        .toList())
                .toList();
        if (rows.isEmpty()) {
            return;
        }
        int[] widths = IntStream.range(0, rows.get(0).size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .filter(width -> width <= 60)
                        .max()
                        .orElse(0))
                .toArray();
        text.append('\n').append(title).append('\n');
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < widths.length; column++) {
                line.append("  ")
                        .append(row.get(column))
                        .append(" "
                                .repeat(Math.max(
                                        0, widths[column] - row.get(column).length())));
            }
            text.append(line.toString().stripTrailing()).append('\n');
        }
    }
}
