package io.jenkins.plugins.stackorder.scan.terraform;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.lang.hcl.Binding;
import io.jenkins.plugins.stackorder.lang.hcl.EvaluationException;
import io.jenkins.plugins.stackorder.lang.hcl.Range;
import io.jenkins.plugins.stackorder.lang.hcl.Scope;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A module block within one instance of the module that holds it. */
final class ModuleCall {
    private final ModuleInstance parent;
    private final Declaration block;
    private final Map<String, ModuleInstance> instances = new HashMap<>();

    @CheckForNull
    private BlockInstances blockInstances;

    ModuleCall(ModuleInstance parent, Declaration block) {
        this.parent = parent;
        this.block = block;
    }

    Value source() {
        return block.attribute("source")
                .map(source -> parent.evaluate(source, parent))
                .orElse(Value.NULL);
    }

    /** The module's code, if it is local and is not one of those that led here. */
    Optional<ModuleCode> code() {
        StackEvaluation evaluation = parent.evaluation();
        return source().asString()
                .filter(source -> ModuleSource.isLocal(source) && !ModuleSource.isDownloaded(source))
                .map(source -> evaluation.code().locate(parent.code().directory(), source))
                .filter(target -> target.status() == Tree.Status.DIRECTORY && !parent.isWithin(target.path()))
                .map(target -> evaluation.module(target.path()));
    }

    BlockInstances blockInstances() {
        if (blockInstances == null) {
            blockInstances = new BlockInstances(
                    Map.of(), new Value.Unknown(block.address() + " depends on itself", block.location()));
            blockInstances = BlockInstances.of(block, parent);
        }
        return blockInstances;
    }

    ModuleInstance instance(ModuleCode code, String key) {
        Scope scope = blockInstances().scopes().get(key);
        return instances.computeIfAbsent(key, absent -> instance(code, scope));
    }

    /** A placeholder instance, for a block that has none or whose instances are unknown. */
    ModuleInstance anyInstance(ModuleCode code) {
        return instance(code, blockInstances().anyInstance(parent));
    }

    private ModuleInstance instance(ModuleCode code, Scope arguments) {
        return new ModuleInstance(parent.evaluation(), code, new ModuleInstance.Caller(parent, block, arguments));
    }

    /** What {@code module.<name>} stands for. */
    Binding binding(Range at) {
        ModuleCode code = code().orElse(null);
        if (code == null && parent.code().blocks() != ModuleBlocks.NONE) {
            return parent.references().ofRemoteModule(block, at);
        }
        if (code == null) {
            return new Value.Unknown("the code of " + block.address() + " is not in this repository", at.location());
        }
        Value.Unknown unknownCause = blockInstances().unknownCause();
        if (unknownCause != null) {
            return unknownCause;
        }
        if (!block.isRepeated()) {
            return blockInstances().scopes().isEmpty()
                    ? Value.NULL
                    : instance(code, "").outputs();
        }
        Set<String> keys = blockInstances().scopes().keySet();
        return new Scope() {
            @Override
            public Binding lookup(String key, Range reference) {
                if (!keys.contains(key)) {
                    throw new EvaluationException(reference, block.address() + " has no instance with this key.");
                }
                return instance(code, key).outputs();
            }

            @Override
            public Value asValue(Range reference) {
                Map<String, Value> all = new LinkedHashMap<>();
                keys.forEach(key -> all.put(key, instance(code, key).outputs().asValue(reference)));
                return block.attribute("count").isPresent()
                        ? Value.tuple(List.copyOf(all.values()))
                        : Value.object(all);
            }
        };
    }
}
