package io.jenkins.plugins.stackorder.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OrderedClockTest {
    @Test
    void timeGoesOnWhenTheClockIsSetBack(@TempDir Path directory) throws IOException {
        Instant noon = Instant.parse("2026-01-01T12:00:00.123456789Z");
        assertThat(new OrderedClock(directory).next(noon)).isEqualTo(noon);
        Instant second = new OrderedClock(directory).next(noon.minusSeconds(3600));
        assertThat(second).isAfter(noon);
        assertThat(new OrderedClock(directory).next(noon)).isAfter(second);
        Instant later = Instant.parse("2026-01-01T13:00:00Z");
        assertThat(new OrderedClock(directory).next(later)).isEqualTo(later);
        assertThat(new OrderedClock(directory).next(noon)).isAfter(later);

        Files.writeString(directory.resolve("clock.json"), "damaged");
        assertThat(new OrderedClock(directory).next(noon)).isEqualTo(noon);
    }
}
