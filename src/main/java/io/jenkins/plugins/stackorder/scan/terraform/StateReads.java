package io.jenkins.plugins.stackorder.scan.terraform;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.lang.hcl.Expression;
import io.jenkins.plugins.stackorder.lang.hcl.Scope;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Works out what the {@code terraform_remote_state}, {@code tfe_outputs} and {@code stackorder_outputs} blocks of one stack read. */
final class StateReads {
    private static final int READ_BYTES = 250;

    private final StackEvaluation evaluation;
    private final StateAddress own;
    private final List<ScannedCode.RemoteState> remoteStates = new ArrayList<>();
    private final Set<List<Object>> known = new HashSet<>();
    private final Set<ScannedCode.SharedOutputs> sharedOutputs = new LinkedHashSet<>();

    /** @param own the state of the stack itself */
    StateReads(StackEvaluation evaluation, StateAddress own) {
        this.own = own;
        this.evaluation = evaluation;
    }

    List<ScannedCode.RemoteState> remoteStates() {
        return List.copyOf(remoteStates);
    }

    List<ScannedCode.SharedOutputs> sharedOutputs() {
        return List.copyOf(sharedOutputs);
    }

    /** @param unknownCause why it cannot be told whether this instance of the module exists */
    void read(ModuleInstance module, @CheckForNull Value.Unknown unknownCause) {
        for (Declaration block : module.code().remoteStates()) {
            if (!block.address().startsWith(ModuleCode.REMOTE_STATE)) {
                instances(module, block, unknownCause).forEach(scope -> readWorkspace(module, block, scope));
            } else if (block.literal("backend")
                    .map(BackendSettings::isSupported)
                    .orElse(true)) {
                // No stack can own a state in a backend that has no address here.
                instances(module, block, unknownCause).forEach(scope -> readState(module, block, scope));
            }
        }
        for (Declaration block : module.code().sharedOutputs()) {
            for (Scope scope : instances(module, block, unknownCause)) {
                text(module, block, scope, "stack").ifPresent(stack -> readOutputs(module, block, stack));
            }
        }
    }

    private void readOutputs(ModuleInstance module, Declaration block, String stack) {
        ModuleCode code = module.code();
        if (sharedOutputs.add(new ScannedCode.SharedOutputs(
                stack, block.location(), code.directory(), block.address(), code.usedOutputs(block)))) {
            evaluation.result().countMemory(block.location(), READ_BYTES + 2L * stack.length());
        }
    }

    private Collection<Scope> instances(
            ModuleInstance module, Declaration block, @CheckForNull Value.Unknown moduleUnknownCause) {
        BlockInstances instances = BlockInstances.of(block, module);
        Value.Unknown unknownCause = instances.unknownCause();
        if (unknownCause != null) {
            warnUnresolved(block, "its instances are", unknownCause);
        } else if (moduleUnknownCause != null && !instances.scopes().isEmpty()) {
            warnUnresolved(block, "the instances of its module are", moduleUnknownCause);
            return List.of();
        }
        return instances.scopes().values();
    }

    /** Where the code names no host or organisation, the job's environment does, and means those of the stack's own state. */
    private void readWorkspace(ModuleInstance module, Declaration block, Scope scope) {
        BlockProvider provider = BlockProvider.of(module, block);
        String store = own.store();
        String[] home = (own.type().equals("remote") && store != null ? store : "app.terraform.io/").split("/", 2);
        String host = provider.setting("hostname", "TFE_HOSTNAME");
        String usual = provider.setting("organization", "TFE_ORGANIZATION");
        Optional<String> organization = block.attribute("organization").isPresent()
                ? Optional.empty()
                : Stream.of(usual, home[1]).filter(name -> !name.isEmpty()).findFirst();
        organization
                .or(() -> text(module, block, scope, "organization"))
                .ifPresent(name -> text(module, block, scope, "workspace").ifPresent(workspace -> {
                    StateAddress address = new StateAddress(
                            "remote",
                            ((host.isEmpty() ? home[0] : host) + "/" + name).toLowerCase(Locale.ROOT),
                            workspace);
                    if (known.add(List.of(block, address))) {
                        evaluation
                                .result()
                                .countMemory(
                                        block.location(),
                                        READ_BYTES
                                                + 6L
                                                        * String.valueOf(address.id())
                                                                .length());
                        remoteStates.add(new ScannedCode.RemoteState(
                                address,
                                block.location(),
                                module.code().directory(),
                                block.name(),
                                block.address().substring(0, block.address().lastIndexOf('.')),
                                Map.of("workspace", workspace),
                                "",
                                module.code().usedOutputs(block)));
                    }
                }));
    }

    private void readState(ModuleInstance module, Declaration block, Scope scope) {
        String type = text(module, block, scope, "backend").orElse("");
        if (!BackendSettings.isSupported(type)) {
            return;
        }
        String argument = block.attribute("workspace").isPresent() ? "workspace" : "environment";
        Value workspace = block.attribute(argument)
                .map(written -> module.evaluate(written, scope))
                .orElse(Value.NULL);
        if (workspace instanceof Value.Unknown unknown) {
            warnUnresolved(block, "its workspace is", unknown);
            return;
        }
        String workspaceName =
                workspace.asString().filter(name -> !name.isEmpty()).orElse(BackendSettings.DEFAULT_WORKSPACE);
        BackendSettings settings = new BackendSettings(type, ExtraArguments.environment(evaluation.stack()));
        Function<Expression, Value> evaluate = expression -> module.evaluate(expression, scope);
        // Before Terraform 0.12, config was a block.
        block.attribute("config")
                .ifPresentOrElse(
                        config -> settings.read(config, evaluate),
                        () -> block.bodies().stream()
                                .flatMap(body -> body.blocks("config", 0).stream())
                                .findFirst()
                                .ifPresent(config -> settings.read(config.body(), evaluate)));
        StateAddress address = settings.address(workspaceName, evaluation.root()::identity);
        if (address.id() == null) {
            String name = settings.missing().iterator().next();
            warnUnresolved(
                    block,
                    "its " + name + " is",
                    settings.unknownCause(name).orElse(new Value.Unknown("config does not set it", block.location())));
            return;
        }
        Map<String, String> config = settings.displayValues(settings.addressSettingNames());
        if (known.add(List.of(block, address, config, workspaceName))) {
            evaluation
                    .result()
                    .countMemory(
                            block.location(),
                            READ_BYTES + 3L * (String.valueOf(address.id()).length() + ScannedCode.length(config)));
            remoteStates.add(new ScannedCode.RemoteState(
                    address,
                    block.location(),
                    module.code().directory(),
                    block.name(),
                    address.type(),
                    config,
                    workspaceName,
                    module.code().usedOutputs(block)));
        }
    }

    private Optional<String> text(ModuleInstance module, Declaration block, Scope scope, String argument) {
        Value value = block.attribute(argument)
                .map(written -> module.evaluate(written, scope))
                .orElse(Value.NULL);
        if (value.asString().isEmpty()) {
            warnUnresolved(
                    block,
                    "its " + argument + " is",
                    value.firstUnknown().orElse(new Value.Unknown("it is not set to a string", block.location())));
        }
        return value.asString();
    }

    private void warnUnresolved(Declaration block, String what, Value.Unknown cause) {
        evaluation.result().markIncomplete();
        evaluation
                .result()
                .warn(
                        block.location(),
                        block.address() + " gives no edge: " + what + " not known",
                        cause,
                        "Give the value in the code, var_files or env, or list the stack that it reads under depends_on.");
    }
}
