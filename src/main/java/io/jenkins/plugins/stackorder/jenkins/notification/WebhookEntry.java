package io.jenkins.plugins.stackorder.jenkins.notification;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.Extension;
import hudson.Util;
import hudson.model.Describable;
import hudson.model.Descriptor;
import hudson.util.FormValidation;
import hudson.util.ListBoxModel;
import io.jenkins.plugins.stackorder.environment.NamePatterns;
import io.jenkins.plugins.stackorder.jenkins.settings.FieldValidation;
import io.jenkins.plugins.stackorder.jenkins.settings.Finding;
import io.jenkins.plugins.stackorder.jenkins.trust.CredentialChecks;
import io.jenkins.plugins.stackorder.jenkins.trust.SystemCredentialsLookup;
import io.jenkins.plugins.stackorder.notification.WebhookFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jenkinsci.plugins.plaincredentials.StringCredentials;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.stapler.DataBoundConstructor;
import org.kohsuke.stapler.DataBoundSetter;
import org.kohsuke.stapler.QueryParameter;
import org.kohsuke.stapler.verb.POST;

/** One outgoing webhook in the settings. */
@Restricted(NoExternalUse.class)
public final class WebhookEntry implements Describable<WebhookEntry> {
    private final String credentialsId;
    private final String format;
    private String repositories = "";

    @DataBoundConstructor
    public WebhookEntry(@CheckForNull String credentialsId, @CheckForNull String format) {
        this.credentialsId = Util.fixNull(credentialsId).strip();
        this.format = Util.fixNull(format).strip().toLowerCase(Locale.ROOT);
    }

    public String getCredentialsId() {
        return credentialsId;
    }

    public String getFormat() {
        return format;
    }

    public String getRepositories() {
        return repositories;
    }

    @DataBoundSetter
    public void setRepositories(@CheckForNull String value) {
        repositories = Util.fixNull(value).strip();
    }

    /** @throws IllegalArgumentException if there is no such format */
    WebhookFormat parsedFormat() {
        return Stream.of(WebhookFormat.values())
                .filter(each -> each.name().equalsIgnoreCase(format))
                .findFirst()
                .orElseThrow(() ->
                        new IllegalArgumentException("\"" + format + "\" is not a format. Write slack or teams."));
    }

    /** @throws IllegalArgumentException if the entry makes no sense */
    WebhookEntry validated() {
        if (credentialsId.isEmpty() || credentialsId.contains("://")) {
            throw new IllegalArgumentException(
                    "Keep the webhook's URL in a secret text, and give that credential's id.");
        }
        parsedFormat();
        covers(List.of());
        return this;
    }

    /** @param names all that one repository has had */
    boolean covers(List<String> names) {
        NamePatterns patterns = new NamePatterns(repositories);
        return patterns.isEmpty() || names.stream().anyMatch(patterns::matches);
    }

    static List<Finding> checkCredential(String id) {
        return CredentialChecks.checkStored(StringCredentials.class, id);
    }

    @Extension
    public static final class DescriptorImpl extends Descriptor<WebhookEntry> {
        @Override
        public String getDisplayName() {
            return "Webhook";
        }

        @POST
        public ListBoxModel doFillCredentialsIdItems(@QueryParameter String credentialsId) {
            return SystemCredentialsLookup.choices(StringCredentials.class, credentialsId);
        }

        @POST
        public ListBoxModel doFillFormatItems() {
            return new ListBoxModel(
                    new ListBoxModel.Option("Slack", "slack"), new ListBoxModel.Option("Microsoft Teams", "teams"));
        }

        @POST
        public FormValidation doCheckCredentialsId(@QueryParameter String value) {
            return FieldValidation.check(value::strip, WebhookEntry::checkCredential);
        }

        @POST
        public FormValidation doCheckRepositories(@QueryParameter String value) {
            return FieldValidation.check(() -> new NamePatterns(value));
        }
    }
}
