package io.jenkins.plugins.stackorder.scan.terraform;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.lang.hcl.Binding;
import io.jenkins.plugins.stackorder.lang.hcl.Budget;
import io.jenkins.plugins.stackorder.lang.hcl.EvaluationException;
import io.jenkins.plugins.stackorder.lang.hcl.Evaluator;
import io.jenkins.plugins.stackorder.lang.hcl.Expression;
import io.jenkins.plugins.stackorder.lang.hcl.Range;
import io.jenkins.plugins.stackorder.lang.hcl.Scope;
import io.jenkins.plugins.stackorder.lang.hcl.TypeConstraint;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The names that one instance of a module can refer to. Each is evaluated when it is first used. */
final class ModuleInstance implements Scope {
    /** The module block that made an instance, and the scope of its arguments. */
    record Caller(ModuleInstance module, Declaration call, Scope scope) {}

    private final StackEvaluation evaluation;
    private final ModuleCode code;
    private final Map<String, Value> values = new HashMap<>();
    private final Map<String, ModuleCall> calls = new HashMap<>();

    @CheckForNull
    private final Caller caller;

    @CheckForNull
    private BlockReferences references;

    ModuleInstance(StackEvaluation evaluation, ModuleCode code, @CheckForNull Caller caller) {
        this.evaluation = evaluation;
        this.code = code;
        this.caller = caller;
    }

    StackEvaluation evaluation() {
        return evaluation;
    }

    ModuleCode code() {
        return code;
    }

    @CheckForNull
    Caller caller() {
        return caller;
    }

    BlockReferences references() {
        if (references == null) {
            references = new BlockReferences(this);
        }
        return references;
    }

    boolean isRoot() {
        return caller == null;
    }

    /** Whether this instance, or one that led to it, is of the module in that directory. */
    boolean isWithin(String directory) {
        for (ModuleInstance at = this; at != null; at = at.caller == null ? null : at.caller.module()) {
            if (at.code.directory().equals(directory)) {
                return true;
            }
        }
        return false;
    }

    ModuleCall call(Declaration block) {
        return calls.computeIfAbsent(block.name(), name -> new ModuleCall(this, block));
    }

    /** An error counts as unknown: the tool will report it, and one bad expression must not stop the scan. */
    Value evaluate(Expression expression, Scope scope) {
        return orUnknown(() -> new Evaluator(scope, evaluation.root(), evaluation.budget()).evaluate(expression));
    }

    private static Value orUnknown(Supplier<Value> work) {
        try {
            return work.get();
        } catch (EvaluationException e) {
            return e.asUnknown();
        }
    }

    @Override
    public Binding lookup(String name, Range at) {
        return switch (name) {
            case "var" ->
                (Scope) (variable, reference) ->
                        memoized("var." + variable, reference, () -> variable(variable, reference));
            case "local" ->
                (Scope) (local, reference) -> memoized("local." + local, reference, () -> local(local, reference));
            case "module" ->
                (Scope) (module, reference) -> code.declaration("module." + module)
                        .map(block -> call(block).binding(reference))
                        .orElseGet(() -> undeclared("module." + module, reference));
            case "path" -> (Scope) this::path;
            case "terraform", "tofu" ->
                (Scope) (property, reference) -> property.equals("workspace") || property.equals("env")
                        ? Value.of(workspace())
                        : unknownUntilPlan(reference);
            case "data" ->
                (Scope) (type, reference) -> type.equals("terraform_remote_state")
                        ? (Scope) this::remoteState
                        : blocks("data." + type, reference);
            default -> blocks(name, at);
        };
    }

    private Binding blocks(String type, Range at) {
        return code.blocks() == ModuleBlocks.NONE
                ? unknownUntilPlan(at)
                : references().ofType(type);
    }

    /** With a {@code cloud} block that names its workspace, that is the selected one. */
    private String workspace() {
        return evaluation
                .module(evaluation.root().directory())
                .backend()
                .filter(BackendBlock::cloud)
                .map(BackendBlock::body)
                .stream()
                .flatMap(body -> body.blocks("workspaces", 0).stream())
                .flatMap(block -> block.body().attribute("name").stream())
                .flatMap(name -> name.expression() instanceof Expression.Literal literal
                        ? literal.value().asString().stream()
                        : Stream.empty())
                .findFirst()
                .orElse(evaluation.workspace());
    }

    private Value path(String name, Range at) {
        return switch (name) {
            case "module" -> Value.of(TreePath.relativize(evaluation.root().directory(), code.directory()));
            case "root" -> Value.of(".");
            case "cwd" -> Value.of(evaluation.root().absolute("."));
            default -> undeclared("path." + name, at);
        };
    }

    /** The arguments of such a block are known, and one block sometimes borrows the bucket of another. */
    private Binding remoteState(String name, Range at) {
        Optional<Declaration> block =
                code.declaration(ModuleCode.REMOTE_STATE + name).filter(found -> !found.isRepeated());
        return (Scope) (argument, reference) -> block.flatMap(found -> found.attribute(argument))
                .map(expression ->
                        memoized(ModuleCode.REMOTE_STATE + name + "." + argument, at, () -> evaluate(expression, this)))
                .orElseGet(() -> unknownUntilPlan(reference));
    }

    /** The outputs, as the calling module sees them. */
    Scope outputs() {
        return new Scope() {
            @Override
            public Value lookup(String name, Range at) {
                return memoized(
                        "output." + name,
                        at,
                        () -> code.declaration("output." + name)
                                .flatMap(output -> output.attribute("value"))
                                .map(value -> evaluate(value, ModuleInstance.this))
                                .orElseGet(() -> undeclared("the output " + name, at)));
            }

            @Override
            public Value asValue(Range at) {
                if (code.isBroken()) {
                    return new Value.Unknown("a file of " + code.directory() + " cannot be read", at.location());
                }
                Map<String, Value> all = new HashMap<>();
                code.outputs().forEach(output -> all.put(output.name(), lookup(output.name(), at)));
                return Value.object(all);
            }
        };
    }

    Value memoized(String address, Range at, Supplier<Value> work) {
        Value value = values.get(address);
        if (value == null) {
            values.put(address, new Value.Unknown(address + " depends on itself", at.location()));
            value = evaluation.nested(at, () -> orUnknown(work));
            values.put(address, value);
        }
        return value;
    }

    private Value local(String name, Range at) {
        return code.local(name).map(value -> evaluate(value, this)).orElseGet(() -> undeclared("local." + name, at));
    }

    private Value variable(String name, Range at) {
        Declaration variable = code.declaration("var." + name).orElse(null);
        if (variable == null) {
            return undeclared("var." + name, at);
        }
        Budget budget = evaluation.budget();
        Optional<TypeConstraint> type =
                variable.attribute("type").map(written -> TypeConstraint.parse(written, budget));
        boolean nullable = !variable.literal("nullable").equals(Optional.of("false"));
        Optional<Value> given = caller == null
                ? evaluation
                        .inputs()
                        .value(name, type.map(TypeConstraint::isPrimitive).orElse(true))
                : caller.call().attribute(name).map(argument -> caller.module().evaluate(argument, caller.scope()));
        return given.filter(value -> nullable || !(value instanceof Value.Null))
                .or(() -> variable.attribute("default").map(fallback -> evaluate(fallback, Scope.EMPTY)))
                .map(value -> type.orElse(TypeConstraint.ANY).convert(value, at, budget))
                .orElseGet(() -> new Value.Unknown("var." + name + " has no value", variable.location()));
    }

    private static Value undeclared(String name, Range at) {
        return new Value.Unknown(name + " is not declared", at.location());
    }

    /** Only the start of the reference is named: an index further on may be long, or a secret. */
    private static Value unknownUntilPlan(Range at) {
        return new Value.Unknown(
                at.text().split("[\\[\\s]", 2)[0] + " is known only when the tool runs", at.location());
    }
}
