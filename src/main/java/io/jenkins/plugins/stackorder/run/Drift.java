package io.jenkins.plugins.stackorder.run;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Why a stack differs from its code.
 *
 * @param outside the resources that were changed outside Terraform
 * @param unapplied the resources and outputs for which the code asks what was never applied
 * @param pull the pull request that has applied the stack and is not merged, or 0
 */
@Restricted(NoExternalUse.class)
public record Drift(Kind kind, List<String> outside, List<String> unapplied, int pull) {
    public enum Kind {
        CLEAN("no drift"),
        OUTSIDE("changed outside Terraform"),
        UNAPPLIED("code that was never applied"),
        BOTH("changed outside Terraform, and code that was never applied"),
        PULL_REQUEST("applied by a pull request that is not merged"),
        /** An apply or a merge changed the stack during the check, so the plan proves nothing. */
        APPLYING("not judged, as it was applied or merged meanwhile"),
        FAILED("the check failed");

        private final String words;

        Kind(String words) {
            this.words = words;
        }

        public String words() {
            return words;
        }

        /** The status of a stack that was checked. */
        public String status() {
            return switch (this) {
                case CLEAN -> "no drift";
                case PULL_REQUEST -> "not merged";
                case APPLYING -> "not judged";
                case FAILED -> "check failed";
                case OUTSIDE, UNAPPLIED, BOTH -> "drifted";
            };
        }

        public boolean isDrift() {
            return this == OUTSIDE || this == UNAPPLIED || this == BOTH;
        }

        public boolean isConclusive() {
            return this != APPLYING && this != FAILED;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static Drift of(Kind kind) {
        return new Drift(kind, List.of(), List.of(), 0);
    }

    /** Of a plan that has changes. Where a pull request has applied its own code, the default branch's is bound to differ. */
    public static Drift of(List<String> outside, List<String> unapplied, int pull) {
        if (outside.isEmpty()) {
            return new Drift(pull > 0 ? Kind.PULL_REQUEST : Kind.UNAPPLIED, outside, unapplied, pull);
        }
        return new Drift(unapplied.isEmpty() || pull > 0 ? Kind.OUTSIDE : Kind.BOTH, outside, unapplied, pull);
    }

    /** The most important result of a run's drift checks, with drift first. Null if it has made none. */
    @CheckForNull
    public static Kind in(RunRecord run) {
        return run.stacks().stream()
                .flatMap(stack -> stack.drift().stream())
                .map(Drift::kind)
                .max(Comparator.comparing(Kind::isDrift).thenComparing(Comparator.naturalOrder()))
                .orElse(null);
    }

    /** What it means, in a few words. */
    public String words() {
        String applied = "applied by PR #" + pull + ", which is not merged";
        return pull == 0 ? kind.words() : kind == Kind.PULL_REQUEST ? applied : kind.words() + ", and " + applied;
    }
}
