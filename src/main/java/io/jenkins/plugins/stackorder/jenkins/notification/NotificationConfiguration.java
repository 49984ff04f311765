package io.jenkins.plugins.stackorder.jenkins.notification;

import hudson.Extension;
import hudson.ExtensionList;
import io.jenkins.plugins.stackorder.jenkins.settings.FieldValidation;
import io.jenkins.plugins.stackorder.jenkins.settings.Finding;
import io.jenkins.plugins.stackorder.jenkins.settings.Remedy;
import io.jenkins.plugins.stackorder.jenkins.settings.SettingException;
import io.jenkins.plugins.stackorder.jenkins.settings.SettingsDryRun;
import io.jenkins.plugins.stackorder.jenkins.settings.ValidatedConfiguration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jenkinsci.Symbol;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.stapler.DataBoundSetter;

/** The webhooks that are told of what needs a person. */
@Extension
@Symbol("stackorderNotifications")
@Restricted(NoExternalUse.class)
public final class NotificationConfiguration extends ValidatedConfiguration {
    private volatile List<WebhookEntry> webhooks = new ArrayList<>();

    public NotificationConfiguration() {
        load();
    }

    public static NotificationConfiguration get() {
        return ExtensionList.lookupSingleton(NotificationConfiguration.class);
    }

    public List<WebhookEntry> getWebhooks() {
        return List.copyOf(webhooks);
    }

    /** Saves all entries, or none if one is invalid. */
    @DataBoundSetter
    public void setWebhooks(List<WebhookEntry> entries) {
        for (WebhookEntry entry : entries) {
            FieldValidation.errorOf(entry::validated).ifPresent(mistake -> {
                throw new SettingException("Stackorder's notifications: " + mistake);
            });
            SettingsDryRun.refuseErrors(() -> WebhookEntry.checkCredential(entry.getCredentialsId()));
        }
        assignAndSave(() -> webhooks = new ArrayList<>(entries));
    }

    @Override
    protected List<String> listFields() {
        return List.of("webhooks");
    }

    @Override
    public List<Finding> findings() {
        List<Finding> findings = new ArrayList<>();
        for (WebhookEntry entry : webhooks) {
            String id = entry.getCredentialsId();
            Stream.concat(
                            WebhookEntry.checkCredential(id).stream(),
                            NotificationSender.get()
                                    .lastFailure(id)
                                    .map(why -> Finding.warning("Its last message was not taken, as " + why
                                            + ". Check the URL in its credential."))
                                    .stream())
                    .forEach(finding -> findings.add(finding.about("The webhook " + id)));
        }
        return Finding.withDefaultRemedy(Remedy.NOTIFICATIONS, findings);
    }

    @Override
    public String getDisplayName() {
        return "Stackorder notifications";
    }
}
