package io.jenkins.plugins.stackorder.jinja;

import com.fasterxml.jackson.databind.JsonNode;

/** A parsed expression. */
interface Expression {
    /** The value, which may be undefined or deferred. */
    JsonNode value(Frame frame);

    /** @param use where the expression stands, such as "a condition" */
    default JsonNode known(Frame frame, String use) {
        frame.budget().tick();
        return Special.known(value(frame), use);
    }

    default boolean holds(Frame frame) {
        return Values.truth(known(frame, "a condition"));
    }

    /** Like {@link #known}, for those who take an undefined value and may never look at it. */
    default JsonNode passed(Frame frame, String use) {
        JsonNode value = value(frame);
        return Special.isUndefined(value) ? value : Special.known(value, use);
    }
}
