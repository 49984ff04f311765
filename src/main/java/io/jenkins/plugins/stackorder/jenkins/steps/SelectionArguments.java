package io.jenkins.plugins.stackorder.jenkins.steps;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.model.Run;
import io.jenkins.plugins.stackorder.jenkins.ReplanAction;
import io.jenkins.plugins.stackorder.jenkins.RunLink;
import io.jenkins.plugins.stackorder.jenkins.RunsAction;
import io.jenkins.plugins.stackorder.jenkins.StepScope;
import io.jenkins.plugins.stackorder.job.AgentTask;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.scan.Selection;
import io.jenkins.plugins.stackorder.scan.git.Repository;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Turns a step's arguments into a selection of stacks. Without any, it selects what the build's change affects. */
record SelectionArguments(@CheckForNull String base, boolean all, List<String> keys) {
    private static final int MAX_BUILDS = 200;

    /** None when the argument was left out. A list that came out empty must not come to mean every stack. */
    static List<String> keys(@CheckForNull List<String> stacks) {
        if (stacks == null) {
            return List.of();
        }
        if (stacks.isEmpty() || stacks.stream().anyMatch(key -> key == null || key.isBlank())) {
            throw new DiagnosticException(
                    "stacks is empty, or has an empty key. Name at least one stack, and no blank.");
        }
        return stacks;
    }

    Selection selection(StepScope scope, SourceCommit source) throws IOException, InterruptedException {
        List<String> repeated = ReplanAction.of(scope.build())
                .map(replan -> replan.stacks(source.repo()))
                .orElse(List.of());
        if (!repeated.isEmpty()) {
            scope.print("Re-plan started this build, so it takes the stacks of the earlier plan.");
            return new Selection.Named(repeated);
        }
        if (all) {
            if (base != null || !keys.isEmpty()) {
                throw new DiagnosticException("all: true selects every stack. Leave it out to use base or stacks.");
            }
            return new Selection.All();
        }
        if (base != null) {
            return new Selection.Since(base, keys);
        }
        return keys.isEmpty() ? defaultSelection(scope, source) : new Selection.Named(keys);
    }

    private static Selection defaultSelection(StepScope scope, SourceCommit source)
            throws IOException, InterruptedException {
        Optional<String> target = scope.variable("CHANGE_TARGET");
        if (target.isPresent()) {
            scope.print("Comparing with " + target.get() + ", the target of this change.");
            return new Selection.Since(target.get(), List.of());
        }
        List<RunLink> earlier = earlierRuns(scope);
        // A build that planned only some stacks does not count: the changes to the others are still to come.
        List<RunLink> plans = earlier.stream()
                .filter(run -> run.isBaseline() && run.repo().equalsIgnoreCase(source.repo()))
                .toList();
        Optional<String> previous =
                earlier.isEmpty() ? scope.variable("GIT_PREVIOUS_SUCCESSFUL_COMMIT") : newestApplied(plans);
        if (previous.isEmpty() && !plans.isEmpty()) {
            scope.print("No earlier plan of this job was applied. Taking every stack, so that no change is missed.");
            return new Selection.All();
        }
        if (previous.isEmpty() && buildsDefaultBranch(scope)) {
            scope.print(
                    "This job has no earlier plan of the default branch. Taking every stack, so that no change is missed.");
            return new Selection.All();
        }
        if (previous.isEmpty()) {
            scope.print("This job has no earlier successful plan. Comparing with the default branch.");
            return new Selection.Since(null, List.of());
        }
        if (!scope.jobHost().run(new IsAncestorTask(previous.get()))) {
            scope.print("The job's previous successful commit, " + previous.get()
                    + ", is not in this clone's history. Taking every stack, so that no change is missed.");
            return new Selection.All();
        }
        scope.print("Comparing with " + previous.get() + ", the job's previous successful commit.");
        return new Selection.Since(previous.get(), List.of());
    }

    /** A branch that was just made is at the same commit, and has changed nothing. */
    private static boolean buildsDefaultBranch(StepScope scope) throws IOException, InterruptedException {
        boolean otherBranch = scope.variable("BRANCH_IS_PRIMARY").isEmpty()
                && scope.variable("BRANCH_NAME")
                        .filter(name -> !List.of("main", "master").contains(name))
                        .isPresent();
        return !otherBranch && scope.jobHost().run(new IsOnDefaultBranchTask());
    }

    /** The runs of the job's successful builds, newest first. */
    private static List<RunLink> earlierRuns(StepScope scope) {
        List<RunLink> earlier = new ArrayList<>();
        Run<?, ?> build = scope.build().getPreviousSuccessfulBuild();
        for (int seen = 0; build != null && seen < MAX_BUILDS; seen++, build = build.getPreviousSuccessfulBuild()) {
            // A build that is still running may yet fail.
            earlier.addAll(build.isBuilding() ? List.of() : RunsAction.of(build));
        }
        return earlier;
    }

    private static Optional<String> newestApplied(List<RunLink> plans) throws IOException {
        for (RunLink plan : plans) {
            if (plan.leftNothingToApply()) {
                return Optional.of(plan.sha());
            }
        }
        return Optional.empty();
    }

    record IsOnDefaultBranchTask() implements AgentTask<Boolean> {
        @Override
        public Boolean run(Path root) throws IOException {
            Optional<Repository> git = Repository.of(root);
            Optional<String> tip = git.isPresent() ? git.get().defaultCommit() : Optional.empty();
            return tip.isPresent() && git.get().isAncestor("HEAD", tip.get());
        }

        @Override
        public Class<Boolean> resultType() {
            return Boolean.class;
        }
    }

    /** Whether the checkout can be compared with a commit. After a forced push or in a shallow clone it cannot. */
    record IsAncestorTask(String commit) implements AgentTask<Boolean> {
        @Override
        public Boolean run(Path root) throws IOException {
            Optional<Repository> git = Repository.of(root);
            try {
                return git.isPresent() && git.get().mergeBase(commit).equals(commit);
            } catch (DiagnosticException e) {
                return false;
            }
        }

        @Override
        public Class<Boolean> resultType() {
            return Boolean.class;
        }
    }
}
