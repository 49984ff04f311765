package io.jenkins.plugins.stackorder.jenkins;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.Extension;
import hudson.ExtensionList;
import hudson.security.Permission;
import hudson.security.PermissionGroup;
import hudson.security.PermissionScope;
import hudson.util.FormValidation;
import io.jenkins.plugins.stackorder.jenkins.settings.FieldValidation;
import io.jenkins.plugins.stackorder.jenkins.settings.Finding;
import io.jenkins.plugins.stackorder.jenkins.settings.Remedy;
import io.jenkins.plugins.stackorder.jenkins.settings.ValidatedConfiguration;
import io.jenkins.plugins.stackorder.jenkins.settings.WholeNumber;
import io.jenkins.plugins.stackorder.store.Store;
import java.nio.file.Path;
import java.util.List;
import jenkins.model.Jenkins;
import org.jenkinsci.Symbol;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.stapler.DataBoundSetter;
import org.kohsuke.stapler.QueryParameter;
import org.kohsuke.stapler.verb.POST;

/** Owns the controller's store, which outlives every Jenkins job and build. */
@Extension
@Symbol("stackorder")
@Restricted(NoExternalUse.class)
public final class StackorderConfiguration extends ValidatedConfiguration {
    private static final PermissionGroup PERMISSIONS =
            new PermissionGroup(StackorderConfiguration.class, Messages._permissionGroup());

    /** Locks belong to repositories, not to Jenkins jobs, so this is granted for the whole controller. */
    public static final Permission UNLOCK = new Permission(
            PERMISSIONS, "Unlock", Messages._unlockPermission(), Jenkins.ADMINISTER, PermissionScope.JENKINS);

    public static final Permission OVERRIDE_FREEZE = new Permission(
            PERMISSIONS,
            "OverrideFreeze",
            Messages._overrideFreezePermission(),
            Jenkins.ADMINISTER,
            PermissionScope.JENKINS);

    public static final Permission APPROVE = new Permission(
            PERMISSIONS, "Approve", Messages._approvePermission(), Jenkins.ADMINISTER, PermissionScope.ITEM);

    public static final Permission VIEW_PLANS =
            new Permission(PERMISSIONS, "ViewPlans", Messages._viewPlansPermission(), APPROVE, PermissionScope.ITEM);

    public static final Permission VIEW_AUDIT = new Permission(
            PERMISSIONS, "ViewAudit", Messages._viewAuditPermission(), Jenkins.ADMINISTER, PermissionScope.JENKINS);

    public static final Permission METRICS = new Permission(
            PERMISSIONS, "Metrics", Messages._metricsPermission(), Jenkins.ADMINISTER, PermissionScope.JENKINS);

    private static final WholeNumber TIMEOUT =
            new WholeNumber("Seconds to wait for an offline agent", "agentTimeoutSeconds", 1);
    private static final WholeNumber RETENTION =
            new WholeNumber("Days to keep the records of runs", "runRetentionDays", 0);
    private static final int RECONNECT_SECONDS = 30;

    private final transient Store store;
    private volatile int agentTimeoutSeconds = 300;
    private volatile int runRetentionDays;

    public StackorderConfiguration() {
        Path home = Jenkins.get().getRootDir().toPath().resolve("stackorder");
        store = new Store(home, new SecretKeyFile(home.resolve("key.secret")));
        load();
    }

    public static StackorderConfiguration get() {
        return ExtensionList.lookupSingleton(StackorderConfiguration.class);
    }

    public Store store() {
        return store;
    }

    public Integer getAgentTimeoutSeconds() {
        return agentTimeoutSeconds;
    }

    @DataBoundSetter
    public void setAgentTimeoutSeconds(@CheckForNull Integer value) {
        int seconds = TIMEOUT.of(value);
        assignAndSave(() -> agentTimeoutSeconds = seconds);
    }

    public Integer getRunRetentionDays() {
        return runRetentionDays;
    }

    @DataBoundSetter
    public void setRunRetentionDays(@CheckForNull Integer value) {
        int days = RETENTION.of(value);
        assignAndSave(() -> runRetentionDays = days);
    }

    @Override
    public List<Finding> findings() {
        return Finding.withDefaultRemedy(Remedy.GENERAL, checkAgentTimeout(agentTimeoutSeconds));
    }

    private static List<Finding> checkAgentTimeout(int seconds) {
        return seconds >= RECONNECT_SECONDS
                ? List.of()
                : List.of(Finding.warning("An offline agent is given up after " + seconds
                        + " s, before it can reconnect, which leaves its applies unknown. Wait "
                        + RECONNECT_SECONDS + " s or more; the default is 300."));
    }

    @POST
    public FormValidation doCheckAgentTimeoutSeconds(@QueryParameter String value) {
        return FieldValidation.check(() -> TIMEOUT.parse(value), StackorderConfiguration::checkAgentTimeout);
    }

    @POST
    public FormValidation doCheckRunRetentionDays(@QueryParameter String value) {
        return FieldValidation.check(() -> RETENTION.parse(value));
    }

    @Override
    public String getDisplayName() {
        return "Stackorder";
    }
}
