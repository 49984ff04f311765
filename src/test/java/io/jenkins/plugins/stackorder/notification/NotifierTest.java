package io.jenkins.plugins.stackorder.notification;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.Fingerprint;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.lifecycle.UnappliedChanges;
import io.jenkins.plugins.stackorder.run.JobOutcome;
import io.jenkins.plugins.stackorder.run.ReadyJob;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunSamples;
import io.jenkins.plugins.stackorder.run.RunSpec;
import io.jenkins.plugins.stackorder.run.Scheduler;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.Transitions;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.support.Json;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NotifierTest {
    private final List<String> failures = new ArrayList<>();
    private Instant now = Instant.now();

    private void tick(RepoStore repo, ChatService chat, int times, Duration each) throws IOException {
        for (int i = 0; i < times; i++) {
            now = now.plus(each);
            new Notifier(repo, List.of("chat"), (webhook, notification) -> {
                        Optional<String> failure = WebhookRequest.post(
                                URL::openConnection, chat.url(), WebhookFormat.SLACK.json(notification, ""));
                        failure.ifPresent(failures::add);
                        return failure;
                    })
                    .tick(now);
        }
    }

    private void saveApply(RepoStore repo) throws IOException {
        RunSpec spec = new RunSpec(
                repo.runs().newId(now),
                Mode.APPLY,
                new SourceCommit(repo.name(), "a".repeat(40), ""),
                new RunOrigin("bob", "job#1"),
                "plans",
                RunPolicy.DEFAULT,
                List.of(),
                now);
        RunRecord run = RunRecord.begin(
                spec,
                "worker",
                List.of(),
                Stream.of("failing", "lost")
                        .map(key -> StackRecord.pending(RunSamples.spec(
                                key,
                                0,
                                List.of(),
                                "default",
                                Tool.TERRAFORM,
                                null,
                                List.of(),
                                List.of(),
                                false,
                                0,
                                PlanOutput.FULL,
                                "")))
                        .toList());
        for (String key : List.of("failing", "lost")) {
            run = Transitions.recordLaunch(
                    Transitions.start(run, new ReadyJob(key, Phase.APPLY, List.of()), "worker", now), key);
        }
        run = Transitions.finish(run, "failing", new JobOutcome.Failed("planted-value"), now);
        repo.runs().setActive(spec.id(), true);
        repo.runs().setActive(spec.id(), false);
        repo.runs()
                .save(Scheduler.advance(
                        Transitions.finish(run, "lost", new JobOutcome.Lost("planted-value"), now), now));
    }

    @Test
    void eachEventIsToldOnceThroughAnOutageAndRestarts(@TempDir Path home) throws IOException {
        RepoStore repo = Store.withKeyFile(home).repo("acme/infra");
        try (ChatService chat = new ChatService()) {
            chat.answerWith(503);
            saveApply(repo);
            UnappliedChanges unapplied = new UnappliedChanges(repo);
            unapplied.replace(
                    unapplied.read(),
                    new UnappliedChanges.State(
                            "tip",
                            List.of(new UnappliedChanges.Change(
                                    "pushed",
                                    "tip",
                                    0,
                                    List.of(),
                                    now,
                                    Fingerprint.UNKNOWN,
                                    Fingerprint.UNKNOWN,
                                    false))));
            tick(repo, chat, 5, Duration.ofSeconds(1));
            assertThat(failures).containsExactly("it answered with the status 503");

            chat.answerWith(202);
            tick(repo, chat, 4, Duration.ofMinutes(1));
            assertThat(chat.accepted()).hasSize(2);
            tick(repo, chat, 4, Duration.ofMinutes(10));
            assertThat(chat.accepted())
                    .noneMatch(body -> body.contains("planted"))
                    .satisfiesExactly(
                            body -> assertThat(body).contains("An apply has failed", "by bob: failing."),
                            body -> assertThat(body).contains("is unknown", "by bob: lost."),
                            body -> assertThat(body).contains("The default branch is not applied", "pushed"));
            assertThat(WebhookRequest.post(
                            url -> {
                                throw new IOException(url.toString());
                            },
                            chat.url(),
                            new byte[0]))
                    .contains("it cannot be reached (IOException)");
        }
    }

    @Test
    void theRunsAreListedOnlyOnceAnotherHasBegun(@TempDir Path home) throws IOException {
        RepoStore repo = Store.withKeyFile(home).repo("acme/infra");
        try (ChatService chat = new ChatService()) {
            saveApply(repo);
            tick(repo, chat, 2, Duration.ofSeconds(1));
            Path runs;
            try (Stream<Path> files = Files.walk(home)) {
                runs = files.filter(file -> file.endsWith("runs")).findFirst().orElseThrow();
            }

            // Listing a plain file would fail.
            Path aside = Files.move(runs, home.resolve("aside"));
            Files.createFile(runs);
            tick(repo, chat, 2, Duration.ofSeconds(1));
            Files.move(aside, runs, StandardCopyOption.REPLACE_EXISTING);

            saveApply(repo);
            tick(repo, chat, 4, Duration.ofSeconds(1));
            assertThat(chat.accepted()).hasSize(4);
        }
    }

    @Test
    void aNameStaysTextAndAMessageFits() throws IOException {
        Notification notification = new Notification(
                Notification.Kind.DRIFT,
                "<!channel> @here <at>x</at> [a](https://example.com) {{DATE(x)}}" + "&".repeat(5000),
                "");
        JsonNode slack = Json.MAPPER.readTree(WebhookFormat.SLACK.json(notification, "https://example.org/run"));
        assertThat(slack.get("text").asText()).isEqualTo("Stackorder: Drift was found");
        assertThat(slack.at("/blocks/1/text/type").asText()).isEqualTo("plain_text");
        assertThat(slack.at("/blocks/1/text/text").asText())
                .doesNotContain("<", "@here", "://")
                .hasSizeLessThan(3000);
        assertThat(slack.at("/blocks/2/text/text").asText()).isEqualTo("<https://example.org/run|Open in Jenkins>");

        JsonNode teams = Json.MAPPER.readTree(WebhookFormat.TEAMS.json(notification, "https://example.org/run"));
        assertThat(teams.get("type").asText()).isEqualTo("message");
        assertThat(teams.at("/attachments/0/contentType").asText())
                .isEqualTo("application/vnd.microsoft.card.adaptive");
        JsonNode run = teams.at("/attachments/0/content/body/1/inlines/0");
        assertThat(run.get("type").asText()).isEqualTo("TextRun");
        assertThat(run.get("text").asText()).contains("channel").doesNotContain("<at>", "{{", "://");
    }
}
