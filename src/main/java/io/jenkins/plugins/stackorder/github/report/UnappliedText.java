package io.jenkins.plugins.stackorder.github.report;

import io.jenkins.plugins.stackorder.github.api.CheckRun;
import io.jenkins.plugins.stackorder.github.command.Instruction;
import io.jenkins.plugins.stackorder.github.outbox.Letter;
import java.util.List;
import java.util.stream.Collectors;

/** What GitHub shows of changes on the default branch that are not applied. */
public final class UnappliedText {
    public static final String NAME = "stackorder/unapplied";

    private UnappliedText() {}

    /** @param underWay whether a run that may apply them is ordered or running */
    public static CheckRun check(String commit, int pull, List<String> keys, boolean underWay) {
        return new CheckRun(
                commit,
                NAME,
                underWay ? CheckRun.Result.PENDING : CheckRun.Result.FAILURE,
                Markdown.count(keys.size(), "stack") + (underWay ? " to apply" : " unapplied"),
                "This commit changed " + Markdown.codes(keys) + ", and that is not applied. "
                        + (underWay ? "" : advice(pull, keys)),
                "");
    }

    public static CheckRun cleared(String commit) {
        return new CheckRun(commit, NAME, CheckRun.Result.SUCCESS, "Nothing is left to apply", "", "");
    }

    /** @param pull 0 if the pull request itself takes no commands */
    public static Letter.Note comment(String commit, int pull, List<String> keys) {
        return Replies.about("unapplied-" + commit, "Merged, and unapplied:", keys, advice(pull, keys));
    }

    private static String advice(int pull, List<String> keys) {
        String plan = pull > 0
                ? "`stackorder plan` on #" + pull
                : Markdown.code("stackorder plan "
                                + keys.stream()
                                        .limit(Markdown.MOST_ITEMS)
                                        .map(Instruction::spell)
                                        .collect(Collectors.joining(" ")))
                        + " on any merged pull request";
        return "Comment " + plan + ", review the plan, then comment `stackorder apply` there.";
    }
}
