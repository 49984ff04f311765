package io.jenkins.plugins.stackorder.jenkins.freeze;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.Extension;
import hudson.ExtensionList;
import hudson.Util;
import io.jenkins.plugins.stackorder.environment.freeze.Freeze;
import io.jenkins.plugins.stackorder.environment.freeze.FreezeCheck;
import io.jenkins.plugins.stackorder.jenkins.StackorderConfiguration;
import io.jenkins.plugins.stackorder.jenkins.settings.FieldValidation;
import io.jenkins.plugins.stackorder.jenkins.settings.Finding;
import io.jenkins.plugins.stackorder.jenkins.settings.Remedy;
import io.jenkins.plugins.stackorder.jenkins.settings.SettingException;
import io.jenkins.plugins.stackorder.jenkins.settings.ValidatedConfiguration;
import io.jenkins.plugins.stackorder.jenkins.trust.EnvironmentChecks;
import io.jenkins.plugins.stackorder.jenkins.trust.ProjectChecks;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.view.Query;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import jenkins.model.Jenkins;
import jenkins.model.JenkinsLocationConfiguration;
import org.jenkinsci.Symbol;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.stapler.DataBoundSetter;

/** The freeze windows, and the switch that stops all new applies. */
@Extension
@Symbol("stackorderFreezes")
@Restricted(NoExternalUse.class)
public final class FreezeConfiguration extends ValidatedConfiguration implements FreezeCheck.Settings {
    private static final Logger LOGGER = Logger.getLogger(FreezeConfiguration.class.getName());

    private volatile String stopReason = "";
    private volatile List<WindowEntry> windows = new ArrayList<>();

    public FreezeConfiguration() {
        load();
    }

    public static FreezeConfiguration get() {
        return ExtensionList.lookupSingleton(FreezeConfiguration.class);
    }

    public String getStopReason() {
        return stopReason;
    }

    /** Any reason stops all new applies, and none lets them go on. */
    @DataBoundSetter
    public void setStopReason(@CheckForNull String typed) {
        String reason = Util.fixNull(typed).strip();
        assignAndSave(() -> {
            boolean changed = !reason.equals(stopReason);
            stopReason = reason;
            if (changed) {
                audit(reason.isEmpty() ? "applies_resumed" : "applies_stopped", reason);
            }
        });
    }

    /** A log that cannot be written must not keep an administrator from stopping applies. */
    private static void audit(String action, String reason) {
        try {
            StackorderConfiguration.get()
                    .store()
                    .audit()
                    .append(Jenkins.getAuthentication2().getName(), action, "", Map.of("reason", reason));
        } catch (IOException e) {
            LOGGER.log(Level.WARNING, e, () -> "Cannot write " + action + " to the audit log");
        }
    }

    public List<WindowEntry> getWindows() {
        return List.copyOf(windows);
    }

    /** Saves all entries, or none if one is invalid. */
    @DataBoundSetter
    public void setWindows(List<WindowEntry> entries) {
        mistakeIn(entries).ifPresent(mistake -> {
            throw new SettingException(mistake);
        });
        assignAndSave(() -> windows = new ArrayList<>(entries));
    }

    private static Optional<String> mistakeIn(List<WindowEntry> entries) {
        return entries.stream()
                .flatMap(entry -> FieldValidation.errorOf(() -> entry.at(Instant.now())).stream())
                .map("Stackorder's freeze windows: "::concat)
                .findFirst();
    }

    /** All that hold now. A stored window that cannot be read stops every apply. */
    List<Freeze> active(Instant now) {
        List<WindowEntry> entries = windows;
        Optional<String> mistake = mistakeIn(entries);
        return Stream.concat(
                        Stream.of(stopReason, mistake.orElse(""))
                                .filter(reason -> !reason.isEmpty())
                                .map(Freeze::stop),
                        entries.stream().filter(entry -> mistake.isEmpty()).flatMap(entry -> entry.at(now).stream()))
                .toList();
    }

    /** A renamed repository goes by all of its names. */
    @Override
    public List<Freeze> freezes(String repo, Instant now) throws IOException {
        List<Freeze> active = active(now);
        List<String> names = active.isEmpty()
                ? List.of()
                : StackorderConfiguration.get().store().names().names(repo);
        return active.stream()
                .filter(freeze -> freeze.covers(repo) || names.stream().anyMatch(freeze::covers))
                .toList();
    }

    @Override
    public String overrideUrl(SourceCommit source) {
        return Objects.requireNonNullElse(JenkinsLocationConfiguration.get().getUrl(), "/") + FreezeAction.URL + "/"
                + Query.NONE.with("repo", source.repo()).with("commit", source.sha());
    }

    @Override
    protected List<String> listFields() {
        return List.of("windows");
    }

    @Override
    public List<Finding> findings() {
        List<WindowEntry> entries = windows;
        ProjectChecks projects = new ProjectChecks();
        EnvironmentChecks environments = new EnvironmentChecks(projects);
        return Finding.withDefaultRemedy(
                Remedy.FREEZES,
                mistakeIn(entries)
                        .map(mistake -> List.of(Finding.error(mistake)))
                        .orElseGet(() -> entries.stream()
                                .flatMap(entry -> entry.checkNames(projects, environments).stream())
                                .toList()));
    }

    @Override
    public String getDisplayName() {
        return "Stackorder freezes";
    }
}
