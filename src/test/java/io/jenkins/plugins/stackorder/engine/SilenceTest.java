package io.jenkins.plugins.stackorder.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.tool.Liveness;
import io.jenkins.plugins.stackorder.tool.Patience;
import java.time.Duration;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class SilenceTest {
    private long now;
    private final Silence silence = silence();

    private Silence silence() {
        return new Silence(new Patience(() -> now, Duration.ofSeconds(60), Duration.ZERO));
    }

    /** Looks once a second, and answers each question about the process at once. */
    private void watch(int seconds, Liveness answer) {
        for (int i = 0; i < seconds; i++) {
            lookAfter(silence, 1, answer);
        }
    }

    private void lookAfter(Silence watcher, long seconds, Liveness answer) {
        now += Duration.ofSeconds(seconds).toNanos();
        watcher.looked(false);
        if (watcher.shouldAsk()) {
            watcher.answered(answer);
        }
    }

    @Test
    void aJobThatCannotBeSeenIsLostAfterAMinuteOfLooks() {
        watch(60, Liveness.UNSEEN);
        assertThat(silence.verdict()).isEmpty();
        watch(1, Liveness.UNSEEN);
        assertThat(silence.verdict()).contains(Liveness.UNSEEN);
    }

    @Test
    void aHeartbeatStartsTheCountAgain() {
        watch(59, Liveness.UNSEEN);
        silence.looked(true);
        watch(59, Liveness.UNSEEN);
        assertThat(silence.verdict()).isEmpty();
    }

    @Test
    void aProcessThatIsGoneIsLostOnlyAfterAnotherLook() {
        watch(2, Liveness.GONE);
        assertThat(silence.verdict()).isEmpty();
        watch(1, Liveness.GONE);
        assertThat(silence.verdict()).contains(Liveness.GONE);
    }

    @Test
    void aQuestionThatIsNeverAnsweredDoublesTheWait() {
        for (int second = 0; second <= 120; second++) {
            assertThat(silence.verdict()).isEmpty();
            now += Duration.ofSeconds(1).toNanos();
            silence.looked(false);
        }
        assertThat(silence.verdict()).contains(Liveness.UNSEEN);
    }

    @Property(seed = "20", tries = 200)
    void noAbsenceOfTheWatcherStandsInForLooks(@ForAll @Size(max = 30) List<@IntRange(max = 100_000) Integer> gaps) {
        Silence watcher = silence();
        gaps.forEach(gap -> lookAfter(watcher, gap, Liveness.UNSEEN));
        assertThat(watcher.verdict()).isEmpty();
    }

    @Property(seed = "20", tries = 200)
    void aLiveProcessIsNeverOverruled(@ForAll @Size(max = 500) List<@IntRange(max = 100) Integer> gaps) {
        Silence watcher = silence();
        for (int gap : gaps) {
            lookAfter(watcher, gap, Liveness.ALIVE);
            assertThat(watcher.verdict()).isEmpty();
        }
    }
}
