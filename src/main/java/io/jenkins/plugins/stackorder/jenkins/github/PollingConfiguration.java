package io.jenkins.plugins.stackorder.jenkins.github;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.ExtensionList;
import hudson.Util;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jenkins.model.GlobalConfiguration;
import org.jenkinsci.Symbol;
import org.jenkinsci.plugins.variant.OptionalExtension;
import org.kohsuke.stapler.DataBoundSetter;

@OptionalExtension(requirePlugins = GitHubForge.PLUGIN)
@Symbol("stackorderGitHub")
public final class PollingConfiguration extends GlobalConfiguration {
    private int pollSeconds = 60;
    private String mergeBots = "";

    public PollingConfiguration() {
        load();
    }

    static PollingConfiguration get() {
        return ExtensionList.lookupSingleton(PollingConfiguration.class);
    }

    public int getPollSeconds() {
        return pollSeconds;
    }

    @DataBoundSetter
    public void setPollSeconds(int seconds) {
        pollSeconds = Math.max(1, seconds);
        save();
    }

    public String getMergeBots() {
        return mergeBots;
    }

    @DataBoundSetter
    public void setMergeBots(@CheckForNull String names) {
        mergeBots = Util.fixNull(names).strip();
        save();
    }

    Set<String> mergeBots() {
        return Stream.of(mergeBots.split("[\\s,]+"))
                .filter(name -> !name.isEmpty())
                .map(name -> name.endsWith("[bot]") ? name : name + "[bot]")
                .collect(Collectors.toSet());
    }

    @Override
    public String getDisplayName() {
        return "Stackorder on GitHub";
    }
}
