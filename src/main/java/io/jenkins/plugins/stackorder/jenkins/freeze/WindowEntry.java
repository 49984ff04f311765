package io.jenkins.plugins.stackorder.jenkins.freeze;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.Extension;
import hudson.Util;
import hudson.model.Describable;
import hudson.model.Descriptor;
import hudson.util.FormValidation;
import io.jenkins.plugins.stackorder.environment.NamePatterns;
import io.jenkins.plugins.stackorder.environment.freeze.Freeze;
import io.jenkins.plugins.stackorder.environment.freeze.FreezeTimes;
import io.jenkins.plugins.stackorder.jenkins.settings.FieldValidation;
import io.jenkins.plugins.stackorder.jenkins.settings.Finding;
import io.jenkins.plugins.stackorder.jenkins.trust.EnvironmentChecks;
import io.jenkins.plugins.stackorder.jenkins.trust.ProjectChecks;
import io.jenkins.plugins.stackorder.support.Lists;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.stapler.DataBoundConstructor;
import org.kohsuke.stapler.DataBoundSetter;
import org.kohsuke.stapler.QueryParameter;
import org.kohsuke.stapler.verb.POST;

/** One freeze window in the settings. */
@Restricted(NoExternalUse.class)
public final class WindowEntry implements Describable<WindowEntry> {
    private static final String UNMATCHED = "freezes nothing";

    private final String from;
    private final String until;
    private final String reason;
    private String environments = "";
    private String repositories = "";
    private String timeZone = "";

    @DataBoundConstructor
    public WindowEntry(@CheckForNull String from, @CheckForNull String until, @CheckForNull String reason) {
        this.from = Util.fixNull(from).strip();
        this.until = Util.fixNull(until).strip();
        this.reason = Util.fixNull(reason).strip();
    }

    public String getFrom() {
        return from;
    }

    public String getUntil() {
        return until;
    }

    public String getReason() {
        return reason;
    }

    public String getEnvironments() {
        return environments;
    }

    @DataBoundSetter
    public void setEnvironments(@CheckForNull String value) {
        environments = Util.fixNull(value).strip();
    }

    public String getRepositories() {
        return repositories;
    }

    @DataBoundSetter
    public void setRepositories(@CheckForNull String value) {
        repositories = Util.fixNull(value).strip();
    }

    public String getTimeZone() {
        return timeZone;
    }

    @DataBoundSetter
    public void setTimeZone(@CheckForNull String value) {
        timeZone = Util.fixNull(value).strip();
    }

    /**
     * The freeze, if the window is open.
     *
     * @throws IllegalArgumentException if the entry makes no sense, open or not
     */
    Optional<Freeze> at(Instant now) {
        NamePatterns repos = new NamePatterns(repositories);
        NamePatterns names = new NamePatterns(environments);
        requireReason(reason);
        return new FreezeTimes(from, until, timeZone).endIfOpen(now).map(end -> new Freeze(repos, names, reason, end));
    }

    /** The names that match nothing. The entry must make sense. */
    List<Finding> checkNames(ProjectChecks projects, EnvironmentChecks known) {
        return Lists.concat(
                        known.check(NamePatterns.split(environments), repositories, UNMATCHED),
                        projects.checkRepositories(NamePatterns.split(repositories), UNMATCHED))
                .stream()
                .map(finding -> finding.about("The freeze window from " + from + " until " + until))
                .toList();
    }

    private static String requireReason(String reason) {
        if (reason.isBlank()) {
            throw new IllegalArgumentException(
                    "A window needs a reason, which those who are refused will read. Give one.");
        }
        return reason;
    }

    @Extension
    public static final class DescriptorImpl extends Descriptor<WindowEntry> {
        @Override
        public String getDisplayName() {
            return "Freeze window";
        }

        @POST
        public FormValidation doCheckFrom(@QueryParameter String value) {
            return FieldValidation.check(() -> FreezeTimes.requireTime(value.strip()));
        }

        @POST
        public FormValidation doCheckUntil(@QueryParameter String value, @QueryParameter String from) {
            return FieldValidation.check(
                    () -> new FreezeTimes(Util.fixNull(from).strip(), value.strip(), ""));
        }

        @POST
        public FormValidation doCheckTimeZone(@QueryParameter String value) {
            return FieldValidation.check(() -> FreezeTimes.parseZone(value.strip()));
        }

        @POST
        public FormValidation doCheckReason(@QueryParameter String value) {
            return FieldValidation.check(() -> requireReason(value));
        }

        @POST
        public FormValidation doCheckEnvironments(@QueryParameter String value, @QueryParameter String repositories) {
            return FieldValidation.check(
                    () -> new NamePatterns(value),
                    valid -> new EnvironmentChecks(new ProjectChecks())
                            .check(
                                    NamePatterns.split(value),
                                    Util.fixNull(repositories).strip(),
                                    UNMATCHED));
        }

        @POST
        public FormValidation doCheckRepositories(@QueryParameter String value) {
            return FieldValidation.check(
                    () -> new NamePatterns(value),
                    valid -> new ProjectChecks().checkRepositories(NamePatterns.split(value), UNMATCHED));
        }
    }
}
