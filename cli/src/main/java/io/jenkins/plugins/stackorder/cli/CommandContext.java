package io.jenkins.plugins.stackorder.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.graph.LearntEdges;
import io.jenkins.plugins.stackorder.ownership.OwnershipIndex;
import io.jenkins.plugins.stackorder.scan.Checkout;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Supplier;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The options that every command takes, and the checkout, store and output that follow from them. */
final class CommandContext {
    private final Terminal terminal;

    @Option(
            names = "--repo-root",
            paramLabel = "DIR",
            scope = ScopeType.INHERIT,
            order = 101,
            description = "The repository. Default: the one around the current directory.")
    @CheckForNull
    private String root;

    @Option(
            names = "--repo",
            paramLabel = "OWNER/NAME",
            scope = ScopeType.INHERIT,
            order = 102,
            description = "Its name. Default: from the origin remote, else local/<directory name>.")
    @CheckForNull
    private String repo;

    @Option(
            names = "--home",
            paramLabel = "DIR",
            scope = ScopeType.INHERIT,
            order = 103,
            description = "Where runs, plans and locks are kept. Default: STACKORDER_HOME, else .git/stackorder.")
    @CheckForNull
    private String home;

    @Option(
            names = "--server",
            paramLabel = "URL",
            scope = ScopeType.INHERIT,
            order = 103,
            description =
                    "A Jenkins to ask, for find, runs, locks, unlock and the provider. Default: STACKORDER_SERVER_URL.")
    @CheckForNull
    private String server;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            scope = ScopeType.INHERIT,
            order = 104,
            description = "text or json; for graph and affected also dot or mermaid.")
    private Format format = Format.TEXT;

    @Option(
            names = {"-v", "--verbose"},
            scope = ScopeType.INHERIT,
            order = 105,
            description = "Also show the output of init and the progress of plan.")
    private boolean verbose;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            order = 106,
            description = "Show this help.")
    private boolean help;

    @CheckForNull
    private Checkout checkout;

    CommandContext(Terminal terminal) {
        this.terminal = terminal;
    }

    Terminal terminal() {
        return terminal;
    }

    Format format() {
        return format;
    }

    boolean verbose() {
        return verbose;
    }

    Path path(String typed) {
        try {
            return terminal.directory().resolve(typed).normalize();
        } catch (InvalidPathException e) {
            throw new DiagnosticException(
                    "The path " + typed + " cannot be written in this locale. Set LC_ALL to a UTF-8 locale.");
        }
    }

    Checkout checkout() throws IOException {
        Checkout opened = checkout;
        if (opened == null) {
            Path directory = root == null ? Checkout.findRoot(terminal.directory()) : path(root);
            opened = Checkout.open(
                            directory,
                            repo != null
                                    ? repo
                                    : terminal.variable("STACKORDER_REPOSITORY").orElse(null))
                    .withEnvironment(terminal.environment());
            checkout = opened;
        }
        return opened;
    }

    /** Whether a store is named, and not just the checkout's own. */
    boolean hasHome() {
        return home != null || terminal.variable("STACKORDER_HOME").isPresent();
    }

    Path home() throws IOException {
        Optional<String> given = Optional.ofNullable(home).or(() -> terminal.variable("STACKORDER_HOME"));
        if (given.isPresent()) {
            return path(given.get());
        }
        Path directory = checkout().root();
        return checkout()
                .gitDirectory()
                .map(git -> git.resolve("stackorder"))
                .orElseThrow(
                        () -> new DiagnosticException(
                                directory
                                        + " is not in a git repository, so there is no place for runs. Run this in a checkout, or give --repo-root."));
    }

    /** The repository's records, after recovering the runs of commands that were killed. */
    RepoStore records() throws IOException {
        RepoStore records = Store.withKeyFile(home()).repo(checkout().repo());
        new LocalRecovery(home(), records, terminal).collect();
        return records;
    }

    /** What the store has learnt from plans. Without a store, or without git to find it, there is nothing. */
    LearntEdges learntEdges() throws IOException {
        // Most checkouts have no store, and asking git for its place would slow a scan down.
        Path git = checkout().root().resolve(".git");
        if (!hasHome() && Files.isDirectory(git) && !Files.exists(git.resolve("stackorder"))) {
            return LearntEdges.NONE;
        }
        Path store;
        try {
            store = home();
        } catch (DiagnosticException noStore) {
            return LearntEdges.NONE;
        }
        return Files.isDirectory(store)
                ? new OwnershipIndex(Store.withKeyFile(store).repo(checkout().repo())).learntEdges()
                : LearntEdges.NONE;
    }

    /** Empty where the embedded store is meant: with no URL, an empty one, or {@code --home} in its place. */
    Optional<ControllerClient> server() {
        if (hasServerOption() && home != null) {
            throw new DiagnosticException("Give --server or --home, and not both.");
        }
        return Optional.ofNullable(server)
                .or(() -> terminal.variable("STACKORDER_SERVER_URL").filter(url -> home == null))
                .filter(url -> !url.isEmpty())
                .map(url -> new ControllerClient(url, terminal));
    }

    boolean hasServerOption() {
        return server != null && !server.isEmpty();
    }

    String actor() {
        return terminal.variable("USER").orElseGet(() -> System.getProperty("user.name"));
    }

    /** Prints a result in the format asked for. */
    void print(Supplier<Object> json, Supplier<String> text) throws IOException {
        if (format == Format.JSON) {
            Json.MAPPER
                    .writerWithDefaultPrettyPrinter()
                    .with(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
                    .without(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
                    .writeValue(terminal.out(), json.get());
            terminal.out().print('\n');
        } else {
            terminal.out().print(text.get());
        }
    }

    void warn(Collection<?> warnings) {
        warnings.forEach(warning -> terminal.err().println("Warning: " + warning));
    }
}
