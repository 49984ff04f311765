package io.jenkins.plugins.stackorder.github.outbox;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.github.api.CheckRun;
import io.jenkins.plugins.stackorder.tool.MayBeAbsent;
import java.time.Instant;

/**
 * What GitHub was last given under one key.
 *
 * @param check the check without its summary, or null for a comment
 * @param id of the check run, the number of the issue, or 0
 */
public record Receipt(
        String digest,
        Instant at,
        @CheckForNull @MayBeAbsent CheckRun check,
        long id) {}
