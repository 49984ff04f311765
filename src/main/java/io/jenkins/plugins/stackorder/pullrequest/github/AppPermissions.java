package io.jenkins.plugins.stackorder.pullrequest.github;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.github.GHAppInstallation;
import org.kohsuke.github.GHEvent;
import org.kohsuke.github.GHPermissionType;
import org.kohsuke.github.GitHub;

/**
 * What a GitHub App lacks of the permissions and events that Stackorder uses.
 *
 * @param missing those that it cannot do without
 * @param unsubscribed the events of which it then learns only by polling, if at all
 */
@Restricted(NoExternalUse.class)
public record AppPermissions(String appId, List<String> missing, List<String> unsubscribed) {
    private static final List<String> WRITE = List.of("checks", "pull_requests");
    private static final List<String> READ = List.of("contents", "issues", "members");
    private static final List<GHEvent> EVENTS = List.of(GHEvent.ISSUE_COMMENT, GHEvent.PULL_REQUEST);

    private static final List<GHEvent> FURTHER_EVENTS =
            List.of(GHEvent.PULL_REQUEST_REVIEW, GHEvent.PUSH, GHEvent.CHECK_RUN, GHEvent.CHECK_SUITE);

    /** @param app a connection as the App itself, not as one of its installations */
    public static AppPermissions read(GitHub app, String owner, String repository) throws IOException {
        GHAppInstallation installation = app.getApp().getInstallationByRepository(owner, repository);
        Map<String, GHPermissionType> granted = installation.getPermissions();
        // Only an organization has members.
        boolean personal = "User".equalsIgnoreCase(String.valueOf(installation.getTargetType()));
        List<String> missing = new ArrayList<>();
        WRITE.stream()
                .filter(name -> granted.get(name) != GHPermissionType.WRITE)
                .forEach(name -> missing.add("the permission " + name + " (write)"));
        READ.stream()
                .filter(name -> !granted.containsKey(name) && !(personal && name.equals("members")))
                .forEach(name -> missing.add("the permission " + name + " (read)"));
        List<GHEvent> events = installation.getEvents();
        // An App with no events at all serves a controller that only polls.
        EVENTS.stream()
                .filter(event -> !events.isEmpty() && !events.contains(event))
                .forEach(event -> missing.add("the event " + event.name().toLowerCase(Locale.ROOT)));
        return new AppPermissions(
                String.valueOf(installation.getAppId()),
                List.copyOf(missing),
                FURTHER_EVENTS.stream()
                        .filter(event -> !events.isEmpty() && !events.contains(event))
                        .map(event -> event.name().toLowerCase(Locale.ROOT))
                        .toList());
    }
}
