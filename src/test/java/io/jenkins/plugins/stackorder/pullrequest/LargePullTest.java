package io.jenkins.plugins.stackorder.pullrequest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.jenkins.plugins.stackorder.pullrequest.command.CommentCommand;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeRequest;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.testing.Slow;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LargePullTest extends PullRequestServiceTestBase {
    private static String html(String markdown) {
        return HtmlRenderer.builder()
                .extensions(List.of(TablesExtension.create()))
                .build()
                .render(Parser.builder()
                        .extensions(List.of(TablesExtension.create()))
                        .build()
                        .parse(markdown));
    }

    private static long count(String text, String part) {
        return Pattern.compile(part, Pattern.LITERAL).matcher(text).results().count();
    }

    /** 50 is the most stacks that get checks of their own. The clock is the test's, and each stack takes a second. */
    @ParameterizedTest
    @ValueSource(ints = {50, 100})
    @Slow
    void staysWithinGitHubsLimits(int stacks) throws Exception {
        fixture.main().push();
        fixture.planText = key -> "  + line = \"``` \uD83D\uDE80 </details> @all\"\n".repeat(300);
        Map<String, String> files = new HashMap<>();
        IntStream.range(0, stacks).forEach(i -> files.put("stacks/s" + i + "/main.tf", scenario.backend("s" + i)));
        FakePull pull = scenario.open("feature", files);
        fixture.simulateRun(fixture.begin(pull), Duration.ofSeconds(1));
        fixture.tickUntilIdle();

        String sticky = PullRequestScenario.stickyComment(pull);
        String html = html(sticky);
        assertThat(sticky.getBytes(UTF_8).length).isBetween(55_000, 65_000);
        assertThat(count(html, "<tr>")).isEqualTo(stacks + 1);
        assertThat(count(html, "<details>"))
                .isGreaterThan(30)
                .isEqualTo(count(html, "</details>"))
                .isEqualTo(count(html, "<pre>"));
        assertThat(html)
                .contains(
                        stacks > 50 ? "There is no room for the details of" : "The full plans are in Jenkins",
                        "and " + (stacks - 20) + " more")
                .endsWith("for all commands.</p>\n");

        assertThat(requestApply(pull)).isEmpty();
        fixture.simulateRun(fixture.begin(pull), Duration.ofSeconds(1));
        fixture.tickUntilIdle();
        assertThat(PullRequestScenario.check(pull, PullRequestScenario.MERGE_GATE))
                .isEqualTo("success: Everything is applied");
        assertThat(pull.checks()).hasSize(stacks > 50 ? 4 : 4 + 2 * stacks);
        List<FakeRequest> requests = fixture.github.requests();
        assertThat(requests).noneMatch(request -> request.isWrite() && request.status() >= 400);
        assertThat(requests)
                .filteredOn(request -> request.path().contains("/git/blobs/"))
                .hasSizeLessThan(stacks > 50 ? 5 : 55);
        assertThat(fixture.github.mostWritesInAMinute()).isLessThanOrEqualTo(61);
        System.out.println(stacks + " stacks: "
                + requests.stream().filter(FakeRequest::isWrite).count() + " writes, at most "
                + fixture.github.mostWritesInAMinute() + " in a minute; comment of " + sticky.getBytes(UTF_8).length
                + " bytes");
    }

    @Test
    void aStackWithAnOddNameIsAppliedFromAComment() throws Exception {
        String key = "stacks/it's \"$HOME\" %41 сеть";
        fixture.main().push();
        FakePull pull = fixture.planned("feature", Map.of(key + "/main.tf", scenario.backend("a")));

        assertThat(PullRequestScenario.stickyComment(pull)).contains(key);
        assertThat(fixture.command(pull, scenario.bob, "/apply -p " + CommentCommand.quoteKey(key)))
                .isEmpty();
        assertThat(fixture.build(pull).stacks())
                .extracting(StackRecord::key, StackRecord::status)
                .containsExactly(tuple(key, StackStatus.APPLIED));
    }

    @Test
    void namesFromTheRepositoryStayText() throws Exception {
        fixture.main().push();
        FakePull pull = fixture.planned(
                "feature",
                Map.of("stacks/a|`b` <img src=x> [c](d) @all/main.tf", scenario.backend("a"), "<b>@all*x*.tf", ""));
        String html = html(PullRequestScenario.stickyComment(pull));
        assertThat(html)
                .contains("<td><code>stacks/a|`b` &lt;img src=x&gt; [c](d) @all</code></td>")
                .doesNotContain("<img", "<b>", "<em>", "href=\"d\"");
        assertThat(html.replaceAll("(?s)<code.*?</code>", "")).doesNotContain("@all");
    }
}
