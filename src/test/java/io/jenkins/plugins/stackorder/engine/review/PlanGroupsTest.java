package io.jenkins.plugins.stackorder.engine.review;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.plan.Diff;
import io.jenkins.plugins.stackorder.plan.PlanFacts;
import io.jenkins.plugins.stackorder.plan.Summaries;
import io.jenkins.plugins.stackorder.plan.ToolWarning;
import io.jenkins.plugins.stackorder.run.RunSamples;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class PlanGroupsTest {
    private static final class Plans implements PlanGroups.Plans {
        private final Map<String, Diff> diffs = new HashMap<>();
        private final Map<String, String> texts = new HashMap<>();
        private final List<StackRecord> stacks = new ArrayList<>();
        private int reads;

        Plans add(String name, List<ToolWarning> warnings, Diff.Resource... resources) {
            Function<String, List<String>> addresses = action -> Stream.of(resources)
                    .filter(resource -> resource.action().equals(action))
                    .map(Diff.Resource::address)
                    .toList();
            PlanFacts facts = RunSamples.withWarnings(
                    Summaries.of(
                            addresses.apply("create"),
                            addresses.apply("update"),
                            addresses.apply("destroy"),
                            addresses.apply("replace")),
                    warnings);
            StackSpec spec = RunSamples.spec(
                    name,
                    0,
                    List.of(Reason.MODULE),
                    "default",
                    Tool.TERRAFORM,
                    null,
                    List.of(),
                    List.of(),
                    false,
                    0,
                    PlanOutput.FULL,
                    "");
            stacks.add(StackRecord.pending(spec)
                    .keeping(RunSamples.savedPlan("run", Instant.EPOCH, facts, List.of()), List.of()));
            diffs.put(name, new Diff(List.of(resources)));
            return this;
        }

        Plans add(String name, Diff.Resource... resources) {
            return add(name, List.of(), resources);
        }

        List<PlanGroup> groups() {
            return PlanGroups.of(this, stacks);
        }

        List<List<String>> keys() {
            return groups().stream().map(PlanGroup::keys).toList();
        }

        @Override
        public Optional<Diff> diff(StackRecord stack) {
            reads++;
            return Optional.ofNullable(diffs.get(stack.key()));
        }

        @Override
        public Optional<String> text(StackRecord stack) {
            return Optional.ofNullable(texts.get(stack.key()));
        }
    }

    private static Diff.Line line(String path, String before, String after) {
        return new Diff.Line(path, before, after, false, List.of());
    }

    private static Diff.Resource resource(String action, String address, Diff.Line... lines) {
        return new Diff.Resource(address, action, "", List.of(lines), 0);
    }

    private static Diff.Resource size(String size) {
        return resource("update", "vm.a", line("size", "\"micro\"", '"' + size + '"'));
    }

    @Test
    void whatWasPrintedWhileARunWaitedIsNotPrintedAgain() throws IOException {
        Plans plans = new Plans().add("a", size("small")).add("b", resource("destroy", "db.a"));
        plans.texts.putAll(Map.of("a", "text of a", "b", "text of b"));
        List<String> blocks = new ArrayList<>();
        GroupedPlans printer = new GroupedPlans(plans, blocks::add);

        printer.print(plans.stacks);
        printer.print(plans.add("slow", size("small")).stacks);

        assertThat(String.join("", blocks))
                .containsSubsequence("=== b", "=== a:", "=== a and 1 more stack", "Its text is above.", "vm.a")
                .containsOnlyOnce("=== b")
                .containsOnlyOnce("text of a");
    }

    @Property(tries = 60, seed = "27")
    void onePlantedDifferenceLeadsAloneWhateverIsParticularToEachStack(@ForAll long seed) {
        Random random = new Random(seed);
        int count = 12 + random.nextInt(200);
        int odd = random.nextInt(count);
        int planted = random.nextInt(7);
        Plans plans = new Plans();
        for (int i = 0; i < count; i++) {
            int oddity = i == odd ? planted : -1;
            List<Diff.Resource> resources = new ArrayList<>(List.of(resource(
                    oddity == 0 ? "replace" : "update",
                    "vm.a",
                    line("id", '"' + new UUID(random.nextLong(), random.nextLong()).toString() + '"', Diff.UNKNOWN),
                    line("name", "\"old-s" + i + '"', "\"new-s" + i + '"'),
                    line(
                            "size",
                            oddity == 1 ? "\"t3.nano\"" : "\"t3.micro\"",
                            oddity == 2 ? "\"t3.xlarge\"" : "\"t3.small\""),
                    line("cidr", "", oddity == 3 ? "\"0.0.0.0/0\"" : "\"10." + i + ".0.0/16\""),
                    line("key", "", oddity == 4 ? "\"plain\"" : Diff.HIDDEN))));
            if (oddity == 5) {
                resources.add(resource("destroy", "db.main"));
            }
            plans.add(
                    "apps/s" + i,
                    oddity == 6 ? List.of(new ToolWarning("Deprecated", "", "", false)) : List.of(),
                    resources.toArray(Diff.Resource[]::new));
        }
        Collections.shuffle(plans.stacks, random);

        List<List<String>> groups = plans.keys();

        assertThat(groups).hasSize(2).startsWith(List.of("apps/s" + odd));
        assertThat(groups.get(1)).hasSize(count - 1).doesNotHaveDuplicates().doesNotContain("apps/s" + odd);
        assertThat(plans.reads).isLessThanOrEqualTo(2 * count);
    }

    @Test
    void theMostDestructiveComeFirstAndThenTheRarest() {
        Plans plans =
                new Plans().add("a", size("small")).add("b", size("small")).add("c", size("large"));
        plans.add("d", resource("replace", "vm.a"));
        plans.add("e", resource("destroy", "vm.a"))
                .add("f", resource("destroy", "vm.a"))
                .add("g", resource("destroy", "vm.b"));

        assertThat(plans.keys())
                .containsExactly(List.of("g"), List.of("e", "f"), List.of("d"), List.of("c"), List.of("a", "b"));
        assertThat(plans.groups().get(3).deviationLines())
                .containsExactly("vm.a.size is \"large\", unlike \"small\" in 2 other stacks");
    }

    @Test
    void aFewValuesThatAllDifferAreChoicesUnlessTheyAreTheStacksNames() {
        assertThat(new Plans()
                        .add("a", size("small"))
                        .add("b", size("medium"))
                        .add("c", size("large"))
                        .keys())
                .hasSize(3);

        List<PlanGroup> named = new Plans()
                .add("eu/web-1", size("eu_web_1"))
                .add("us/db", size("us_db"))
                .groups();

        assertThat(named).hasSize(1);
        assertThat(named.get(0).differenceLines())
                .containsExactly("vm.a.size: \"eu_web_1\" in eu/web-1, \"us_db\" in us/db");
    }

    @Test
    void addressRangesThatAreCountedUpAreAlikeButForARareOne() {
        Plans plans = new Plans();
        IntStream.range(0, 400)
                .forEach(i -> plans.add("s" + i, size("10." + (i == 7 ? 99 : i / 256) + "." + i % 256 + ".0/24")));

        assertThat(plans.keys()).hasSize(2).startsWith(List.of("s7"));
    }

    @Test
    void aNameThatOccursByChanceInACommonValueMakesNoOutlier() {
        assertThat(new Plans()
                        .add("small", size("small"))
                        .add("b", size("small"))
                        .add("c", size("small"))
                        .keys())
                .hasSize(1);
    }

    @Test
    void whatADiffLeavesOutIsComparedByTheTextAndAPlanWithoutEitherStandsAlone() {
        Plans plans = new Plans();
        Stream.of("a", "b", "c", "d", "e")
                .forEach(name -> plans.add(name, new Diff.Resource("vm.x", "update", "", List.of(), 3)));
        plans.texts.putAll(Map.of("a", "one", "b", "one", "c", "two", "e", "one"));
        plans.diffs.remove("e");

        assertThat(plans.keys()).containsExactly(List.of("c"), List.of("d"), List.of("e"), List.of("a", "b"));
    }
}
