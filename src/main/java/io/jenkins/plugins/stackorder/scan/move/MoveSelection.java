package io.jenkins.plugins.stackorder.scan.move;

import io.jenkins.plugins.stackorder.config.MovedEntry;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.graph.AffectedStacks;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Move;
import io.jenkins.plugins.stackorder.graph.Moves;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.graph.Resolution;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.graph.StackState;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.Words;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Suggestions;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Adds to the stacks of a run those at the other end of their moves, as neither end can be planned alone. */
@Restricted(NoExternalUse.class)
public final class MoveSelection {
    private final Graph graph;
    private final Set<String> done;
    private final StackHistory history;
    private final List<AffectedStack> selected;

    /** By the directory that they name as their source. */
    private final Map<String, List<Declared>> declared = new HashMap<>();

    private final Map<Declared, Optional<Move>> resolved = new IdentityHashMap<>();
    private final Map<Declared, Optional<String>> sources = new IdentityHashMap<>();
    private final Map<String, Optional<Graph>> graphs = new HashMap<>();
    private final Map<String, List<String>> commits = new HashMap<>();
    private final Map<Graph, Map<String, List<Stack>>> directories = new IdentityHashMap<>();
    private final Map<String, List<Declared>> own = new HashMap<>();
    private final Map<String, FormerSource> formerSources = new TreeMap<>();
    private final Map<String, Set<Move>> moves = new TreeMap<>();

    private record Declared(Stack destination, MovedEntry entry) {
        Move from(String source, String unknown, boolean addedLater) {
            return new Move(
                    source,
                    destination.key(),
                    entry.from(),
                    entry.to(),
                    StackState.of(destination).name(),
                    entry.location().toString(),
                    unknown,
                    addedLater);
        }
    }

    /**
     * A source that the tree no longer has, or has with another state.
     *
     * @param stack as {@code graph}, that of the commit, has it
     */
    public record FormerSource(String key, String commit, Stack stack, Graph graph) {
        public AffectedStack affected() {
            return new AffectedStack(key, 0, List.of(Reason.MOVE), List.of(), List.of());
        }
    }

    /** @param done the {@linkplain Move#identity identities} of the entries that an apply has found done */
    public MoveSelection(Graph graph, List<AffectedStack> selected, Set<String> done, StackHistory history) {
        this.graph = graph;
        this.selected = selected;
        this.done = done;
        this.history = history;
    }

    /** Follows the entries from the selected stacks, in both directions. Without this call the selection stays as it is. */
    public void follow() throws IOException {
        follow(Set.of());
    }

    /** @param toDestroy stacks whose entries are followed too, as what is to move out of them must not be destroyed */
    public void follow(Set<String> toDestroy) throws IOException {
        for (Stack stack : graph.stacks()) {
            for (MovedEntry entry : stack.instance().moved()) {
                Declared each = new Declared(stack, entry);
                declared.computeIfAbsent(StackKey.withoutInstance(entry.stack()), absent -> new ArrayList<>())
                        .add(each);
                own.computeIfAbsent(stack.key(), absent -> new ArrayList<>()).add(each);
            }
        }
        Set<String> seen = selected.stream().map(AffectedStack::key).collect(Collectors.toCollection(TreeSet::new));
        seen.addAll(toDestroy);
        for (Deque<String> open = new ArrayDeque<>(seen); !declared.isEmpty() && !open.isEmpty(); ) {
            String key = open.remove();
            for (Declared each : Lists.concat(
                    own.getOrDefault(key, List.of()),
                    declared.getOrDefault(StackKey.withoutInstance(Moves.stackOf(key)), List.of()))) {
                if (!resolved.containsKey(each)) {
                    resolved.put(each, resolve(each).filter(move -> !done.contains(move.identity())));
                }
                resolved.get(each)
                        .filter(move -> toDestroy.contains(key)
                                ? move.source().equals(key) && !toDestroy.contains(move.destination())
                                : move.involves(key))
                        .ifPresent(move -> add(move).stream().filter(seen::add).forEach(open::add));
            }
        }
    }

    /** @return its ends */
    private List<String> add(Move move) {
        List<String> ends = move.unknownSource().isEmpty()
                ? List.of(move.source(), move.destination())
                : List.of(move.destination());
        for (String key : ends) {
            Stack stack =
                    formerSources.containsKey(key) ? formerSources.get(key).stack() : graph.stack(key);
            if (!stack.kindData().kind().equals(StackKindData.Kind.PLAIN)) {
                throw new DiagnosticException(move.location()
                        + ": moved: Resources move only between plain Terraform or OpenTofu stacks, and " + key
                        + " is of the kind " + stack.kindData().kind()
                        + ". Remove this entry, and use removed and import blocks.");
            }
            moves.computeIfAbsent(key, absent -> new LinkedHashSet<>()).add(move);
        }
        return ends;
    }

    /** Empty if the entry has nothing to do. */
    private Optional<Move> resolve(Declared each) throws IOException {
        Optional<String> source = sourceOf(each);
        if (source.isEmpty()) {
            return Optional.of(withoutSource(each));
        }
        String key = source.get();
        List<Declared> alike = otherInstances(each).stream()
                .filter(other -> other.entry().from().equals(each.entry().from()))
                .toList();
        // The state of a source that is gone may no longer be readable.
        boolean emptied = !graph.has(key) && alike.stream().anyMatch(other -> isDone(other, key));
        if (key.equals(each.destination().key()) || isDone(each, key) || emptied) {
            return Optional.empty();
        }
        boolean provenRight = false;
        for (Declared other : alike) {
            provenRight = provenRight
                    || sourceOf(other).filter(its -> isDone(other, its)).isPresent();
        }
        return Optional.of(each.from(key, "", provenRight && isNewerThanEntry(each)));
    }

    private boolean isDone(Declared each, String source) {
        return done.contains(each.from(source, "", false).identity());
    }

    /** The source's key, which is the destination's own if that has kept the source's state. */
    private Optional<String> sourceOf(Declared each) throws IOException {
        if (!sources.containsKey(each)) {
            sources.put(each, findSource(each));
        }
        return sources.get(each);
    }

    private Optional<String> findSource(Declared each) throws IOException {
        Stack destination = each.destination();
        String named = each.entry().stack();
        Optional<Stack> live = find(graph, each);
        if (live.isPresent() && !live.get().key().equals(destination.key())) {
            return live.map(Stack::key);
        }
        Optional<String> finished = Stream.of(
                        named, named + ":" + destination.settings().instance(), Moves.formerKey(destination.key()))
                .filter(source -> isDone(each, source))
                .findFirst();
        if (finished.isPresent()) {
            return finished;
        }
        for (String commit : commitsOf(named)) {
            Optional<Stack> former = graphAt(commit)
                    .flatMap(old -> find(old, each))
                    .filter(old -> live.isEmpty() || !hasSameState(old, destination));
            if (former.isPresent()) {
                return Optional.of(keyOfFormer(former.get(), commit));
            }
        }
        return Optional.empty();
    }

    private List<String> commitsOf(String key) throws IOException {
        if (!commits.containsKey(key)) {
            commits.put(key, history.commits(key));
        }
        return commits.get(key);
    }

    private Optional<Graph> graphAt(String commit) throws IOException {
        if (!graphs.containsKey(commit)) {
            graphs.put(commit, history.graph(commit));
        }
        return graphs.get(commit);
    }

    private String keyOfFormer(Stack former, String commit) {
        Optional<Stack> heir = graph.stacks().stream()
                .filter(stack -> hasSameState(former, stack))
                .findFirst();
        if (heir.isPresent()) {
            return heir.get().key();
        }
        String key = graph.has(former.key()) ? Moves.formerKey(former.key()) : former.key();
        formerSources.putIfAbsent(
                key, new FormerSource(key, commit, former, graphs.get(commit).orElseThrow()));
        return key;
    }

    private Move withoutSource(Declared each) throws IOException {
        String named = each.entry().stack();
        if (othersTakeEverySource(each) && isNewerThanEntry(each)) {
            return each.from(named, "The source never had this instance.", true);
        }
        return each.from(
                named,
                find(graph, each).isPresent()
                        ? "This entry names its own stack, and no earlier commit gives that another state. Name the stack that has the resources, or remove the entry."
                        : whyUnknown(each),
                false);
    }

    /** The same line of the file, as the destination's other instances have it, if it names the same directory. */
    private List<Declared> otherInstances(Declared each) {
        return declared.get(StackKey.withoutInstance(each.entry().stack())).stream()
                .filter(other -> other.entry().location().equals(each.entry().location())
                        && !other.destination().key().equals(each.destination().key()))
                .toList();
    }

    /** An instance of the source that is left over may be the one that was meant, under another name. */
    private boolean othersTakeEverySource(Declared each) throws IOException {
        List<Declared> others = otherInstances(each);
        boolean found = false;
        for (Declared other : others) {
            found = found || sourceOf(other).isPresent();
        }
        if (!found) {
            return false;
        }
        List<Graph> versions = new ArrayList<>(List.of(graph));
        for (String commit : commitsOf(each.entry().stack())) {
            graphAt(commit).ifPresent(versions::add);
        }
        for (Graph version : versions) {
            Set<String> taken = others.stream()
                    .flatMap(other -> find(version, other).stream())
                    .map(Stack::key)
                    .collect(Collectors.toSet());
            if (stacksIn(version, StackKey.withoutInstance(each.entry().stack())).stream()
                    .map(Stack::key)
                    .anyMatch(key -> !taken.contains(key)
                            && !key.equals(each.destination().key()))) {
                return false;
            }
        }
        return true;
    }

    /** Whether an earlier commit has the entry, and not yet this instance of the destination. */
    private boolean isNewerThanEntry(Declared each) throws IOException {
        String directory = each.destination().settings().path();
        Set<List<String>> meanings = otherInstances(each).stream()
                .map(other -> List.of(other.entry().stack(), other.entry().from()))
                .collect(Collectors.toSet());
        for (String commit : commitsOf(directory)) {
            if (graphAt(commit).filter(old -> !old.has(each.destination().key())).stream()
                    .flatMap(old -> stacksIn(old, directory).stream())
                    .flatMap(stack -> stack.instance().moved().stream())
                    .anyMatch(entry -> meanings.contains(List.of(entry.stack(), entry.from())))) {
                return true;
            }
        }
        return false;
    }

    /** The identity of a local state outside the repository depends on where its commit is scanned. */
    private static boolean hasSameState(Stack former, Stack present) {
        if (former.key().equals(present.key())) {
            return !StackState.of(former).differsFrom(StackState.of(present))
                    || (former.backend().type().equals(present.backend().type())
                            && former.backend()
                                    .settings()
                                    .equals(present.backend().settings())
                            && former.settings()
                                    .workspace()
                                    .equals(present.settings().workspace()));
        }
        return former.stateId() != null && Objects.equals(former.stateId(), present.stateId());
    }

    /** Any resource of the destination would make an entry for a whole state look done, so a wrong name is refused here. */
    private String whyUnknown(Declared each) throws IOException {
        String named = each.entry().stack();
        List<String> instances = stacksIn(graph, StackKey.withoutInstance(named)).stream()
                .map(Stack::key)
                .toList();
        String suggestion = instances.isEmpty()
                ? Suggestions.didYouMean(
                        named, graph.stacks().stream().map(Stack::key).toList())
                : " Name one of " + Words.firstFew(instances, 5) + ", or remove this entry if its move is done.";
        String message = "There is no stack \"" + named + "\", and no earlier commit that is at hand has one."
                + (suggestion.isEmpty() ? " Correct the name, or remove this entry." : suggestion);
        if (each.entry().from().isEmpty() && !history.mayHaveHad(each.destination(), each.entry())) {
            throw new DiagnosticException(each.entry().location(), "moved: " + message);
        }
        return message;
    }

    private Optional<Stack> find(Graph in, Declared each) {
        List<String> keys = stacksIn(in, StackKey.withoutInstance(each.entry().stack())).stream()
                .map(Stack::key)
                .toList();
        return each.entry()
                .sourceAmong(keys, each.destination().settings().instance())
                .map(in::stack);
    }

    private List<Stack> stacksIn(Graph in, String directory) {
        return directories
                .computeIfAbsent(
                        in,
                        all -> all.stacks().stream()
                                .collect(Collectors.groupingBy(
                                        stack -> stack.settings().path())))
                .getOrDefault(directory, List.of());
    }

    /** The stacks of the tree that are to be planned, by wave. */
    public List<AffectedStack> affected() {
        if (moves.isEmpty()) {
            return selected;
        }
        AffectedStacks all = new AffectedStacks(graph);
        selected.forEach(all::addAffected);
        moves.keySet().stream().filter(graph::has).forEach(key -> all.add(key, Reason.MOVE));
        Resolution resolution = all.resolution();
        resolution.requireAcyclic();
        return resolution.affected();
    }

    public List<FormerSource> formerSources() {
        return formerSources.values().stream()
                .filter(former -> moves.containsKey(former.key()))
                .toList();
    }

    /** By key, for each stack that has any. */
    public Map<String, Moves> moves() {
        Map<String, Moves> all = new TreeMap<>();
        moves.forEach((key, entries) -> all.put(
                key,
                new Moves(
                        List.copyOf(entries),
                        formerSources.containsKey(key) ? formerSources.get(key).commit() : "")));
        return all;
    }

    /** These relations, by key, with the moves. */
    public Map<String, Relations> addTo(Map<String, Relations> relations) {
        Map<String, Relations> all = new TreeMap<>(relations);
        moves().forEach((key, found) ->
                all.put(key, all.getOrDefault(key, Relations.NONE).withMoves(found)));
        return all;
    }
}
