package io.jenkins.plugins.stackorder.store;

import io.jenkins.plugins.stackorder.diagnostic.FileOutput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.Arrays;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Gives the times by which plans and applies are put in order. Each is later than the one before, even if the machine's
 * clock was set back, so that a plan never looks newer than an apply that followed it.
 */
final class OrderedClock {
    private static final Logger LOGGER = Logger.getLogger(OrderedClock.class.getName());
    private static final int WIDTH = 64;

    private final Path file;

    private record Last(Instant time) {}

    OrderedClock(Path repository) {
        this.file = repository.resolve("clock.json");
    }

    /** The file is overwritten in place, which needs no room and no wait for the disk. Without it the clock is believed. */
    Instant next(Instant now) {
        Instant next = now;
        try {
            next = Documents.read(file, Last.class)
                    .map(last -> last.time().plusNanos(1000))
                    .filter(now::isBefore)
                    .orElse(now);
        } catch (IOException | StoreException e) {
            LOGGER.log(Level.FINE, "Cannot read the last time", e);
        }
        try {
            byte[] json = Documents.bytes(new Last(next));
            byte[] padded = Arrays.copyOf(json, WIDTH);
            Arrays.fill(padded, json.length, WIDTH, (byte) ' ');
            if (Files.exists(file)) {
                FileOutput.write(file, padded, StandardOpenOption.WRITE);
            } else {
                Documents.write(file, new Last(next));
            }
        } catch (IOException e) {
            LOGGER.log(Level.FINE, "Cannot keep the last time", e);
        }
        return next;
    }
}
