package io.jenkins.plugins.stackorder.jenkins.outputs;

import com.cloudbees.plugins.credentials.common.StandardUsernamePasswordCredentials;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.Extension;
import hudson.ExtensionList;
import hudson.Util;
import hudson.util.ListBoxModel;
import io.jenkins.plugins.stackorder.jenkins.trust.Keychain;
import io.jenkins.plugins.stackorder.jenkins.trust.SettingException;
import io.jenkins.plugins.stackorder.jenkins.trust.TrustConfiguration;
import io.jenkins.plugins.stackorder.outputs.AwsAccount;
import io.jenkins.plugins.stackorder.outputs.Grant;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Logger;
import jenkins.model.GlobalConfiguration;
import net.sf.json.JSONArray;
import net.sf.json.JSONObject;
import org.jenkinsci.Symbol;
import org.kohsuke.stapler.DataBoundSetter;
import org.kohsuke.stapler.QueryParameter;
import org.kohsuke.stapler.StaplerRequest2;
import org.kohsuke.stapler.verb.POST;

/** Which states the controller may read, and as whom. With no grant, shared outputs are off. */
@Extension
@Symbol("stackorderOutputs")
public final class OutputsConfiguration extends GlobalConfiguration {
    private static final Logger LOGGER = Logger.getLogger(OutputsConfiguration.class.getName());

    private volatile List<GrantEntry> grants = new ArrayList<>();
    private volatile String roleArn = "";
    private volatile String credentialsId = "";
    private volatile String region = "";
    private volatile String endpoint = "";

    public OutputsConfiguration() {
        load();
        overlaps().forEach(LOGGER::warning);
    }

    public static OutputsConfiguration get() {
        return ExtensionList.lookupSingleton(OutputsConfiguration.class);
    }

    public List<GrantEntry> getGrants() {
        return List.copyOf(grants);
    }

    /** All entries are taken, or none. */
    @DataBoundSetter
    public void setGrants(List<GrantEntry> entries) {
        try {
            entries.forEach(GrantEntry::grant);
        } catch (IllegalArgumentException e) {
            throw new SettingException("Stackorder's grants: " + e.getMessage(), e);
        }
        grants = new ArrayList<>(entries);
        save();
        overlaps().forEach(LOGGER::warning);
    }

    List<Grant> effectiveGrants() {
        return grants.stream().map(GrantEntry::grant).toList();
    }

    List<String> overlaps() {
        return Grant.overlaps(effectiveGrants());
    }

    public String getRoleArn() {
        return roleArn;
    }

    @DataBoundSetter
    public void setRoleArn(@CheckForNull String arn) {
        roleArn = checked(arn, "arn:[\\w-]+:iam::\\d+:role/\\S+", "the ARN of a role");
        save();
    }

    public String getCredentialsId() {
        return credentialsId;
    }

    @DataBoundSetter
    public void setCredentialsId(@CheckForNull String id) {
        credentialsId = Util.fixNull(id).strip();
        save();
    }

    public String getRegion() {
        return region;
    }

    @DataBoundSetter
    public void setRegion(@CheckForNull String name) {
        region = checked(name, "[a-z0-9-]+", "a region, such as eu-west-1");
        save();
    }

    public String getEndpoint() {
        return endpoint;
    }

    @DataBoundSetter
    public void setEndpoint(@CheckForNull String url) {
        endpoint = checked(url, AwsAccount.ENDPOINT, "the URL of an endpoint");
        save();
    }

    private static String checked(@CheckForNull String typed, String pattern, String what) {
        String text = Util.fixNull(typed).strip();
        if (!text.isEmpty() && !text.matches(pattern)) {
            throw new SettingException("Stackorder's shared outputs: \"" + text + "\" is not " + what + ".");
        }
        return text;
    }

    /** A form leaves a list out when its last entry was deleted. */
    @Override
    public boolean configure(StaplerRequest2 request, JSONObject form) throws FormException {
        if (!form.has("grants")) {
            form.put("grants", new JSONArray());
        }
        try {
            return super.configure(request, form);
        } catch (IllegalArgumentException e) {
            throw TrustConfiguration.mistake(e, "grants");
        }
    }

    @POST
    public ListBoxModel doFillCredentialsIdItems(@QueryParameter String credentialsId) {
        return Keychain.choices(StandardUsernamePasswordCredentials.class, credentialsId);
    }

    @Override
    public String getDisplayName() {
        return "Stackorder shared outputs";
    }
}
