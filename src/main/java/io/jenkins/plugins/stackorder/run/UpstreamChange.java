package io.jenkins.plugins.stackorder.run;

import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The outputs of an upstream that will change, and the addresses of the looked-up resources that will. The list is
 * empty if the only change is that its state will exist.
 *
 * @param mock whether the upstream lacks them, so that the reader's mock values were used
 */
@Restricted(NoExternalUse.class)
public record UpstreamChange(String stack, List<String> outputs, boolean mock) {
    public UpstreamChange(String stack, List<String> outputs) {
        this(stack, outputs, false);
    }

    /** No output has a dot in its name. */
    public List<String> resources() {
        return outputs.stream().filter(name -> name.contains(".")).toList();
    }

    /** Whether all that changes are resources which the reader looks up. */
    public boolean onlyResources() {
        return !outputs.isEmpty() && resources().size() == outputs.size();
    }

    /** Empty if nothing of it is left. */
    Optional<UpstreamChange> without(List<UpstreamChange> others) {
        List<UpstreamChange> same = others.stream()
                .filter(other -> !mock && other.stack.equals(stack))
                .toList();
        List<String> left = outputs.stream()
                .filter(name -> same.stream().noneMatch(other -> other.outputs.contains(name)))
                .toList();
        return left.isEmpty() && !same.isEmpty()
                ? Optional.empty()
                : Optional.of(new UpstreamChange(stack, left, mock));
    }

    @Override
    public String toString() {
        String names = String.join(", ", outputs);
        String detail = !mock ? names : names.isEmpty() ? "mocked" : "mocked: " + names;
        return detail.isEmpty() ? stack : stack + " (" + detail + ")";
    }

    public static String list(List<UpstreamChange> changes) {
        return changes.stream().map(UpstreamChange::toString).collect(Collectors.joining(", "));
    }

    /** The sentence that explains a look-ahead plan made against these changes. */
    public static String explain(List<UpstreamChange> changes) {
        String planned = list(changes.stream().filter(change -> !change.mock()).toList());
        String mocked = list(changes.stream().filter(UpstreamChange::mock).toList());
        boolean resources =
                changes.stream().anyMatch(change -> !change.resources().isEmpty());
        return "Look-ahead plan: made "
                + (planned.isEmpty()
                        ? ""
                        : resources
                                ? "against what is known of the changes to " + planned
                                : "against what " + planned + " will output")
                + (planned.isEmpty() || mocked.isEmpty() ? "" : ", and ")
                + (mocked.isEmpty() ? "" : "on the mock outputs of " + mocked)
                + ". It is planned again before it is applied.";
    }

    /** The note of a plan that was made without these changes; empty if there are none. */
    public static String explainMissing(List<UpstreamChange> changes) {
        return changes.isEmpty()
                ? ""
                : "It is planned again once "
                        + changes.stream().map(UpstreamChange::stack).collect(Collectors.joining(", "))
                        + (changes.size() == 1 ? " is" : " are")
                        + " applied, and stops for review if that finds more: this plan was made without the changes to "
                        + list(changes) + ".";
    }
}
