package io.jenkins.plugins.stackorder.config;

import io.jenkins.plugins.stackorder.lang.yaml.Field;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.SortedMap;
import java.util.TreeMap;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** A valid {@code .stackorder.yaml}. {@link Instances} turns it into settings. */
@Restricted(NoExternalUse.class)
public final class StackConfig {
    public static final String FILE_NAME = ".stackorder.yaml";

    /** What holds in a directory without the file. */
    public static final StackConfig EMPTY = parse(FILE_NAME, new byte[0]);

    private static final String OVERRIDABLE =
            "depends_on ignore_inferred workspace environment backend_config var_files env outputs plan_output apply timeouts moved";

    /** An instance that the file names, and its override. */
    record Declared(Location location, SettingsLevel level) {}

    private final SettingsLevel level;
    private final SortedMap<String, Declared> instances = new TreeMap<>();

    private StackConfig(Field stack) {
        level = readLevel(stack, OVERRIDABLE + " instances tool tool_version watch");
        Field declared = stack.get("instances");
        if (declared.isMap()) {
            for (Field entry : declared.pairs()) {
                StackKey.instanceProblem(entry.name()).ifPresent(entry::fail);
                instances.put(entry.name(), new Declared(entry.location(), readLevel(entry, OVERRIDABLE)));
            }
        } else {
            for (Field item : declared.nonBlankItems()) {
                item.as(ValueRules::instance).ifPresent(name -> list(name, item));
            }
        }
    }

    /**
     * @param file the name for messages, relative to the repository root
     * @throws DiagnosticException with every violation in the file
     */
    public static StackConfig parse(String file, byte[] bytes) {
        return Field.read(file, bytes, StackConfig::new);
    }

    private void list(String name, Field item) {
        Declared first = instances.putIfAbsent(name, new Declared(item.location(), EMPTY.level));
        if (first != null) {
            item.fail("\"" + name + "\" is already listed on line "
                    + first.location().line() + ". Keep one of the two.");
        }
    }

    private static SettingsLevel readLevel(Field field, String keys) {
        field.section(keys.split(" ")).get("apply").section("allowed_teams");
        return SettingsLevel.read(field);
    }

    SettingsLevel level() {
        return level;
    }

    public int instanceCount() {
        return instances.size();
    }

    SortedMap<String, Declared> instances() {
        return instances;
    }
}
