package io.jenkins.plugins.stackorder.run;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.Fingerprint;
import io.jenkins.plugins.stackorder.graph.Moves;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.graph.StackState;
import io.jenkins.plugins.stackorder.plan.PlanFacts;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.support.Json;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApplyOrderTest {
    /**
     * @param plan a sign for each thing that it does: + adds, ~ changes, ! replaces, - destroys, o changes the output "id",
     *     m says that what it destroys is in a module that all stacks call
     * @param edge how it needs its upstreams: "reads" their "id", "declares" them, or "formerly" read their "id"
     */
    static StackRecord stack(String key, String plan, String edge, List<String> upstreams) {
        boolean former = edge.equals("formerly");
        ObjectNode counts = Json.MAPPER.valueToTree(Summary.EMPTY);
        Map.of("adds", "+", "changes", "~", "replaces", "!", "destroys", "-", "output_changes", "o")
                .forEach((name, sign) -> counts.put(name, plan.contains(sign) ? 1 : 0));
        if (plan.contains("-")) {
            counts.putArray("destroyed").add(plan.contains("m") ? "module.common.r.old" : "r.old");
        }
        ObjectNode facts = Json.MAPPER.valueToTree(plan.contains("o") ? Runs.facts("id") : Runs.facts());
        facts.put("has_changes", !plan.isEmpty()).set("summary", counts);
        StackSpec spec = new StackSpec(
                key,
                0,
                List.of(Reason.CHANGED),
                "default",
                Tool.TERRAFORM,
                null,
                former ? List.of() : upstreams,
                edge.equals("reads")
                        ? upstreams.stream()
                                .map(other -> new UpstreamRead(other, Set.of("id")))
                                .toList()
                        : List.of(),
                false,
                0,
                PlanOutput.FULL,
                "",
                null,
                new PlanInputs(
                        Fingerprint.UNKNOWN,
                        false,
                        edge.equals("declares") ? upstreams : List.of(),
                        false,
                        PlanOptions.NONE),
                new Relations(
                        Set.copyOf(upstreams),
                        former
                                ? upstreams.stream().collect(Collectors.toMap(other -> other, other -> Set.of("id")))
                                : Map.of(),
                        StackState.NONE,
                        StackState.NONE,
                        List.of(),
                        Moves.NONE));
        return StackRecord.pending(spec)
                .withPlan(RunSamples.savedPlan(
                        "plans", Runs.NOW, Json.parse(facts.toString(), PlanFacts.class), List.of()))
                .withValidity(PlanValidity.EXACT);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -   | reads    | -  | false | down first
            -   | reads    | ~  | false | down first
            -   | reads    | +  | false | usual
            !o  | reads    | !  | false | usual
            !   | declares | -  | false | usual
            +-  | reads    | ~  | false | usual
            +-  | reads    | ~  | true  | down first
            +-o | reads    | ~  | false | usual
            +-o | reads    | ~  | true  | conflict
            -o  | reads    | -  | false | conflict
            -o  | reads    | ~- | false | usual
            -o  | reads    | ~- | true  | conflict
            +-o | formerly | +- | false | down first
            ~o  | formerly | ~  | false | down first
            !o  | formerly | -  | false | usual
            -   | declares | -  | false | down first
            -   | declares | ~  | false | usual
            +-  | declares | -  | false | down first
            +-  | declares | +- | false | conflict
            +-m | declares | +- | false | conflict
            +-m | declares | +-m | false | usual
            +-m | declares | +-m | true  | conflict
            -m  | declares | -m | false | down first
            """)
    void followsWhatBothPlansDo(String upstream, String edge, String dependent, boolean byValue, String expected) {
        ApplyOrder order = new ApplyOrder(
                List.of(stack("up", upstream, "", List.of()), stack("down", dependent, edge, List.of("up"))),
                key -> true,
                (first, second) -> byValue);

        assertThat(
                        !order.conflicts().isEmpty()
                                ? "conflict"
                                : order.stacks().get(0).key().equals("down") ? "down first" : "usual")
                .isEqualTo(expected);
    }

    @Test
    void aValueIsFollowedThroughAStackThatOnlyPassesItOn() {
        List<StackRecord> chain = List.of(
                stack("a", "-", "", List.of()),
                stack("b", "", "reads", List.of("a")),
                stack("c", "~", "reads", List.of("b")));

        assertThat(new ApplyOrder(chain, key -> true, (first, second) -> true).stacks())
                .extracting(StackRecord::key)
                .containsExactly("c", "a", "b");
    }

    @Test
    void anUpstreamThatIsAppliedAloneWaitsOnlyForWhatIsSureToUseIt() {
        List<StackRecord> pair = List.of(stack("up", "-", "", List.of()), stack("down", "-", "reads", List.of("up")));

        assertThat(new ApplyOrder(pair, "up"::equals, (first, second) -> false).reversals())
                .isEmpty();
        assertThat(new ApplyOrder(pair, "up"::equals, (first, second) -> true).reversals())
                .hasSize(1);
    }
}
