package io.jenkins.plugins.stackorder.hardinput;

import static org.assertj.core.api.Assertions.assertThatCode;

import io.jenkins.plugins.stackorder.testing.FuzzTarget;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The fuzzer's targets without the fuzzer: their seeds, and the same few mutations of them each time. */
class FuzzTest {
    static Set<String> targets() {
        return Fuzz.TARGETS.keySet();
    }

    @ParameterizedTest
    @MethodSource("targets")
    void survivesItsSeedsAndTheirMutations(String name) {
        FuzzTarget target = Fuzz.TARGETS.get(name);
        List<String> seeds = target.seeds();
        List<String> words = Fuzz.words(target);
        Random random = new Random(1);
        seeds.forEach(seed -> survives(target, seed));
        for (int round = 0; round < 1000; round++) {
            StringBuilder text = new StringBuilder(seeds.get(random.nextInt(seeds.size())));
            for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
                int at = random.nextInt(text.length() + 1);
                text.replace(at, at + random.nextInt(4), words.get(random.nextInt(words.size())));
            }
            survives(target, text.toString());
        }
    }

    private static void survives(FuzzTarget target, String text) {
        assertThatCode(() -> target.check(text)).as("%s", text).doesNotThrowAnyException();
    }
}
