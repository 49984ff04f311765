package io.jenkins.plugins.stackorder.scan;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.RenderedValue;
import io.jenkins.plugins.stackorder.config.StackInstance;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.graph.Edge;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.ModuleNode;
import io.jenkins.plugins.stackorder.graph.Resolution;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.graph.WatchPath;
import io.jenkins.plugins.stackorder.redact.SettingMasker;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ForkJoinTask;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** A graph and a resolution as JSON. Empty fields of stacks, modules and edges are left out. */
@Restricted(NoExternalUse.class)
public final class GraphJson {
    private GraphJson() {}

    public static ObjectNode graph(Graph graph) {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        json.put("repo", graph.repo());
        put(json, "sha", graph.sha());
        json.put("tree_hash", graph.treeHash());
        ForkJoinTask<List<ObjectNode>> edges = ForkJoinTask.adapt(
                        () -> graph.edges().stream().map(GraphJson::edge).toList())
                .fork();
        SortedMap<String, ObjectNode> stacks = new TreeMap<>();
        graph.stacks().forEach(stack -> stacks.put(stack.key(), stack(stack)));
        for (StackKey key : graph.externalStacks()) {
            ObjectNode node = json.objectNode().put("key", key.toString()).put("path", key.path());
            put(node, "instance", key.instance());
            stacks.put(key.toString(), node.put("external", true).put("repo", key.repo()));
        }
        json.putArray("stacks").addAll(stacks.values());
        ArrayNode modules = json.putArray("modules");
        for (ModuleNode module : graph.modules()) {
            ObjectNode node = modules.addObject()
                    .put("key", module.key())
                    .put("kind", module.kind().toString());
            put(node, "path", module.path());
            put(node, "source", module.source());
            put(node, "ref", module.ref());
        }
        json.putArray("edges").addAll(edges.join());
        strings(json.putArray("warnings"), graph.warnings());
        return json;
    }

    public static ObjectNode resolution(ResolvedSelection resolved) {
        Resolution resolution = resolved.resolution();
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        ArrayNode affected = json.putArray("affected");
        ArrayNode waves = json.putArray("waves");
        ArrayNode matrix = json.putObject("matrix").putArray("include");
        boolean ordered = resolution.cycles().isEmpty();
        for (AffectedStack stack : resolution.affected()) {
            ObjectNode node = settings(
                            resolved.scan().graph().stack(stack.key()).settings())
                    .put("wave", stack.wave());
            if (ordered) {
                matrix.add(node.deepCopy());
            }
            strings(node.putArray("reasons"), stack.reasons());
            put(node, "via", stack.via());
            affected.add(node);
        }
        resolution.waves().forEach(wave -> strings(waves.addArray(), wave));
        ArrayNode cycles = json.putArray("cycles");
        resolution.cycles().forEach(cycle -> strings(cycles.addArray(), cycle));
        strings(json.putArray("removed"), resolution.removed());
        strings(json.putArray("warnings"), resolution.warnings());
        return json;
    }

    static ObjectNode edge(Edge edge) {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        json.putObject("from")
                .put("kind", edge.from().kind().toString())
                .put("key", edge.from().key());
        json.putObject("to")
                .put("kind", edge.to().kind().toString())
                .put("key", edge.to().key());
        json.put("type", edge.type().toString());
        if (edge.inferred()) {
            json.put("inferred", true);
        }
        if (!edge.meta().isEmpty()) {
            new TreeMap<>(edge.meta()).forEach(json.putObject("meta")::put);
        }
        return json;
    }

    private static ObjectNode stack(Stack stack) {
        ObjectNode json = settings(stack.settings());
        if (!stack.kindData().kind().equals(StackKindData.Kind.PLAIN)) {
            json.put("kind", stack.kindData().kind().toString());
        }
        ObjectNode backend =
                json.putObject("backend").put("type", stack.backend().type());
        stack.backend().settings().forEach((name, value) -> {
            if (name.equals("use_lockfile")) {
                backend.put(name, Boolean.parseBoolean(value));
            } else {
                put(backend, name, SettingMasker.maskValue(name, value));
            }
        });
        put(json, "state", Objects.toString(stack.stateId(), ""));
        ObjectNode config = config(stack.instance());
        if (!config.isEmpty()) {
            json.set("config", config);
        }
        put(json, "watch_paths", stack.watches().stream().map(WatchPath::text).toList());
        return json;
    }

    private static ObjectNode settings(StackSettings settings) {
        ObjectNode json =
                JsonNodeFactory.instance.objectNode().put("key", settings.key()).put("path", settings.path());
        put(json, "instance", settings.instance());
        put(json, "workspace", settings.workspace());
        json.put("environment", settings.environment())
                .put("tool", settings.tool().toString());
        put(json, "tool_version", settings.toolVersion());
        return json.put("plan_output", settings.planOutput().toString());
    }

    /** The settings of the three levels, merged and rendered, under the keys of {@code .stackorder.yaml}. */
    private static ObjectNode config(StackInstance instance) {
        StackSettings settings = instance.settings();
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        put(json, "depends_on", values(instance.dependsOn()));
        put(json, "ignore_inferred", values(instance.ignoreInferred()));
        put(json, "watch", values(instance.watch()));
        put(
                json,
                "backend_config",
                settings.backendConfig().stream()
                        .map(SettingMasker::maskBackendConfig)
                        .toList());
        put(json, "var_files", settings.varFiles());
        for (Mode mode : Mode.values()) {
            settings.env()
                    .get(mode)
                    .forEach((name, value) -> json.withObjectProperty("env")
                            .withObjectProperty(name)
                            .put(mode.toString(), SettingMasker.maskValue(name, value)));
        }
        if (!settings.allowedTeams().isEmpty()) {
            put(json.putObject("apply"), "allowed_teams", settings.allowedTeams());
        }
        instance.readers()
                .ifPresent(readers -> strings(
                        json.putObject("outputs")
                                .put("sensitive", instance.sharesSensitive() ? "share" : "withhold")
                                .putArray("readers"),
                        values(readers)));
        return json;
    }

    private static List<String> values(List<RenderedValue> entries) {
        return entries.stream().map(RenderedValue::value).toList();
    }

    private static void put(ObjectNode json, String name, String value) {
        if (!value.isEmpty()) {
            json.put(name, value);
        }
    }

    private static void put(ObjectNode json, String name, List<String> values) {
        if (!values.isEmpty()) {
            strings(json.putArray(name), values);
        }
    }

    static void strings(ArrayNode array, Collection<?> values) {
        values.forEach(value -> array.add(value.toString()));
    }
}
