package io.jenkins.plugins.stackorder.pullrequest.record;

import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import java.util.List;
import java.util.Objects;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The last attempt to plan a pull request.
 *
 * @param base the newest commit of the base branch that the planned code includes
 * @param merging whether builds merge the base branch in, so that planning again brings a newer base
 * @param run the plan run, or empty if there is none
 * @param error why there is no run
 * @param unaccounted changed Terraform paths that no stack accounts for
 * @param commit the commit of the default branch that was planned after the merge or for a rollback, or empty. After a merge, {@code base} is the one before it.
 */
@Restricted(NoExternalUse.class)
public record PlanAttempt(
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
    public PlanAttempt {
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
     * The default branch's settings at the time, for reports only. The apply preconditions read them again.
     *
     * @param autoMerge a merge method, or empty
     */
    public record Rules(
            String defaultBranch, boolean onMerge, boolean lockAtPlan, List<String> requiredChecks, String autoMerge) {
        public static Rules of(String defaultBranch, RootConfig.PullRequestSettings pullRequestSettings) {
            return new Rules(
                    defaultBranch,
                    pullRequestSettings.applyOnMerge(),
                    pullRequestSettings.lockAtPlan(),
                    pullRequestSettings.requiredChecks(),
                    pullRequestSettings.autoMerge().orElse(""));
        }

        /** With the settings that the merge gate has to follow after the plan is made. */
        public Rules following(RootConfig.PullRequestSettings present) {
            return new Rules(defaultBranch, present.applyOnMerge(), lockAtPlan, present.requiredChecks(), autoMerge);
        }
    }

    public static PlanAttempt failed(PullRequest pull, String defaultBranch, String url, String error) {
        return new PlanAttempt(
                pull.head(),
                pull.baseRef(),
                "",
                false,
                url,
                "",
                error,
                List.of(),
                Rules.of(defaultBranch, RootConfig.DEFAULT.pullRequests()),
                "",
                Outdated.NO);
    }

    public boolean isOf(PullRequest pull) {
        return head.equals(pull.head()) && baseRef.equals(pull.baseRef());
    }

    public PlanAttempt with(Rules next) {
        return new PlanAttempt(head, baseRef, base, merging, url, run, error, unaccounted, next, commit, outdated);
    }

    public PlanAttempt with(Outdated next) {
        return new PlanAttempt(head, baseRef, base, merging, url, run, error, unaccounted, rules, commit, next);
    }

    /** The commit that the run is of. */
    public String plannedCommit() {
        return commit.isEmpty() ? head : commit;
    }
}
