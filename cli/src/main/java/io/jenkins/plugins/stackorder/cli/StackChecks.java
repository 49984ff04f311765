package io.jenkins.plugins.stackorder.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.cli.DoctorFinding.Topic;
import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.engine.Engine;
import io.jenkins.plugins.stackorder.engine.ExecJob;
import io.jenkins.plugins.stackorder.engine.StackKinds;
import io.jenkins.plugins.stackorder.engine.ToolLocator;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.job.ProviderCache;
import io.jenkins.plugins.stackorder.job.ToolCommand;
import io.jenkins.plugins.stackorder.lang.hcl.LockFile;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import io.jenkins.plugins.stackorder.support.Words;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.process.ProcessRunner;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The checks of {@code doctor} that run the tool, in the way that a plan would. */
final class StackChecks {
    private static final ToolCommand READ_STATE = ToolCommand.parse(List.of("state", "pull"));
    private static final Set<String> OWN_SETTINGS =
            Set.of("key", "prefix", "path", "workspaces.name", "address", "schema_name", "secret_suffix");
    private static final Pattern OTHER_VERSION = Pattern.compile("must use \\w+ init -upgrade");
    private static final Pattern WRONG_CHECKSUM =
            Pattern.compile("checksums.{0,40}recorded in the dependency lock file|Inconsistent dependency lock file");
    private static final Pattern NOT_THE_BACKEND = Pattern.compile(
            "(?i)provider packages|install provider|download module|Unsupported \\w+ Core version|Unreadable module|was not found on PATH");
    private static final Pattern IN_THE_CODE = Pattern.compile(
            "configuration must be valid before|^The pre-plan hook failed|Error: (Unsupported|Invalid|Duplicate|Missing|Unclosed) [^:]* on \\S+ line \\d");

    private final CommandContext context;
    private final Engine engine;
    private final Consumer<DoctorFinding> findings;
    private final AtomicBoolean signalled = new AtomicBoolean();

    StackChecks(CommandContext context, Engine engine, Consumer<DoctorFinding> findings) {
        this.context = context;
        this.engine = engine;
        this.findings = findings;
        context.terminal().shutdown().onSignal(() -> signalled.set(true));
    }

    /** Reports each tool once, and gives the stacks whose tool can run. */
    List<Stack> withWorkingTool(List<Stack> stacks) throws IOException, InterruptedException {
        ToolLocator tools = new ToolLocator(engine.context().host());
        List<Stack> runnable = new ArrayList<>();
        for (List<Stack> users : stacks.stream()
                .collect(Collectors.groupingBy(
                        stack ->
                                stack.settings().tool() + " " + stack.settings().toolVersion(),
                        TreeMap::new,
                        Collectors.toList()))
                .values()) {
            try {
                findings.accept(DoctorFinding.ok(
                        Topic.TOOL,
                        tools.requireVersion(users.get(0).settings()) + " runs " + Words.count(users.size(), "stack")
                                + "."));
                runnable.addAll(users);
            } catch (DiagnosticException e) {
                findings.accept(DoctorFinding.error(Topic.TOOL, e.getMessage()));
            }
        }
        return runnable;
    }

    /** The first stack of each backend and environment, and the first with each entry of a lock file. */
    List<Stack> sample(List<Stack> stacks) throws IOException {
        Set<Object> seen = new HashSet<>();
        List<Stack> sample = new ArrayList<>();
        for (Stack stack : stacks) {
            Map<String, String> shared = new TreeMap<>(stack.backend().settings());
            shared.keySet().removeAll(OWN_SETTINGS);
            StackSettings settings = stack.settings();
            List<LockFile.Provider> locked = providers(read(lockFile(stack)));
            boolean first = seen.add(List.of(
                    stack.backend().type(),
                    shared,
                    settings.environment(),
                    settings.tool(),
                    settings.toolVersion(),
                    stack.kindData().kind(),
                    locked.isEmpty()));
            if (seen.addAll(locked) || first) {
                sample.add(stack);
            }
        }
        return sample;
    }

    void initialiseAndRead(List<Stack> stacks) throws IOException, InterruptedException {
        for (Stack stack : stacks) {
            if (signalled.get()) {
                throw new DiagnosticException("The checks were interrupted.");
            }
            if (StackKinds.sequenceEntry(stack.kindData()).isEmpty()) {
                context.terminal().err().println("[" + stack.key() + "] initialising, and reading its state");
                check(stack);
            }
        }
    }

    private void check(Stack stack) throws IOException, InterruptedException {
        Path lockFile = lockFile(stack);
        Optional<byte[]> before = read(lockFile);
        try {
            Optional<String> error = readState(stack);
            if (error.isPresent()) {
                findings.accept(explain(stack, error.get().strip()));
                return;
            }
            checkLockFile(stack, providers(before), providers(read(lockFile)));
            findings.accept(DoctorFinding.ok(
                    Topic.BACKEND, "The " + stack.backend().type() + " backend of " + stack.key() + " can be read."));
        } catch (DiagnosticException e) {
            findings.accept(notInitialised(stack, e.getMessage().strip()));
        } finally {
            if (before.isEmpty()) {
                Files.deleteIfExists(lockFile);
            } else if (!Arrays.equals(before.get(), read(lockFile).orElse(null))) {
                Files.write(lockFile, before.get());
            }
        }
    }

    private static DoctorFinding explain(Stack stack, String error) {
        // The tool breaks its lines wherever they are full.
        String text = error.replaceAll("\\s+", " ");
        if (OTHER_VERSION.matcher(text).find()) {
            return DoctorFinding.error(
                    Topic.LOCK_FILE,
                    "The lock file of " + stack.key()
                            + " has a version that its code does not allow. Run \"stackorder exec " + stack.key()
                            + " -- init -upgrade\", and commit the file.\n" + error);
        }
        if (WRONG_CHECKSUM.matcher(text).find()) {
            return DoctorFinding.error(
                    Topic.LOCK_FILE,
                    "The lock file of " + stack.key() + " does not fit its code or this platform. "
                            + lockAgain(stack, false) + "\n" + error);
        }
        if (NOT_THE_BACKEND.matcher(text).find() || IN_THE_CODE.matcher(text).find()) {
            return notInitialised(stack, error);
        }
        return DoctorFinding.error(
                Topic.BACKEND,
                "The " + stack.backend().type() + " backend of " + stack.key()
                        + " cannot be read. Give this shell credentials for it, or correct the settings that \"stackorder why "
                        + stack.key() + "\" shows.\n" + error);
    }

    private static DoctorFinding notInitialised(Stack stack, String error) {
        boolean machine = NOT_THE_BACKEND.matcher(error.replaceAll("\\s+", " ")).find();
        return DoctorFinding.error(
                machine ? Topic.TOOL : Topic.CONFIGURATION,
                stack.key() + " cannot be initialised" + (machine ? " on this machine" : "")
                        + ". Fix what this names:\n" + error);
    }

    /**
     * A state holds secrets, so it is thrown away as it is read.
     *
     * @return the job's error, if it fails
     * @throws DiagnosticException if the job cannot even begin
     */
    private Optional<String> readState(Stack stack) throws IOException, InterruptedException {
        Map<String, String> environment = engine.context().host().environment();
        try (ExecJob job = ExecJob.open(engine, stack.key(), READ_STATE)) {
            Process script = ProcessRunner.in(context.checkout().root(), environment)
                    .start(List.of("sh", job.prepare()), Redirect.DISCARD, Redirect.PIPE);
            script.getOutputStream().close();
            Future<byte[]> errors = ProcessRunner.inBackground(script.getErrorStream()::readAllBytes);
            job.await(script, signalled::get);
            try {
                return job.exitCode() == 0
                        ? Optional.empty()
                        : Optional.of(job.redact(new String(errors.get(), UTF_8)));
            } catch (DiagnosticException beforeTheCommand) {
                return Optional.of(beforeTheCommand.getMessage());
            }
        } catch (ExecutionException e) {
            throw new IOException(e.getCause());
        }
    }

    private void checkLockFile(Stack stack, List<LockFile.Provider> committed, List<LockFile.Provider> installed) {
        List<String> lacking = installed.stream()
                .filter(provider -> committed.stream()
                        .noneMatch(own -> own.address().equals(provider.address())
                                && own.hashes()
                                        .containsAll(provider.hashes().stream()
                                                .filter(hash -> hash.startsWith("h1:"))
                                                .toList())))
                .map(LockFile.Provider::address)
                .toList();
        if (!lacking.isEmpty()) {
            findings.accept(DoctorFinding.warning(
                    Topic.LOCK_FILE,
                    (committed.isEmpty()
                                    ? stack.key() + " has no lock file, so each plan picks versions anew and"
                                    : "The lock file of " + stack.key()
                                            + " has no checksum for this platform, so each job")
                            + " downloads " + String.join(", ", lacking) + ". " + lockAgain(stack, true)));
        } else if (!installed.isEmpty()) {
            findings.accept(DoctorFinding.ok(
                    Topic.LOCK_FILE, "The lock file of " + stack.key() + " covers " + platform() + "."));
        }
    }

    /** Without its modules the tool does not know the providers, and only a plain stack has its code in its directory. */
    private static String lockAgain(Stack stack, boolean initialises) {
        Tool tool = stack.settings().tool();
        String start = stack.kindData().kind() == StackKindData.Kind.PLAIN
                ? "In " + stack.settings().path() + ", run \"" + tool + " get && " + tool
                : (initialises ? "Run" : "Delete its lists of hashes, run") + " \"stackorder exec " + stack.key()
                        + " --";
        return start + " providers lock -platform=" + platform()
                + "\", with a further -platform for each other kind of machine, and commit the file.";
    }

    private static String platform() {
        String system = System.getProperty("os.name").toLowerCase(Locale.ROOT);
        String processor = System.getProperty("os.arch");
        return (system.startsWith("mac") ? "darwin" : system) + "_"
                + Map.of("aarch64", "arm64", "x86_64", "amd64").getOrDefault(processor, processor);
    }

    private Path lockFile(Stack stack) throws IOException {
        return context.checkout()
                .root()
                .resolve(Utf8Path.of(stack.settings().path()))
                .resolve(ProviderCache.LOCK_FILE);
    }

    private static Optional<byte[]> read(Path file) throws IOException {
        return Files.isRegularFile(file) ? Optional.of(Files.readAllBytes(file)) : Optional.empty();
    }

    private static List<LockFile.Provider> providers(Optional<byte[]> lockFile) {
        return lockFile.map(bytes -> LockFile.parse(new String(bytes, UTF_8)).providers())
                .orElse(List.of());
    }
}
