package io.jenkins.plugins.stackorder.config;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The address of a managed resource, of a module, or of an instance of either.
 *
 * @param module such as {@code module.a[0].module.b}; empty for the root module
 * @param type empty for a module
 * @param key of a resource's instance, as it stands between the brackets; else empty
 */
@Restricted(NoExternalUse.class)
public record MoveAddress(String module, String type, String name, String key) {
    private static final Pattern STEP = Pattern.compile(
            "([\\p{L}_][\\p{L}\\p{N}_-]*+)\\.([\\p{L}_][\\p{L}\\p{N}_-]*+)(?:\\[(\\d++|\"(?:[^\"\\\\]++|\\\\.)*+\")])?(\\.|\\z)");

    /** @throws IllegalArgumentException with a message for users */
    public static MoveAddress parse(String text) {
        Matcher step = STEP.matcher(text);
        int at = 0;
        while (step.region(at, text.length()).lookingAt()) {
            boolean last = step.group(4).isEmpty();
            if (step.group(1).equals("data") && !last) {
                throw new IllegalArgumentException(
                        "\"" + text + "\" is a data source, which is read anew and needs no move. Remove this entry.");
            }
            if (!step.group(1).equals("module")) {
                if (last) {
                    return new MoveAddress(
                            text.substring(0, Math.max(0, at - 1)),
                            step.group(1),
                            step.group(2),
                            Objects.toString(step.group(3), ""));
                }
                break;
            }
            if (last) {
                return new MoveAddress(text, "", "", "");
            }
            at = step.end();
        }
        throw new IllegalArgumentException(
                "\"" + text + "\" is not the address of a resource or a module. Write it as the tool does,"
                        + " such as aws_db_instance.main, aws_subnet.private[\"a\"] or module.db.");
    }

    public boolean namesModule() {
        return type.isEmpty();
    }

    /** Without the key of its instance. */
    public String resource() {
        return (module.isEmpty() ? "" : module + ".") + type + "." + name;
    }
}
