package io.jenkins.plugins.stackorder.jenkins.steps;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.Extension;
import hudson.Util;
import hudson.model.Cause;
import hudson.model.Run;
import hudson.model.User;
import hudson.security.ACL;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.jenkins.ReplanAction;
import io.jenkins.plugins.stackorder.jenkins.StackorderConfiguration;
import io.jenkins.plugins.stackorder.jenkins.StepScope;
import io.jenkins.plugins.stackorder.lifecycle.ManualUnlock;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.lifecycle.UnlockWarnings;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.StackLock;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Suggestions;
import java.io.IOException;
import java.io.Serial;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import jenkins.model.Jenkins;
import org.jenkinsci.plugins.workflow.steps.StepContext;
import org.jenkinsci.plugins.workflow.steps.StepExecution;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.stapler.DataBoundConstructor;
import org.kohsuke.stapler.DataBoundSetter;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.AuthenticationException;

/** Frees the locks on stacks, whoever holds them. */
@Restricted(NoExternalUse.class)
public final class UnlockStep extends StacksStep {
    @Serial
    private static final long serialVersionUID = 1L;

    private String reason = "";
    private boolean forceState;

    @DataBoundConstructor
    public UnlockStep() {}

    public String getReason() {
        return reason;
    }

    @DataBoundSetter
    public void setReason(@CheckForNull String reason) {
        this.reason = Util.fixNull(reason);
    }

    public boolean isForceState() {
        return forceState;
    }

    @DataBoundSetter
    public void setForceState(boolean forceState) {
        this.forceState = forceState;
    }

    @Override
    public StepExecution start(StepContext context) {
        return new Execution(context, this);
    }

    private Object unlock(StepScope scope) throws IOException, InterruptedException {
        scope.refuseInMultibranchJob(
                "stackorderUnlock", "Comment \"stackorder unlock\" on the pull request that holds the lock.");
        ReplanAction.requireAbsent(scope.build());
        Authentication person = actingUser(scope.build());
        if (!Jenkins.get().hasPermission2(person, StackorderConfiguration.UNLOCK)) {
            throw new Refusal(
                    "Nothing was unlocked: " + person.getName()
                            + " lacks the Stackorder/Unlock permission. The build must be started by, or run as, a user who has it.");
        }
        List<String> keys = keys().stream().map(StackKey::normalize).toList();
        if (keys.isEmpty()) {
            throw new DiagnosticException("Name the stacks to unlock: stacks: ['stacks/app'].");
        }
        RepoStore records = scope.store().repo(repository(scope));
        List<StackLock> released = new ManualUnlock(records, "Add reason: 'TEXT' to the step.")
                .unlock(keys, person.getName(), scope.redactor().redact(reason), forceState);
        Set<String> freed = released.stream().map(StackLock::stackKey).collect(Collectors.toSet());
        List<String> held = records.locks().stream().map(StackLock::stackKey).toList();
        for (String key : keys) {
            scope.print(
                    freed.contains(key)
                            ? key + " is unlocked."
                            : key + " was not locked in " + records.name() + "." + Suggestions.didYouMean(key, held));
        }
        for (String warning : UnlockWarnings.of(records, released)) {
            scope.print(warning);
        }
        return Map.of("released", released);
    }

    /** Builds run as the system unless Jenkins is told otherwise, and that must not let every Jenkinsfile unlock. */
    static Authentication actingUser(Run<?, ?> build) {
        Authentication runningAs = Jenkins.getAuthentication2();
        if (!ACL.SYSTEM2.equals(runningAs)) {
            return runningAs;
        }
        Cause.UserIdCause cause = build.getCause(Cause.UserIdCause.class);
        String id = cause == null ? null : cause.getUserId();
        User user = id == null ? null : User.getById(id, false);
        try {
            return user == null ? Jenkins.ANONYMOUS2 : user.impersonate2();
        } catch (AuthenticationException e) {
            return Jenkins.ANONYMOUS2;
        }
    }

    private static final class Execution extends ShortExecution {
        @Serial
        private static final long serialVersionUID = 1L;

        private final UnlockStep step;

        /** Not repeatable: by then another run may hold the lock. */
        Execution(StepContext context, UnlockStep step) {
            super(context, false);
            this.step = step;
        }

        @Override
        Object perform(StepScope scope) throws IOException, InterruptedException {
            return step.unlock(scope);
        }
    }

    @Extension
    public static final class DescriptorImpl extends BaseDescriptor {
        public DescriptorImpl() {
            super("stackorderUnlock", "free the locks on stacks", false);
        }
    }
}
