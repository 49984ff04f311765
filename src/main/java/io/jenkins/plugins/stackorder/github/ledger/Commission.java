package io.jenkins.plugins.stackorder.github.ledger;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.run.Trigger;
import java.time.Instant;
import java.util.List;

/**
 * A build of the default branch that Stackorder asked for, to plan or to check for drift. It can apply nothing.
 *
 * @param at when it was given
 * @param worker the one that has taken it up, or empty
 */
public record Commission(
        String id,
        Mode mode,
        Trigger trigger,
        String actor,
        List<String> keys,
        Instant at,
        boolean queued,
        String worker) {
    public Commission asQueued() {
        return new Commission(id, mode, trigger, actor, keys, at, true, worker);
    }

    public Commission takenBy(String name) {
        return new Commission(id, mode, trigger, actor, keys, at, true, name);
    }

    public boolean taken() {
        return !worker.isEmpty();
    }
}
