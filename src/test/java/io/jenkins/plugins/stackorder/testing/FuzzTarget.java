package io.jenkins.plugins.stackorder.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** A parser, with what must hold of it for any text. */
public interface FuzzTarget {
    /** Throws only for a bug. */
    void check(String text);

    /** Texts to start from. Each kind of bug that was found has one here. */
    List<String> seeds();

    /** The lines of a file in {@code src/test/resources/fuzz}, in which ⏎ stands for a line end. */
    static List<String> lines(String file) {
        try (InputStream in = FuzzTarget.class.getResourceAsStream("/fuzz/" + file)) {
            return new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .map(line -> line.replace('⏎', '\n'))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
