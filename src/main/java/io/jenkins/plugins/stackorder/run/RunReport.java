package io.jenkins.plugins.stackorder.run;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.support.Json;
import java.util.List;
import java.util.Objects;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** A run as JSON: the output of the command line, the API's response, and the result of a Pipeline step. */
@Restricted(NoExternalUse.class)
public final class RunReport {
    private RunReport() {}

    public static ObjectNode of(RunRecord run) {
        ObjectNode report = head(run);
        report.set("warnings", Json.MAPPER.valueToTree(run.warnings()));
        report.set("removed", Json.MAPPER.valueToTree(run.spec().removed()));
        report.set("costs", Json.MAPPER.valueToTree(run.costs()));
        Scheduler.nextAgent(run).ifPresent(agent -> report.put("next_agent", agent));
        report.set("apply_report", Json.MAPPER.valueToTree(ApplyReport.of(run).orElse(null)));
        ArrayNode stacks = report.putArray("stacks");
        run.stacks().forEach(stack -> stacks.add(stack(stack)));
        return report;
    }

    private static ObjectNode head(RunRecord run) {
        RunSpec spec = run.spec();
        return Json.MAPPER
                .createObjectNode()
                .put("id", run.id())
                .put("mode", run.mode().toString())
                .put("status", run.status().toString())
                .put("sha", spec.source().sha())
                .put("repo", spec.source().repo())
                .put("plan_run", spec.planRun())
                .put("actor", spec.origin().actor())
                .put("trigger", spec.origin().trigger().toString())
                .put(
                        "pull_request",
                        spec.origin().pull() == 0
                                ? null
                                : Integer.valueOf(spec.origin().pull()))
                .put("created_at", spec.createdAt().toString())
                .put("finished_at", Objects.toString(run.finishedAt(), null))
                .put("has_changes", run.hasChanges())
                .put("partial", run.stacks().stream().anyMatch(StackRecord::partial))
                .put("needs_review", run.needsReview());
    }

    private static ObjectNode stack(StackRecord stack) {
        JobAttempt attempt = stack.attempt();
        boolean unsuccessful = stack.status().isUnsuccessful();
        String message = stack.message().isEmpty() ? null : stack.message();
        ObjectNode report = Json.MAPPER
                .createObjectNode()
                .put("key", stack.key())
                .put("status", stack.status().toString())
                .put("wave", stack.spec().wave())
                .put("environment", stack.spec().environment())
                .put("tool", stack.spec().program())
                .put("has_changes", stack.hasChanges())
                .put("partial", stack.partial())
                .put("destroy", stack.spec().destroys())
                .put("look_ahead", !stack.lookedAhead().isEmpty())
                .put("error", unsuccessful ? message : null)
                .put("note", unsuccessful ? null : message)
                .put("duration_ms", attempt == null ? 0 : attempt.duration().toMillis());
        report.set(
                "options", Json.MAPPER.<ObjectNode>valueToTree(stack.options()).without("destroy"));
        report.set("reasons", Json.MAPPER.valueToTree(stack.spec().reasons()));
        report.set("summary", Json.MAPPER.valueToTree(stack.summary()));
        report.set("warnings", Json.MAPPER.valueToTree(stack.warnings()));
        ArrayNode causes = report.putArray("look_ahead_causes");
        for (UpstreamChange change : stack.lookedAhead()) {
            ObjectNode entry = Json.MAPPER.valueToTree(change);
            causes.add(change.mock() ? entry : entry.without("mock"));
        }
        report.set("blocked_by", Json.MAPPER.valueToTree(stack.blockedBy()));
        report.set("cost", Json.MAPPER.valueToTree(stack.cost().orElse(null)));
        report.set("drift", Json.MAPPER.valueToTree(stack.drift().orElse(null)));
        ArrayNode checks = report.putArray("checks");
        stack.checks().forEach(check -> checks.add(check(check)));
        return report;
    }

    public static ObjectNode check(Check check) {
        return Json.MAPPER.<ObjectNode>valueToTree(check).without(List.of("details", "cost"));
    }
}
