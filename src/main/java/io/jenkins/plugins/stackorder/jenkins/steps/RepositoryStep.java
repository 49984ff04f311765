package io.jenkins.plugins.stackorder.jenkins.steps;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.FilePath;
import hudson.Launcher;
import hudson.Util;
import hudson.model.Run;
import hudson.model.TaskListener;
import io.jenkins.plugins.stackorder.environment.RepositoryNames;
import io.jenkins.plugins.stackorder.jenkins.RunLink;
import io.jenkins.plugins.stackorder.jenkins.RunsAction;
import io.jenkins.plugins.stackorder.jenkins.StepScope;
import java.io.IOException;
import java.io.Serial;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jenkinsci.plugins.workflow.steps.Step;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.stapler.DataBoundSetter;

/** A step about one repository. */
@Restricted(NoExternalUse.class)
public abstract class RepositoryStep extends Step implements Serializable {
    @Serial
    private static final long serialVersionUID = 1L;

    @CheckForNull
    private String repo;

    @CheckForNull
    public String getRepo() {
        return repo;
    }

    @DataBoundSetter
    public void setRepo(@CheckForNull String repo) {
        this.repo = Util.fixEmpty(RepositoryNames.normalize(Util.fixNull(repo)));
    }

    /** For a step that needs no checkout if the repository is named, or the build has runs of only one. */
    String repository(StepScope scope) throws IOException, InterruptedException {
        Optional<String> named = scope.namedRepo(repo);
        if (named.isPresent()) {
            return named.get();
        }
        List<String> own = RunsAction.of(scope.build()).stream()
                .map(RunLink::repo)
                .distinct()
                .toList();
        return own.size() == 1 ? own.get(0) : scope.source(null).repo();
    }

    /** What the steps' descriptors have in common. */
    public abstract static class BaseDescriptor extends StepFormDescriptor {
        private final String function;
        private final String title;
        private final boolean needsCheckout;

        BaseDescriptor(String function, String title, boolean needsCheckout) {
            this.function = function;
            this.title = title;
            this.needsCheckout = needsCheckout;
        }

        @Override
        public String getFunctionName() {
            return function;
        }

        @Override
        public String getDisplayName() {
            return "Stackorder: " + title;
        }

        @Override
        public Set<? extends Class<?>> getRequiredContext() {
            return needsCheckout
                    ? Set.of(Run.class, TaskListener.class, FilePath.class, Launcher.class)
                    : Set.of(Run.class, TaskListener.class);
        }
    }
}
