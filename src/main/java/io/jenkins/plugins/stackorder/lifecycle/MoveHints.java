package io.jenkins.plugins.stackorder.lifecycle;

import io.jenkins.plugins.stackorder.config.StackConfig;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.graph.Move;
import io.jenkins.plugins.stackorder.plan.LikeResources;
import io.jenkins.plugins.stackorder.plan.Transfer;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.Artifacts;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Says where a run destroys something in one stack and creates its like in another, and gives the entries that move it instead. */
@Restricted(NoExternalUse.class)
public final class MoveHints {
    private static final int MOST_ENTRIES = 100;
    private static final Pattern HINT = Pattern.compile("(.*?, and plan again:) moved: \\[(\\{stack: .*})]");

    /** @param yaml the entries, one on each line */
    public record Hint(String sentence, String yaml) {}

    private MoveHints() {}

    static List<String> of(Artifacts artifacts, List<StackRecord> stacks) throws IOException {
        if (stacks.stream().allMatch(stack -> stack.summary().destroys() == 0)) {
            return List.of();
        }
        LikeResources like = new LikeResources();
        for (StackRecord stack : stacks) {
            if (!stack.spec().inSequence()
                    && !stack.validity().isDone()
                    && stack.summary().adds() + stack.summary().destroys() > 0) {
                like.add(stack.key(), ApplyOrderResolver.changes(artifacts, stack), stack.summary());
            }
        }
        return like.moves().stream()
                .collect(Collectors.groupingBy(
                        pair -> List.of(pair.source(), pair.destination()), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(MoveHints::hint)
                .toList();
    }

    private static String hint(List<Transfer> pairs) {
        Transfer first = pairs.get(0);
        StackKey destination = StackKey.parse(first.destination());
        return first.source() + " destroys "
                + first.from() + (pairs.size() == 1 ? "" : " and " + (pairs.size() - 1) + " more") + ", and "
                + first.destination()
                + " creates the like. To move " + (pairs.size() == 1 ? "it" : "them") + " instead, add this to "
                + destination.path() + "/" + StackConfig.FILE_NAME
                + (destination.instance().isEmpty() ? "" : ", under the instance " + destination.instance())
                + ", and plan again: "
                + pairs.stream()
                        .limit(MOST_ENTRIES)
                        .map(pair -> Move.yaml(pair.source(), pair.from(), pair.to()))
                        .collect(Collectors.joining(", ", "moved: [", "]"));
    }

    /** Empty for a run's other warnings. */
    public static Optional<Hint> in(String warning) {
        Matcher hint = HINT.matcher(warning);
        return hint.matches()
                ? Optional.of(new Hint(
                        hint.group(1), "moved:\n  - " + hint.group(2).replace("}, {stack: ", "}\n  - {stack: ")))
                : Optional.empty();
    }
}
