package io.jenkins.plugins.stackorder.scan.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.diagnostic.MemoryBudget;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs the {@code git} program in one directory. */
final class Git {
    /** These would point git at another repository than the directory's, as they do inside a git hook. */
    private static final List<String> REDIRECTIONS =
            List.of("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX");

    private static final Duration TIME_LIMIT = Duration.ofMinutes(10);
    private static final int ERROR_BYTES = 8 << 10;

    record Result(int exit, String out, String error) {
        /** The output less its final line end, or empty if git failed. */
        Optional<String> line() {
            return exit == 0
                    ? Optional.of(out.endsWith("\n") ? out.substring(0, out.length() - 1) : out)
                    : Optional.empty();
        }
    }

    private final String program;
    private final Path directory;
    private final Duration timeLimit;
    private final int outputLimit;

    Git(String program, Path directory) {
        // The output is held as bytes, as text, and in pieces.
        this(program, directory, TIME_LIMIT, (int) Math.min(1 << 30, new MemoryBudget().limit() / 4));
    }

    Git(String program, Path directory, Duration timeLimit, int outputLimit) {
        this.timeLimit = timeLimit;
        this.outputLimit = outputLimit;
        this.program = program;
        this.directory = directory;
    }

    Process start(ProcessBuilder.Redirect error, String... arguments) {
        List<String> command = new ArrayList<>(List.of(program));
        command.addAll(List.of(arguments));
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(directory.toFile()).redirectError(error);
        REDIRECTIONS.forEach(builder.environment()::remove);
        builder.environment().putAll(Map.of("LC_ALL", "C", "GIT_OPTIONAL_LOCKS", "0", "GIT_TERMINAL_PROMPT", "0"));
        try {
            return builder.start();
        } catch (IOException e) {
            throw new DiagnosticException("The git program cannot be started, and it is needed to read the history of "
                    + directory + ". Install git and put it on PATH.");
        }
    }

    interface Exchange<T> {
        T run() throws IOException, InterruptedException;
    }

    /** Talks to a process that was {@linkplain #start started}, and ends it with its children if that takes too long. */
    <T> T within(Process process, String command, Exchange<T> exchange) throws IOException {
        CompletableFuture<Void> done = new CompletableFuture<>();
        done.orTimeout(timeLimit.toNanos(), TimeUnit.NANOSECONDS).exceptionally(late -> {
            end(process);
            return null;
        });
        try {
            T answer = exchange.run();
            if (done.complete(null)) {
                return answer;
            }
        } catch (IOException e) {
            if (done.complete(null)) {
                throw e;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while git was running");
        } finally {
            done.complete(null);
        }
        throw new IOException("git " + command + " did not end within " + timeLimit.toSeconds() + " s, the limit, in "
                + directory + ". Run it there to see what it waits for.");
    }

    private static void end(Process process) {
        List<ProcessHandle> children = process.descendants().toList();
        process.toHandle().destroyForcibly();
        children.forEach(ProcessHandle::destroyForcibly);
    }

    /** @throws IOException also if git takes too long, or prints more than a scan could hold */
    Result run(String... arguments) throws IOException {
        String command = Stream.of(arguments)
                .filter(word -> !word.startsWith("-"))
                .findFirst()
                .orElse("");
        Process process = start(ProcessBuilder.Redirect.PIPE, arguments);
        try (InputStream out = process.getInputStream()) {
            process.getOutputStream().close();
            CompletableFuture<String> error = new CompletableFuture<>();
            Thread reader = new Thread(() -> error.complete(lastWords(process.getErrorStream())), "stackorder git");
            reader.setDaemon(true);
            reader.start();
            return within(process, command, () -> {
                byte[] output = out.readNBytes(outputLimit + 1);
                if (output.length > outputLimit) {
                    throw new IOException("git " + command + " printed more than " + (outputLimit >> 20)
                            + " MiB, the limit, in " + directory + ". If the repository really has so many files, give"
                            + " Java more heap and a higher -D" + MemoryBudget.PROPERTY + ".");
                }
                int exit = process.waitFor();
                // A connection that ssh keeps open for later holds on to standard error.
                return new Result(
                        exit,
                        new String(output, UTF_8),
                        exit == 0
                                ? ""
                                : error.completeOnTimeout("", 10, TimeUnit.SECONDS)
                                        .join());
            });
        } finally {
            if (process.isAlive()) {
                end(process);
            }
        }
    }

    private static String lastWords(InputStream error) {
        byte[] before = {};
        byte[] last = {};
        try (error) {
            for (byte[] next = error.readNBytes(ERROR_BYTES); next.length > 0; next = error.readNBytes(ERROR_BYTES)) {
                before = last;
                last = next;
            }
        } catch (IOException closed) {
            before = new byte[0];
        }
        return (new String(before, UTF_8) + new String(last, UTF_8)).strip();
    }

    /** The output of a command that must succeed. */
    String require(String... arguments) throws IOException {
        Result result = run(arguments);
        return result.line()
                .orElseThrow(() -> new DiagnosticException(
                        "git " + arguments[0] + " failed in " + directory + ": " + result.error()));
    }

    /** The fields of a command's {@code -z} output. */
    List<String> fields(String... arguments) throws IOException {
        String output = require(arguments);
        return output.isEmpty() ? List.of() : List.of(output.split("\0"));
    }
}
