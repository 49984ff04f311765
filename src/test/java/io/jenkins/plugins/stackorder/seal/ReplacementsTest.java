package io.jenkins.plugins.stackorder.seal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplacementsTest {
    private static final String LOCKS = ".terraform.lock.hcl";

    @ParameterizedTest
    @CsvSource({"0, committed", "1, upgraded"})
    void aLockFileIsKeptOnlyIfItWasWrittenAfterTheJobEnded(
            long later, String expected, @TempDir Path root, @TempDir Path directory) throws IOException {
        Path file = Files.writeString(root.resolve(LOCKS), "committed");

        CheckoutState.change(directory, state -> {
            Replacements replacements = new Replacements(root, directory, state);
            replacements.replace(
                    Map.of(LOCKS, new Replacements.Replacement(target -> Files.writeString(target, "copy"), false)));
            Files.writeString(file, "upgraded");
            replacements.discardWritesUntil(
                    LOCKS, FileState.of(file).orElseThrow().changed() - later);
            return replacements.putBack();
        });

        assertThat(file).hasContent(expected);
    }
}
