package io.jenkins.plugins.stackorder.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.testing.Repo;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** What a plan and an apply cost for ten times the stacks, with a stand-in for the tool. */
public final class ScaleBench {
    private static final int LAYERS = 5;
    private static final double TARGET = 12;
    private static final long POLL_MILLIS = 100;

    /** Each plan adds one resource, and leaves one output as it is. */
    private static final String TOOL = """
            #!/bin/sh
            case $1 in
            plan)
              for word; do case $word in -out=*) echo plan >"${word#-out=}" ;; esac; done
              printf 'Terraform will perform the following actions:\\n\\nPlan: 1 to add, 0 to change, 0 to destroy.\\n'
              exit 2 ;;
            show) echo '{"format_version":"1.2","output_changes":{"name":{"actions":["no-op"],"before":"a","after":"a"}},
              "resource_changes":[{"address":"terraform_data.this","mode":"managed","change":{"actions":["create"],"after":{}}}]}' ;;
            state) echo '{"version":4,"outputs":{"name":{"value":"a","type":"string"}},"resources":[]}' ;;
            esac
            """;

    /** Linux adds the figures of a child that has ended to its parent's. */
    private static final String MEASURE = "\"$@\" >../output 2>../errors && cat /proc/$$/stat /proc/$$/io >../usage";

    private static final int CHILDREN_USER_TICKS = 15;
    private static final int CHILDREN_SYSTEM_TICKS = 16;
    private static final double TICKS_A_SECOND = 100;

    /** @param javaSeconds the part of {@code seconds} that was not spent in jobs or in git */
    private record Cost(double megabytes, double seconds, double javaSeconds) {
        Cost plus(Cost other) {
            return new Cost(megabytes + other.megabytes, seconds + other.seconds, javaSeconds + other.javaSeconds);
        }
    }

    private ScaleBench() {}

    /** @param arguments the launcher, a scratch directory, and the larger number of stacks */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        int stacks = Integer.parseInt(arguments[2]);
        Cost small = planAndApply(arguments[0], Path.of(arguments[1], "small"), stacks / 10);
        Cost large = planAndApply(arguments[0], Path.of(arguments[1], "large"), stacks);
        System.out.printf(
                "| Plan and apply | %,d stacks | %,d stacks | Ratio | Target |%n|---|---|---|---|---|%n",
                stacks / 10, stacks);
        boolean met = row("bytes written", "MB", small.megabytes(), large.megabytes());
        met &= row("processor time", "s", small.seconds(), large.seconds());
        met &= row("of which Java's", "s", small.javaSeconds(), large.javaSeconds());
        System.exit(met ? 0 : 1);
    }

    private static boolean row(String what, String unit, double small, double large) {
        boolean met = large / small <= TARGET;
        System.out.printf(
                "| %s | %.1f %s | %.1f %s | %.1f | %.0f, %s |%n",
                what, small, unit, large, unit, large / small, TARGET, met ? "met" : "missed");
        return met;
    }

    /** The stacks lie in layers, and each reads two of the layer before. */
    private static Cost planAndApply(String launcher, Path directory, int stacks)
            throws IOException, InterruptedException {
        Repo repo = new Repo(directory.resolve("repo"), Tool.TERRAFORM);
        int width = Math.max(2, stacks / LAYERS);
        for (int i = 0; i < stacks; i++) {
            StringBuilder code = new StringBuilder(Repo.output("name", "\"a\""));
            for (int next = 0; next < 2 && i >= width; next++) {
                String upstream = "s" + ((i / width - 1) * width + (i + next) % width);
                code.append(Repo.reads(upstream)).append(Repo.resource(upstream, Repo.from(upstream, "name")));
            }
            repo.stack("s" + i, code.toString());
        }
        repo.executable("../tool", TOOL).commit();
        Map<String, String> environment = Shell.environment(directory);
        environment.put("STACKORDER_TERRAFORM_BIN", directory + "/tool");
        environment.put("STACKORDER_JAVA_OPTIONS", "-Xmx512m");
        Cost plan = measure(repo, environment, List.of(launcher, "--format", "json", "plan", "--all"));
        assertThat(statuses(repo)).hasSize(stacks).containsOnly("planned");
        Cost apply = measure(repo, environment, List.of(launcher, "--format", "json", "apply", "--yes"));
        assertThat(statuses(repo)).hasSize(stacks).containsOnly("applied");
        return plan.plus(apply);
    }

    private static List<String> statuses(Repo repo) throws IOException {
        return Json.MAPPER
                .readTree(repo.read("../output"))
                .path("stacks")
                .valueStream()
                .map(stack -> stack.path("status").asText())
                .toList();
    }

    private static Cost measure(Repo repo, Map<String, String> environment, List<String> command)
            throws IOException, InterruptedException {
        Process shell = Shell.builder(
                        repo.root(), environment, Lists.concat(List.of("bash", "-c", MEASURE, "bash"), command))
                .start();
        Optional<ProcessHandle> java = Optional.empty();
        Duration own = Duration.ZERO;
        while (!shell.waitFor(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
            java = java.or(() -> shell.children().findFirst());
            own = java.flatMap(process -> process.info().totalCpuDuration()).orElse(own);
        }
        assertThat(shell.exitValue()).as(() -> repo.read("../errors")).isZero();
        List<String> usage = List.of(repo.read("../usage").split("\\s+"));
        return new Cost(
                Long.parseLong(usage.get(usage.indexOf("wchar:") + 1)) / 1e6,
                (Long.parseLong(usage.get(CHILDREN_USER_TICKS)) + Long.parseLong(usage.get(CHILDREN_SYSTEM_TICKS)))
                        / TICKS_A_SECOND,
                own.toMillis() / 1e3);
    }
}
