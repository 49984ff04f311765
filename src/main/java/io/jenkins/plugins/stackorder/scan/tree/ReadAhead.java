package io.jenkins.plugins.stackorder.scan.tree;

import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import java.io.IOException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ForkJoinTask;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;

/**
 * Reads and parses, on other processors, the small files that a scan is about to ask for. Whatever goes wrong is left
 * for the scan to meet when it reads the file itself.
 */
public final class ReadAhead<T> {
    private static final int WINDOW = 32;
    private static final int SMALL = 64 << 10;

    private record Parsed<T>(T value, String digest) {}

    private final FileTree files;
    private final Iterator<String> coming;
    private final BiFunction<String, byte[], T> parser;
    private final BiConsumer<String, String> digests;
    private final Map<String, ForkJoinTask<Optional<Parsed<T>>>> window = new LinkedHashMap<>();

    ReadAhead(
            FileTree files,
            List<String> paths,
            BiFunction<String, byte[], T> parser,
            BiConsumer<String, String> digests) {
        this.files = files;
        this.coming = paths.iterator();
        this.parser = parser;
        this.digests = digests;
        fill();
    }

    /** Empty if the file was not read ahead. Asking for one gives up on those that lie far behind it. */
    public Optional<T> take(String path) {
        ForkJoinTask<Optional<Parsed<T>>> task = window.get(path);
        if (task == null) {
            return Optional.empty();
        }
        List<String> order = List.copyOf(window.keySet());
        order.subList(0, Math.max(0, order.indexOf(path) - WINDOW / 2)).forEach(window::remove);
        window.remove(path);
        fill();
        Optional<Parsed<T>> parsed = task.join();
        parsed.ifPresent(file -> digests.accept(path, file.digest()));
        return parsed.map(Parsed::value);
    }

    private void fill() {
        while (window.size() < WINDOW && coming.hasNext()) {
            String path = coming.next();
            window.put(path, ForkJoinTask.adapt(() -> parse(path)).fork());
        }
    }

    private Optional<Parsed<T>> parse(String path) {
        try {
            byte[] content = files.read(path, SMALL);
            return content.length < SMALL
                    ? Optional.of(new Parsed<>(parser.apply(path, content), Sha256.of(content)))
                    : Optional.empty();
        } catch (IOException | DiagnosticException e) {
            return Optional.empty();
        }
    }
}
