package io.jenkins.plugins.stackorder.jenkins.trust;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import hudson.Util;
import hudson.model.Item;
import hudson.model.Run;
import io.jenkins.plugins.stackorder.environment.CheckpointApprovals;
import io.jenkins.plugins.stackorder.environment.JenkinsUser;
import io.jenkins.plugins.stackorder.jenkins.PageNotice;
import io.jenkins.plugins.stackorder.jenkins.RunLink;
import io.jenkins.plugins.stackorder.jenkins.RunsAction;
import io.jenkins.plugins.stackorder.jenkins.ScmIntegration;
import io.jenkins.plugins.stackorder.jenkins.StackorderConfiguration;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.run.ApprovalCheckpoint;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.Json;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import jenkins.model.Jenkins;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.stapler.StaplerRequest2;
import org.kohsuke.stapler.StaplerResponse2;
import org.kohsuke.stapler.verb.GET;
import org.kohsuke.stapler.verb.POST;

/** Where the applies of a build are approved and rejected: on its page, and by API. */
@Restricted(NoExternalUse.class)
public final class ApprovalEndpoint {
    private final Run<?, ?> build;

    public ApprovalEndpoint(Run<?, ?> build) {
        this.build = build;
    }

    /**
     * A checkpoint as the viewer sees it.
     *
     * @param obstacle why the viewer cannot approve, or empty
     */
    public record Row(ApprovalCheckpoint checkpoint, boolean waiting, String obstacle, boolean mayReject) {}

    /** For the view: the protected environments of a run. */
    public List<Row> rows(RunRecord run) {
        Optional<JenkinsUser> viewer = Approvers.of(Jenkins.getAuthentication2(), build);
        CheckpointApprovals approvals = approvalsOf(run.spec().source().repo());
        return run.checkpoints().stream()
                .filter(ApprovalCheckpoint::guarded)
                .map(checkpoint ->
                        approvals.withCurrentApprovers(checkpoint, id -> Approvers.findOrConfigured(id, build)))
                .map(checkpoint -> {
                    boolean waiting = checkpoint.state() == ApprovalCheckpoint.State.WAITING
                            && !run.status().isOver();
                    if (viewer.isEmpty()) {
                        return new Row(
                                checkpoint,
                                waiting,
                                "To decide, log in as an approver with the permission Stackorder/Approve.",
                                false);
                    }
                    return new Row(
                            checkpoint,
                            waiting,
                            approvals
                                    .whyCannotDecide(run, checkpoint, viewer.get(), true)
                                    .orElse(""),
                            approvals
                                    .whyCannotDecide(run, checkpoint, viewer.get(), false)
                                    .isEmpty());
                })
                .toList();
    }

    private static CheckpointApprovals approvalsOf(String repo) {
        RepoStore records = StackorderConfiguration.get().store().repo(repo);
        return TrustConfiguration.get()
                .entry(repo)
                .map(entry -> new CheckpointApprovals(records, entry.rules(SystemCredentialsLookup.NO_BUILD)))
                .orElseGet(() -> new CheckpointApprovals(records));
    }

    @GET
    public void doIndex(StaplerResponse2 response) throws IOException {
        build.checkPermission(Item.READ);
        ArrayNode list = Json.MAPPER.createArrayNode();
        for (RunLink link : RunsAction.of(build)) {
            link.read().ifPresent(run -> run.checkpoints().forEach(checkpoint -> list.add(json(link, checkpoint))));
        }
        sendJson(response, HttpServletResponse.SC_OK, list);
    }

    @POST
    public void doApprove(StaplerRequest2 request, StaplerResponse2 response) throws IOException {
        decide(request, response, true);
    }

    @POST
    public void doReject(StaplerRequest2 request, StaplerResponse2 response) throws IOException {
        decide(request, response, false);
    }

    private void decide(StaplerRequest2 request, StaplerResponse2 response, boolean approve) throws IOException {
        build.checkPermission(StackorderConfiguration.APPROVE);
        String id = Util.fixNull(request.getParameter("run"));
        try {
            JenkinsUser user = Approvers.of(Jenkins.getAuthentication2(), build)
                    .orElseThrow(() -> new Refusal("Only a user who is logged in can decide."));
            RunLink link = RunsAction.of(build).stream()
                    .filter(each -> each.id().equals(id))
                    .findFirst()
                    .orElseThrow(() ->
                            new Refusal("This build has no run \"" + id + "\". Give the id of the apply as run."));
            ApprovalCheckpoint decided = approvalsOf(link.repo())
                    .decide(
                            id,
                            Util.fixNull(request.getParameter("environment")),
                            user,
                            KnownLogins.of(build),
                            approve,
                            Util.fixNull(request.getParameter("comment")));
            ScmIntegration.of(build)
                    .ifPresent(scmBuild -> scmBuild.integration().notifyChanged(build));
            if (request.hasParameter("page")) {
                response.sendRedirect2("../?run=" + link.id());
            } else {
                sendJson(response, HttpServletResponse.SC_OK, json(link, decided));
            }
        } catch (Refusal e) {
            if (request.hasParameter("page")) {
                new PageNotice("Your decision was not recorded. " + e.getMessage(), true).putInto(request.getSession());
                response.sendRedirect2("../?run=" + Util.rawEncode(id));
                return;
            }
            sendJson(
                    response,
                    HttpServletResponse.SC_CONFLICT,
                    Json.MAPPER.createObjectNode().put("error", e.getMessage()));
        }
    }

    private static ObjectNode json(RunLink run, ApprovalCheckpoint checkpoint) {
        return Json.MAPPER
                .<ObjectNode>valueToTree(checkpoint)
                .put("run", run.id())
                .put("sha", run.sha());
    }

    private static void sendJson(StaplerResponse2 response, int status, JsonNode body) throws IOException {
        response.setStatus(status);
        response.setContentType("application/json");
        response.getOutputStream().write(Json.MAPPER.writeValueAsBytes(body));
    }
}
