package io.jenkins.plugins.stackorder.jenkins.notification;

import hudson.Extension;
import hudson.ExtensionList;
import hudson.ProxyConfiguration;
import hudson.model.Computer;
import hudson.model.PeriodicWork;
import io.jenkins.plugins.stackorder.jenkins.StackorderConfiguration;
import io.jenkins.plugins.stackorder.jenkins.pages.Links;
import io.jenkins.plugins.stackorder.jenkins.trust.SystemCredentialsLookup;
import io.jenkins.plugins.stackorder.notification.Notification;
import io.jenkins.plugins.stackorder.notification.Notifier;
import io.jenkins.plugins.stackorder.notification.WebhookRequest;
import io.jenkins.plugins.stackorder.store.RepoStore;
import java.io.IOException;
import java.net.URL;
import java.net.URLConnection;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import jenkins.model.JenkinsLocationConfiguration;
import org.jenkinsci.plugins.plaincredentials.StringCredentials;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Sends the messages of all repositories, on a thread that nothing else waits for. */
@Extension
@Restricted(NoExternalUse.class)
public final class NotificationSender extends PeriodicWork {
    private static final Logger LOGGER = Logger.getLogger(NotificationSender.class.getName());
    private static final Duration INTERVAL = Duration.ofSeconds(5);

    private final AtomicBoolean sending = new AtomicBoolean();
    private final Map<String, String> failures = new ConcurrentHashMap<>();
    /** So that a damaged record is logged once. */
    private final Set<String> unreadable = ConcurrentHashMap.newKeySet();

    static NotificationSender get() {
        return ExtensionList.lookupSingleton(NotificationSender.class);
    }

    /** Why a webhook did not take its last message, if it did not. */
    Optional<String> lastFailure(String credentialsId) {
        return Optional.ofNullable(failures.get(credentialsId));
    }

    @Override
    public long getRecurrencePeriod() {
        return INTERVAL.toMillis();
    }

    @Override
    protected void doRun() {
        List<WebhookEntry> webhooks = NotificationConfiguration.get().getWebhooks();
        if (!webhooks.isEmpty() && sending.compareAndSet(false, true)) {
            Computer.threadPoolForRemoting.execute(() -> {
                try {
                    for (RepoStore repo : StackorderConfiguration.get().store().repos()) {
                        tick(repo, webhooks);
                    }
                } catch (IOException | RuntimeException e) {
                    logOnce("the repositories", e);
                } finally {
                    sending.set(false);
                }
            });
        }
    }

    private void tick(RepoStore repo, List<WebhookEntry> all) {
        try {
            List<String> names = Stream.concat(
                            Stream.of(repo.name()),
                            StackorderConfiguration.get().store().names().names(repo.name()).stream())
                    .toList();
            Map<String, WebhookEntry> webhooks = new LinkedHashMap<>();
            all.stream()
                    .filter(entry -> entry.covers(names))
                    .forEach(entry -> webhooks.putIfAbsent(entry.getCredentialsId(), entry));
            if (!webhooks.isEmpty()) {
                new Notifier(
                                repo,
                                List.copyOf(webhooks.keySet()),
                                (id, notification) -> send(webhooks.get(id), repo.name(), notification))
                        .tick(Instant.now());
            }
            unreadable.remove(repo.name());
        } catch (IOException | RuntimeException e) {
            logOnce(repo.name(), e);
        }
    }

    private void logOnce(String what, Exception failure) {
        LOGGER.log(
                unreadable.add(what) ? Level.WARNING : Level.FINE,
                failure,
                () -> "Cannot send the notifications of " + what);
    }

    private Optional<String> send(WebhookEntry webhook, String repo, Notification notification) throws IOException {
        byte[] json = webhook.parsedFormat().json(notification, link(repo, notification));
        Optional<String> failure = SystemCredentialsLookup.find(StringCredentials.class, webhook.getCredentialsId())
                .map(url -> WebhookRequest.post(
                        NotificationSender::open, url.getSecret().getPlainText().strip(), json))
                .orElse(Optional.of("Jenkins has no such secret text"));
        failures.compute(webhook.getCredentialsId(), (id, before) -> failure.orElse(null));
        return failure;
    }

    /** What replaces {@code open} is a client with threads of its own, which Java 17 cannot close. */
    @SuppressWarnings("deprecation")
    private static URLConnection open(URL url) throws IOException {
        return ProxyConfiguration.open(url);
    }

    private static String link(String repo, Notification notification) {
        String root = JenkinsLocationConfiguration.get().getUrl();
        if (root == null) {
            return "";
        }
        Links links = new Links(root.replaceFirst("/$", ""));
        return notification.run().isEmpty() ? links.repo(repo) : links.run(notification.run());
    }
}
