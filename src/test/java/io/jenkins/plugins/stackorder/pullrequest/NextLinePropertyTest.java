package io.jenkins.plugins.stackorder.pullrequest;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.run.JobOutcome;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;
import net.jqwik.api.statistics.Statistics;

/** Things happen to a pull request at random. After each, Cat writes whatever command its "Next:" line names. */
class NextLinePropertyTest {
    private static final Pattern COMMAND = Pattern.compile("`(stackorder (\\w+)[^`]*)`");
    private static final int EVENTS = 8;
    private static final List<String> CONFIGS = List.of(
            "",
            "apply: {require_approvals: 1}",
            "apply: {four_eyes: true}",
            "apply: {mode: on_merge}",
            "locks: {at: plan}");

    private static final List<Map.Entry<String, Event>> ASKED = List.of(
            Map.entry("approv", Event.APPROVE),
            Map.entry("draft", Event.DRAFT),
            Map.entry("reopen", Event.CLOSE_OR_REOPEN),
            Map.entry("rebase", Event.DROP_STACK),
            Map.entry("that applies", Event.MERGE));

    private enum Event {
        APPROVE,
        REQUEST_CHANGES,
        DRAFT,
        PUSH,
        DROP_STACK,
        MAIN_MOVES,
        OTHER_RULES,
        RIVAL_APPLIES,
        CLOSE_OR_REOPEN,
        MERGE
    }

    private final List<String> story = new ArrayList<>();
    private Random random;
    private PullRequestFixture fixture;
    private PullRequestScenario scenario;
    private FakePull pull;
    private boolean draft;
    private boolean merged;

    @Tag("slow")
    @Property(tries = 5, seed = "21", shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
    void aRecommendedCommandIsNeverRefused(@ForAll long seed) throws Exception {
        Path directory = Files.createTempDirectory("next-line");
        try (PullRequestFixture opened = new PullRequestFixture(directory)) {
            begin(opened, new Random(seed));
            for (int i = 0; i < EVENTS; i++) {
                Event event = random.nextBoolean() ? asked() : pick(List.of(Event.values()));
                story.add(event.toString());
                happen(event);
                follow();
            }
        } finally {
            Folders.delete(directory);
        }
        Statistics.coverage(coverage ->
                List.of("apply", "plan").forEach(verb -> coverage.check(verb).count(count -> count > 0)));
    }

    /** What the line asks of people, so that not every story ends in a wait. */
    private Event asked() {
        String line = PullRequestScenario.nextLine(PullRequestScenario.stickyComment(pull))
                .toLowerCase(Locale.ROOT);
        return ASKED.stream()
                .filter(wish -> line.contains(wish.getKey()))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(Event.PUSH);
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private void begin(PullRequestFixture opened, Random seeded) throws Exception {
        fixture = opened;
        scenario = fixture.scenario;
        random = seeded;
        draft = false;
        merged = false;
        story.clear();
        story.add(pick(CONFIGS));
        fixture.merging = random.nextBoolean();
        fixture.main(story.get(0)).write(scenario.stack("a", "")).push();
        pull = scenario.open("feature", Map.of("stacks/a/one.tf", "", "stacks/b/main.tf", scenario.backend("b")));
        build();
        follow();
    }

    private void build() throws Exception {
        JobOutcome failure =
                pick(List.of(new JobOutcome.Failed("It failed."), new JobOutcome.Lost("The agent is gone.")));
        boolean fails = random.nextInt(3) == 0;
        fixture.outcomes = job -> Optional.of(failure)
                .filter(any -> fails && (job.phase() == Phase.APPLY || job.key().equals("stacks/b")));
        try {
            story.add(fixture.build(pull).status().toString());
        } catch (DiagnosticException e) {
            story.add(e.getMessage());
        }
        fixture.outcomes = job -> Optional.empty();
    }

    private void happen(Event event) throws Exception {
        String name = "f" + story.size();
        if (event == Event.MAIN_MOVES) {
            scenario.repo.on("main").write("stacks/a/" + name + ".tf", "").push();
        } else if (event == Event.OTHER_RULES) {
            fixture.main(pick(CONFIGS), "# " + name).push();
        } else if (event == Event.RIVAL_APPLIES) {
            rival(name);
        } else if (event == Event.CLOSE_OR_REOPEN && !merged && !pull.isOpen()) {
            pull.reopen(scenario.ann);
        } else if (pull.isOpen()) {
            happenWhileOpen(event, name);
        }
        fixture.service.onPush();
        catchUp();
    }

    private void happenWhileOpen(Event event, String name) throws Exception {
        switch (event) {
            case APPROVE -> pull.approve(scenario.bob);
            case REQUEST_CHANGES -> pull.requestChanges(scenario.bob);
            case DRAFT -> {
                draft = !draft;
                pull.draft(scenario.ann, draft);
            }
            case PUSH -> {
                pull.change().write("stacks/a/" + name + ".tf", "").push();
                build();
            }
            case DROP_STACK -> {
                pull.change().from("main").write("stacks/a/" + name + ".tf", "").push();
                build();
            }
            case CLOSE_OR_REOPEN -> pull.close(scenario.ann);
            case MERGE -> {
                pull.draft(scenario.ann, false);
                pull.merge(scenario.ann);
                merged = true;
            }
            default -> story.add("-");
        }
    }

    /** It gives its lock up half of the time. */
    private void rival(String name) throws Exception {
        FakePull rival = fixture.planned(name, Map.of("stacks/a/" + name + ".tf", ""));
        rival.approve(scenario.bob);
        if (fixture.command(rival, scenario.bob, "/apply").isEmpty()) {
            fixture.build(rival);
        }
        if (random.nextBoolean()) {
            fixture.command(rival, scenario.bob, "/unlock");
        }
        rival.close(scenario.ann);
        fixture.service.onPullRequestEvent(rival.number());
    }

    /** Runs the builds that are ordered, as Jenkins would. */
    private void catchUp() throws Exception {
        fixture.advanceClock(Duration.ofSeconds(30));
        fixture.service.onPullRequestEvent(pull.number());
        fixture.tick();
        fixture.tickUntilIdle();
        while (!fixture.queue.isEmpty()) {
            build();
            fixture.tickUntilIdle();
        }
    }

    private void follow() throws Exception {
        String line = PullRequestScenario.nextLine(PullRequestScenario.stickyComment(pull));
        story.add(line);
        assertThat(line).as("%s", story).isNotBlank();
        Matcher command = COMMAND.matcher(line);
        if (command.find()) {
            Statistics.collect(command.group(2));
            String reply = fixture.command(pull, scenario.cat, command.group(1));
            if (command.group(2).equals("unlock")) {
                assertThat(reply).as("%s", story).contains("Unlocked");
            } else {
                assertThat(reply).as("%s", story).isEmpty();
                assertThat(fixture.queue).as("%s", story).hasSize(1);
            }
            catchUp();
        }
    }
}
