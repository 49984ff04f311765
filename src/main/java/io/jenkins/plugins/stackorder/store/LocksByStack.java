package io.jenkins.plugins.stackorder.store;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.graph.StackState;
import io.jenkins.plugins.stackorder.run.StackSpec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Finds the locks on a stack without trying each. A lock can only cover a stack with which it shares a key or a state. */
@Restricted(NoExternalUse.class)
public final class LocksByStack {
    private final Map<String, List<StackLock>> byName = new HashMap<>();

    public LocksByStack(List<StackLock> locks) {
        for (StackLock lock : locks) {
            names(lock.stackKey(), lock.stateId(), lock.formerState())
                    .forEach(name -> byName.computeIfAbsent(name, absent -> new ArrayList<>())
                            .add(lock));
        }
    }

    /** By the locks' stack keys. */
    public List<StackLock> covering(StackSpec stack) {
        return names(stack.key(), stack.stateId(), stack.relations().movedFrom())
                .flatMap(name -> byName.getOrDefault(name, List.of()).stream())
                .distinct()
                .filter(lock -> lock.covers(stack))
                .sorted(Comparator.comparing(StackLock::stackKey))
                .toList();
    }

    private static Stream<String> names(String key, @CheckForNull String stateId, StackState former) {
        return Stream.of(key, Objects.toString(stateId, ""), former.key(), former.id())
                .filter(name -> !name.isEmpty());
    }
}
