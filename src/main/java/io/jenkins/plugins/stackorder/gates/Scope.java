package io.jenkins.plugins.stackorder.gates;

import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.tool.Job;
import java.util.List;
import java.util.Map;

/**
 * What the gates need to know of a job.
 *
 * @param env the stack's variables
 * @param secrets values to hide from what the gates say
 */
public record Scope(String directory, PlanOutput planOutput, Map<String, String> env, List<String> secrets) {
    public static Scope of(Job job) {
        return new Scope(job.directory(), job.stack().planOutput(), job.env(), job.secrets());
    }
}
