package io.jenkins.plugins.stackorder.pullrequest.report;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.engine.RunText;
import io.jenkins.plugins.stackorder.lifecycle.DriftEntry;
import io.jenkins.plugins.stackorder.pullrequest.host.CheckRun;
import io.jenkins.plugins.stackorder.pullrequest.outbox.PendingWrite;
import io.jenkins.plugins.stackorder.run.Drift;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.Slug;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The text of a drifted stack's issue. */
@Restricted(NoExternalUse.class)
public final class DriftIssue {
    public static final String LABEL = "stackorder-drift";
    private static final int TITLE_BYTES = 250;
    private static final int LIST_BYTES = 4000;

    private final RepoStore repo;
    private final String jenkinsUrl;
    /** Cached, as the stacks of one run are handled one after the other. */
    @CheckForNull
    private RunRecord lastRun;

    /** @param jenkins the controller's URL, or empty */
    public DriftIssue(RepoStore repo, String jenkins) {
        this.repo = repo;
        this.jenkinsUrl = jenkins;
    }

    /** @param abandoned whether the pull request that has applied the stack is closed */
    public PendingWrite.Issue openIssue(DriftEntry entry, boolean abandoned) throws IOException {
        StackRecord stack = run(entry.run()).stack(entry.key());
        Drift drift = stack.drift().orElse(entry.drift());
        StringBuilder body = new StringBuilder(marker(entry.key()))
                .append('\n')
                .append(Markdown.code(entry.key()))
                .append(" differs from its code: ")
                .append(RunText.changes(stack))
                .append(".\n\n")
                .append(checkedSentence(entry))
                .append(Optional.ofNullable(entry.driftedSince())
                        .map(since -> " First seen " + time(since) + ".")
                        .orElse(""))
                .append("\n\n");
        if (!drift.outside().isEmpty()) {
            body.append(section(
                    "Changed outside Terraform",
                    "Apply the stack to undo this, or change the code to keep it.",
                    drift.outside()));
        }
        if (drift.pull() > 0) {
            body.append(section(
                    "Applied by a pull request",
                    "#" + drift.pull() + " has applied this stack, and "
                            + (abandoned
                                    ? "was closed without being merged. Reopen and merge it, or unlock the stack and apply the default branch's code."
                                    : "is not merged yet. Merge it."),
                    drift.unapplied()));
        } else if (drift.kind() != Drift.Kind.OUTSIDE) {
            body.append(section(
                    "Code that was never applied",
                    "The code, or something that it reads, asks for this. Apply the stack, or revert the change.",
                    drift.unapplied()));
        }
        body.append(CheckText.checks(List.of(stack))).append(CheckText.cost(List.of(stack)));
        String tail =
                "To apply the default branch's code, comment `stackorder apply` here. That plans it, and waits for an approval in Jenkins. This issue closes when a check finds no drift.\n";
        int room = Markdown.COMMENT_BYTES - Markdown.bytes(body) - Markdown.bytes(tail);
        return issueWrite(
                entry.key(), body + new StackText(repo).sections(List.of(stack), room, url(entry)) + tail, true);
    }

    /** @param clean the check that found no drift, or null if the stack is gone */
    public PendingWrite.Issue closeIssue(String key, @CheckForNull DriftEntry clean) {
        return issueWrite(
                key,
                marker(key) + "\n" + Markdown.code(key)
                        + (clean == null
                                ? " is no longer a stack of the default branch."
                                : " agrees with its code again. " + checkedSentence(clean))
                        + "\n",
                false);
    }

    private RunRecord run(String id) throws IOException {
        RunRecord run = lastRun;
        if (run == null || !run.id().equals(id)) {
            run = repo.runs().get(id);
            lastRun = run;
        }
        return run;
    }

    private static PendingWrite.Issue issueWrite(String key, String text, boolean open) {
        return new PendingWrite.Issue(CheckRun.truncate("Drift detected in " + key, TITLE_BYTES), LABEL, text, open);
    }

    private static String marker(String key) {
        return "<!-- stackorder:drift:" + Slug.of(key).replaceAll("-+", "-") + " -->";
    }

    private String checkedSentence(DriftEntry entry) {
        return Markdown.link("Checked", url(entry)) + " " + time(entry.at()) + " at commit "
                + Markdown.commit(entry.sha()) + ".";
    }

    private String url(DriftEntry entry) {
        return jenkinsUrl.isEmpty() ? "" : jenkinsUrl + "stackorder/runs/" + entry.run() + "/";
    }

    private static String time(Instant instant) {
        return instant.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    private static String section(String title, String advice, List<String> addresses) {
        return "### " + title + "\n\n" + advice + "\n\n"
                + Markdown.bullets(addresses.stream().map(Markdown::code).toList(), Markdown.MAX_ITEMS, LIST_BYTES)
                + "\n";
    }
}
