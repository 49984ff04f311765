package io.jenkins.plugins.stackorder.jenkins.freeze;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.Extension;
import hudson.Util;
import hudson.model.Failure;
import hudson.model.RootAction;
import io.jenkins.plugins.stackorder.environment.freeze.Freeze;
import io.jenkins.plugins.stackorder.environment.freeze.FreezeOverrides;
import io.jenkins.plugins.stackorder.jenkins.PageNotice;
import io.jenkins.plugins.stackorder.jenkins.StackorderConfiguration;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import jenkins.model.Jenkins;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.stapler.HttpResponse;
import org.kohsuke.stapler.HttpResponses;
import org.kohsuke.stapler.QueryParameter;
import org.kohsuke.stapler.Stapler;
import org.kohsuke.stapler.StaplerRequest2;
import org.kohsuke.stapler.verb.POST;

/** The page that shows what is frozen, stops and resumes all applies, and overrides freezes for one commit. */
@Extension
@Restricted(NoExternalUse.class)
public final class FreezeAction implements RootAction {
    static final String URL = "stackorder-freezes";

    /** It is in the menu only while something is frozen. */
    @CheckForNull
    @Override
    public String getIconFileName() {
        return sentences().isEmpty() ? null : "symbol-snow-outline plugin-ionicons-api";
    }

    @Override
    public String getDisplayName() {
        return "Stackorder freezes";
    }

    @Override
    public String getUrlName() {
        return URL;
    }

    public List<String> sentences() {
        return FreezeConfiguration.get().active(Instant.now()).stream()
                .map(Freeze::sentence)
                .toList();
    }

    public boolean stopped() {
        return !FreezeConfiguration.get().getStopReason().isEmpty();
    }

    public boolean mayOverride() {
        return Jenkins.get().hasPermission(StackorderConfiguration.OVERRIDE_FREEZE);
    }

    @CheckForNull
    public PageNotice takeNotice() {
        return PageNotice.takeFrom(Stapler.getCurrentRequest2().getSession());
    }

    @POST
    public HttpResponse doStop(@QueryParameter String reason) {
        Jenkins.get().checkPermission(Jenkins.ADMINISTER);
        if (Util.fixNull(reason).isBlank()) {
            throw new Failure("Give a reason, which those who are refused will read.");
        }
        FreezeConfiguration.get().setStopReason(reason);
        return HttpResponses.redirectToDot();
    }

    @POST
    public HttpResponse doResume() {
        Jenkins.get().checkPermission(Jenkins.ADMINISTER);
        FreezeConfiguration.get().setStopReason("");
        return HttpResponses.redirectToDot();
    }

    @POST
    public HttpResponse doOverride(
            StaplerRequest2 request,
            @QueryParameter String repo,
            @QueryParameter String commit,
            @QueryParameter String reason)
            throws IOException {
        Jenkins.get().checkPermission(StackorderConfiguration.OVERRIDE_FREEZE);
        Store store = StackorderConfiguration.get().store();
        try {
            String name = Util.fixNull(repo).strip();
            RepoStore records = (name.isEmpty()
                            ? Optional.<RepoStore>empty()
                            : store.known(store.names().key(name)))
                    .orElseThrow(() ->
                            new Refusal("There is no repository \"" + name + "\". Follow the link in the refusal."));
            Instant now = Instant.now();
            new FreezeOverrides(records)
                    .grant(
                            Util.fixNull(commit).strip(),
                            Jenkins.getAuthentication2().getName(),
                            Util.fixNull(reason),
                            FreezeConfiguration.get().freezes(records.name(), now),
                            now);
        } catch (DiagnosticException e) {
            throw new Failure(e.getMessage());
        }
        new PageNotice("That commit may be applied within the next hour. Ask for its apply again.", false)
                .putInto(request.getSession());
        return HttpResponses.redirectToDot();
    }
}
