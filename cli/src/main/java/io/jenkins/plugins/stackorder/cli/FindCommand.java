package io.jenkins.plugins.stackorder.cli;

import io.jenkins.plugins.stackorder.engine.TextTable;
import io.jenkins.plugins.stackorder.ownership.ResourceSearch;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.ResultPage;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.view.Query;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "find", description = "Say which stack manages an address or an id, and which stacks use it.")
final class FindCommand extends Subcommand {
    @Parameters(paramLabel = "TEXT", description = "A whole id or ARN, or a part of a resource's address.")
    private String text = "";

    @Override
    boolean supportsServer() {
        return true;
    }

    @Override
    int run(CommandContext context) throws IOException {
        if (text.isBlank()) {
            throw new DiagnosticException("Give an id, an ARN or a part of an address to find.");
        }
        Optional<ControllerClient> controller = context.server();
        List<ResourceSearch.Match> matches;
        if (controller.isPresent()) {
            matches = controller
                    .get()
                    .list("/resources", Query.NONE.with("q", text), Integer.MAX_VALUE, ResourceSearch.Match.class);
        } else {
            List<RepoStore> repos = Store.withKeyFile(context.home()).repos();
            matches = new ResourceSearch(repos, ResourceSearch.Rights.ALL)
                    .find(repos, text.strip(), all -> new ResultPage<>(all, ""))
                    .items();
        }
        context.print(
                () -> Map.of("resources", matches),
                () -> matches.isEmpty()
                        ? "No stack is known to manage that. Stacks become known through applies, and through plans and drift checks of the default branch.\n"
                        : table(matches));
        return ExitCode.OK;
    }

    private static String table(List<ResourceSearch.Match> matches) {
        TextTable table = new TextTable("REPOSITORY", "STACK", "ADDRESS", "RELATION");
        for (ResourceSearch.Match match : matches) {
            table.add(match.repo(), match.stackKey(), match.address(), "manages");
            match.related()
                    .forEach(other -> table.add(
                            other.repo(), other.stackKey(), other.address(), other.words() + " " + match.address()));
        }
        return table.toString();
    }
}
