package io.jenkins.plugins.stackorder.jenkins.github;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.Util;
import hudson.model.Item;
import io.jenkins.plugins.stackorder.pullrequest.command.CommentCommand;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.metrics.WebhookCounter;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import org.jenkinsci.plugins.github.extension.GHEventsSubscriber;
import org.jenkinsci.plugins.github.extension.GHSubscriberEvent;
import org.jenkinsci.plugins.variant.OptionalExtension;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.github.GHEvent;

/**
 * Passes GitHub's webhooks on, only to say what to read from the API. A lost webhook does no harm, as polling finds the
 * same events.
 */
@OptionalExtension(requirePlugins = GitHubIntegration.PLUGIN)
@Restricted(NoExternalUse.class)
public final class WebhookSubscriber extends GHEventsSubscriber {
    private static final Logger LOGGER = Logger.getLogger(WebhookSubscriber.class.getName());
    private static final Pattern LOGIN = Pattern.compile("[\\w-]{1,100}");

    private static final Set<String> NEW_HEAD = Set.of("opened", "reopened", "synchronize");

    private final WebhookCounter deliveries = new WebhookCounter();

    @Override
    protected boolean isApplicable(@CheckForNull Item item) {
        return RepositoryPollers.get().serving().stream()
                .anyMatch(poller -> poller.project().owner().equals(item));
    }

    @Override
    protected Set<GHEvent> events() {
        return Set.of(
                GHEvent.ISSUE_COMMENT,
                GHEvent.PULL_REQUEST,
                GHEvent.PULL_REQUEST_REVIEW,
                GHEvent.CHECK_RUN,
                GHEvent.CHECK_SUITE,
                GHEvent.PUSH);
    }

    @Override
    protected void onEvent(GHSubscriberEvent event) {
        String name = event.getGHEvent().name().toLowerCase(Locale.ROOT);
        deliveries.count(name, Util.getDigestOf(Objects.requireNonNullElse(event.getEventGuid(), event.getPayload())));
        try {
            JsonNode payload = Json.MAPPER.readTree(event.getPayload());
            String repo = payload.at("/repository/full_name").asText();
            if (payload.path("ref").asText().startsWith("refs/tags/")) {
                RepositoryPollers.get()
                        .serving()
                        .forEach(poller -> poller.service().onTag(repo));
            }
            RepositoryPollers.get().find(GitHubProject.keyOf(repo)).ifPresent(poller -> {
                poller.onWebhook(name);
                forwardHint(payload, poller);
            });
        } catch (JsonProcessingException e) {
            LOGGER.log(Level.FINE, "A webhook is not JSON", e);
        }
    }

    private static void forwardHint(JsonNode payload, RepositoryPoller poller) {
        String action = payload.path("action").asText();
        String sender = payload.at("/sender/login").asText();
        if (action.equals("rerequested") && LOGIN.matcher(sender).matches()) {
            JsonNode check = payload.has("check_run") ? payload.path("check_run") : payload.path("check_suite");
            poller.service()
                    .onRerunRequested(
                            check.path("head_sha").asText(),
                            payload.at("/check_run/id").asLong(),
                            sender);
        } else if (payload.path("ref")
                        .asText()
                        .equals("refs/heads/"
                                + payload.at("/repository/default_branch").asText())
                || payload.path("ref").asText().startsWith("refs/heads/gh-readonly-queue/")) {
            poller.service().onPush();
        } else if (payload.has("pull_request")) {
            int number = payload.at("/pull_request/number").asInt();
            if (NEW_HEAD.contains(action)) {
                poller.service().pendingChecks().onNewHead(number);
                poller.sendPendingChecks();
            }
            poller.service().onPullRequestEvent(number);
        } else if ((action.equals("created") || action.equals("edited"))
                && CommentCommand.parse(payload.at("/comment/body").asText()).isPresent()) {
            if (payload.path("issue").has("pull_request")) {
                poller.service().onPullRequestEvent(payload.at("/issue/number").asInt());
            } else {
                poller.service().onIssueComment();
            }
        }
    }
}
