package io.jenkins.plugins.stackorder.jenkins;

import hudson.model.AdministrativeMonitor;
import java.util.List;

/** A security warning under Manage Jenkins, which stands for as long as it has a problem to name. */
public abstract class ProblemMonitor extends AdministrativeMonitor {
    /** Each says what is wrong, and the fix. */
    public abstract List<String> getProblems();

    @Override
    public boolean isSecurity() {
        return true;
    }

    @Override
    public boolean isActivated() {
        return !getProblems().isEmpty();
    }
}
