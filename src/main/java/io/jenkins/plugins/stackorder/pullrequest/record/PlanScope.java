package io.jenkins.plugins.stackorder.pullrequest.record;

import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.run.StackRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * What an approval of some plans covers: the stacks that they change, and what they destroy, replace or forget in each.
 *
 * @param removals by stack key, such as "destroy aws_db_instance.main"
 */
@Restricted(NoExternalUse.class)
public record PlanScope(Map<String, List<String>> removals) {
    static final PlanScope NONE = new PlanScope(Map.of());

    public static PlanScope of(List<StackRecord> stacks) {
        Map<String, List<String>> removals = new TreeMap<>();
        stacks.stream()
                .filter(stack -> stack.hasChanges() || stack.hasUnappliedChanges())
                .forEach(stack -> removals.put(stack.key(), removals(stack.summary())));
        return new PlanScope(removals);
    }

    private static List<String> removals(Summary plan) {
        return Stream.of(
                        plan.destroyed().stream().map("destroy "::concat),
                        plan.replaced().stream().map("replace "::concat),
                        plan.forgotten().stream().map("forget "::concat),
                        plan.transfers().stream()
                                .filter(each -> !each.incoming())
                                .map(each -> "move " + each.from() + " to " + each.destination()),
                        plan.unknown().stream().map(unknown -> unknown.action() + " " + unknown.address()))
                .flatMap(Function.identity())
                .toList();
    }

    public PlanScope only(Set<String> keys) {
        Map<String, List<String>> some = new TreeMap<>(removals);
        some.keySet().retainAll(keys);
        return new PlanScope(some);
    }

    /** The same stacks, with only those removals that another has too. */
    PlanScope intersectRemovals(PlanScope other) {
        Map<String, List<String>> common = new TreeMap<>();
        removals.forEach((key, own) -> common.put(
                key, own.stream().filter(other.removalsOf(key)::contains).toList()));
        return new PlanScope(common);
    }

    /** What this does and the approved one does not, such as "destroy x in stacks/a" or "change stacks/b". */
    public List<String> changesBeyond(PlanScope approved) {
        List<String> more = new ArrayList<>();
        removals.forEach((key, own) -> {
            if (own.isEmpty() && !approved.removals.containsKey(key)) {
                more.add("change " + key);
            }
            Set<String> agreed = approved.removalsOf(key);
            own.stream()
                    .filter(removal -> !agreed.contains(removal))
                    .forEach(removal -> more.add(removal + " in " + key));
        });
        return more;
    }

    private Set<String> removalsOf(String key) {
        return Set.copyOf(removals.getOrDefault(key, List.of()));
    }
}
