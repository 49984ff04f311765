package io.jenkins.plugins.stackorder.control;

import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.run.StageTerms;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the gate is told about the apply of a pull request, from GitHub and the default branch.
 *
 * @param head the commit that must have been planned
 * @param merged whether it is merged already. It cannot be planned again then, so a stale plan is not refused: its
 *     stack is planned again just before its apply, and goes on only within what was reviewed.
 * @param outdated the stacks whose merged code is not quite what was planned
 * @param objections those that were found outside the store
 * @param approvals the gates that the default branch puts before each stage of a deployment
 */
public record PullTerms(
        String head,
        boolean merged,
        RunPolicy policy,
        List<String> requiredChecks,
        Set<String> outdated,
        List<Objection> objections,
        Map<String, List<StageTerms.Approval>> approvals) {}
