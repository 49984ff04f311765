package io.jenkins.plugins.stackorder.view;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.lifecycle.PlannedSelection;
import io.jenkins.plugins.stackorder.lifecycle.RunLifecycle;
import io.jenkins.plugins.stackorder.plan.OtherCauses;
import io.jenkins.plugins.stackorder.run.Check;
import io.jenkins.plugins.stackorder.run.Drift;
import io.jenkins.plugins.stackorder.run.JobOutcome;
import io.jenkins.plugins.stackorder.run.ReadyJob;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.Transitions;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.support.metrics.WebhookCounter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GaugesTest {
    @TempDir
    Path home;

    private Map<String, Double> scrape() throws IOException {
        String text = Gauges.scrape(Store.withKeyFile(home), "1.0", "a\"b");
        assertThat(text.lines())
                .allMatch(line -> line.matches("# (HELP|TYPE) stackorder_\\w+ .+|stackorder_\\w+(\\{.+})? [\\d.E]+"));
        return text.lines()
                .filter(line -> !line.startsWith("#"))
                .map(line -> line.substring("stackorder_".length())
                        .replace('"', '\'')
                        .split(" "))
                .collect(Collectors.toMap(sample -> sample[0], sample -> Double.valueOf(sample[1])));
    }

    private Stream<String> growth(Map<String, Double> before) throws IOException {
        Map<String, Double> growth = scrape();
        growth.replaceAll((name, value) -> (double) Math.round(value - before.getOrDefault(name, 0.0)));
        growth.values().removeIf(value -> value == 0);
        return growth.entrySet().stream().map(Object::toString);
    }

    private static String begin(SampleRepositories sampleRepos, Mode mode) throws IOException {
        PlannedSelection selection = new PlannedSelection(
                RunPolicy.DEFAULT, List.of(sampleRepos.hidden().stack("keys").spec()), List.of(), List.of());
        return new RunLifecycle(sampleRepos.vault().repo())
                .beginPlan(mode, sampleRepos.hidden().spec().source(), new RunOrigin("ann", ""), selection, "w")
                .id();
    }

    @Test
    void verdictsAndDriftAreCountedOnce() throws IOException {
        SampleRepositories sampleRepos = SampleRepositories.in(Store.withKeyFile(home));
        Map<String, Double> before = scrape();
        RunLifecycle lifecycle = new RunLifecycle(sampleRepos.vault().repo());
        String id = begin(sampleRepos, Mode.DRIFT);
        Instant now = Instant.now();
        JobOutcome planned = new JobOutcome.Planned(
                sampleRepos.hidden().stack("keys").plan().facts(),
                List.of(),
                List.of(new Check("checkov", Check.Verdict.FAIL, "", "", "", now)),
                Drift.of(Drift.Kind.UNAPPLIED),
                OtherCauses.NONE);
        lifecycle.update(id, run -> Transitions.start(run, new ReadyJob("keys", Phase.PLAN, List.of()), "w", now));
        lifecycle.update(id, run -> Transitions.finish(run, "keys", planned, now));
        lifecycle.update(
                id,
                run -> run.with(run.stack("keys").withCheck(new Check("mine", Check.Verdict.PASS, "", "", "", now))));

        assertThat(growth(before).filter(sample -> sample.contains("checks_total")))
                .containsExactlyInAnyOrder(
                        "checks_total{check='checkov',status='fail'}=1.0",
                        "checks_total{check='other',status='pass'}=1.0",
                        "drift_checks_total{kind='unapplied'}=1.0");
    }

    @Test
    void aRunIsCountedAtEachTransitionAndUnknownLabelsBecomeOther() throws IOException {
        SampleRepositories sampleRepos = SampleRepositories.in(Store.withKeyFile(home));
        Map<String, Double> before = scrape();
        RunLifecycle lifecycle = new RunLifecycle(sampleRepos.vault().repo());
        String id = begin(sampleRepos, Mode.PLAN);
        Instant now = Instant.now();
        lifecycle.update(id, run -> Transitions.start(run, new ReadyJob("keys", Phase.PLAN, List.of()), "w", now));
        lifecycle.update(
                id, run -> Transitions.finish(run, "keys", new JobOutcome.Failed("No."), now.plusSeconds(3000)));
        lifecycle.update(id, UnaryOperator.identity());
        WebhookCounter webhookCounter = new WebhookCounter();
        webhookCounter.count("made_up", "1");
        webhookCounter.count("made_up", "1");

        assertThat(growth(before))
                .containsExactlyInAnyOrder(
                        "runs_created_total{trigger='manual',mode='plan'}=1.0",
                        "runs_total{status='planning',trigger='manual',mode='plan'}=1.0",
                        "runs_total{status='failed',trigger='manual',mode='plan'}=1.0",
                        "stack_finished_total{mode='plan',status='failed'}=1.0",
                        "stack_duration_seconds_bucket{mode='plan',le='3600'}=1.0",
                        "stack_duration_seconds_bucket{mode='plan',le='7200'}=1.0",
                        "stack_duration_seconds_bucket{mode='plan',le='+Inf'}=1.0",
                        "stack_duration_seconds_sum{mode='plan'}=3000.0",
                        "stack_duration_seconds_count{mode='plan'}=1.0",
                        "webhook_received_total{event='other'}=2.0",
                        "webhook_duplicates_total=1.0");
        assertThat(before)
                .containsAllEntriesOf(Map.of(
                        "drifted_stacks", 1.0,
                        "locks_held", 2.0,
                        "queue_depth{queue='approvals'}", 1.0,
                        "queue_depth{queue='stacks'}", 1.0,
                        "build_info{commit='a\\'b',version='1.0'}", 1.0));
    }
}
