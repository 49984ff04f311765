package io.jenkins.plugins.stackorder.pullrequest.report;

import io.jenkins.plugins.stackorder.lifecycle.RefusalReason;
import io.jenkins.plugins.stackorder.lifecycle.Remedy;
import io.jenkins.plugins.stackorder.pullrequest.authorization.ApplyDecision;
import io.jenkins.plugins.stackorder.pullrequest.host.CheckRun;
import io.jenkins.plugins.stackorder.pullrequest.outbox.PendingWrite;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The comments that are posted once. Each has a marker of its own, so that a write can be repeated safely. */
@Restricted(NoExternalUse.class)
public final class Replies {
    private static final int MAX_BYTES = Markdown.COMMENT_BYTES - 2000;

    private static final String HELP = """
            | Comment | What it does |
            |---|---|
            | `stackorder plan [KEY...]` | Plans all affected stacks again, or only these. |
            | `stackorder plan KEY --replace ADDRESS` | Plans the stack with this resource replaced. |
            | `stackorder plan KEY --target ADDRESS` | Plans only this resource or module. The plan is partial, and does not allow the merge. |
            | `stackorder plan [KEY...] --refresh-only` | Plans only to update the state to what exists. That is a partial plan too. |
            | `stackorder apply [KEY...]` | Applies the plans, in dependency order, if the preconditions are met. |
            | `stackorder apply [KEY...] --queue` | Waits up to an hour for locks, plans again, and applies if that stays within the present plan. |
            | `stackorder destroy KEY...` | Plans the destruction of live or removed stacks, dependents first. The next apply destroys them. |
            | `stackorder rollback` | Plans the default branch for what this pull request has applied, also once it is closed. The next apply carries that out, and frees the locks. |
            | `stackorder cancel` | Stops this pull request's plan or apply gracefully. |
            | `stackorder unlock [KEY...]` | Frees this pull request's locks. |
            | `stackorder help` | Shows this. |

            The short forms are `/plan`, `/apply`, `/destroy`, `/rollback`, `/cancel`, `/unlock` and `/help`, with `-p KEY` for each stack; `/plan -p KEY` also plans its dependents. `tfpr` stands for `stackorder`. A key may be quoted, or be a glob. `--environment NAME` limits `plan`, `apply` and `destroy` to one environment.
            """;

    private Replies() {}

    public static PendingWrite.Reply help(String id, String problem) {
        return reply(
                id,
                (problem.isEmpty()
                                ? ""
                                : "**Stackorder did not understand that.** " + Markdown.shortText(problem) + "\n\n")
                        + HELP);
    }

    /** @param lead Stackorder's own words, in Markdown */
    public static PendingWrite.Reply plain(String id, String lead, String text) {
        return reply(id, "**" + lead + "** " + Markdown.text(CheckRun.truncate(text, MAX_BYTES / 4)) + "\n");
    }

    public static PendingWrite.Reply aboutStacks(String id, String lead, Collection<String> stacks, String advice) {
        return reply(id, "**" + lead + "** " + Markdown.codeList(stacks) + "\n\n" + advice + "\n");
    }

    /** @param warnings what others can now undo */
    public static PendingWrite.Reply unlocked(
            String id, String lead, Collection<String> stacks, List<String> warnings) {
        List<String> items = warnings.stream()
                .map(warning -> Markdown.text(CheckRun.truncate(warning, 1500)))
                .toList();
        return aboutStacks(
                id,
                lead,
                stacks,
                ("Other pull requests can now apply these stacks.\n\n"
                                + Markdown.bullets(items, Markdown.MAX_ITEMS, MAX_BYTES / 2))
                        .strip());
    }

    /** What to do first, and every other reason why the apply was refused. */
    public static PendingWrite.Reply refusal(String id, List<RefusalReason> reasons) {
        RefusalReason next = new ApplyDecision.Refused(reasons).firstReason();
        Map<RefusalReason.Layer, List<String>> others = new EnumMap<>(RefusalReason.Layer.class);
        for (RefusalReason reason : reasons) {
            if (!reason.equals(next)) {
                others.computeIfAbsent(reason.layer(), layer -> new ArrayList<>())
                        .add(NextLine.describe(reason));
            }
        }
        String step = NextLine.describe(next);
        StringBuilder body = new StringBuilder("### Stackorder: nothing was applied\n\n")
                .append(NextLine.paragraph(next.remedy().kind() == Remedy.Kind.PLAN ? NextLine.planAgain(step) : step));
        others.forEach((layer, items) -> body.append("**")
                .append(heading(layer))
                .append("**\n\n")
                .append(Markdown.bullets(items, items.size(), (MAX_BYTES - Markdown.bytes(step)) / others.size()))
                .append('\n'));
        if (next.remedy().kind() == Remedy.Kind.AWAIT_LOCK) {
            body.append("To have it applied once the locks are free, comment `stackorder apply --queue`.\n");
        }
        return reply(id, body.toString());
    }

    private static String heading(RefusalReason.Layer layer) {
        return switch (layer) {
            case AUTHORIZATION -> "Who may ask";
            case APPROVALS -> "The pull request and its reviews";
            case PLANS -> "Plans";
            case CHECKS -> "Checks";
            case LOCKS -> "Locks";
        };
    }

    private static PendingWrite.Reply reply(String id, String body) {
        return new PendingWrite.Reply(0, "<!-- stackorder:reply:" + id + " -->\n" + body);
    }
}
