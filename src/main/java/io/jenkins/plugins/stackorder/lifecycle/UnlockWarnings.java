package io.jenkins.plugins.stackorder.lifecycle;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.StackLock;
import io.jenkins.plugins.stackorder.support.Words;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Warns of what locks still protect when they are released. */
@Restricted(NoExternalUse.class)
public final class UnlockWarnings {
    private static final int MOST_ADDRESSES = 10;

    private UnlockWarnings() {}

    public static List<String> of(RepoStore repo, List<StackLock> freed) throws IOException {
        List<String> warnings = new ArrayList<>();
        for (StackLock lock : freed) {
            if (isWaiting(repo, lock)) {
                warnings.add("Run " + lock.runId() + " was waiting to apply " + lock.stackKey()
                        + ", and will now fail it instead.");
            }
        }
        warnings.addAll(ofUnmergedChanges(repo, freed));
        return warnings;
    }

    private static boolean isWaiting(RepoStore repo, StackLock lock) throws IOException {
        try {
            return repo.runs()
                    .find(lock.runId())
                    .filter(run -> run.status() == RunStatus.APPLYING)
                    .flatMap(run -> run.find(lock.stackKey()))
                    .filter(stack -> stack.status() == StackStatus.PENDING)
                    .isPresent();
        } catch (DiagnosticException unreadable) {
            return false;
        }
    }

    /** Says what pull requests have applied and not merged, which others can undo once these locks are gone. */
    public static List<String> ofUnmergedChanges(RepoStore repo, List<StackLock> locks) throws IOException {
        List<StackLock> guarding = locks.stream()
                .filter(lock -> lock.pull() > 0 && lock.outlastsPlans())
                .toList();
        Map<Integer, Instant> since = new HashMap<>();
        guarding.forEach(
                lock -> since.merge(lock.pull(), lock.takenAt(), BinaryOperator.minBy(Comparator.naturalOrder())));
        List<RunRecord> runs = new ArrayList<>();
        for (Map.Entry<Integer, Instant> pull : since.entrySet()) {
            runs.addAll(repo.runs().appliesSince(pull.getKey(), pull.getValue()));
        }
        return guarding.stream()
                .map(lock -> ofUnmergedStack(lock.pull(), lock.stackKey(), runs))
                .toList();
    }

    /** @param runs any runs; the pull request's applies among them count */
    public static String ofUnmergedStack(int pull, String key, List<RunRecord> runs) {
        List<StackRecord> applied = runs.stream()
                .filter(run -> run.mode() == Mode.APPLY && run.spec().origin().pull() == pull)
                .flatMap(run -> run.find(key).stream())
                .filter(stack -> stack.attempt() != null && stack.job().launchRecorded())
                .toList();
        String what = Stream.of(
                        list("destroy", applied, Summary::added),
                        list("replace", applied, Summary::replaced),
                        list("change back", applied, Summary::changed),
                        list("create again", applied, Summary::destroyed))
                .flatMap(Optional::stream)
                .collect(Collectors.joining("; "));
        return "Without the lock, an apply of " + key + " from any other branch can undo what PR #" + pull + " applied"
                + (what.isEmpty() ? "." : ": " + what + ".");
    }

    private static Optional<String> list(
            String verb, List<StackRecord> applied, Function<Summary, List<String>> addresses) {
        List<String> all = applied.stream()
                .flatMap(stack -> addresses.apply(stack.summary()).stream())
                .distinct()
                .sorted()
                .toList();
        return all.isEmpty() ? Optional.empty() : Optional.of(verb + " " + Words.firstFew(all, MOST_ADDRESSES));
    }
}
