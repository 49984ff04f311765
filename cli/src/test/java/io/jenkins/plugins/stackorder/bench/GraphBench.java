package io.jenkins.plugins.stackorder.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Times the whole {@code graph} command beside {@code terragrunt find}, and checks the edges that each prints. */
public final class GraphBench {
    private static final Map<Integer, String> TARGETS = Map.of(1_000, "1.5", 10_000, "10");
    private static final int PEER_UP_TO = 10_000;
    private static final double LONG_SECONDS = 20;

    private GraphBench() {}

    /** @param arguments the launcher, a scratch directory, and the sizes */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        System.out.println("| Stacks | Edges | Stackorder | A stack | Terragrunt | Times faster | Target |");
        System.out.println("|---|---|---|---|---|---|---|");
        for (String size : List.of(arguments).subList(2, arguments.length)) {
            measure(arguments[0], Path.of(arguments[1], size), Integer.parseInt(size));
        }
    }

    private static void measure(String launcher, Path directory, int size) throws IOException, InterruptedException {
        TwinTrees trees = TwinTrees.write(directory, size, size <= PEER_UP_TO);
        Path output = directory.resolve("output");
        double ours = median(trees.stacks(), output, launcher, "graph");
        require("Stackorder", trees, ourEdges(output));
        String peer = "| |";
        if (size <= PEER_UP_TO) {
            double theirs = median(trees.units(), output, "terragrunt", "find", "--dag", "--dependencies", "--json");
            require("Terragrunt", trees, theirEdges(output));
            peer = "%.2f s | %.1f |".formatted(theirs, theirs / ours);
        }
        System.out.printf(
                "| %,d | %,d | %.2f s | %.2f ms | %s %s |%n",
                size, trees.edges().size(), ours, ours * 1000 / size, peer, TARGETS.getOrDefault(size, ""));
    }

    /** Of five runs; a command that takes long runs once. */
    private static double median(Path directory, Path output, String... command)
            throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectOutput(output.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().put("STACKORDER_JAVA_OPTIONS", "-Xmx512m");
        double[] seconds = new double[5];
        for (int i = 0; i < seconds.length; i++) {
            long start = System.nanoTime();
            if (builder.start().waitFor() != 0) {
                throw new IOException(builder.command() + " failed");
            }
            seconds[i] = (System.nanoTime() - start) / 1e9;
            if (seconds[i] > LONG_SECONDS) {
                return seconds[i];
            }
        }
        Arrays.sort(seconds);
        return seconds[seconds.length / 2];
    }

    private static Set<String> ourEdges(Path output) throws IOException {
        Set<String> edges = new TreeSet<>();
        String stack = "";
        for (String line : Files.readAllLines(output)) {
            if (!line.startsWith(" ")) {
                stack = line;
            } else if (line.startsWith("  reads_state ")) {
                edges.add(stack + " -> " + line.substring(line.lastIndexOf(' ') + 1));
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
