package io.jenkins.plugins.stackorder.notification;

import io.jenkins.plugins.stackorder.support.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The JSON that a chat service takes. Users' text goes only into elements in which the service reads no markup. */
@Restricted(NoExternalUse.class)
public enum WebhookFormat {
    /** Blocks, with the title as the text of the push notification. */
    SLACK {
        @Override
        Map<String, Object> payload(String title, String text, String url) {
            List<Object> blocks = new ArrayList<>();
            blocks.add(Map.of("type", "header", "text", Map.of("type", "plain_text", "text", title)));
            blocks.add(Map.of(
                    "type", "section", "text", Map.of("type", "plain_text", "text", escape(text), "emoji", false)));
            if (!url.isEmpty()) {
                blocks.add(Map.of(
                        "type",
                        "section",
                        "text",
                        Map.of("type", "mrkdwn", "text", "<" + escape(url) + "|" + LINK + ">", "verbatim", true)));
            }
            return Map.of("text", title, "blocks", blocks);
        }
    },
    /** An Adaptive Card, which both Workflows and the older incoming webhooks take. A text run has no Markdown. */
    TEAMS {
        @Override
        Map<String, Object> payload(String title, String text, String url) {
            Map<String, Object> card = Map.of(
                    "type",
                    "AdaptiveCard",
                    "version",
                    "1.2",
                    "body",
                    List.of(
                            Map.of("type", "TextBlock", "text", title, "weight", "bolder", "wrap", true),
                            Map.of(
                                    "type",
                                    "RichTextBlock",
                                    "inlines",
                                    List.of(Map.of("type", "TextRun", "text", text)))),
                    "actions",
                    url.isEmpty() ? List.of() : List.of(Map.of("type", "Action.OpenUrl", "title", LINK, "url", url)));
            return Map.of(
                    "type",
                    "message",
                    "attachments",
                    List.of(Map.of("contentType", "application/vnd.microsoft.card.adaptive", "content", card)));
        }
    };

    private static final String LINK = "Open in Jenkins";
    /** Slack takes 3,000 characters, and escaping makes five of one. */
    private static final int MOST_CHARACTERS = 590;
    /** Clients make mentions, links and dates of these even in plain text, unless a zero-width space follows. */
    private static final Pattern ACTIVE = Pattern.compile("(?i)[@<{]|:(?=//)|www(?=\\.)");

    abstract Map<String, Object> payload(String title, String text, String url);

    /** @param url the page to link to, or empty */
    public byte[] json(Notification notification, String url) throws IOException {
        String text = ACTIVE.matcher(notification.text().replaceAll("[\\p{Cc}\\p{Cf}]", " "))
                .replaceAll("$0\u200B");
        if (text.codePointCount(0, text.length()) > MOST_CHARACTERS) {
            text = text.substring(0, text.offsetByCodePoints(0, MOST_CHARACTERS)) + "...";
        }
        return Json.MAPPER.writeValueAsBytes(payload(notification.kind().title(), text, url));
    }

    private static String escape(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }
}
