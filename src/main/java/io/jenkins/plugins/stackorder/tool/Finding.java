package io.jenkins.plugins.stackorder.tool;

import edu.umd.cs.findbugs.annotations.CheckForNull;

/**
 * What something that looked at a plan has to say. It becomes a named check. Its text is redacted.
 *
 * @param summary one line
 */
public record Finding(
        String name,
        Result result,
        String summary,
        String details,
        @CheckForNull Cost cost) {
    public enum Result {
        CLEAN,
        /** Worth a look, and never a reason to stop. */
        NOTED,
        VIOLATED,
        /** It could not judge the plan. */
        BROKEN
    }

    public Finding(String name, Result result, String summary, String details) {
        this(name, result, summary, details, null);
    }
}
