package io.jenkins.plugins.stackorder.kind.authored;

import io.jenkins.plugins.stackorder.config.EffectiveSetting;
import io.jenkins.plugins.stackorder.config.Instances;
import io.jenkins.plugins.stackorder.config.RenderedValue;
import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.config.StackInstance;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.kind.authored.files.FileAddress;
import io.jenkins.plugins.stackorder.kind.authored.files.FileReference;
import io.jenkins.plugins.stackorder.kind.authored.model.Runfile;
import io.jenkins.plugins.stackorder.scan.ScanContext;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One stack of the graph that an authored stack gives: the stack itself, or its operations.
 *
 * @param owner the instance of the authored stack
 * @param operation for the operations, the one that a user asked for, or empty for those that follow an apply
 */
record GeneratedStack(StackDefinitionFiles definition, StackInstance owner, Optional<String> operation) {
    private static final String OPERATIONS = "operations";

    /** One for each instance that the configuration files give the stack. */
    static List<GeneratedStack> of(StackDefinitionFiles definition, ScanContext context) {
        List<StackInstance> instances = definition.isDirectory()
                ? context.instancesWithVarFiles(definition.path())
                : Instances.expand(context.config(), definition.path(), null, List.of(), context.memory())
                        .all();
        return instances.stream()
                .map(instance -> new GeneratedStack(definition, instance, Optional.empty()))
                .toList();
    }

    GeneratedStack operations(String asked) {
        return new GeneratedStack(definition, owner, Optional.of(asked));
    }

    /** The operations that a key names, if they are this stack's. */
    Optional<GeneratedStack> operationsNamed(String key) {
        String all = operations("").key();
        return key.equals(all) || key.startsWith(all + ".")
                ? Optional.of(operations(key.substring(Math.min(key.length(), all.length() + 1))))
                : Optional.empty();
    }

    /** The key of a stack's operations, or of one of them. */
    static String operationsKey(String stackKey, String asked) {
        return stackKey
                + (StackKey.parse(stackKey).instance().isEmpty() ? ":" : ".")
                + OPERATIONS
                + (asked.isEmpty() ? "" : "." + asked);
    }

    String key() {
        return operation.map(asked -> operationsKey(owner.key(), asked)).orElse(owner.key());
    }

    private String instanceName() {
        return key().substring(definition.path().length()).replaceFirst("^:", "");
    }

    /** Where the tool runs. Git is usually told to ignore the directory, and no scan enters it. */
    String workingDirectory() {
        String instance = instanceName();
        String file = definition.isDirectory() ? "" : RepoPath.name(definition.path()) + "@";
        return TreePath.child(
                definition.directory(), ".terraform/authored/" + file + (instance.isEmpty() ? "default" : instance));
    }

    /** A loader for this stack, with the managed config and the inputs of the command line, if there are any. */
    StackLoader stackLoader(AuthoringContext authoring, List<FileReference> configs, List<Runfile.Vars> given) {
        List<Runfile.Vars> vars = new ArrayList<>();
        for (RenderedValue file : owner.varFiles()) {
            String path = pathOf(file);
            if (isMissing(file, authoring.fileLoader().tree())) {
                authoring.warn(Diagnostic.warning(
                        file.location(),
                        "var_files: " + path + " does not exist. Create it, or take it out of var_files."));
            } else {
                vars.add(Runfile.Vars.of(new FileReference(new FileAddress.Local(path), file.location())));
            }
        }
        vars.addAll(given);
        return new StackLoader(authoring, definition, owner.settings(), configs, vars);
    }

    /** The places of the entries of {@code var_files} whose files it has. */
    Stream<Location> presentVarFiles(Tree tree) {
        return owner.varFiles().stream().filter(file -> !isMissing(file, tree)).map(RenderedValue::location);
    }

    private String pathOf(RenderedValue varFile) {
        return TreePath.join(definition.directory(), varFile.value());
    }

    /** A missing Terraform var file only warns in a scan, as for a plain stack. */
    private boolean isMissing(RenderedValue varFile, Tree tree) {
        return varFile.value().matches("(?s).*\\.tfvars(\\.json)?")
                && tree.resolve(pathOf(varFile)).status() != Tree.Status.FILE;
    }

    /**
     * Its settings. The tool is OpenTofu unless one is set, and var files are inputs and not the tool's.
     *
     * @param inUse the entries of {@code var_files} whose file some authored stack has
     * @param version that of the managed config, or empty
     * @param further values for {@code init}, after those of its {@code backend_config}
     */
    StackInstance instance(
            Tree tree,
            Set<Location> inUse,
            String version,
            List<String> further,
            List<RenderedValue> dependsOn,
            List<EffectiveSetting> notes) {
        StackSettings own = owner.settings();
        // These fail the plan. An entry of the root file that no authored stack has is meant for plain stacks.
        List<String> missing = owner.varFiles().stream()
                .filter(file -> isMissing(file, tree)
                        && (inUse.contains(file.location())
                                || !file.location().file().equals(RootConfig.FILE_NAME)))
                .map(RenderedValue::value)
                .toList();
        List<RenderedValue> backendConfig = Stream.concat(
                        owner.backendConfig().stream(),
                        further.stream().map(value -> new RenderedValue(value, definition.location())))
                .toList();
        boolean chosen = version.isEmpty()
                && owner.sources().stream()
                        .anyMatch(setting -> setting.name().equals("tool") && setting.location() != null);
        StackSettings settings = new StackSettings(
                own.path(),
                instanceName(),
                own.workspace(),
                own.environment(),
                chosen ? own.tool() : Tool.TOFU,
                version.isEmpty() ? own.toolVersion() : version,
                own.planOutput(),
                backendConfig.stream().map(RenderedValue::value).toList(),
                missing,
                own.env(),
                own.allowedTeams(),
                own.timeouts());
        List<EffectiveSetting> sources = new ArrayList<>(owner.sources());
        sources.replaceAll(setting -> !chosen && setting.name().equals("tool")
                ? new EffectiveSetting("tool", Tool.TOFU.toString(), null)
                : setting);
        sources.removeIf(setting -> notes.stream().anyMatch(note -> note.name().equals(setting.name())));
        sources.addAll(notes);
        boolean itself = operation.isEmpty();
        return new StackInstance(
                settings,
                itself
                        ? Stream.concat(owner.dependsOn().stream(), dependsOn.stream())
                                .toList()
                        : List.of(new RenderedValue(owner.key(), definition.location())),
                itself ? owner.ignoreInferred() : List.of(),
                itself ? owner.watch() : List.of(),
                backendConfig,
                List.of(),
                owner.environmentDefaulted(),
                itself ? owner.readers() : Optional.empty(),
                itself && owner.sharesSensitive(),
                List.copyOf(sources),
                itself ? owner.moved() : List.of());
    }
}
