package io.jenkins.plugins.stackorder.jenkins.trust;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.Extension;
import hudson.Util;
import hudson.model.Describable;
import hudson.model.Descriptor;
import hudson.model.Label;
import hudson.model.Node;
import hudson.util.FormValidation;
import io.jenkins.plugins.stackorder.trust.Environment;
import io.jenkins.plugins.stackorder.trust.Patterns;
import java.time.Duration;
import jenkins.model.Jenkins;
import org.kohsuke.stapler.DataBoundConstructor;
import org.kohsuke.stapler.DataBoundSetter;
import org.kohsuke.stapler.QueryParameter;
import org.kohsuke.stapler.verb.POST;

/** The rules of one environment. */
public final class EnvironmentEntry implements Describable<EnvironmentEntry> {
    private static final int DEFAULT_TIMEOUT_MINUTES = 24 * 60;

    private final String name;
    private String approvers = "";
    private int approvals = 1;
    private boolean selfApproval;
    private int waitMinutes;
    private String branches = "";
    private String agent = "";

    /** Absent from a file that an earlier release saved. */
    @CheckForNull
    private Integer approvalTimeoutMinutes;

    @DataBoundConstructor
    public EnvironmentEntry(@CheckForNull String name) {
        this.name = Util.fixNull(name).strip();
    }

    public String getName() {
        return name;
    }

    public String getApprovers() {
        return approvers;
    }

    @DataBoundSetter
    public void setApprovers(@CheckForNull String approvers) {
        this.approvers = Util.fixNull(approvers).strip();
    }

    public int getApprovals() {
        return approvals;
    }

    @DataBoundSetter
    public void setApprovals(int approvals) {
        this.approvals = approvals;
    }

    public boolean isSelfApproval() {
        return selfApproval;
    }

    @DataBoundSetter
    public void setSelfApproval(boolean selfApproval) {
        this.selfApproval = selfApproval;
    }

    public int getWaitMinutes() {
        return waitMinutes;
    }

    @DataBoundSetter
    public void setWaitMinutes(int waitMinutes) {
        this.waitMinutes = waitMinutes;
    }

    public int getApprovalTimeoutMinutes() {
        return approvalTimeoutMinutes == null ? DEFAULT_TIMEOUT_MINUTES : approvalTimeoutMinutes;
    }

    @DataBoundSetter
    public void setApprovalTimeoutMinutes(int minutes) {
        this.approvalTimeoutMinutes = minutes;
    }

    public String getBranches() {
        return branches;
    }

    @DataBoundSetter
    public void setBranches(@CheckForNull String branches) {
        this.branches = Util.fixNull(branches).strip();
    }

    public String getAgent() {
        return agent;
    }

    @DataBoundSetter
    public void setAgent(@CheckForNull String agent) {
        this.agent = Util.fixNull(agent).strip();
    }

    Environment environment() {
        if (!agent.isEmpty()) {
            Label.parseExpression(agent);
        }
        return new Environment(
                name,
                Patterns.split(approvers),
                approvals,
                selfApproval,
                Duration.ofMinutes(waitMinutes),
                Duration.ofMinutes(getApprovalTimeoutMinutes()),
                new Patterns(branches),
                agent);
    }

    boolean reserves(Node node) {
        Label label = agent.isEmpty() ? null : Jenkins.get().getLabel(agent);
        return label != null && label.matches(node);
    }

    @Extension
    public static final class DescriptorImpl extends Descriptor<EnvironmentEntry> {
        @Override
        public String getDisplayName() {
            return "Environment";
        }

        @POST
        public FormValidation doCheckBranches(@QueryParameter String value) {
            return TrustConfiguration.check(() -> new Patterns(value));
        }

        @POST
        public FormValidation doCheckAgent(@QueryParameter String value) {
            return TrustConfiguration.check(() -> value.isBlank() ? value : Label.parseExpression(value));
        }
    }
}
