package io.jenkins.plugins.stackorder.jenkins.outputs;

import com.cloudbees.plugins.credentials.CredentialsScope;
import com.cloudbees.plugins.credentials.common.StandardCredentials;
import hudson.Extension;
import io.jenkins.plugins.stackorder.jenkins.ProblemMonitor;
import io.jenkins.plugins.stackorder.jenkins.trust.Keychain;
import java.util.ArrayList;
import java.util.List;

/** Names the settings by which shared outputs reach further than they should, or do not work. */
@Extension
public final class OutputsMonitor extends ProblemMonitor {
    @Override
    public String getDisplayName() {
        return "Stackorder: shared outputs need attention";
    }

    @Override
    public List<String> getProblems() {
        OutputsConfiguration settings = OutputsConfiguration.get();
        if (settings.getGrants().isEmpty()) {
            return settings.getRoleArn().isEmpty()
                    ? List.of()
                    : List.of("A role is set, but nothing is granted, so shared outputs are off. Add a grant.");
        }
        List<String> problems = new ArrayList<>(settings.overlaps());
        if (!Outlet.hasSdk()) {
            problems.add("Reading states needs the plugin " + Outlet.SDK + ". Install it.");
        }
        String id = settings.getCredentialsId();
        if (!id.isEmpty()
                && Keychain.find(StandardCredentials.class, id)
                        .filter(found -> found.getScope() == CredentialsScope.SYSTEM)
                        .isEmpty()) {
            problems.add("The credential " + id
                    + " reads whole states. It has to exist with the scope System, or any Jenkinsfile can bind it.");
        }
        return problems;
    }
}
