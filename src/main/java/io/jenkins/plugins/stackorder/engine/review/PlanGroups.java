package io.jenkins.plugins.stackorder.engine.review;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.plan.Diff;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Groups the stacks that have changes by the shape of their plans. Each plan's diff is read at most twice, and no two
 * plans are compared with each other. A plan whose diff cannot be read stands alone.
 */
@Restricted(NoExternalUse.class)
public final class PlanGroups {
    /** Plans of one structure that hold more than this are alike only if they differ in nothing but names. */
    private static final long MOST_CHARACTERS = 16L * 1024 * 1024;

    private static final long MOST_KEPT_CHARACTERS = MOST_CHARACTERS / 8;
    private static final int BULK_TENTHS = 9;

    /** Where the redacted plans are. */
    public interface Plans {
        Optional<Diff> diff(StackRecord stack) throws IOException;

        Optional<String> text(StackRecord stack) throws IOException;

        static Plans in(RepoStore repo) {
            return new Plans() {
                @Override
                public Optional<Diff> diff(StackRecord stack) throws IOException {
                    SavedPlan plan = stack.plan();
                    return plan == null
                            ? Optional.empty()
                            : repo.runDetails(plan.run()).diff(stack.key());
                }

                @Override
                public Optional<String> text(StackRecord stack) throws IOException {
                    return repo.artifacts().text(stack);
                }
            };
        }
    }

    /** @param kept null once the plans are too large to be held, so that it is read again */
    private record Member(
            StackRecord stack,
            String withValues,
            long characters,
            @CheckForNull PlanShape kept) {}

    private final Plans plans;
    private final List<PlanGroup> groups = new ArrayList<>();

    private long characters;

    private PlanGroups(Plans plans) {
        this.plans = plans;
    }

    public static List<PlanGroup> of(RepoStore repo, List<StackRecord> stacks) {
        return of(Plans.in(repo), stacks);
    }

    /**
     * The most destructive groups come first, and among those the smallest. A group with nine tenths of the stacks
     * comes last whatever it does, as the few that differ from it are the news.
     */
    public static List<PlanGroup> of(Plans plans, List<StackRecord> stacks) {
        List<StackRecord> changing = stacks.stream()
                .filter(stack -> stack.hasChanges() && !stack.leftOut())
                .toList();
        Map<String, Integer> places = new HashMap<>();
        changing.forEach(stack -> places.put(stack.key(), places.size()));
        return new PlanGroups(plans)
                .group(changing).stream()
                        .sorted(Comparator.comparing(
                                        (PlanGroup group) -> 10L * group.size() >= (long) BULK_TENTHS * changing.size())
                                .thenComparing(group -> harmlessness(group.first()))
                                .thenComparing(PlanGroup::size)
                                .thenComparing(group -> places.get(group.first().key())))
                        .toList();
    }

    private static int harmlessness(StackRecord stack) {
        Summary summary = stack.summary();
        if (summary.destroys() + summary.unknownActions() > 0) {
            return 0;
        }
        return summary.replaces() + summary.forgets() > 0
                ? 1
                : stack.otherCauses().undone().isEmpty() ? 3 : 2;
    }

    private List<PlanGroup> group(List<StackRecord> stacks) {
        Map<String, List<Member>> byStructure = new LinkedHashMap<>();
        for (StackRecord stack : stacks) {
            Optional<PlanShape> shape = stacks.size() == 1 ? Optional.empty() : shape(stack);
            shape.ifPresentOrElse(
                    found -> byStructure
                            .computeIfAbsent(found.structure(), absent -> new ArrayList<>())
                            .add(member(stack, found)),
                    () -> groups.add(PlanGroup.of(stack)));
        }
        byStructure.forEach((structure, members) -> {
            if (members.size() > 1
                    && members.stream().mapToLong(Member::characters).sum() <= MOST_CHARACTERS) {
                groupByValues(structure, members);
            } else {
                members.stream()
                        .collect(Collectors.groupingBy(
                                Member::withValues, Collectors.mapping(Member::stack, Collectors.toList())))
                        .values()
                        .forEach(alike -> groups.add(new PlanGroup(alike, List.of(), List.of())));
            }
        });
        return groups;
    }

    private Member member(StackRecord stack, PlanShape shape) {
        long own = shape.characters();
        characters += own;
        return new Member(stack, shape.withValues(), own, characters <= MOST_KEPT_CHARACTERS ? shape : null);
    }

    private Optional<PlanShape> shape(StackRecord stack) {
        try {
            Optional<Diff> diff = plans.diff(stack);
            return diff.isEmpty() ? Optional.empty() : Optional.of(PlanShape.of(stack, diff.get(), plans));
        } catch (IOException | DiagnosticException unreadable) {
            return Optional.empty();
        }
    }

    /** One stack's values, and the kind of each. */
    private record Row(StackRecord stack, List<PlanShape.Value> values, List<String> kinds) {}

    private void groupByValues(String structure, List<Member> members) {
        List<Row> rows = new ArrayList<>();
        for (Member member : members) {
            Optional.ofNullable(member.kept())
                    .or(() -> shape(member.stack()))
                    .filter(shape -> shape.structure().equals(structure))
                    .ifPresentOrElse(
                            shape -> rows.add(new Row(member.stack(), shape.values(), new ArrayList<>())),
                            () -> groups.add(PlanGroup.of(member.stack())));
        }
        for (int i = 0; !rows.isEmpty() && i < rows.get(0).values().size(); i++) {
            List<String> kinds = ValueKinds.of(column(rows, i));
            for (int row = 0; row < rows.size(); row++) {
                rows.get(row).kinds().add(kinds.get(row));
            }
        }
        Collection<List<Row>> alike = rows.stream()
                .collect(Collectors.groupingBy(Row::kinds, LinkedHashMap::new, Collectors.toList()))
                .values();
        List<Row> usual = alike.stream().max(Comparator.comparing(List::size)).orElse(List.of());
        for (List<Row> group : alike) {
            groups.add(new PlanGroup(
                    group.stream().map(Row::stack).toList(),
                    differences(group),
                    group.size() < usual.size() ? deviations(group.get(0), usual) : List.of()));
        }
    }

    private static List<PlanShape.Value> column(List<Row> rows, int index) {
        return rows.stream().map(row -> row.values().get(index)).toList();
    }

    private static List<PlanGroup.Difference> differences(List<Row> group) {
        return IntStream.range(0, group.get(0).values().size())
                .mapToObj(i -> column(group, i))
                .filter(values -> !values.get(0).computed())
                .map(values -> new PlanGroup.Difference(
                        values.get(0).name(),
                        values.stream().map(PlanShape.Value::text).toList()))
                .filter(difference -> difference.values().stream().distinct().count() > 1)
                .toList();
    }

    private static List<PlanGroup.Deviation> deviations(Row own, List<Row> usual) {
        Row other = usual.get(0);
        return IntStream.range(0, own.values().size())
                .filter(i -> !own.kinds().get(i).equals(other.kinds().get(i)))
                .boxed()
                .sorted(Comparator.comparing(i -> own.values().get(i).computed()))
                .map(i -> new PlanGroup.Deviation(
                        own.values().get(i).name(),
                        own.values().get(i).text(),
                        other.values().get(i).text(),
                        usual.size()))
                .toList();
    }
}
