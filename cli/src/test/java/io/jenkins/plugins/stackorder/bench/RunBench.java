package io.jenkins.plugins.stackorder.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.testing.Repo;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Times whole {@code plan} and {@code apply} commands beside the tool alone, and checks what each run did. */
public final class RunBench {
    private static final String AWS = """
            provider "aws" {
              region                  = "us-east-1"
              access_key              = "bench"
              secret_key              = "bench"
              skip_metadata_api_check = true
            }
            resource "aws_sqs_queue" "this" {
              name = "queue-%d"
            }
            """;

    private record Step(String name, int seconds, String... upstreams) {}

    /** Each of three chains has its slow stack in another wave. */
    private static final List<Step> UNEVEN = List.of(
            new Step("root", 2),
            new Step("a1", 12, "root"),
            new Step("a2", 2, "a1"),
            new Step("a3", 2, "a2"),
            new Step("b1", 2, "root"),
            new Step("b2", 11, "b1"),
            new Step("b3", 2, "b2"),
            new Step("c1", 2, "root"),
            new Step("c2", 2, "c1"),
            new Step("c3", 11, "c2"),
            new Step("end", 2, "a3", "b3", "c3"));

    private static final String CRITICAL_PATH = "root a1 a2 a3 end";

    private final String launcher;
    private final Path scratch;

    private RunBench(String launcher, Path scratch) {
        this.launcher = launcher;
        this.scratch = scratch;
    }

    /** @param arguments the launcher, a scratch directory, the measurement, and what that takes */
    public static void main(String[] arguments) throws Exception {
        RunBench bench = new RunBench(arguments[0], Path.of(arguments[1]));
        System.out.println(Comparison.HEAD);
        switch (arguments[2]) {
            case "plan" -> bench.plan(Integer.parseInt(arguments[3]));
            case "prune" -> bench.prune(Integer.parseInt(arguments[3]));
            case "apply" -> bench.apply();
            case "aws" ->
                bench.aws(
                        Integer.parseInt(arguments[3]),
                        arguments[4],
                        arguments[5],
                        arguments[6],
                        arguments[7].equals("warm"));
            default -> throw new IllegalArgumentException("No such measurement: " + arguments[2]);
        }
    }

    /** @param expected how many stacks must end in each status */
    private double ours(Workload work, Map<String, Integer> expected, String command)
            throws IOException, InterruptedException {
        double seconds = work.time(Stream.concat(Stream.of(launcher, "--format", "json"), Stream.of(command.split(" ")))
                .toArray(String[]::new));
        Map<String, Integer> statuses = Json.MAPPER
                .readTree(work.output())
                .path("stacks")
                .valueStream()
                .collect(Collectors.toMap(stack -> stack.path("status").asText(), stack -> 1, Integer::sum));
        assertThat(statuses).isEqualTo(expected);
        return seconds;
    }

    private double planAll(Workload work, int stacks) throws IOException, InterruptedException {
        return ours(work, Map.of("planned", stacks), "plan --all --parallel 2");
    }

    private void plan(int stacks) throws Exception {
        for (Workload.Kind kind : Workload.Kind.values()) {
            Workload work = Workload.small(scratch.resolve(kind.name()), kind, stacks);
            System.out.println(Comparison.of(() -> planAll(work, stacks), work::planWithToolAlone)
                    .row(stacks + " stacks of " + kind, 1.15));
        }
    }

    private void prune(int readers) throws Exception {
        for (Workload.Kind kind : Workload.Kind.values()) {
            Workload work = new Workload(scratch.resolve(kind.name()), System.getenv("STACKORDER_TEST_PROVIDERS"));
            String output = Repo.output("name", "\"root\"");
            work.stack("root", kind.code("\"before\""), output);
            for (int i = 0; i < readers; i++) {
                work.stack("s" + i, Repo.reads("root"), kind.code(Repo.from("root", "name")));
            }
            work.commit().run("sh", "-c", "cd stacks/root && terraform init && terraform apply -auto-approve");
            work.stack("root", kind.code("\"after\""), output);
            work.repo().commit();
            Comparison comparison = Comparison.of(
                    () -> ours(work, Map.of("planned", 1, "noop", readers), "plan --base HEAD~1 --parallel 2"),
                    work::planWithToolAlone);
            System.out.println(comparison.row("a root and " + readers + " readers of " + kind, 0.1));
        }
    }

    private void apply() throws Exception {
        Workload work = new Workload(scratch, scratch.toString());
        for (Step step : UNEVEN) {
            StringBuilder code = new StringBuilder(
                    Repo.running("work", "sleep " + step.seconds()) + Repo.output("id", "terraform_data.work.id"));
            for (String upstream : step.upstreams()) {
                code.append(Repo.reads(upstream)).append(Repo.output(upstream, Repo.from(upstream, "id")));
            }
            work.stack(step.name(), code.toString());
        }
        work.commit();
        planAll(work, UNEVEN.size());
        double ours = ours(work, Map.of("applied", UNEVEN.size()), "apply --yes --parallel 6");
        double path = work.time(
                "sh",
                "-ec",
                "for name in " + CRITICAL_PATH
                        + "; do cd stacks/$name; rm terraform.tfstate; terraform init; terraform apply -auto-approve; cd ../..; done");
        System.out.println(new Comparison(ours, path).row("an uneven graph of " + UNEVEN.size() + " stacks", 1.15));
    }

    /** @param onlyWarm leaves out the cold row, and takes the bare commands' time from as many stacks as run at once */
    private void aws(int stacks, String unpacked, String packed, String endpoint, boolean onlyWarm) throws Exception {
        Workload work = new Workload(scratch, unpacked);
        work.environment().put("AWS_ENDPOINT_URL", endpoint);
        int sample = onlyWarm ? Math.min(stacks, 2) : stacks;
        IntStream.range(0, sample).forEach(i -> work.stack("s" + i, AWS.formatted(i)));
        work.commit().installFrom(packed);
        double bare = work.planWithToolAlone() * stacks / sample;
        if (onlyWarm) {
            ours(work, Map.of("planned", 1), "plan --stack stacks/s0");
            IntStream.range(sample, stacks).forEach(i -> work.stack("s" + i, AWS.formatted(i)));
            work.commitWithLockFiles();
        } else {
            System.out.println(new Comparison(planAll(work, stacks), bare).row(stacks + " AWS stacks, cold", 0.8));
        }
        String basis = sample == stacks ? "" : " (bare commands scaled from " + sample + ")";
        System.out.println(new Comparison(planAll(work, stacks), bare).row(stacks + " AWS stacks, warm" + basis, 0.4));
    }
}
