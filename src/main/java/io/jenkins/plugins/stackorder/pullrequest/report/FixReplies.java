package io.jenkins.plugins.stackorder.pullrequest.report;

import io.jenkins.plugins.stackorder.pullrequest.host.CheckRun;
import io.jenkins.plugins.stackorder.run.RunRecord;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The one reply to a command on a drift issue, as it changes. */
@Restricted(NoExternalUse.class)
public record FixReplies(long comment, String jenkinsUrl) {
    private static final int REASON_BYTES = 5000;

    public String planning() {
        return reply("**Planning a fix** at the tip of the default branch.");
    }

    public String refused(String reason) {
        return reply("**Nothing was applied.** "
                + Markdown.text(CheckRun.truncate(reason.replaceFirst("^Nothing was applied:\\s*", ""), REASON_BYTES)));
    }

    /** @param next Stackorder's own words, in Markdown */
    public String about(RunRecord run, String next) {
        String url = jenkinsUrl.isEmpty() ? "" : jenkinsUrl + "stackorder/runs/" + run.id() + "/";
        return reply("**" + Markdown.link("The " + run.mode() + " of the fix", url) + "**, at commit "
                + Markdown.commit(run.spec().source().sha()) + ". " + next);
    }

    private String reply(String text) {
        return "<!-- stackorder:reply:" + comment + " -->\n" + text + "\n";
    }
}
