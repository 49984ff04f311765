package io.jenkins.plugins.stackorder.jenkins.steps;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.Extension;
import hudson.Util;
import io.jenkins.plugins.stackorder.engine.Engine;
import io.jenkins.plugins.stackorder.engine.ExecutionContext;
import io.jenkins.plugins.stackorder.engine.Worker;
import io.jenkins.plugins.stackorder.engine.undo.UndoPlanner;
import io.jenkins.plugins.stackorder.jenkins.StepScope;
import io.jenkins.plugins.stackorder.kind.authored.TagFilter;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.io.Serial;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.stapler.DataBoundConstructor;
import org.kohsuke.stapler.DataBoundSetter;

/** Plans the affected stacks as one run, and saves the plans for an apply. */
@Restricted(NoExternalUse.class)
public final class PlanStep extends StacksRunStep {
    @Serial
    private static final long serialVersionUID = 1L;

    @CheckForNull
    private String base;

    private boolean all;

    @CheckForNull
    private String includeTags;

    @CheckForNull
    private String excludeTags;

    @CheckForNull
    private String tags;

    @CheckForNull
    private String tagExpression;

    @CheckForNull
    private String[] replace;

    @CheckForNull
    private String[] target;

    private boolean refreshOnly;

    private boolean destroy;

    private boolean rollback;

    @CheckForNull
    private String rollbackFrom;

    @DataBoundConstructor
    public PlanStep() {}

    @CheckForNull
    public String getBase() {
        return base;
    }

    @DataBoundSetter
    public void setBase(@CheckForNull String base) {
        this.base = Util.fixEmptyAndTrim(base);
    }

    public boolean isAll() {
        return all;
    }

    @DataBoundSetter
    public void setAll(boolean all) {
        this.all = all;
    }

    @CheckForNull
    public String getIncludeTags() {
        return includeTags;
    }

    @DataBoundSetter
    public void setIncludeTags(@CheckForNull String includeTags) {
        this.includeTags = Util.fixEmptyAndTrim(includeTags);
    }

    @CheckForNull
    public String getExcludeTags() {
        return excludeTags;
    }

    @DataBoundSetter
    public void setExcludeTags(@CheckForNull String excludeTags) {
        this.excludeTags = Util.fixEmptyAndTrim(excludeTags);
    }

    @CheckForNull
    public String getTags() {
        return tags;
    }

    @DataBoundSetter
    public void setTags(@CheckForNull String tags) {
        this.tags = Util.fixEmptyAndTrim(tags);
    }

    @CheckForNull
    public String getTagExpression() {
        return tagExpression;
    }

    @DataBoundSetter
    public void setTagExpression(@CheckForNull String tagExpression) {
        this.tagExpression = Util.fixEmptyAndTrim(tagExpression);
    }

    @CheckForNull
    public List<String> getReplace() {
        return replace == null ? null : Arrays.asList(replace.clone());
    }

    @DataBoundSetter
    public void setReplace(@CheckForNull List<String> replace) {
        this.replace = replace == null ? null : replace.toArray(String[]::new);
    }

    @CheckForNull
    public List<String> getTarget() {
        return target == null ? null : Arrays.asList(target.clone());
    }

    @DataBoundSetter
    public void setTarget(@CheckForNull List<String> target) {
        this.target = target == null ? null : target.toArray(String[]::new);
    }

    public boolean isRefreshOnly() {
        return refreshOnly;
    }

    @DataBoundSetter
    public void setRefreshOnly(boolean refreshOnly) {
        this.refreshOnly = refreshOnly;
    }

    public boolean isDestroy() {
        return destroy;
    }

    @DataBoundSetter
    public void setDestroy(boolean destroy) {
        this.destroy = destroy;
    }

    public boolean isRollback() {
        return rollback;
    }

    @DataBoundSetter
    public void setRollback(boolean rollback) {
        this.rollback = rollback;
    }

    @CheckForNull
    public String getRollbackFrom() {
        return rollbackFrom;
    }

    @DataBoundSetter
    public void setRollbackFrom(@CheckForNull String rollbackFrom) {
        this.rollbackFrom = Util.fixEmptyAndTrim(rollbackFrom);
    }

    private PlanOptions planOptions() {
        return PlanOptions.of(addresses("replace", getReplace()), addresses("target", getTarget()), refreshOnly);
    }

    /** A list that came out empty must not turn into an ordinary plan. */
    private static List<String> addresses(String argument, @CheckForNull List<String> given) {
        if (given != null && (given.isEmpty() || given.stream().anyMatch(Objects::isNull))) {
            throw new DiagnosticException(
                    argument + " is empty, or has an empty address. Name at least one, or leave it out.");
        }
        return Objects.requireNonNullElse(given, List.of());
    }

    private boolean rollsBack() {
        return rollback || rollbackFrom != null;
    }

    private TagFilter filter() {
        return new TagFilter(split(includeTags), split(excludeTags), split(tags), Util.fixNull(tagExpression));
    }

    private static List<String> split(@CheckForNull String commas) {
        return commas == null ? List.of() : List.of(commas.split("\\s*,\\s*", -1));
    }

    @Override
    boolean changesInfrastructure() {
        return false;
    }

    @Override
    Worker begin(StepScope scope, ExecutionContext context, SourceCommit source)
            throws IOException, InterruptedException {
        Engine engine = scope.engine(context, source.repo());
        PlanOptions options = planOptions();
        if (destroy || rollsBack()) {
            return undo(engine, options);
        }
        if (options.hasAddresses() && getStacks() == null) {
            throw new DiagnosticException("An address belongs to a stack. Name that with stacks.");
        }
        boolean byFilterAlone =
                base == null && getStacks() == null && (!filter().equals(TagFilter.NONE) || getEnvironment() != null);
        return engine.plan(
                new SelectionArguments(base, all || byFilterAlone, keys()).selection(scope, source),
                filter().asStackFilter().inEnvironments(environments()),
                options);
    }

    private Worker undo(Engine engine, PlanOptions options) throws IOException, InterruptedException {
        if ((destroy && rollsBack())
                || all
                || base != null
                || !options.equals(PlanOptions.NONE)
                || !filter().equals(TagFilter.NONE)) {
            throw new DiagnosticException((destroy ? "destroy" : "rollback")
                    + " goes only with stacks and environment. Leave the other choices out.");
        }
        if (destroy && getStacks() == null) {
            throw new DiagnosticException("Name the stacks to destroy: stacks: ['stacks/app'].");
        }
        return destroy
                ? new UndoPlanner(engine).destroy(keys(), environments())
                : new UndoPlanner(engine).rollback(rollbackFrom, keys(), environments());
    }

    @Override
    boolean isBaseline() {
        return base == null
                && getStacks() == null
                && getEnvironment() == null
                && filter().equals(TagFilter.NONE)
                && !refreshOnly
                && !rollsBack();
    }

    @Extension
    public static final class DescriptorImpl extends BaseDescriptor {
        public DescriptorImpl() {
            super("stackorderPlan", "plan the affected stacks", true);
        }
    }
}
