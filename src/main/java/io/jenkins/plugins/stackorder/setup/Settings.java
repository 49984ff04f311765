package io.jenkins.plugins.stackorder.setup;

import io.jenkins.plugins.stackorder.config.Tool;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/** Settings on their way into a file. */
final class Settings {
    private Settings() {}

    /** Leaves out what is empty. */
    static void put(Map<String, Object> map, String key, Object value) {
        if (!value.equals("") && !value.equals(List.of()) && !value.equals(Map.of())) {
            map.put(key, value);
        }
    }

    /** How a root file begins. */
    static Map<String, Object> root(Survey.Program program) {
        Map<String, Object> root = new LinkedHashMap<>(Map.of("version", 1));
        put(root, "tool", program.tool() == Tool.TERRAFORM ? "" : program.tool().toString());
        put(root, "tool_version", program.version());
        return root;
    }

    static String yaml(Map<String, Object> settings) {
        DumperOptions options = new DumperOptions();
        options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
        options.setIndicatorIndent(2);
        options.setIndentWithIndicator(true);
        options.setSplitLines(false);
        options.setDereferenceAliases(true);
        options.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
        return new Yaml(options).dump(settings);
    }
}
