package io.jenkins.plugins.stackorder.cli;

import io.jenkins.plugins.stackorder.graph.Edge;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Node;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.scan.Diagrams;
import io.jenkins.plugins.stackorder.scan.GraphJson;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
        name = "graph",
        description = "Show the order of all stacks, and what each depends on. Runs no tool, and needs no git.")
final class GraphCommand extends Subcommand {
    @Override
    boolean supportsDiagrams() {
        return true;
    }

    @Override
    int run(CommandContext context) throws IOException {
        boolean json = context.format() == Format.JSON;
        Graph graph = context.learntEdges()
                .addTo(
                        json
                                ? context.checkout().scan().graph()
                                : context.checkout().graphWithoutHashes());
        if (!json) {
            context.warn(graph.warnings());
        }
        context.print(() -> GraphJson.graph(graph), () -> switch (context.format()) {
            case DOT -> Diagrams.dot(graph);
            case MERMAID -> Diagrams.mermaid(graph);
            default -> text(graph);
        });
        return ExitCode.OK;
    }

    private static String text(Graph graph) {
        if (graph.stacks().isEmpty()) {
            return "No stack was found. \"stackorder init\" writes a stackorder.yaml that fits this repository.\n";
        }
        StringBuilder text = new StringBuilder();
        List<List<String>> waves = graph.waves();
        for (int wave = 0; wave < waves.size(); wave++) {
            text.append("Wave " + wave + ": " + String.join(", ", waves.get(wave)) + "\n");
        }
        graph.cycles().forEach(cycle -> text.append("No order: " + cycle.error().message() + "\n"));
        text.append('\n');
        for (Stack stack : graph.stacks()) {
            text.append(stack.key()).append('\n');
            for (Edge edge : graph.edgesFrom(Node.stack(stack.key()))) {
                text.append("  ")
                        .append(edge.type())
                        .append(' ')
                        .append(edge.to().key())
                        .append('\n');
            }
        }
        return text.toString();
    }
}
