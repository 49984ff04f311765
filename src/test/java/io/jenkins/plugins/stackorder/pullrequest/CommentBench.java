package io.jenkins.plugins.stackorder.pullrequest;

import io.jenkins.plugins.stackorder.engine.WorkLoop;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/** Plans many like stacks and one outlier with the real tool, and measures the pull request's comment. */
public final class CommentBench {
    private static final int MOST_LINES = 99;
    private static final String CODE = """
            resource "terraform_data" "vm" {
              input = { name = "%s-vm", size = "%s", cidr = "10.%d.%d.0/24" }
            }
            """;

    private CommentBench() {}

    /** @param arguments a scratch directory, and the number of stacks */
    public static void main(String[] arguments) throws Exception {
        int stacks = Integer.parseInt(arguments[1]);
        int odd = new Random(27).nextInt(stacks);
        boolean met;
        try (PullRequestFixture fixture = new PullRequestFixture(Path.of(arguments[0]))) {
            fixture.main().push();
            Map<String, String> files = new HashMap<>();
            for (int i = 0; i < stacks; i++) {
                files.putAll(fixture.scenario.stack(
                        "s" + i, CODE.formatted("s" + i, i == odd ? "t3.2xlarge" : "t3.small", i / 256, i % 256)));
            }
            FakePull pull = fixture.scenario.open("feature", files);
            RunRecord run = WorkLoop.drive(fixture.start(pull), () -> false).orElseThrow();
            fixture.tickUntilIdle();
            long plain = 0;
            for (StackRecord stack : run.stacks()) {
                plain += fixture.records
                        .artifacts()
                        .text(stack)
                        .orElseThrow()
                        .strip()
                        .lines()
                        .count();
            }
            String comment = PullRequestScenario.stickyComment(pull);
            boolean leads = comment.contains("stacks/")
                    && comment.startsWith("stacks/s" + odd + "`", comment.indexOf("stacks/"));
            met = leads && comment.lines().count() <= MOST_LINES;
            System.err.println(comment);
            System.out.println(
                    "| Work | The comment | The tool's plans | The outlier leads | Target |\n|---|---|---|---|---|");
            System.out.printf(
                    "| %d like plans with one outlier | %d lines | %d lines | %s | under 100 lines, %s |%n",
                    stacks, comment.lines().count(), plain, leads ? "yes" : "no", met ? "met" : "missed");
        }
        System.exit(met ? 0 : 1);
    }
}
