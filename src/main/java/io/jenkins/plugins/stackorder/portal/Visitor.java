package io.jenkins.plugins.stackorder.portal;

import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.store.RepoStore;
import java.io.IOException;
import java.util.Locale;

/** Whoever asks, and what they may do. A build is named by its job and number; the command line's runs have none. */
public interface Visitor {
    enum Power {
        /** Sees all, also what belongs to no job. */
        ADMINISTER,
        UNLOCK,
        AUDIT,
        METRICS;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    String name();

    boolean has(Power power);

    boolean sees(RepoStore repo) throws IOException;

    boolean sees(RepoStore repo, String build, String run);

    /** Whether values may be shown: plan text, diffs and logs. */
    boolean readsPlans(RepoStore repo, String build, String run);

    /**
     * Has a plan run made again.
     *
     * @throws Problem if the visitor may not
     * @throws Refusal if it cannot be done now
     */
    void replan(RepoStore repo, RunRecord run) throws IOException;
}
