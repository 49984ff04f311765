package io.jenkins.plugins.stackorder.deployment;

import io.jenkins.plugins.stackorder.diagnostic.Location;
import java.util.List;
import java.util.Map;

/** @param priority the lowest runs first */
public record Script(Place file, int priority, Location location) {
    private static final Map<String, List<String>> INTERPRETERS = Map.of(
            "sh", List.of("sh"),
            "bash", List.of("bash"),
            "py", List.of("python3"),
            "ps1", List.of("pwsh", "-NoProfile", "-NonInteractive", "-File"),
            "js", List.of("node"),
            "mjs", List.of("node"),
            "go", List.of("go", "run"));

    /** The words that go before the path of a script to run it; empty for an unknown extension. */
    public static List<String> interpreter(String path) {
        return INTERPRETERS.getOrDefault(path.substring(path.lastIndexOf('.') + 1), List.of());
    }
}
