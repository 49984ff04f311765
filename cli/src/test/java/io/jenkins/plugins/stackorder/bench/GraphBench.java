package io.jenkins.plugins.stackorder.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Times the whole {@code graph} command beside {@code terragrunt find}, and checks the edges that each prints. */
public final class GraphBench {
    private static final Map<Integer, Double> TARGETS = Map.of(1_000, 1.5, 10_000, 10.0);
    private static final int PEER_UP_TO = 10_000;
    private static final int FEWEST_ROUNDS = 5;

    /** No further round begins after so long. */
    private static final Duration TIME_LIMIT = Duration.ofSeconds(25);

    private GraphBench() {}

    /** @param arguments the launcher, a scratch directory, and the sizes */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        System.out.println("| Shape | Stacks | Edges | Stackorder | A stack | Terragrunt | Times faster | Target |");
        System.out.println("|---|---|---|---|---|---|---|---|");
        for (String size : List.of(arguments).subList(2, arguments.length)) {
            for (TwinTrees.Shape shape : TwinTrees.Shape.values()) {
                measure(arguments[0], Path.of(arguments[1], shape + size), shape, Integer.parseInt(size));
            }
        }
    }

    private static void measure(String launcher, Path directory, TwinTrees.Shape shape, int size)
            throws IOException, InterruptedException {
        TwinTrees trees = TwinTrees.write(directory, shape, size, size <= PEER_UP_TO);
        Path output = directory.resolve("output");
        List<Double> ours = new ArrayList<>();
        List<Double> theirs = new ArrayList<>();
        long start = System.nanoTime();
        do {
            ours.add(time(trees.stacks(), output, launcher, "graph", "--format", "json"));
            require("Stackorder", trees, ourEdges(output));
            if (size <= PEER_UP_TO) {
                theirs.add(time(trees.units(), output, "terragrunt", "find", "--dag", "--dependencies", "--json"));
                require("Terragrunt", trees, theirEdges(output));
            }
        } while (ours.size() < FEWEST_ROUNDS || System.nanoTime() - start < TIME_LIMIT.toNanos());
        double own = Comparison.median(ours);
        System.out.printf(
                "| %s | %,d | %,d | %.2f s | %.2f ms | %s |%n",
                shape,
                size,
                trees.edges().size(),
                own,
                own * 1000 / size,
                theirs.isEmpty() ? "not run | |" : compare(size, own, Comparison.median(theirs)));
    }

    private static String compare(int size, double own, double peer) {
        Double target = TARGETS.get(size);
        String verdict = target == null ? "" : target + (peer / own >= target ? ", met" : ", missed");
        return "%.2f s | %.2f | %s".formatted(peer, peer / own, verdict);
    }

    private static double time(Path directory, Path output, String... command)
            throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectOutput(output.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().put("STACKORDER_JAVA_OPTIONS", "-Xmx512m");
        long start = System.nanoTime();
        if (builder.start().waitFor() != 0) {
            throw new IOException(builder.command() + " failed");
        }
        return (System.nanoTime() - start) / 1e9;
    }

    private static Set<String> ourEdges(Path output) throws IOException {
        Set<String> edges = new TreeSet<>();
        for (JsonNode edge : new ObjectMapper().readTree(output.toFile()).path("edges")) {
            if (edge.path("type").asText().equals("reads_state")) {
                edges.add(edge.at("/from/key").asText() + " -> "
                        + edge.at("/to/key").asText());
            }
        }
        return edges;
    }

    private static Set<String> theirEdges(Path output) throws IOException {
        Set<String> edges = new TreeSet<>();
        for (JsonNode unit : new ObjectMapper().readTree(output.toFile())) {
            unit.path("dependencies").forEach(to -> edges.add(unit.path("path").asText() + " -> " + to.asText()));
        }
        return edges;
    }

    private static void require(String who, TwinTrees trees, Set<String> found) {
        if (!found.equals(trees.edges())) {
            throw new IllegalStateException(who + " found other edges than the tree has: " + found.size());
        }
    }
}
