package io.jenkins.plugins.stackorder.tool;

import java.util.List;

/** Summaries of plans that no tool has made. */
public final class Summaries {
    private Summaries() {}

    public static Summary of(List<String> added, List<String> changed, List<String> destroyed, List<String> replaced) {
        return new Summary(
                added.size(),
                changed.size(),
                destroyed.size(),
                replaced.size(),
                0,
                0,
                0,
                0,
                0,
                0,
                added,
                changed,
                destroyed,
                replaced,
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of());
    }
}
