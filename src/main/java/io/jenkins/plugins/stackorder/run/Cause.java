package io.jenkins.plugins.stackorder.run;

import java.util.List;
import java.util.stream.Collectors;

/**
 * Outputs of an upstream that will change. There are none when what changes is that its state will exist.
 *
 * @param mock whether the upstream lacks them, so that the reader's own mock values stood in
 */
public record Cause(String stack, List<String> outputs, boolean mock) {
    public Cause(String stack, List<String> outputs) {
        this(stack, outputs, false);
    }

    @Override
    public String toString() {
        String names = String.join(", ", outputs);
        String detail = !mock ? names : names.isEmpty() ? "mocked" : "mocked: " + names;
        return detail.isEmpty() ? stack : stack + " (" + detail + ")";
    }

    public static String list(List<Cause> causes) {
        return causes.stream().map(Cause::toString).collect(Collectors.joining(", "));
    }

    /** What a plan with these causes is. */
    public static String explain(List<Cause> causes) {
        String planned = list(causes.stream().filter(cause -> !cause.mock()).toList());
        String mocked = list(causes.stream().filter(Cause::mock).toList());
        return "Look-ahead plan: made " + (planned.isEmpty() ? "" : "against what " + planned + " will output")
                + (planned.isEmpty() || mocked.isEmpty() ? "" : ", and ")
                + (mocked.isEmpty() ? "" : "on the mock outputs of " + mocked)
                + ". It is planned again before it is applied.";
    }
}
