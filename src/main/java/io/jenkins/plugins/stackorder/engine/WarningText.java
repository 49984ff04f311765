package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.plan.ToolWarning;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.support.Words;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** What the tool warned of with a plan, and that a plan is partial, in words. */
@Restricted(NoExternalUse.class)
public final class WarningText {
    public static final String PARTIAL =
            "The plan is partial: the tool has left a part of the code out, as it does with"
                    + " -target, -exclude or -refresh-only, so more may be left to change. For a whole plan, take that out of the"
                    + " command, TF_CLI_ARGS, TF_CLI_ARGS_plan or extra_arguments, or choose no components.";

    private WarningText() {}

    /** Such as "1 failed check block, 2 warnings". Empty if there is none. */
    public static String counts(List<ToolWarning> warnings) {
        long failed = warnings.stream().filter(ToolWarning::failedCheck).count();
        StringJoiner text = new StringJoiner(", ");
        count(text, failed, "failed check block");
        count(text, warnings.size() - failed, "warning");
        return text.toString();
    }

    private static void count(StringJoiner text, long number, String noun) {
        if (number > 0) {
            text.add(Words.count(number, noun));
        }
    }

    public static String all(List<ToolWarning> warnings) {
        return warnings.stream().map(ToolWarning::text).collect(Collectors.joining("\n"));
    }

    /** Under a heading that holds no value. Empty if there is nothing to say. */
    public static String block(String key, boolean partial, List<ToolWarning> warnings) {
        return (partial ? "--- " + key + ": " + PARTIAL + "\n" : "")
                + (warnings.isEmpty()
                                ? ""
                                : "--- " + key + ": " + counts(warnings) + "\n"
                                        + all(warnings).indent(4))
                        .replaceAll("(?m)^ +$", "");
    }

    /** A sentence for the end of a run's result, with a space before it, or nothing. */
    static String ofRun(List<StackRecord> stacks) {
        long partial = stacks.stream().filter(StackRecord::partial).count();
        long failing = stacks.stream()
                .filter(stack -> stack.warnings().stream().anyMatch(ToolWarning::failedCheck))
                .count();
        return (partial > 0 ? " The plan is partial in " + RunText.stacks(partial) + "." : "")
                + (failing > 0 ? " A check block fails in the plan of " + RunText.stacks(failing) + "." : "");
    }
}
