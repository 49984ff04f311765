package io.jenkins.plugins.stackorder.jenkins;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.EnvVars;
import hudson.Extension;
import hudson.FilePath;
import hudson.model.Computer;
import hudson.model.ManagementLink;
import hudson.model.Node;
import hudson.model.TaskListener;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.engine.StateRecovery;
import io.jenkins.plugins.stackorder.engine.ToolLocator;
import io.jenkins.plugins.stackorder.environment.RecoveryRules;
import io.jenkins.plugins.stackorder.jenkins.tools.StackorderTool;
import io.jenkins.plugins.stackorder.jenkins.trust.RecoveryAgents;
import io.jenkins.plugins.stackorder.job.JobHost;
import io.jenkins.plugins.stackorder.job.SavedBackend;
import io.jenkins.plugins.stackorder.lifecycle.RescuedState;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Failures;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import jenkins.model.Jenkins;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.stapler.HttpResponse;
import org.kohsuke.stapler.HttpResponses;
import org.kohsuke.stapler.QueryParameter;
import org.kohsuke.stapler.Stapler;
import org.kohsuke.stapler.StaplerRequest2;
import org.kohsuke.stapler.StaplerResponse2;
import org.kohsuke.stapler.interceptor.RequirePOST;

/** Lets administrators download or push a state that was kept, and free the tool's state lock. It needs no build, as those get deleted. */
@Extension
@Restricted(NoExternalUse.class)
public final class RescuedStates extends ManagementLink {
    /** @param refused whether its backend refused it; else it is a copy from before a move */
    public record State(String repo, String run, String stack, String origin, boolean refused) {}

    private interface Recovery {
        void perform(StateRecovery recovery, StateRecovery.Access access) throws IOException, InterruptedException;
    }

    /** For the view. */
    public List<State> states() throws IOException {
        Jenkins.get().checkPermission(Jenkins.ADMINISTER);
        List<State> states = new ArrayList<>();
        for (RepoStore repo : StackorderConfiguration.get().store().repos()) {
            for (String id : new TreeSet<>(Lists.concat(
                    repo.artifacts().runsWithRescuedState(), repo.artifacts().runsWithMove()))) {
                repo.runs()
                        .find(id)
                        .ifPresent(run -> run.stacks().forEach(stack -> {
                            boolean refused =
                                    repo.artifacts().has(id, stack.key(), Artifacts.ArtifactKind.RESCUED_STATE);
                            if (refused
                                    || repo.artifacts()
                                            .has(id, stack.key(), Artifacts.ArtifactKind.STATE_BEFORE_MOVE)) {
                                states.add(new State(
                                        repo.name(),
                                        id,
                                        stack.key(),
                                        run.spec().origin().toString(),
                                        refused));
                            }
                        }));
            }
        }
        states.sort(Comparator.comparing(State::run).reversed());
        return states;
    }

    /** For the view. */
    public List<String> repos() throws IOException {
        Jenkins.get().checkPermission(Jenkins.ADMINISTER);
        return StackorderConfiguration.get().store().repos().stream()
                .map(RepoStore::name)
                .toList();
    }

    /** For the view. */
    @CheckForNull
    public PageNotice notice() {
        return PageNotice.takeFrom(Stapler.getCurrentRequest2().getSession());
    }

    @RequirePOST
    public HttpResponse doPush(@QueryParameter(required = true) String run, StaplerRequest2 request)
            throws IOException, InterruptedException {
        return recover(
                request,
                "The state was pushed. Unlock the stack, and plan it again.",
                (recovery, access) -> recovery.push(access, run, field(request, "reason")));
    }

    @RequirePOST
    public HttpResponse doFreeLock(StaplerRequest2 request) throws IOException, InterruptedException {
        return recover(
                request,
                "The tool's state lock was freed.",
                (recovery, access) -> recovery.freeLock(access, field(request, "lock"), field(request, "reason")));
    }

    private static String field(StaplerRequest2 request, String name) {
        return Objects.toString(request.getParameter(name), "").strip();
    }

    private static HttpResponse recover(StaplerRequest2 request, String success, Recovery action)
            throws IOException, InterruptedException {
        Jenkins.get().checkPermission(Jenkins.ADMINISTER);
        String actor = Jenkins.getAuthentication2().getName();
        String key = StackKey.normalize(field(request, "stack"));
        PageNotice notice = new PageNotice(success, false);
        try {
            RepoStore repo = StackorderConfiguration.get().store().repo(field(request, "repo"));
            StateRecovery recovery = new StateRecovery(repo, key, actor);
            Optional<RecoveryRules> rules = RecoveryAgents.rules(recovery.run(), key);
            Node node = RecoveryAgents.choose(
                    rules.map(RecoveryRules::agentLabel).orElse(""), field(request, "agent"), recovery.node());
            NodeJobHost host = hostOn(node);
            SavedBackend backend = recovery.backend();
            Optional<String> installed = backend.toolVersion().isEmpty()
                    ? Optional.empty()
                    : StackorderTool.locate(
                            backend.tool().toString(),
                            backend.toolVersion(),
                            node,
                            host.environment(),
                            TaskListener.NULL);
            String program =
                    installed.isPresent() ? installed.get() : new ToolLocator(host).program(backend.tool(), "");
            action.perform(
                    recovery,
                    new StateRecovery.Access(
                            host,
                            program,
                            folder -> rules.isPresent()
                                    ? rules.get().issue(repo.audit(), actor, folder)
                                    : Optional.empty()));
        } catch (DiagnosticException e) {
            notice = new PageNotice(e.getMessage(), true);
        } catch (IOException e) {
            notice = new PageNotice(Failures.sentence(e) + " Check the agent, and try again.", true);
        }
        notice.putInto(request.getSession());
        return HttpResponses.redirectToDot();
    }

    private static NodeJobHost hostOn(Node node) throws IOException, InterruptedException {
        Computer computer = node.toComputer();
        FilePath root = node.getRootPath();
        if (computer == null || root == null) {
            throw new IOException(node.getDisplayName() + " has gone offline.");
        }
        EnvVars environment = computer.getEnvironment().overrideAll(computer.buildEnvironment(TaskListener.NULL));
        return new NodeJobHost(
                Place.of(new JobHost.Address(
                        node.getNodeName(),
                        root.getRemote(),
                        root.child("stackorder-recovery").getRemote())),
                environment);
    }

    @RequirePOST
    public void doDownload(
            @QueryParameter(required = true) String repo,
            @QueryParameter(required = true) String run,
            @QueryParameter(required = true) String stack,
            StaplerResponse2 response)
            throws IOException {
        Jenkins.get().checkPermission(Jenkins.ADMINISTER);
        // Decrypted whole before anything is sent, so that damage cannot pass for a short state.
        ByteArrayOutputStream state = new ByteArrayOutputStream();
        try {
            RescuedState.of(StackorderConfiguration.get().store().repo(repo), run, stack)
                    .copy(Jenkins.getAuthentication2().getName(), state);
        } catch (DiagnosticException e) {
            throw HttpResponses.errorWithoutStack(404, e.getMessage());
        }
        response.setContentType("application/octet-stream");
        response.setHeader("Content-Disposition", "attachment; filename=errored.tfstate");
        response.setHeader("Cache-Control", "no-store");
        state.writeTo(response.getOutputStream());
    }

    @Override
    public String getIconFileName() {
        return "symbol-help-buoy-outline plugin-ionicons-api";
    }

    @Override
    public String getDisplayName() {
        return "Terraform state recovery";
    }

    @Override
    public String getDescription() {
        return "Push or download a state that an apply could not save, and free the tool's state lock.";
    }

    @Override
    public String getUrlName() {
        return "stackorder-rescue";
    }

    @Override
    public Category getCategory() {
        return Category.TROUBLESHOOTING;
    }
}
