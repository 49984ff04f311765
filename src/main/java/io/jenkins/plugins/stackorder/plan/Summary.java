package io.jenkins.plugins.stackorder.plan;

import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * What a plan does, in counts and sorted addresses. It holds no values. A resource that is imported or moved, and also
 * changed, counts for both.
 *
 * @param forgotten those that leave the state and are not destroyed
 * @param unknown those with an action that this version does not know
 * @param transfers what moves between its state and that of another stack, before the plan is applied
 */
@Restricted(NoExternalUse.class)
public record Summary(
        int adds,
        int changes,
        int destroys,
        int replaces,
        int imports,
        int moves,
        @MayBeAbsent int forgets,
        @MayBeAbsent int invocations,
        @MayBeAbsent int unknownActions,
        int outputChanges,
        List<String> added,
        List<String> changed,
        List<String> destroyed,
        List<String> replaced,
        @MayBeAbsent List<String> imported,
        @MayBeAbsent List<Move> moved,
        @MayBeAbsent List<String> forgotten,
        @MayBeAbsent List<String> invoked,
        @MayBeAbsent List<UnknownAction> unknown,
        @MayBeAbsent List<Transfer> transfers) {

    public static final Summary EMPTY = of(Changes.NONE, UnaryOperator.identity());

    private static final List<Count> COMMON = List.of(
            new Count(Summary::adds, "to add"),
            new Count(Summary::changes, "to change"),
            new Count(Summary::replaces, "to replace"),
            new Count(Summary::destroys, "to destroy"));
    private static final List<Count> RARE = List.of(
            new Count(Summary::forgets, "to forget"),
            new Count(Summary::imports, "to import"),
            new Count(Summary::moves, "to move"),
            new Count(Summary::movesIn, "to move in"),
            new Count(Summary::movesOut, "to move out"),
            new Count(Summary::invocations, "to invoke"),
            new Count(Summary::unknownActions, "unknown action", "unknown actions"));
    private static final Count OUTPUTS = new Count(Summary::outputChanges, "output", "outputs");

    public record Move(String from, String to) {}

    /** @param action as the tool names it */
    public record UnknownAction(String address, String action) {}

    /**
     * One thing that happens to one address.
     *
     * @param action as in {@link Diff.Resource}
     * @param symbol as the tool's plans have it, or empty
     * @param note empty if the symbol says it all
     */
    public record Item(String action, String symbol, String address, String note) {
        public String text() {
            return address + (note.isEmpty() ? "" : " (" + note + ")");
        }
    }

    public Summary {
        imported = Objects.requireNonNullElse(imported, List.of());
        moved = Objects.requireNonNullElse(moved, List.of());
        forgotten = Objects.requireNonNullElse(forgotten, List.of());
        invoked = Objects.requireNonNullElse(invoked, List.of());
        unknown = Objects.requireNonNullElse(unknown, List.of());
        transfers = Objects.requireNonNullElse(transfers, List.of());
    }

    /** @param shown gives an address as it may be shown, as its key can be a secret */
    public static Summary of(Changes plan, UnaryOperator<String> shown) {
        List<Change> all = plan.resources().stream()
                .filter(Change::hasEffect)
                .sorted(Comparator.comparing(Change::address))
                .toList();
        Function<Predicate<Change>, List<String>> addresses = wanted ->
                all.stream().filter(wanted).map(Change::address).map(shown).toList();
        List<String> added = addresses.apply(change -> change.action() == Action.CREATE);
        List<String> changed = addresses.apply(change -> change.action() == Action.UPDATE);
        List<String> destroyed = addresses.apply(change -> change.action() == Action.DELETE);
        List<String> replaced = addresses.apply(
                change -> change.action() == Action.REPLACE || change.action() == Action.REPLACE_CREATING_FIRST);
        List<String> imported = addresses.apply(change -> !change.importing().isEmpty());
        List<String> forgotten = addresses.apply(Change::forgets);
        List<String> invoked = addresses.apply(change -> change.action() == Action.INVOKE);
        List<Move> moved = all.stream()
                .filter(change -> !change.movedFrom().isEmpty())
                .map(change -> new Move(shown.apply(change.movedFrom()), shown.apply(change.address())))
                .toList();
        List<UnknownAction> unknown = all.stream()
                .filter(change -> change.action() == Action.UNKNOWN)
                .map(change -> new UnknownAction(shown.apply(change.address()), change.toolActions()))
                .toList();
        return new Summary(
                added.size(),
                changed.size(),
                destroyed.size(),
                replaced.size(),
                imported.size(),
                moved.size(),
                forgotten.size(),
                invoked.size(),
                unknown.size(),
                plan.changedOutputs().size(),
                added,
                changed,
                destroyed,
                replaced,
                imported,
                moved,
                forgotten,
                invoked,
                unknown,
                List.of());
    }

    public Summary withTransfers(List<Transfer> between) {
        return new Summary(
                adds,
                changes,
                destroys,
                replaces,
                imports,
                moves,
                forgets,
                invocations,
                unknownActions,
                outputChanges,
                added,
                changed,
                destroyed,
                replaced,
                imported,
                moved,
                forgotten,
                invoked,
                unknown,
                between);
    }

    public int movesIn() {
        return (int) transfers.stream().filter(Transfer::incoming).count();
    }

    public int movesOut() {
        return transfers.size() - movesIn();
    }

    /** Everything that it lists, the most destructive first. */
    public List<Item> items() {
        return Stream.of(
                        unknown.stream()
                                .map(each -> new Item(
                                        "unknown", "?", each.address(), Action.describeUnknown(each.action()))),
                        destroyed.stream().map(address -> new Item("destroy", "-", address, "")),
                        replaced.stream().map(address -> new Item("replace", "-/+", address, "")),
                        forgotten.stream().map(address -> new Item("forget", ".", address, "forgotten, not destroyed")),
                        changed.stream().map(address -> new Item("update", "~", address, "")),
                        added.stream().map(address -> new Item("create", "+", address, "")),
                        invoked.stream().map(address -> new Item("invoke", "", address, "invoked")),
                        imported.stream().map(address -> new Item("import", "", address, "imported")),
                        moved.stream().map(move -> new Item("move", "", move.to(), "moved from " + move.from())),
                        transfers.stream().map(each -> new Item("move", "", each.address(), each.note())))
                .flatMap(Function.identity())
                .toList();
    }

    /** The counts that are not zero, such as "1 to add, 2 to destroy". */
    public String counts() {
        return counts(List.of(this));
    }

    /** Those counts that tables have no column for, or nothing. */
    public String rareCounts() {
        return formatCounts(RARE, List.of(this));
    }

    /** The counts of several plans together. */
    public static String counts(Collection<Summary> plans) {
        String words = formatCounts(
                Stream.of(COMMON, RARE, List.of(OUTPUTS)).flatMap(List::stream).toList(), plans);
        return words.isEmpty() ? "no changes" : words;
    }

    private static String formatCounts(List<Count> counts, Collection<Summary> plans) {
        StringJoiner text = new StringJoiner(", ");
        for (Count count : counts) {
            int sum = plans.stream().mapToInt(count.of()).sum();
            if (sum > 0) {
                text.add(sum + " " + (sum == 1 ? count.one() : count.many()));
            }
        }
        return text.toString();
    }

    private record Count(ToIntFunction<Summary> of, String one, String many) {
        Count(ToIntFunction<Summary> of, String words) {
            this(of, words, words);
        }
    }
}
