package io.jenkins.plugins.stackorder.jenkins.outputs;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.Extension;
import hudson.Util;
import hudson.model.Describable;
import hudson.model.Descriptor;
import io.jenkins.plugins.stackorder.outputs.Grant;
import org.kohsuke.stapler.DataBoundConstructor;

/** State objects that the controller may read for the stacks of one repository. */
public final class GrantEntry implements Describable<GrantEntry> {
    private final String repository;
    private final String location;

    @DataBoundConstructor
    public GrantEntry(@CheckForNull String repository, @CheckForNull String location) {
        this.repository = Util.fixNull(repository).strip();
        this.location = Util.fixNull(location).strip();
    }

    public String getRepository() {
        return repository;
    }

    public String getLocation() {
        return location;
    }

    /** @throws IllegalArgumentException if the entry makes no sense */
    Grant grant() {
        return Grant.of(repository, location);
    }

    @Extension
    public static final class DescriptorImpl extends Descriptor<GrantEntry> {
        @Override
        public String getDisplayName() {
            return "Grant";
        }
    }
}
