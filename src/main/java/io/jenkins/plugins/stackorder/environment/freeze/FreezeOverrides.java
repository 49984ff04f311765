package io.jenkins.plugins.stackorder.environment.freeze;

import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.Excerpt;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The commits of one repository that may be applied despite a freeze. */
@Restricted(NoExternalUse.class)
public final class FreezeOverrides {
    private static final String NAME = "freeze-overrides";
    private static final Duration LIFETIME = Duration.ofHours(1);
    private static final int REASON_LIMIT = 1000;

    /** @param freezes those that held when it was given; it lifts no later one */
    record Grant(String commit, String user, String reason, List<String> freezes, Instant until) {}

    private record Stored(List<Grant> grants) {}

    private final RepoStore repo;

    public FreezeOverrides(RepoStore repo) {
        this.repo = repo;
    }

    /**
     * Lets one commit be applied for an hour. The caller has checked the user's permission.
     *
     * @param freezes those that hold for the repository now
     * @throws Refusal if the commit or the reason is missing, or nothing is frozen
     */
    public void grant(String commit, String user, String reason, List<Freeze> freezes, Instant now) throws IOException {
        if (!commit.matches("[0-9a-f]{40}|[0-9a-f]{64}")) {
            throw new Refusal("Give the whole id of the commit. The link in the refusal fills it in.");
        }
        if (reason.isBlank()) {
            throw new Refusal("An override needs a reason. Give one.");
        }
        if (freezes.isEmpty()) {
            throw new Refusal("Nothing of " + repo.name() + " is frozen now. Ask for the apply again.");
        }
        String note = Excerpt.of(new Redactor(List.of()).redact(reason.strip()), REASON_LIMIT)
                .text();
        Grant grant = new Grant(
                commit, user, note, freezes.stream().map(Freeze::sentence).toList(), now.plus(LIFETIME));
        repo.exclusively(() -> {
            repo.audit()
                    .append(
                            user,
                            "freeze_overridden",
                            repo.name(),
                            Map.of("sha", commit, "reason", note, "freeze", String.join(" ", grant.freezes())));
            repo.documents(NAME)
                    .write(
                            NAME,
                            new Stored(
                                    Stream.concat(valid(now), Stream.of(grant)).toList()));
            return grant;
        });
    }

    Optional<Grant> find(String commit, Freeze freeze, Instant now) throws IOException {
        return valid(now)
                .filter(grant ->
                        grant.commit().equals(commit) && grant.freezes().contains(freeze.sentence()))
                .findFirst();
    }

    private Stream<Grant> valid(Instant now) throws IOException {
        return repo.documents(NAME).read(NAME, Stored.class).stream()
                .flatMap(stored -> stored.grants().stream())
                .filter(grant -> grant.until().isAfter(now));
    }
}
