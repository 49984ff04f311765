package io.jenkins.plugins.stackorder.control;

import java.util.List;
import java.util.Locale;

/**
 * One reason why the gate refuses, with what to do about it.
 *
 * @param stacks those that it is about, unless the reason names them or holds for all
 */
public record Objection(Layer layer, List<String> stacks, String reason, Remedy remedy) {
    public enum Layer {
        AUTHORIZATION,
        APPROVALS,
        PLANS,
        CHECKS,
        LOCKS;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Override
    public String toString() {
        return stacks.isEmpty() ? reason : String.join(", ", stacks) + ": " + reason;
    }
}
