package io.jenkins.plugins.stackorder.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.support.Json;
import java.io.IOException;
import java.nio.file.Path;

/** Times the plan of a push that changes one stack, beside that of the push before it, which changed them all. */
public final class ReuseBench {
    private static final double TARGET = 0.15;

    private final String launcher;
    private final Workload work;
    private final int stacks;
    private final String base;
    private int pushes;

    private ReuseBench(String launcher, Path scratch, int stacks) throws IOException {
        this.launcher = launcher;
        this.work = Workload.small(scratch, Workload.Kind.PROVIDER, stacks);
        this.stacks = stacks;
        this.base = work.repo().git("rev-parse", "HEAD").strip();
    }

    /** @param arguments the launcher, a scratch directory, and the number of stacks */
    public static void main(String[] arguments) throws Exception {
        ReuseBench bench = new ReuseBench(arguments[0], Path.of(arguments[1]), Integer.parseInt(arguments[2]));
        Comparison comparison = Comparison.of(() -> bench.push(1), () -> bench.push(bench.stacks));
        System.out.println("| Work | Second push | First plan | Ratio | Target |\n|---|---|---|---|---|");
        System.out.println(comparison.row("a push that changes 1 of " + bench.stacks + " `local_file` stacks", TARGET));
    }

    private double push(int changed) throws IOException, InterruptedException {
        pushes++;
        for (int i = 0; i < changed; i++) {
            work.stack("s" + i, Workload.Kind.PROVIDER.code("\"push " + pushes + "\""));
        }
        work.repo().commit();
        double seconds = work.time(launcher, "--format", "json", "plan", "--base", base, "--parallel", "2");
        assertThat(Json.MAPPER.readTree(work.output()).path("stacks"))
                .hasSize(stacks)
                .allMatch(stack -> stack.path("has_changes").asBoolean())
                .filteredOn(stack -> !stack.path("reused").asBoolean())
                .hasSize(changed);
        return seconds;
    }
}
