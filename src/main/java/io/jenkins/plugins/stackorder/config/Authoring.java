package io.jenkins.plugins.stackorder.config;

import java.util.List;
import java.util.Map;

/**
 * What a run fixes about its authored stacks, so that its apply generates and plans what its plan did.
 *
 * @param managed the text of each file of the managed config that is taken from the default branch, by path
 * @param components the only components to plan, by stack key
 */
public record Authoring(Map<String, String> managed, Map<String, List<String>> components) {
    public static final Authoring NONE = new Authoring(Map.of(), Map.of());
}
