package io.jenkins.plugins.stackorder.provision;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Entry;
import io.jenkins.plugins.stackorder.config.Instances;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.StackInstance;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.config.YamlFile;
import io.jenkins.plugins.stackorder.deployment.Deployment;
import io.jenkins.plugins.stackorder.deployment.Place;
import io.jenkins.plugins.stackorder.deployment.Provisioner;
import io.jenkins.plugins.stackorder.deployment.Reference;
import io.jenkins.plugins.stackorder.deployment.Section;
import io.jenkins.plugins.stackorder.deployment.Stage;
import io.jenkins.plugins.stackorder.deployment.ValueStore;
import io.jenkins.plugins.stackorder.deployment.load.Loaded;
import io.jenkins.plugins.stackorder.diagnostic.Location;
import io.jenkins.plugins.stackorder.graph.Backend;
import io.jenkins.plugins.stackorder.graph.Recipe;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.graph.Watch;
import io.jenkins.plugins.stackorder.hcl.Value;
import io.jenkins.plugins.stackorder.run.StageTerms;
import io.jenkins.plugins.stackorder.scan.Terrain;
import io.jenkins.plugins.stackorder.scan.terraform.BackendBlock;
import io.jenkins.plugins.stackorder.scan.terraform.Findings;
import io.jenkins.plugins.stackorder.scan.terraform.GivenBackend;
import io.jenkins.plugins.stackorder.scan.terraform.RootModule;
import io.jenkins.plugins.stackorder.scan.terraform.StateAddress;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.tool.Json;
import io.jenkins.plugins.stackorder.tool.Printed;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The stacks of one deployment. A deployment is one unit: whatever affects one of its stages affects all. */
final class StageFindings {
    private static final Pattern LOCAL_CHART = Pattern.compile("file://([^\\s\"',}]+)");

    private record Code(Findings findings, GivenBackend state) {}

    private final Terrain terrain;
    private final Loaded loaded;
    private final StackInstance defaults;
    private final Map<String, Watch> watches = new TreeMap<>();
    private final Set<String> roots = new HashSet<>();

    StageFindings(Terrain terrain, Loaded loaded) {
        this.terrain = terrain;
        this.loaded = loaded;
        this.defaults = Instances.expand(terrain.config(), loaded.file(), null, List.of())
                .all()
                .get(0);
        loaded.files().forEach(file -> watch(file, Watch.LAYER, Location.of(loaded.file())));
    }

    /** The directories of Terraform code that its stages run, and that are no stacks of their own. */
    Set<String> roots() {
        return roots;
    }

    private void watch(String path, String cause, Location location) {
        watches.putIfAbsent(path, new Watch(path, null, cause, location));
    }

    List<Findings> stacks() {
        Deployment deployment = loaded.deployment();
        if (deployment == null || deployment.stages().isEmpty()) {
            return withoutStages(deployment);
        }
        Map<String, Code> code = new HashMap<>();
        for (Stage stage : deployment.stages()) {
            Stages.places(deployment, stage).stream()
                    .filter(Place::inRepository)
                    .forEach(place -> watch(place.path(), "source", stage.location()));
            deployment.provisioner(stage).ifPresent(provisioner -> examine(deployment, stage, provisioner, code));
        }
        deployment.overrides().includes().stream()
                .filter(include -> include.source().inRepository())
                .map(include -> Watch.matching(include.source().path(), "includes", include.location()))
                .forEach(watch -> watches.putIfAbsent(watch.text(), watch));
        List<StageTerms> terms = Stages.terms(deployment);
        List<Findings> stacks = new ArrayList<>();
        for (Stage stage : deployment.stages()) {
            Set<String> before = new LinkedHashSet<>(stage.dependsOn());
            if (!stacks.isEmpty()) {
                before.add(deployment.stages().get(stacks.size() - 1).name());
            }
            Optional<Provisioner> provisioner = deployment.provisioner(stage);
            StackInstance instance = instance(
                    loaded.file(),
                    name(deployment, stage),
                    provisioner,
                    List.of(),
                    Map.of(),
                    before.stream()
                            .map(name -> new Entry(Stages.key(deployment, name), stage.location()))
                            .toList());
            stacks.add(findings(instance, code.get(stage.name()), stage.location(), terms.get(stacks.size())));
        }
        return stacks;
    }

    /**
     * One stack stands for a deployment whose stages are not known, so that a change to it is not passed over. Its job
     * fails with the reason. Stages that were named are taken on trust: their jobs load all layers.
     */
    private List<Findings> withoutStages(@CheckForNull Deployment deployment) {
        List<String> named = terrain.requested().stream()
                .filter(key -> key.path().equals(loaded.file()) && deployment != null)
                .map(StackKey::instance)
                .distinct()
                .toList();
        if (named.isEmpty() && deployment != null && !loaded.unknown().isEmpty()) {
            terrain.warnings().add(Location.of(loaded.file()), Stages.UNLISTED);
        }
        List<Findings> stacks = new ArrayList<>();
        for (String name : named.isEmpty() ? List.of("") : named) {
            StageTerms terms = new StageTerms(
                    loaded.file(),
                    stacks.size(),
                    "",
                    List.of(),
                    false,
                    deployment == null
                            ? List.of()
                            : Stages.approvals(deployment, gate -> name.isEmpty() || gate.covers(name)),
                    deployment != null && deployment.locking().wraps(),
                    false,
                    false);
            Location location = Location.of(loaded.file());
            stacks.add(findings(
                    instance(loaded.file(), name, Optional.empty(), List.of(), Map.of(), List.of()),
                    null,
                    location,
                    terms));
        }
        return stacks;
    }

    /** What a provisioner reads outside its source. */
    private void watchFurther(Deployment deployment, Provisioner provisioner) {
        Place source = Objects.requireNonNullElse(provisioner.source(), Place.local(deployment.workRoot()));
        List<String> patterns = new ArrayList<>();
        Printed.texts(provisioner.configuration().path(Provisioner.WATCH))
                .forEach(pattern -> patterns.add(TreePath.join(deployment.workRoot(), pattern)));
        if (source.inRepository()) {
            Stream.of("values_files", "inventory", "playbook", "destroy_playbook", "file")
                    .flatMap(key -> Printed.texts(provisioner.configuration().path(key)))
                    .filter(file -> !Tree.isAbsolute(file) && !file.contains(","))
                    .forEach(file ->
                            patterns.add(TreePath.join(source.path(), Reference.replace(file, reference -> "*"))));
            String chart = TreePath.child(source.path(), "Chart.yaml");
            if (terrain.tree().resolve(chart).status() == Tree.Status.FILE) {
                LOCAL_CHART
                        .matcher(new String(terrain.tree().read(chart, YamlFile.MAX_BYTES), UTF_8))
                        .results()
                        .forEach(dependency -> patterns.add(TreePath.join(source.path(), dependency.group(1))));
            }
        }
        for (String pattern : patterns) {
            try {
                watches.putIfAbsent(pattern, Watch.matching(pattern, "configuration", provisioner.location()));
            } catch (IllegalArgumentException e) {
                terrain.warnings().add(provisioner.location(), pattern + " cannot be watched. " + e.getMessage());
            }
        }
    }

    /** Terraform code is scanned like a stack's, with the values that the files themselves give. */
    private void examine(Deployment deployment, Stage stage, Provisioner provisioner, Map<String, Code> code) {
        Place source = provisioner.source();
        watchFurther(deployment, provisioner);
        if (!provisioner.type().hasState()
                || source == null
                || !source.inRepository()
                || terrain.tree().resolve(source.path()).status() != Tree.Status.DIRECTORY) {
            return;
        }
        roots.add(source.path());
        Map<String, String> constants = new TreeMap<>();
        Stream.of(deployment.settings().variables(), deployment.settings().features())
                .flatMap(section -> section.values().stream())
                .filter(value ->
                        value.store() == ValueStore.CONSTANT && loaded.unknown().isEmpty())
                .forEach(value -> constants.put(value.key(), Inputs.text(value.value())));
        Optional<Provisioner.Backend> backend = TerraformRoot.backend(stage, provisioner);
        List<Entry> settings = new ArrayList<>();
        backend.ifPresent(found -> flatten(
                "",
                found.configuration(),
                (name, text) -> settings.add(new Entry(
                        name + "="
                                + Reference.replace(
                                        text,
                                        reference -> reference.section() == Section.SECRETS
                                                ? Unknown.TEXT
                                                : constants.getOrDefault(reference.key(), Unknown.TEXT)),
                        found.location()))));
        Map<String, String> variables = new TreeMap<>();
        constants.forEach((key, value) -> variables.put("TF_VAR_" + key, value));
        StackInstance instance = instance(
                loaded.file(), name(deployment, stage), Optional.of(provisioner), settings, variables, List.of());
        Findings found = terrain.code().examine(instance, source.path(), Value.NULL);
        Optional<String> written = terrain.code()
                .backend(
                        terrain.tree().resolve(source.path()).path(),
                        instance.settings().tool())
                .map(BackendBlock::type);
        GivenBackend state = backend.filter(given -> !written.equals(Optional.of(TerraformRoot.type(given))))
                .map(given -> GivenBackend.of(
                        TerraformRoot.type(given),
                        settings,
                        instance,
                        new RootModule(terrain.tree(), source.path(), terrain.absoluteRoot()),
                        given.location()))
                .orElse(new GivenBackend(found.backend(), found.address(), stage.location()));
        found.watches().forEach(watch -> watches.putIfAbsent(watch.text(), watch));
        found.moduleDirectories().forEach(module -> watch(module, "module", stage.location()));
        code.put(
                stage.name(),
                new Code(
                        found,
                        String.valueOf(state.address().id()).contains(Unknown.TEXT)
                                ? GivenBackend.unknown(state.address().type(), stage.location())
                                : state));
    }

    private static String name(Deployment deployment, Stage stage) {
        return StackKey.parse(Stages.key(deployment, stage.name())).instance();
    }

    private static void flatten(String prefix, JsonNode settings, BiConsumer<String, String> each) {
        settings.properties().forEach(setting -> {
            if (setting.getValue().isObject()) {
                flatten(prefix + setting.getKey() + ".", setting.getValue(), each);
            } else {
                each.accept(prefix + setting.getKey(), Inputs.text(setting.getValue()));
            }
        });
    }

    private StackInstance instance(
            String path,
            String name,
            Optional<Provisioner> provisioner,
            List<Entry> backend,
            Map<String, String> variables,
            List<Entry> dependsOn) {
        StackSettings root = defaults.settings();
        Tool tool = provisioner.map(TerraformRoot::tool).orElse(root.tool());
        String version = provisioner
                .filter(found -> found.type().hasState())
                .map(found -> StageSource.version(found).isEmpty() && tool == root.tool()
                        ? root.toolVersion()
                        : StageSource.version(found))
                .orElse("");
        Map<Mode, Map<String, String>> env = new EnumMap<>(Mode.class);
        for (Mode mode : Mode.values()) {
            env.put(mode, new TreeMap<>(root.env().getOrDefault(mode, Map.of())));
            env.get(mode).putAll(variables);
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
                        root.allowedTeams()),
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
                        .toList());
    }

    private Findings findings(StackInstance instance, @CheckForNull Code code, Location location, StageTerms terms) {
        // A layer that is not known may name any file. Without stages, a change could not be previewed anyway.
        Deployment deployment = loaded.deployment();
        List<String> inputs = loaded.unknown().isEmpty()
                        || deployment == null
                        || deployment.stages().isEmpty()
                ? List.of()
                : List.of(deployment.workRoot());
        Recipe recipe = new Recipe(
                Recipe.Kind.STAGE,
                "",
                inputs,
                "",
                Json.MAPPER.valueToTree(terms).toString());
        List<Watch> all = List.copyOf(watches.values());
        if (code == null) {
            return new Findings(
                    instance,
                    new Backend("none", Map.of(), null),
                    new StateAddress("none", null, null),
                    location,
                    List.of(),
                    List.of(),
                    false,
                    all,
                    Set.of(),
                    recipe);
        }
        Findings found = code.findings();
        return new Findings(
                instance,
                code.state().backend(),
                code.state().address(),
                location,
                found.remoteStates(),
                found.sharedOutputs(),
                found.incomplete(),
                all,
                found.moduleDirectories(),
                recipe);
    }
}
