package io.jenkins.plugins.stackorder.kind.deployment.stage;

import io.jenkins.plugins.stackorder.config.Instances;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.RenderedValue;
import io.jenkins.plugins.stackorder.config.StackInstance;
import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.kind.deployment.Provisioner;
import io.jenkins.plugins.stackorder.scan.ScanContext;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Gives the stages of one file the settings of stacks, from those that {@code stackorder.yaml} has for that file. */
final class StageInstances {
    private final String path;
    private final StackInstance defaults;

    StageInstances(ScanContext context, String path) {
        this.path = path;
        this.defaults = Instances.expand(context.config(), path, null, List.of(), context.memory())
                .all()
                .get(0);
    }

    /** The instance that goes into the graph. */
    StackInstance forGraph(String name, Optional<Provisioner> provisioner, List<RenderedValue> dependsOn) {
        return instance(name, provisioner, List.of(), Map.of(), dependsOn);
    }

    /** Only to evaluate its code with: the deployment's values stay out of the graph. */
    StackInstance forEvaluation(
            String name, Provisioner provisioner, List<RenderedValue> backend, Map<String, String> variables) {
        return instance(name, Optional.of(provisioner), backend, variables, List.of());
    }

    private StackInstance instance(
            String name,
            Optional<Provisioner> provisioner,
            List<RenderedValue> backend,
            Map<String, String> variables,
            List<RenderedValue> dependsOn) {
        StackSettings root = defaults.settings();
        Tool tool = provisioner.map(TerraformRoot::tool).orElse(root.tool());
        String version = provisioner
                .filter(found -> found.type().hasState())
                .map(found -> DeploymentScanner.exactVersion(found).isEmpty() && tool == root.tool()
                        ? root.toolVersion()
                        : DeploymentScanner.exactVersion(found))
                .orElse("");
        Map<Mode, Map<String, String>> env = new EnumMap<>(Mode.class);
        for (Mode mode : Mode.values()) {
            env.put(mode, new TreeMap<>(root.env().getOrDefault(mode, Map.of())));
            variables.forEach((key, value) -> env.get(mode).merge(key, value, (own, more) -> own + " " + more));
        }
        return new StackInstance(
                new StackSettings(
                        path,
                        name,
                        "",
                        root.environment(),
                        tool,
                        version,
                        root.planOutput(),
                        List.of(),
                        List.of(),
                        env,
                        root.allowedTeams(),
                        root.timeouts()),
                dependsOn,
                List.of(),
                List.of(),
                backend,
                List.of(),
                defaults.environmentDefaulted(),
                Optional.empty(),
                false,
                defaults.sources().stream()
                        .filter(setting -> setting.name().matches("environment|plan_output|env\\b.*|.*allowed_teams"))
                        .toList(),
                List.of());
    }
}
