package io.jenkins.plugins.stackorder.jenkins;

import hudson.Extension;
import hudson.ExtensionList;
import hudson.security.Permission;
import hudson.security.PermissionGroup;
import hudson.security.PermissionScope;
import io.jenkins.plugins.stackorder.store.Store;
import java.nio.file.Path;
import jenkins.model.GlobalConfiguration;
import jenkins.model.Jenkins;
import org.jenkinsci.Symbol;
import org.kohsuke.stapler.DataBoundSetter;

/** Owns the controller's store, which outlives every job and build. */
@Extension
@Symbol("stackorder")
public final class StackorderConfiguration extends GlobalConfiguration {
    private static final PermissionGroup PERMISSIONS =
            new PermissionGroup(StackorderConfiguration.class, Messages._permissionGroup());

    /** Locks belong to repositories, not to jobs, so this is granted for the whole controller. */
    public static final Permission UNLOCK = new Permission(
            PERMISSIONS, "Unlock", Messages._unlockPermission(), Jenkins.ADMINISTER, PermissionScope.JENKINS);

    public static final Permission APPROVE = new Permission(
            PERMISSIONS, "Approve", Messages._approvePermission(), Jenkins.ADMINISTER, PermissionScope.ITEM);

    public static final Permission VIEW_PLANS =
            new Permission(PERMISSIONS, "ViewPlans", Messages._viewPlansPermission(), APPROVE, PermissionScope.ITEM);

    public static final Permission VIEW_AUDIT = new Permission(
            PERMISSIONS, "ViewAudit", Messages._viewAuditPermission(), Jenkins.ADMINISTER, PermissionScope.JENKINS);

    public static final Permission METRICS = new Permission(
            PERMISSIONS, "Metrics", Messages._metricsPermission(), Jenkins.ADMINISTER, PermissionScope.JENKINS);

    private final transient Store store;
    private int agentTimeoutSeconds = 300;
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

    public int getAgentTimeoutSeconds() {
        return agentTimeoutSeconds;
    }

    @DataBoundSetter
    public void setAgentTimeoutSeconds(int seconds) {
        agentTimeoutSeconds = Math.max(1, seconds);
        save();
    }

    public int getRunRetentionDays() {
        return runRetentionDays;
    }

    @DataBoundSetter
    public void setRunRetentionDays(int days) {
        runRetentionDays = Math.max(0, days);
        save();
    }

    @Override
    public String getDisplayName() {
        return "Stackorder";
    }
}
