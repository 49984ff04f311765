package io.jenkins.plugins.stackorder.environment.freeze;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.environment.NamePatterns;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.run.ApprovalCheckpoint;
import io.jenkins.plugins.stackorder.run.ReadyJob;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunSamples;
import io.jenkins.plugins.stackorder.run.RunSpec;
import io.jenkins.plugins.stackorder.run.SequenceEntry;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.Transitions;
import io.jenkins.plugins.stackorder.store.AuditLog;
import io.jenkins.plugins.stackorder.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FreezeTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
    private static final SourceCommit SOURCE = new SourceCommit("acme/infra", "a".repeat(40), "");
    private static final Freeze WINDOW = new Freeze(new NamePatterns(""), new NamePatterns("prod*"), "Audit", "Monday");

    @ParameterizedTest
    @CsvSource({
        "2030-12-24 18:00, 2031-01-02 08:00, '', 2030-12-24T17:59:59Z, ''",
        "2030-12-24 18:00, 2031-01-02 08:00, '', 2030-12-24T18:00:00Z, 2031-01-02 08:00 UTC",
        "2030-12-24 18:00, 2031-01-02 08:00, '', 2031-01-02T08:00:00Z, ''",
        "12-24 18:00, 01-02 08:00, Asia/Tokyo, 2040-01-01T22:59:00Z, 2040-01-02 08:00 Asia/Tokyo",
        "12-24 18:00, 01-02 08:00, Asia/Tokyo, 2040-01-01T23:00:00Z, ''",
        "Fri 16:00, monday 8:00, Europe/Paris, 2030-03-29T14:59:00Z, ''",
        "Fri 16:00, monday 8:00, Europe/Paris, 2030-04-01T05:59:00Z, 2030-04-01 08:00 Europe/Paris",
        "Fri 16:00, monday 8:00, Europe/Paris, 2030-04-01T06:00:00Z, ''",
        "22:00, 06:00, '', 2030-05-05T23:00:00Z, 2030-05-06 06:00 UTC",
        "02:30, 03:15, Europe/Paris, 2030-03-30T12:00:00Z, ''",
    })
    void aWindowHoldsByTheClocksOfItsZone(String from, String until, String zone, Instant now, String end) {
        assertThat(new FreezeTimes(from, until, zone).endIfOpen(now).orElse("")).isEqualTo(end);
    }

    @ParameterizedTest
    @CsvSource({
        "Fri 16:00, 08:00, '', differ in form",
        "Fry 16:00, Mon 08:00, '', is not a time.",
        "2030-02-30 00:00, 2030-03-02 00:00, '', is not a time.",
        "2030-02-03 00:00, 2030-02-02 00:00, '', is empty",
        "08:00, 08:00, '', is empty",
        "08:00, 09:00, Europe/Pari, Europe/Paris",
    })
    void aMistakeIsNamed(String from, String until, String zone, String message) {
        assertThatThrownBy(() -> new FreezeTimes(from, until, zone)).hasMessageContaining(message);
    }

    private static RunRecord starting(String... keys) {
        RunSpec spec = new RunSpec(
                "run", Mode.APPLY, SOURCE, new RunOrigin("bob", "job#1"), "plans", RunPolicy.DEFAULT, List.of(), NOW);
        RunRecord run = RunRecord.begin(
                spec,
                "worker",
                List.of(),
                Stream.of(keys)
                        .map(key -> StackRecord.pending(RunSamples.spec(
                                key,
                                0,
                                List.of(),
                                key.split("/")[0],
                                Tool.TERRAFORM,
                                null,
                                List.of(),
                                List.of(),
                                false,
                                0,
                                PlanOutput.FULL,
                                "")))
                        .toList());
        for (String key : keys) {
            run = Transitions.start(run, new ReadyJob(key, Phase.APPLY, List.of()), "worker", NOW);
        }
        return run;
    }

    private static String refusal(Store store, RunRecord run, String key, Instant now, Freeze... freezes)
            throws IOException {
        try {
            new FreezeCheck(store, new FixedFreezes(List.of(freezes)), Clock.fixed(now, ZoneOffset.UTC))
                    .beforeJob(run, run.stack(key));
            return "";
        } catch (Refusal e) {
            return e.getMessage();
        }
    }

    @Test
    void anEnvironmentThatIsUnderWayFinishesAndAnOverrideLiftsOnlyWhatItsGiverSaw(@TempDir Path home)
            throws IOException {
        Store store = Store.withKeyFile(home);
        RunRecord run = starting("staging/a", "production/a", "production/b");
        assertThat(refusal(store, run, "staging/a", NOW, WINDOW)).isEmpty();
        run = Transitions.recordLaunch(run, "staging/a");
        assertThat(refusal(store, run, "production/a", NOW, WINDOW))
                .contains("prod* is frozen until Monday: Audit.", "/override/aaa");

        RunRecord underWay = Transitions.recordLaunch(run, "production/a");
        assertThat(refusal(store, underWay, "production/b", NOW, WINDOW)).isEmpty();
        ApprovalCheckpoint later = ApprovalCheckpoint.of(
                        "gate", List.of("production/b"), new SequenceEntry.Approval("gate", true, List.of(), 1, 0), NOW)
                .with(new ApprovalCheckpoint.Decision("cat", true, "", NOW.plusSeconds(60)));
        assertThat(refusal(store, underWay.withCheckpoints(List.of(later)), "production/b", NOW, WINDOW))
                .contains("is frozen");

        FreezeOverrides overrides = new FreezeOverrides(store.repo(SOURCE.repo()));
        overrides.grant("b".repeat(40), "dora", "Another", List.of(WINDOW), NOW);
        assertThat(refusal(store, run, "production/a", NOW, WINDOW)).contains("is frozen");
        overrides.grant(SOURCE.sha(), "dora", "Outage", List.of(WINDOW), NOW);
        assertThat(refusal(store, run, "production/a", NOW, WINDOW)).isEmpty();
        assertThat(store.audit().newest(2))
                .extracting(AuditLog.Entry::action)
                .containsExactly("freeze_override_used", "freeze_overridden");
        assertThat(refusal(store, run, "production/a", NOW, WINDOW, Freeze.stop("Incident")))
                .contains("stopped all new applies: Incident.");
        assertThat(refusal(store, run, "production/a", NOW.plusSeconds(3600), WINDOW))
                .contains("is frozen");
    }
}
