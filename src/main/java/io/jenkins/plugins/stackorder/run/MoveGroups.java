package io.jenkins.plugins.stackorder.run;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.plan.Transfer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The stacks of a run that moves connect. A group takes each step together, and only then are its stacks planned or
 * applied. A plan reads every state. An apply copies every state, adds to the destinations, and last removes from the sources.
 */
@Restricted(NoExternalUse.class)
public final class MoveGroups {
    private final List<Phase> steps;
    private final Map<String, List<String>> groups = new HashMap<>();

    /**
     * What holds a stack back.
     *
     * @param step the one that it may take now, if any
     * @param failed the stacks whose failure keeps the move from going on
     */
    record Hold(List<String> group, Optional<Phase> step, SortedSet<String> failed) {}

    public MoveGroups(RunRecord run) {
        boolean applying = run.mode() == Mode.APPLY;
        steps = applying ? List.of(Phase.COPY_STATE, Phase.MOVE_IN, Phase.MOVE_OUT) : List.of(Phase.READ_STATE);
        Map<String, List<String>> partners = new LinkedHashMap<>();
        for (StackRecord stack : run.stacks()) {
            List<String> others = applying
                    ? stack.summary().transfers().stream()
                            .map(Transfer::partner)
                            .toList()
                    : stack.spec().relations().moves().entries().stream()
                            .flatMap(move -> Stream.of(move.source(), move.destination()))
                            .toList();
            if (!others.isEmpty() && !stack.leftOut()) {
                partners.put(stack.key(), others);
            }
        }
        for (String first : partners.keySet()) {
            if (!groups.containsKey(first)) {
                Set<String> group = new LinkedHashSet<>(List.of(first));
                for (Deque<String> open = new ArrayDeque<>(group); !open.isEmpty(); ) {
                    partners.get(open.remove()).stream()
                            .filter(partners::containsKey)
                            .filter(group::add)
                            .forEach(open::add);
                }
                // An apply leaves out a partner only once their move is done.
                List<String> members = applying && group.size() == 1 ? List.of() : List.copyOf(group);
                group.forEach(key -> groups.put(key, members));
            }
        }
    }

    /** The first is the first in the run. Empty for a stack that takes no step. */
    public List<String> of(String key) {
        return groups.getOrDefault(key, List.of());
    }

    /**
     * Empty if nothing holds the stack. An apply's group begins in the turn of its first stack: waiting for the turn
     * of each could last for ever, as one may come after another.
     *
     * @param waiting whether its upstreams are still to finish
     * @param causes the failures among them
     */
    Optional<Hold> hold(StackRecord stack, Function<String, StackRecord> stacks, boolean waiting, Set<String> causes) {
        List<String> group = of(stack.key());
        List<StackRecord> members = group.stream()
                .map(key -> key.equals(stack.key()) ? stack : stacks.apply(key))
                .toList();
        int least = members.stream().mapToInt(this::stepsTaken).min().orElse(steps.size());
        if (least == steps.size() || (stack.status() != StackStatus.PENDING && stack.status() != StackStatus.BLOCKED)) {
            return Optional.empty();
        }
        SortedSet<String> failed = members.stream()
                .filter(member -> hasFailed(member) && stepsTaken(member) < steps.size())
                .map(StackRecord::key)
                .collect(Collectors.toCollection(TreeSet::new));
        boolean inTurn = true;
        if (steps.size() > 1 && members.stream().allMatch(member -> member.attempt() == null)) {
            StackRecord first = members.get(0);
            boolean leads = first.key().equals(stack.key());
            failed.addAll(leads ? causes : first.status() == StackStatus.BLOCKED ? first.blockedBy() : List.of());
            inTurn = leads && !waiting;
        }
        boolean due = inTurn && failed.isEmpty() && stepsTaken(stack) == least;
        return Optional.of(new Hold(group, due ? Optional.of(steps.get(least)) : Optional.empty(), failed));
    }

    private int stepsTaken(StackRecord stack) {
        JobAttempt attempt = stack.attempt();
        if (attempt == null) {
            return 0;
        }
        int at = steps.indexOf(attempt.phase());
        return at < 0 ? steps.size() : stack.status().isRunning() || hasFailed(stack) ? at : at + 1;
    }

    private static boolean hasFailed(StackRecord stack) {
        return stack.status() == StackStatus.FAILED || stack.status() == StackStatus.UNKNOWN;
    }
}
