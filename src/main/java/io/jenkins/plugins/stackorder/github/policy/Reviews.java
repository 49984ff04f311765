package io.jenkins.plugins.stackorder.github.policy;

import io.jenkins.plugins.stackorder.github.api.Client;
import io.jenkins.plugins.stackorder.github.api.Pull;
import io.jenkins.plugins.stackorder.github.api.Review;
import io.jenkins.plugins.stackorder.github.ledger.PlanHistory;
import io.jenkins.plugins.stackorder.github.ledger.PlanScope;
import io.jenkins.plugins.stackorder.scan.terraform.Warnings;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** A pull request's reviews, sorted into those that count for an apply and those that do not. */
final class Reviews {
    private final List<Review> approvals = new ArrayList<>();
    private final List<String> blockers = new ArrayList<>();
    private final List<String> outgrown = new ArrayList<>();
    private final SortedSet<String> growth = new TreeSet<>();
    private final List<String> notes = new ArrayList<>();
    private int given;

    /**
     * @param since when the head got onto the branch. GitHub moves an older review to a rebased head.
     * @param pusher somebody whose approval does not count, or empty
     * @param wanted what is to be applied
     */
    Reviews(Client client, Pull pull, Instant since, String pusher, PlanHistory history, PlanScope wanted)
            throws IOException {
        // The list of reviews is a history, and only each person's last verdict counts.
        Map<String, Review> last = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        client.reviews(pull.number()).forEach(review -> last.put(review.author(), review));
        last.remove(pull.author());
        for (Review review : last.values()) {
            String author = review.author();
            if (review.verdict() == Review.Verdict.DISMISSED
                    || client.people().isMachine(author)
                    || !client.people().canWrite(author)) {
                continue;
            }
            if (review.verdict() == Review.Verdict.APPROVED) {
                given++;
            }
            List<String> more = wanted.beyond(history.approvedAt(review.submittedAt()));
            if (review.verdict() == Review.Verdict.CHANGES_REQUESTED) {
                blockers.add(author);
            } else if (author.equalsIgnoreCase(pusher)) {
                notes.add(author + " pushed last, so that approval does not count.");
            } else if (!review.commit().equals(pull.head())
                    || review.submittedAt().isBefore(since)) {
                notes.add(author + " approved before this commit was pushed.");
            } else if (more.isEmpty()) {
                approvals.add(review);
            } else {
                outgrown.add(author);
                growth.addAll(more);
            }
        }
    }

    List<Review> approvals() {
        return approvals;
    }

    /** How many approved any commit, as GitHub may count them for a merge. */
    int given() {
        return given;
    }

    List<String> approvers() {
        return approvals.stream().map(Review::author).toList();
    }

    /** Those whose request for changes stands, whichever commit it was of. */
    List<String> blockers() {
        return blockers;
    }

    /** Those who approved this commit, but a smaller plan. */
    List<String> outgrown() {
        return outgrown;
    }

    /** Why approvals that GitHub shows do not count: sentences, each after a space. */
    String whyNot() {
        String grown = outgrown.isEmpty()
                ? ""
                : " The plan has grown since " + String.join(" and ", outgrown) + " approved: it would now also "
                        + Warnings.some(growth) + ".";
        return grown + notes.stream().limit(3).map(" "::concat).collect(Collectors.joining());
    }
}
