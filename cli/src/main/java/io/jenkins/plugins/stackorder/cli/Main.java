package io.jenkins.plugins.stackorder.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Failures;
import io.jenkins.plugins.stackorder.support.diagnostic.MemoryBudget;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The {@code stackorder} program. */
@Command(
        name = "stackorder",
        description = "Plans and applies the stacks of a Terraform or OpenTofu monorepo in dependency order.",
        synopsisSubcommandLabel = "COMMAND",
        footerHeading = "%nExamples:%n",
        footer = {
            "  stackorder affected --base origin/main   what this branch touches",
            "  stackorder plan --base origin/main       plan it",
            "  stackorder apply                         apply exactly what was planned"
        },
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {
            "0:success, also for a plan with changes",
            "1:an error of usage, configuration, tool or hook, or a cycle",
            "2:affected found stacks, or drift found drift",
            "3:refused, stopped for review, or an enforced policy check fails"
        })
public final class Main {
    private static final List<Class<?>> COMMANDS = List.of(
            InitCommand.class,
            DoctorCommand.class,
            ValidateCommand.class,
            GraphCommand.class,
            WhyCommand.class,
            DeployCommand.class,
            GenerateCommand.class,
            ValuesCommand.class,
            ModulesCommand.class,
            FindCommand.class,
            AffectedCommand.class,
            ResolveCommand.class,
            PlanCommand.class,
            ApplyCommand.class,
            DestroyCommand.class,
            RollbackCommand.class,
            CancelCommand.class,
            OperateCommand.class,
            DriftCommand.class,
            CheckCommand.class,
            RunsCommand.class,
            LocksCommand.class,
            UnlockCommand.class,
            ExecCommand.class,
            RescueCommand.class,
            AuditCommand.class,
            ProviderCommand.class,
            CompletionCommand.class,
            VersionCommand.class);

    @Mixin
    private final CommandContext context;

    private Main(Terminal terminal) {
        this.context = new CommandContext(terminal);
    }

    public static void main(String[] arguments) {
        // Picocli would load a converter for each of these types, and no option has one.
        System.setProperty("picocli.converters.excludes", "java[.](sql|time)[.].*");
        System.setProperty("picocli.disable.closures", "true");
        // The engine's warnings read like the command's own, without a time or a class name.
        System.getProperties().putIfAbsent("java.util.logging.SimpleFormatter.format", "Warning: %5$s%6$s%n");
        if (System.getProperty(MemoryBudget.PROPERTY) == null) {
            long heap = Runtime.getRuntime().maxMemory();
            System.setProperty(MemoryBudget.PROPERTY, String.valueOf(MemoryBudget.mibOfOwnHeap(heap)));
        }
        WarmUp.startInBackground(arguments);
        Terminal terminal = Terminal.system();
        terminal.shutdown().exit(run(terminal, arguments));
    }

    static int run(Terminal terminal, String... arguments) {
        int code = execute(terminal, arguments);
        Optional<IOException> failure = terminal.out().failure();
        if (failure.isEmpty()) {
            return code;
        }
        terminal.err()
                .println("Error: Standard output could not be written (" + Failures.describe(failure.get())
                        + "), so it is incomplete. The command itself ended with exit code " + code + ".");
        return ExitCode.ERROR;
    }

    private static int execute(Terminal terminal, String... arguments) {
        String[] words = withAliases(arguments);
        CommandLine line = commandLine(terminal, commandsFor(words))
                .setOut(new PrintWriter(terminal.out(), true, UTF_8))
                .setErr(new PrintWriter(terminal.err(), true, UTF_8))
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setOverwrittenOptionsAllowed(true)
                .setParameterExceptionHandler((e, ignored) -> usageError(terminal, e))
                .setExecutionExceptionHandler((e, command, ignored) -> error(terminal, e));
        try {
            return line.execute(words);
        } catch (OutOfMemoryError e) {
            terminal.err()
                    .println("Error: This needs more memory than the "
                            + (Runtime.getRuntime().maxMemory() >> 20)
                            + " MiB that Java was given. Raise it, as with STACKORDER_JAVA_OPTIONS=-Xmx4g.");
            return ExitCode.ERROR;
        }
    }

    /** With every command. */
    static CommandLine commandLine(Terminal terminal) {
        return commandLine(terminal, COMMANDS);
    }

    private static CommandLine commandLine(Terminal terminal, List<Class<?>> commands) {
        CommandLine line = new CommandLine(new Main(terminal));
        commands.forEach(line::addSubcommand);
        return line;
    }

    /** Reading the options of all commands would take a third of the start-up time. */
    private static List<Class<?>> commandsFor(String... words) {
        for (String word : words) {
            if (word.equals("-h") || word.equals("--help")) {
                break;
            }
            for (Class<?> command : COMMANDS) {
                if (command.getSimpleName().toLowerCase(Locale.ROOT).equals(word + "command")) {
                    return List.of(command);
                }
            }
        }
        return COMMANDS;
    }

    /** Accepts {@code help}, {@code --version} and an empty command line. */
    private static String[] withAliases(String... arguments) {
        Stream<String> rest = Stream.of(arguments).skip(1);
        return switch (arguments.length == 0 ? "help" : arguments[0]) {
            case "help" -> Stream.concat(rest, Stream.of("--help")).toArray(String[]::new);
            case "--version" -> Stream.concat(Stream.of("version"), rest).toArray(String[]::new);
            default -> arguments;
        };
    }

    CommandContext session() {
        return context;
    }

    private static int usageError(Terminal terminal, CommandLine.ParameterException e) {
        terminal.err().println("Error: " + e.getMessage().replaceFirst("^Error: ", ""));
        CommandLine.UnmatchedArgumentException.printSuggestions(
                e, e.getCommandLine().getErr());
        terminal.err().println("See \"" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help\".");
        return ExitCode.ERROR;
    }

    private static int error(Terminal terminal, Exception thrown) {
        Exception e = thrown instanceof UncheckedIOException unchecked ? unchecked.getCause() : thrown;
        if (e instanceof DiagnosticException diagnostics) {
            diagnostics
                    .diagnostics()
                    .forEach(diagnostic ->
                            terminal.err().println((e instanceof Refusal ? "Refused: " : "Error: ") + diagnostic));
            return e instanceof Refusal ? ExitCode.REFUSED : ExitCode.ERROR;
        }
        if (e instanceof IOException io) {
            terminal.err().println("Error: " + Failures.describe(io));
        } else {
            terminal.err().println("Error: Stackorder has a bug. Please report it with these lines:");
            e.printStackTrace(terminal.err());
        }
        return ExitCode.ERROR;
    }
}
