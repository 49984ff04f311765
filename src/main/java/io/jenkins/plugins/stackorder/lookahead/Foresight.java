package io.jenkins.plugins.stackorder.lookahead;

import io.jenkins.plugins.stackorder.tool.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A driver whose stacks are given planned outputs in a way of its own, and not in a shadow. */
public interface Foresight {
    /** Writes them into the job's directory. */
    void offer(LookAhead lookAhead, Path root, Job job) throws IOException;

    /** Why a plan that failed has to wait for the upstream's apply, if it does. */
    Optional<String> deferral(LookAhead lookAhead, String error, Job job) throws IOException;

    /** The names of the mock outputs that the job's plan was made on, by upstream. Such a plan is never applied. */
    Map<String, List<String>> mocked(Path root, Job job) throws IOException;
}
