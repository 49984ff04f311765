package io.jenkins.plugins.stackorder.support.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.support.Threads;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Starts programs in one directory with one environment, and ends those that pass a limit, with their children. */
@Restricted(NoExternalUse.class)
public final class ProcessRunner {
    private static final Duration ERROR_WAIT = Duration.ofSeconds(10);

    private final Path directory;
    private final Consumer<Map<String, String>> environment;

    /** @param errorBytes at least this much of the end of standard error is kept, and less than twice as much */
    public record Limits(Duration time, int outputBytes, int errorBytes) {}

    /** @param error the end of standard error, if the exit code is not 0 */
    public record Result(int exit, byte[] out, String error) {}

    public interface ProcessInteraction<T> {
        T run() throws IOException, InterruptedException;
    }

    private ProcessRunner(Path directory, Consumer<Map<String, String>> environment) {
        this.directory = directory;
        this.environment = environment;
    }

    /** Its programs get these variables and no others. */
    public static ProcessRunner in(Path directory, Map<String, String> variables) {
        return new ProcessRunner(directory, environment -> {
            environment.clear();
            environment.putAll(variables);
        });
    }

    /** Its programs get this process's own variables, with these changes. */
    public static ProcessRunner inheriting(Path directory, Collection<String> removed, Map<String, String> added) {
        return new ProcessRunner(directory, environment -> {
            removed.forEach(environment::remove);
            environment.putAll(added);
        });
    }

    /** A program with no slash in its name is looked for on this process's own PATH. */
    public Process start(List<String> command, Redirect output, Redirect error) throws ProcessFailure {
        return start(new ProcessBuilder(command).redirectOutput(output).redirectError(error));
    }

    /** The program gets this process's standard input, output and error. */
    public Process startOnOwnStreams(List<String> command) throws ProcessFailure {
        return start(new ProcessBuilder(command).inheritIO());
    }

    private Process start(ProcessBuilder builder) throws ProcessFailure {
        environment.accept(builder.directory(directory.toFile()).environment());
        try {
            return builder.start();
        } catch (IOException e) {
            throw new ProcessFailure(ProcessFailure.Reason.NOT_STARTED, String.valueOf(e.getMessage()));
        }
    }

    /**
     * Runs a program to its end, with no input.
     *
     * @param name stands for the command in a message
     */
    public Result run(String name, List<String> command, Limits limits) throws IOException {
        long deadline = System.nanoTime() + limits.time().toNanos();
        Process process = start(command, Redirect.PIPE, Redirect.PIPE);
        try {
            process.getOutputStream().close();
            Future<String> error = inBackground(() -> tail(process.getErrorStream(), limits.errorBytes()));
            byte[] out = inBackground(() -> head(process.getInputStream(), limits.outputBytes() + 1))
                    .get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            if (out.length > limits.outputBytes()) {
                throw new ProcessFailure(
                        ProcessFailure.Reason.TOO_MUCH_OUTPUT,
                        name + " printed more than " + (limits.outputBytes() >> 20) + " MiB, the limit.");
            }
            if (!process.waitFor(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
                throw tooSlow(name, limits.time());
            }
            return new Result(process.exitValue(), out, process.exitValue() == 0 ? "" : awaitError(error));
        } catch (TimeoutException e) {
            throw tooSlow(name, limits.time());
        } catch (ExecutionException e) {
            throw new IOException(name + ": " + e.getCause().getMessage(), e);
        } catch (InterruptedException e) {
            throw Threads.interrupted();
        } finally {
            if (process.isAlive()) {
                kill(process);
            }
        }
    }

    /** A child that lives on, such as a connection that ssh keeps for later, can hold standard error open. */
    private static String awaitError(Future<String> error) throws InterruptedException {
        try {
            return error.get(ERROR_WAIT.toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException | ExecutionException e) {
            return "";
        }
    }

    /** Talks to a process that was {@linkplain #start started}, on this thread, and kills it if that takes too long. */
    public static <T> T withTimeLimit(
            String name, Process process, Duration limit, ProcessInteraction<T> processInteraction) throws IOException {
        CompletableFuture<Void> done = new CompletableFuture<>();
        done.orTimeout(limit.toNanos(), TimeUnit.NANOSECONDS).exceptionally(late -> {
            kill(process);
            return null;
        });
        try {
            T answer = processInteraction.run();
            if (done.complete(null)) {
                return answer;
            }
        } catch (IOException e) {
            if (done.complete(null)) {
                throw e;
            }
        } catch (InterruptedException e) {
            throw Threads.interrupted();
        } finally {
            done.complete(null);
        }
        throw tooSlow(name, limit);
    }

    /** Ends a process and its children at once. */
    public static void kill(Process process) {
        List<ProcessHandle> children = process.descendants().toList();
        process.toHandle().destroyForcibly();
        children.forEach(ProcessHandle::destroyForcibly);
    }

    /** A read from a pipe can be neither interrupted nor timed out, and waiting for its thread can. */
    public static <T> Future<T> inBackground(Callable<T> read) {
        FutureTask<T> task = new FutureTask<>(read);
        Thread thread = new Thread(task, "stackorder process output");
        thread.setDaemon(true);
        thread.start();
        return task;
    }

    private static byte[] head(InputStream stream, int bytes) throws IOException {
        try (stream) {
            return stream.readNBytes(bytes);
        }
    }

    private static String tail(InputStream stream, int bytes) throws IOException {
        byte[] before = {};
        byte[] last = {};
        try (stream) {
            for (byte[] next = stream.readNBytes(bytes); next.length > 0; next = stream.readNBytes(bytes)) {
                before = last;
                last = next;
            }
        }
        ByteArrayOutputStream both = new ByteArrayOutputStream();
        both.writeBytes(before);
        both.writeBytes(last);
        return both.toString(UTF_8).strip();
    }

    private static ProcessFailure tooSlow(String name, Duration limit) {
        return new ProcessFailure(
                ProcessFailure.Reason.TOO_SLOW, name + " did not end within " + limit.toSeconds() + " s, the limit.");
    }
}
