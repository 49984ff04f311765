package io.jenkins.plugins.stackorder.authoring.generate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.authoring.files.Nodes;
import io.jenkins.plugins.stackorder.authoring.model.ManagedConfig;
import io.jenkins.plugins.stackorder.authoring.model.Mapping;
import io.jenkins.plugins.stackorder.authoring.model.StackFile;
import io.jenkins.plugins.stackorder.config.Entry;
import io.jenkins.plugins.stackorder.config.YamlNode;
import io.jenkins.plugins.stackorder.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.diagnostic.Suggestions;
import io.jenkins.plugins.stackorder.scan.terraform.Warnings;
import io.jenkins.plugins.stackorder.tool.Json;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * An authored stack with everything read, from which its code is generated.
 *
 * @param directory the stack's own, from the repository root
 * @param statePath what its state key starts with
 * @param workspaces whether it selects a workspace
 */
public record Blueprint(
        StackFile stack,
        ManagedConfig config,
        YamlNode inputNodes,
        JsonNode inputs,
        String directory,
        String statePath,
        boolean workspaces,
        Hooks hooks) {
    /** What every hook is told. */
    public ObjectNode context() {
        return Json.MAPPER
                .createObjectNode()
                .<ObjectNode>set("inputs", inputs)
                .set("stack", stack.outline().context());
    }

    public Mapping mapping(StackFile.Component component) {
        Entry type = component.type();
        return Optional.ofNullable(config.mappings().get(type.value()))
                .or(config::defaultMapping)
                .orElseThrow(() -> new DiagnosticException(
                        type.location(),
                        "The managed config has no component type \"" + type.value() + "\"."
                                + Suggestions.closest(
                                                type.value(), config.mappings().keySet())
                                        .map(close -> " Did you mean \"" + close + "\"?")
                                        .orElse(" It has "
                                                + Warnings.some(new TreeSet<>(
                                                        config.mappings().keySet())) + ".")));
    }

    /** Runs {@code var_validations} on the inputs that are set. */
    void validateInputs(Consumer<Diagnostic> warnings) {
        config.inputValidations()
                .forEach((name, code) -> Nodes.get(inputNodes, name).ifPresent(written -> {
                    ObjectNode context = context().put("name", name).put("kind", "input");
                    hooks.validate(
                            code,
                            inputs.get(name),
                            context,
                            new Entry("The input \"" + name + "\"", written.location()),
                            warnings);
                }));
    }
}
