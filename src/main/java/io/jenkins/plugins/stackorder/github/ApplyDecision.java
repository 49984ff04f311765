package io.jenkins.plugins.stackorder.github;

import io.jenkins.plugins.stackorder.control.Objection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Whether a pull request may be applied, and if not, what must happen next. */
public sealed interface ApplyDecision {
    /**
     * @param teams the requester must be in one team of each of these lists
     * @param barred those who may not ask for it, whatever their teams
     */
    record Allowed(List<List<String>> teams, List<String> barred) implements ApplyDecision {}

    /** @param objections at least one */
    record Refused(List<Objection> objections) implements ApplyDecision {
        /** The objection to meet first. */
        public Objection next() {
            return Collections.min(
                    objections,
                    Comparator.comparing(objection -> objection.remedy().kind()));
        }
    }
}
