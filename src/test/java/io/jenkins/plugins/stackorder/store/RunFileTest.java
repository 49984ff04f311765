package io.jenkins.plugins.stackorder.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.run.PlanValidity;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.support.Slug;
import io.jenkins.plugins.stackorder.view.SampleStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunFileTest {
    @TempDir
    Path home;

    private SampleStore samples;
    private Runs runs;
    private RunRecord plans;

    @BeforeEach
    void plan() throws IOException {
        samples = new SampleStore(Store.withKeyFile(home), "acme/infra", "job");
        for (String key : new String[] {"a", "b \"é\" \uD83D\uDE80", "c"}) {
            samples.stack(key).changes(key, SampleStore.resource("create", "r.one"));
        }
        runs = samples.repo().runs();
        plans = samples.plan(Mode.PLAN, 0, "ann", Instant.now());
    }

    private Path file(RunRecord run) {
        return home.resolve("repos").resolve(Slug.of("acme/infra")).resolve("runs/" + run.id() + ".json");
    }

    @Test
    void aChangeOfOneStackDecodesNoOther() throws IOException {
        RunRecord before = runs.get(plans.id());
        RunRecord after =
                before.with(before.stack("c").withValidity(PlanValidity.SPENT)).withWarning("new");
        runs.save(after);

        assertThat(runs.get(plans.id())).isEqualTo(after);
        assertThat(runs.get(plans.id()).stack("a")).isSameAs(before.stack("a"));
    }

    @Test
    void whatAnotherProcessWritesIsSeenEvenWithTheSameSizeAndTime() throws IOException {
        FileTime time = Files.getLastModifiedTime(file(plans));
        Files.writeString(file(plans), Files.readString(file(plans)).replace("r.one", "r.two"));
        Files.setLastModifiedTime(file(plans), time);
        assertThat(runs.get(plans.id()).stack("a").summary().added()).containsExactly("r.two");

        Files.writeString(file(plans), "{");
        assertThatThrownBy(() -> runs.get(plans.id())).isInstanceOf(StoreException.class);
    }

    @Test
    void theNewestRunOfAPlanIsFoundWithoutDecodingOthers() throws IOException {
        assertThat(runs.latestApplyOrPlan(plans)).isEqualTo(plans);
        RunRecord apply = samples.apply(plans, Instant.now());
        RunRecord other = samples.plan(Mode.PLAN, 0, "bob", Instant.now());
        Files.writeString(file(other), Files.readString(file(other)).replace("\"workers\"", "!"));

        assertThat(runs.latestApplyOrPlan(plans)).isEqualTo(apply);
    }

    @Test
    void aRecordThatMayBeOfThePlanIsNeverPassedOver() throws IOException {
        Path apply = file(samples.apply(plans, Instant.now()));
        String whole = Files.readString(apply);
        for (String damaged : new String[] {
            "", whole.substring(0, whole.indexOf("plan_run") + 20), whole.substring(0, whole.length() - 9)
        }) {
            Files.writeString(apply, damaged);
            assertThatThrownBy(() -> runs.latestApplyOrPlan(plans)).isInstanceOf(StoreException.class);
        }
    }

    @Test
    void aRunThatGoesOnWritesOnlyWhatChangesAndEndsAsOneLine() throws IOException {
        for (int i = 0; i < 30; i++) {
            samples.stack("s" + i).changes("s" + i, SampleStore.resource("create", "r.one"));
        }
        RunRecord ended = samples.plan(Mode.PLAN, 0, "ann", Instant.now());
        Files.delete(file(ended));
        RunRecord run = RunRecord.begin(ended.spec(), "worker", List.of(), ended.stacks());
        runs.save(run);
        String first = Files.readString(file(run));

        run = run.with(run.stack("s7").withValidity(PlanValidity.SPENT));
        runs.save(run);
        run = run.withWarning("new");
        runs.save(run);

        String text = Files.readString(file(run));
        assertThat(text).startsWith(first);
        assertThat(text.substring(first.length()))
                .hasLineCount(2)
                .contains("s7")
                .doesNotContain("s8");
        assertThat(new RunFile(Files.copy(file(run), home.resolve("unread.json"))).read())
                .contains(run);
        runs.save(ended);
        assertThat(file(ended)).hasBinaryContent(VersionedJson.bytes(ended));
    }

    @Test
    void aCommitsRunIsFoundWithoutOpeningThoseOfOthers() throws IOException {
        String sha = plans.spec().source().sha();
        Path index = file(plans).resolveSibling("../index/" + plans.id() + ".jsonl");
        assertThat(runs.newestOfCommit(sha, any -> true)).contains(plans);

        Files.writeString(file(plans), "{");
        assertThat(runs.newestOfCommit("f".repeat(40), any -> true)).isEmpty();
        assertThat(runs.appliesSince(7, Instant.EPOCH)).isEmpty();

        // A crash can come between a record and its line.
        Files.writeString(index, "");
        assertThatThrownBy(() -> runs.newestOfCommit("f".repeat(40), any -> true))
                .isInstanceOf(StoreException.class);
    }
}
