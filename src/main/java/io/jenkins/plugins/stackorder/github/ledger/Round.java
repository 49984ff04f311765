package io.jenkins.plugins.stackorder.github.ledger;

import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.github.api.Pull;
import io.jenkins.plugins.stackorder.tool.MayBeAbsent;
import java.util.List;
import java.util.Objects;

/**
 * The last attempt to plan a pull request.
 *
 * @param base the newest commit of the base branch that the planned code includes
 * @param merging whether builds merge the base branch in, so that planning again brings a newer base
 * @param run the plan run, or empty if there is none
 * @param error why there is no run
 * @param unaccounted changed Terraform paths that no stack accounts for
 * @param commit the commit of the default branch that was planned after the merge, or empty. {@code base} is then the
 *     one before the merge.
 */
public record Round(
        String head,
        String baseRef,
        String base,
        boolean merging,
        String url,
        String run,
        String error,
        List<String> unaccounted,
        Rules rules,
        @MayBeAbsent String commit,
        @MayBeAbsent Outdated outdated) {
    public Round {
        commit = Objects.requireNonNullElse(commit, "");
        outdated = Objects.requireNonNullElse(outdated, Outdated.NO);
    }

    /** The stacks whose plans would be different, or would be added, with this later commit of the base branch. */
    public record Outdated(String tip, List<String> stacks) {
        public static final Outdated NO = new Outdated("", List.of());

        public static Outdated at(String tip, List<String> stacks) {
            return stacks.isEmpty() ? NO : new Outdated(tip, stacks);
        }
    }

    /**
     * What the default branch said at the time, as far as reports go. The gate reads it afresh.
     *
     * @param autoMerge a merge method, or empty
     */
    public record Rules(
            String defaultBranch, boolean onMerge, boolean lockAtPlan, List<String> requiredChecks, String autoMerge) {
        public static Rules of(String defaultBranch, RootConfig.Gate gate) {
            return new Rules(
                    defaultBranch,
                    gate.applyOnMerge(),
                    gate.lockAtPlan(),
                    gate.requiredChecks(),
                    gate.autoMerge().orElse(""));
        }
    }

    public static Round failed(Pull pull, String defaultBranch, String url, String error) {
        return new Round(
                pull.head(),
                pull.baseRef(),
                "",
                false,
                url,
                "",
                error,
                List.of(),
                Rules.of(defaultBranch, RootConfig.DEFAULT.gate()),
                "",
                Outdated.NO);
    }

    public boolean isOf(Pull pull) {
        return head.equals(pull.head()) && baseRef.equals(pull.baseRef());
    }

    public Round with(Outdated next) {
        return new Round(head, baseRef, base, merging, url, run, error, unaccounted, rules, commit, next);
    }

    /** The commit that the run is of. */
    public String planned() {
        return commit.isEmpty() ? head : commit;
    }
}
