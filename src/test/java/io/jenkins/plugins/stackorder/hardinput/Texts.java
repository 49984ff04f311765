package io.jenkins.plugins.stackorder.hardinput;

import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Long texts. */
public final class Texts {
    private Texts() {}

    /** The pattern that many times, with {@code §} as its number and {@code ¶} as the next one. */
    public static String times(int count, String pattern) {
        return IntStream.range(0, count).mapToObj(i -> numbered(i, pattern)).collect(Collectors.joining());
    }

    static String numbered(int number, String pattern) {
        return pattern.replace("§", String.valueOf(number)).replace("¶", String.valueOf(number + 1));
    }
}
