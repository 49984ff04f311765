package io.jenkins.plugins.stackorder.jenkins.settings;

import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.stapler.Stapler;
import org.kohsuke.stapler.StaplerRequest2;

/**
 * A link or button that leads to the fix of a finding.
 *
 * @param url below the root of Jenkins, or on another site
 * @param button whether a POST to it does the fix
 */
@Restricted(NoExternalUse.class)
public record Remedy(String title, String url, boolean button) {
    public static final Remedy GENERAL = section("Stackorder", "stackorder-general");
    public static final Remedy ENVIRONMENTS = section("Stackorder environments", "stackorder-environments");
    public static final Remedy OUTPUTS = section("Stackorder shared outputs", "stackorder-outputs");
    public static final Remedy GITHUB = section("Stackorder on GitHub", "stackorder-github");
    public static final Remedy FREEZES = section("Stackorder freezes", "stackorder-freezes");
    public static final Remedy NOTIFICATIONS = section("Stackorder notifications", "stackorder-notifications");
    public static final Remedy TOOLS = link("Tools", "manage/configureTools/");
    public static final Remedy SECURITY = link("Security", "manage/configureSecurity/");
    public static final Remedy NODES = link("Nodes", "manage/computer/");
    public static final Remedy PLUGINS = link("Plugins", "manage/pluginManager/available");
    public static final Remedy CREDENTIALS = link("Credentials", "manage/credentials/store/system/domain/_/");

    public static Remedy link(String page, String url) {
        return new Remedy("Open " + page, url, false);
    }

    private static Remedy section(String title, String anchor) {
        return link(title, "manage/configure#" + anchor);
    }

    /** For the page that is being served. */
    public String href() {
        StaplerRequest2 request = Stapler.getCurrentRequest2();
        return url.matches("https?://.*") || request == null ? url : request.getContextPath() + "/" + url;
    }
}
