package io.jenkins.plugins.stackorder.pullrequest.report;

import io.jenkins.plugins.stackorder.plan.Diff;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.RunDetails;
import io.jenkins.plugins.stackorder.support.Words;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the comment says of how its plans differ from those that it showed before. */
final class SinceLastPlan {
    private static final int MOST_KEYS = 5;

    private enum Result {
        DIFFERENT("**another plan** for"),
        NEW("**newly planned**:"),
        GONE("no longer affected:"),
        SAME("planned again, and showing the same:"),
        KEPT("plan reused for");

        private final String words;

        Result(String words) {
            this.words = words;
        }
    }

    private SinceLastPlan() {}

    /** Empty for a first plan, and until the run is over. */
    static String of(RepoStore repo, RunRecord run) throws IOException {
        Optional<RunRecord> last = repo.runs()
                .find(repo.runDetails(run.id())
                        .change()
                        .map(RunDetails.Change::lastPlan)
                        .orElse(""));
        if (last.isEmpty() || !run.status().isOver()) {
            return "";
        }
        Map<Result, List<String>> keys = new EnumMap<>(Result.class);
        for (StackRecord stack : run.stacks()) {
            Optional<StackRecord> earlier = last.get().find(stack.key());
            if (stack.plan() != null || earlier.map(StackRecord::plan).isPresent()) {
                keys.computeIfAbsent(compare(repo, earlier, stack), absent -> new ArrayList<>())
                        .add(stack.key());
            }
        }
        last.get().stacks().stream()
                .map(StackRecord::key)
                .filter(key -> run.find(key).isEmpty())
                .forEach(key -> keys.computeIfAbsent(Result.GONE, absent -> new ArrayList<>())
                        .add(key));
        StringBuilder text = new StringBuilder();
        keys.forEach((result, names) -> text.append("- ")
                .append(result.words)
                .append(' ')
                .append(Words.firstFew(names.stream().map(Markdown::code).toList(), MOST_KEYS))
                .append('\n'));
        return keys.isEmpty()
                ? ""
                : "**Since the last plan**, of commit "
                        + Markdown.commit(last.get().spec().source().sha()) + "\n\n" + text + "\n";
    }

    private static Result compare(RepoStore repo, Optional<StackRecord> earlier, StackRecord stack) {
        SavedPlan then = earlier.map(StackRecord::plan).orElse(null);
        SavedPlan now = stack.plan();
        if (then == null || now == null) {
            return then == null ? Result.NEW : Result.DIFFERENT;
        }
        if (then.run().equals(now.run())) {
            return Result.KEPT;
        }
        try {
            Optional<Diff> diff = repo.runDetails(now.run()).diff(stack.key());
            boolean same = then.facts().summary().equals(now.facts().summary())
                    && then.facts().warnings().equals(now.facts().warnings())
                    && diff.equals(repo.runDetails(then.run()).diff(stack.key()))
                    && (!stack.hasChanges()
                            || diff.filter(Diff::showsAll).isPresent()
                            || repo.artifacts()
                                    .text(stack)
                                    .equals(repo.artifacts().text(earlier.get())));
            return same ? Result.SAME : Result.DIFFERENT;
        } catch (IOException | DiagnosticException unreadable) {
            return Result.DIFFERENT;
        }
    }
}
