package io.jenkins.plugins.stackorder.environment;

import io.jenkins.plugins.stackorder.lifecycle.ApplyRequest;
import io.jenkins.plugins.stackorder.lifecycle.ApplyScope;
import io.jenkins.plugins.stackorder.run.ApprovalCheckpoint;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.support.Words;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The fix of a drifted or unapplied stack has had no review, so an approver has to agree to each of its changes. */
final class FixApprovals {
    private static final int MOST_NAMES = 5;

    private FixApprovals() {}

    /** Why the apply may not begin, if it is a fix that nobody would have to approve. */
    static Optional<String> refusalReason(
            ApplyRequest request, ApplyScope scope, List<ApprovalCheckpoint> checkpoints) {
        if (request.origin().trigger() != Trigger.FIX) {
            return Optional.empty();
        }
        Set<String> approved = checkpoints.stream()
                .filter(checkpoint -> checkpoint.needed() > 0)
                .flatMap(checkpoint -> checkpoint.stacks().stream())
                .collect(Collectors.toSet());
        List<String> environments = scope.selected().stream()
                .filter(stack -> stack.hasUnappliedChanges() && !approved.contains(stack.key()))
                .map(stack -> stack.spec().environment())
                .distinct()
                .toList();
        return environments.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "A fix has had no review, so it needs an approval in Jenkins, and no approvers are configured for "
                                + Words.firstFew(environments, MOST_NAMES) + " of "
                                + request.source().repo()
                                + ". Ask an administrator to name them under Manage Jenkins > System > Stackorder environments, and apply again.");
    }
}
