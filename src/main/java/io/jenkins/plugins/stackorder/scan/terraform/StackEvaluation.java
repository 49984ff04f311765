package io.jenkins.plugins.stackorder.scan.terraform;

import io.jenkins.plugins.stackorder.config.StackInstance;
import io.jenkins.plugins.stackorder.lang.hcl.Budget;
import io.jenkins.plugins.stackorder.lang.hcl.Range;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import java.util.function.Supplier;

/** What all modules of one stack instance share while they are evaluated. */
final class StackEvaluation {
    static final int MAX_INSTANCES = 100_000;

    private static final int MAX_NESTED_NAMES = 100;

    private final TerraformCode code;
    private final StackInstance stack;
    private final RootModule root;
    private final Value role;
    private final WalkResult result;
    private final Budget budget = new Budget();
    private final RootInputs inputs;
    private long instancesLeft = MAX_INSTANCES;
    private int nestedNames;

    StackEvaluation(TerraformCode code, StackInstance stack, RootModule root, Value role, WalkResult result) {
        this.role = role;
        this.code = code;
        this.stack = stack;
        this.root = root;
        this.result = result;
        inputs = new RootInputs(stack, root, code, budget, result);
    }

    /** Counts instances of blocks, which cost no steps of the budget when they hold only literals. */
    boolean tryCountInstances(long instances) {
        if (instances > instancesLeft) {
            return false;
        }
        instancesLeft -= instances;
        return true;
    }

    /** Works out one variable, local or output on behalf of another, without overflowing the thread's stack. */
    Value nested(Range at, Supplier<Value> work) {
        if (nestedNames == MAX_NESTED_NAMES) {
            return new Value.Unknown("references go more than " + MAX_NESTED_NAMES + " levels deep", at.location());
        }
        nestedNames++;
        try {
            return work.get();
        } finally {
            nestedNames--;
        }
    }

    /** The ARN of the AWS role that is assumed before the tool starts, or null. */
    Value role() {
        return role;
    }

    /** The workspace that is selected. */
    String workspace() {
        String chosen = stack.settings().workspace();
        String selected = chosen.isEmpty()
                ? ExtraArguments.environment(stack)
                        .getOrDefault("TF_WORKSPACE", code.callerVariables().getOrDefault("TF_WORKSPACE", ""))
                : chosen;
        return selected.isEmpty() ? BackendSettings.DEFAULT_WORKSPACE : selected;
    }

    ModuleCode module(String directory) {
        return code.module(directory, stack.settings().tool());
    }

    TerraformCode code() {
        return code;
    }

    StackInstance stack() {
        return stack;
    }

    RootModule root() {
        return root;
    }

    WalkResult result() {
        return result;
    }

    Budget budget() {
        return budget;
    }

    RootInputs inputs() {
        return inputs;
    }
}
