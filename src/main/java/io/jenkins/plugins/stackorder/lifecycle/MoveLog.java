package io.jenkins.plugins.stackorder.lifecycle;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.graph.Move;
import io.jenkins.plugins.stackorder.plan.Transfer;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The entries of {@code moved} that applies have begun, and those that they have found done. */
@Restricted(NoExternalUse.class)
public final class MoveLog {
    private static final String NAME = "moves";

    /** Each may cost a scan. */
    private static final int MOST_COMMITS = 3;

    private final RepoStore repo;

    /** A move whose resources may be in both states. */
    public record Unfinished(Move move, String run, String sha) {}

    /**
     * What a scan needs to know of it.
     *
     * @param done the identities of entries
     * @param commits those of the unfinished moves and of the latest ones, which have the code to take them back
     */
    public record Known(Set<String> done, List<String> commits) {}

    /** An entry that was not taken back since, and the last run that wrote a state for it. */
    private record Written(Move move, String run, String sha) {}

    private record Entries(
            List<Move> done,
            List<Unfinished> unfinished,
            @MayBeAbsent List<Written> written) {
        Entries {
            written = Objects.requireNonNullElse(written, List.of());
        }
    }

    public MoveLog(RepoStore repo) {
        this.repo = repo;
    }

    private Entries read() throws IOException {
        return repo.documents("applied").read(NAME, Entries.class).orElse(new Entries(List.of(), List.of(), List.of()));
    }

    private void change(UnaryOperator<Entries> change) throws IOException {
        repo.exclusively(() -> {
            Entries before = read();
            Entries after = change.apply(before);
            if (!after.equals(before)) {
                repo.documents("applied").write(NAME, after);
            }
            return after;
        });
    }

    public Known known() throws IOException {
        Entries entries = read();
        List<String> written =
                entries.written().stream().map(Written::sha).distinct().toList();
        return new Known(
                entries.done().stream().map(Move::identity).collect(Collectors.toSet()),
                Stream.concat(
                                entries.unfinished().stream().map(Unfinished::sha),
                                written.stream().skip(Math.max(0, written.size() - MOST_COMMITS)))
                        .distinct()
                        .toList());
    }

    /** The resources that each entry has moved, unless it was taken back. */
    Map<Move, List<Transfer>> moved() throws IOException {
        Map<Move, List<Transfer>> moved = new LinkedHashMap<>();
        for (Written written : read().written()) {
            Move move = written.move();
            repo.runs()
                    .find(written.run())
                    .flatMap(run -> run.find(move.destination()))
                    .ifPresent(stack -> moved.put(
                            move,
                            stack.summary().transfers().stream()
                                    .filter(each -> each.source().equals(move.source())
                                            && each.from().startsWith(move.from()))
                                    .toList()));
        }
        return moved;
    }

    public List<Unfinished> unfinished() throws IOException {
        return read().unfinished();
    }

    /**
     * Records the intent to write a state for these moves. Nothing may be written unless this has returned.
     *
     * @throws Refusal if the run has lost the lock on either end
     */
    public void begin(RunRecord run, String key, Set<Move> moves) throws IOException {
        repo.exclusively(() -> {
            StackLocks locks = new StackLocks(repo);
            Set<String> ends = moves.stream()
                    .flatMap(move -> Stream.of(move.source(), move.destination()))
                    .collect(Collectors.toCollection(TreeSet::new));
            for (String end : ends) {
                if (!locks.holds(run.id(), end)) {
                    throw new Refusal("Not moved: somebody released this run's lock on " + end + ". Apply again.");
                }
                if (run.spec().origin().pull() > 0) {
                    locks.keepUntilMerge(end);
                }
            }
            repo.audit()
                    .append(
                            run.spec().origin().actor(),
                            "state_moved",
                            repo.name() + "//" + key,
                            Map.of(
                                    "run",
                                    run.id(),
                                    "step",
                                    run.stack(key).job().phase().toString(),
                                    "stacks",
                                    String.join(", ", ends)));
            Set<String> begun = identities(moves);
            List<Written> written = Stream.concat(
                            read().written().stream()
                                    .filter(old -> moves.stream().noneMatch(move -> move.settles(old.move()))),
                            moves.stream()
                                    .map(move -> new Written(
                                            move, run.id(), run.spec().source().sha())))
                    .toList();
            change(entries -> new Entries(
                    // What comes back may be moved again by the same entry.
                    entries.done().stream()
                            .filter(old -> !begun.contains(old.identity())
                                    && moves.stream().noneMatch(old::reverses))
                            .toList(),
                    Stream.concat(
                                    entries.unfinished().stream()
                                            .filter(old ->
                                                    !begun.contains(old.move().identity())),
                                    moves.stream()
                                            .map(move -> new Unfinished(
                                                    move,
                                                    run.id(),
                                                    run.spec().source().sha())))
                            .toList(),
                    written));
            return ends;
        });
    }

    /** Records that the destinations of these entries hold the resources, and their sources lack them. */
    public void finish(Collection<Move> moves) throws IOException {
        Set<String> finished = identities(moves);
        change(entries -> new Entries(
                Stream.concat(
                                entries.done().stream().filter(old -> !finished.contains(old.identity())),
                                moves.stream().distinct())
                        .toList(),
                entries.unfinished().stream()
                        .filter(old -> moves.stream().noneMatch(move -> move.settles(old.move())))
                        .toList(),
                entries.written()));
    }

    /** Has the next plan look at the states again, as somebody has written this stack's by hand. */
    void forgetDone(String key) throws IOException {
        change(entries -> new Entries(
                entries.done().stream().filter(move -> !move.involves(key)).toList(),
                entries.unfinished(),
                entries.written()));
    }

    /** A stack is applied only once all of its entries are done. */
    static void record(RepoStore repo, RunRecord before, RunRecord after) throws IOException {
        List<Move> done = after.changedSince(before).stream()
                .filter(stack -> after.mode() == Mode.APPLY
                        && stack.validity().isDone()
                        && !before.stack(stack.key()).validity().isDone())
                .flatMap(stack -> stack.spec().relations().moves().entries().stream())
                .toList();
        if (!done.isEmpty()) {
            new MoveLog(repo).finish(done);
        }
    }

    private static Set<String> identities(Collection<Move> moves) {
        return moves.stream().map(Move::identity).collect(Collectors.toSet());
    }
}
