package io.jenkins.plugins.stackorder.lookahead;

import io.jenkins.plugins.stackorder.graph.StateRead;
import io.jenkins.plugins.stackorder.support.Slug;
import java.util.regex.Pattern;

/** The names that a look-ahead tree adds to a module. */
final class GeneratedNames {
    static final String PREFIX = "zzzz_stackorder";
    static final String DATA = "data.terraform_remote_state.";

    /** Followed by a block's name: the local that replaces the block. */
    static final String STATE = "local.stackorder_state_";

    /** Followed by a block's kind, an underscore and its name. */
    private static final String SHARED = "local.stackorder_shared_";

    /** Followed by the type of any other data source, two underscores and its name. */
    private static final String FOUND = "local.stackorder_found_";

    static final String UNKNOWN = "local.stackorder_unknown";

    /** Stands for {@code self} where that lacks the unknown outputs, so that a condition on it waits for the apply. */
    static final String SELF = "local.stackorder_self";

    /** 1 if sensitive outputs are to be marked, else 0. */
    static final String MARKED = "local.stackorder_marked";

    static final String TREE_ROOT = "local.stackorder_shadow";
    static final String REAL_ROOT = "local.stackorder_real";
    static final String GUARD = "stackorder_provider_";

    private GeneratedNames() {}

    /** The local that replaces the block at an address. */
    static String localFor(String address) {
        if (!address.startsWith(DATA) && !address.contains("." + StateRead.SHARED + ".")) {
            return FOUND + address.substring("data.".length()).replace(".", "__");
        }
        return address.startsWith(DATA)
                ? STATE + address.substring(DATA.length())
                : SHARED + address.replace("." + StateRead.SHARED + ".", "_");
    }

    /** Replaces the generated locals in a text with the blocks' addresses. */
    static String restore(String text) {
        return text.replace(STATE, DATA)
                .replaceAll(Pattern.quote(FOUND) + "(\\w+?)__", "data.$1.")
                .replaceAll(Pattern.quote(SHARED) + "(data|ephemeral)_", "$1." + StateRead.SHARED + ".");
    }

    /** Override files are read in the order of their names, and ours must come last. */
    static String overrideFile(String block) {
        return PREFIX + "_" + Slug.of(block) + "_override.tf";
    }

    static String declare(String local, String expression) {
        return "locals {\n  " + local.substring("local.".length()) + " = " + expression + "\n}\n";
    }
}
