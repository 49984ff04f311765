package io.jenkins.plugins.stackorder.engine.review;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.run.ReusedPlan;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunReport;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.Json;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** A run as JSON, with its groups and with what else a reviewer is told of each plan. */
@Restricted(NoExternalUse.class)
public final class ReviewReport {
    private ReviewReport() {}

    public static ObjectNode of(RepoStore repo, RunRecord run) {
        ObjectNode report = RunReport.of(run);
        ArrayNode groups = report.putArray("groups");
        PlanGroups.of(repo, run.stacks())
                .forEach(group -> group.keys().forEach(groups.addObject().putArray("stacks")::add));
        int i = 0;
        for (StackRecord stack : run.stacks()) {
            report.withObject("/stacks/" + i++)
                    .put("reused", stack.reused().isPresent())
                    .put("reused_from", stack.reused().map(ReusedPlan::commit).orElse(null))
                    .put(
                            "plan_age_seconds",
                            stack.reused().map(ReusedPlan::ageSeconds).orElse(null))
                    .set("other_causes", Json.MAPPER.valueToTree(stack.otherCauses()));
        }
        return report;
    }
}
