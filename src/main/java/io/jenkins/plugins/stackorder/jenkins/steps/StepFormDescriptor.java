package io.jenkins.plugins.stackorder.jenkins.steps;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.Util;
import hudson.util.FormValidation;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.environment.RepositoryNames;
import io.jenkins.plugins.stackorder.jenkins.settings.FieldValidation;
import io.jenkins.plugins.stackorder.jenkins.settings.WholeNumber;
import io.jenkins.plugins.stackorder.kind.authored.files.JmesPathQuery;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.run.Check;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.PrintWriter;
import java.io.Serial;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.sf.json.JSONObject;
import org.jenkinsci.plugins.workflow.steps.Step;
import org.jenkinsci.plugins.workflow.steps.StepDescriptor;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.stapler.QueryParameter;
import org.kohsuke.stapler.StaplerRequest2;
import org.kohsuke.stapler.verb.POST;

/** The steps' forms in the Snippet Generator, which gives no snippet for arguments that the step would refuse. */
@Restricted(NoExternalUse.class)
public abstract class StepFormDescriptor extends StepDescriptor {
    private static final WholeNumber PARALLEL = new WholeNumber("Stacks at once", "parallel", 1);

    /** The forms take stacks one to a line, as keys may hold spaces and commas. */
    private static final String STACK_LINES = "stackLines";

    @Override
    public Step newInstance(@CheckForNull StaplerRequest2 request, JSONObject form) throws FormException {
        List<String> mistakes = form.keySet().stream()
                .flatMap(field -> FieldValidation.errorOf(() -> read(field, form)).stream())
                .toList();
        if (!mistakes.isEmpty()) {
            throw new InvalidArgumentsException(
                    getFunctionName() + " cannot run with these arguments.\n" + String.join("\n", mistakes));
        }
        Map.of(STACK_LINES, "stacks", "replaceLines", "replace", "targetLines", "target")
                .forEach((lines, argument) -> {
                    if (form.remove(lines) instanceof String text && !text.isBlank()) {
                        form.put(argument, FieldValidation.nonBlankLines(text));
                    }
                });
        if (form.optString("parallel").isBlank()) {
            form.remove("parallel");
        }
        return super.newInstance(request, form);
    }

    public String lines(@CheckForNull List<String> stacks) {
        return stacks == null ? "" : String.join("\n", stacks);
    }

    private Object read(String field, JSONObject form) {
        String value = form.optString(field);
        if (field.equals("replaceLines") || field.equals("targetLines")) {
            return addresses(field, value, form.optBoolean("refreshOnly"), form.optString(STACK_LINES));
        }
        if (field.equals("destroy") && clazz == PlanStep.class) {
            return stacks(FieldValidation.nonBlankLines(form.optString(STACK_LINES)), form.optBoolean(field));
        }
        return field.equals("all")
                ? all(form.optBoolean(field), form.optString("base") + form.optString(STACK_LINES))
                : read(field, value);
    }

    /** @throws IllegalArgumentException if the step would refuse the value */
    private Object read(String field, @CheckForNull String typed) {
        String value = Util.fixNull(typed).strip();
        return switch (field) {
            case STACK_LINES -> stacks(FieldValidation.nonBlankLines(value), clazz == UnlockStep.class);
            case "stack" -> stacks(FieldValidation.nonBlankLines(value), true);
            case "name" -> Check.of(Util.fixNull(typed), "pass", "", "", "", new Redactor(List.of()));
            case "detailsUrl" -> Check.of("any", "pass", "", "", value, new Redactor(List.of()));
            case "parallel" -> value.isEmpty() ? value : PARALLEL.parse(value);
            case "tagExpression" -> value.isEmpty() ? value : new JmesPathQuery(value);
            case "includeTags", "excludeTags", "tags" ->
                require(
                        value.isEmpty() || Stream.of(value.split(",", -1)).noneMatch(String::isBlank),
                        "A tag is empty. Remove the comma that is too many.");
            case "file" ->
                require(
                        !RepoPath.escapesRoot(RepoPath.clean(value))
                                && !RepoPath.clean(value).equals("."),
                        "Give the deployment's path from the root of the checkout, such as deploy/shop.yaml.");
            case "repo" ->
                require(
                        RepositoryNames.normalize(value).matches("([^/\\s*,]+/[^/*,]+)?"),
                        "\"" + value + "\" is no repository name. Write it as owner/name.");
            case "base", "rollbackFrom" ->
                require(
                        !value.startsWith("-") && value.matches("\\S*(@\\{.*)?"),
                        "\"" + value + "\" is no branch, tag or commit. Name one, such as main.");
            case "reason" -> require(!value.isEmpty(), "Give a reason, for the audit log.");
            case "run" ->
                require(
                        value.matches("[\\w-]*"),
                        "\"" + value + "\" is not the id of a run. Copy it from the run's page.");
            default -> value;
        };
    }

    private static boolean require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
        return true;
    }

    private static List<StackKey> stacks(List<String> keys, boolean required) {
        if (required && keys.isEmpty()) {
            throw new IllegalArgumentException("Name a stack, such as stacks/app.");
        }
        return keys.stream().map(StackKey::parse).toList();
    }

    private static PlanOptions addresses(String field, String lines, boolean refreshOnly, String stackLines) {
        List<String> addresses = FieldValidation.nonBlankLines(lines);
        require(addresses.isEmpty() || !stackLines.isBlank(), "An address belongs to a stack. Name that under Stacks.");
        try {
            return field.equals("replaceLines")
                    ? PlanOptions.of(addresses, List.of(), refreshOnly)
                    : PlanOptions.of(List.of(), addresses, refreshOnly);
        } catch (DiagnosticException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    private static boolean all(boolean all, String narrowing) {
        return require(
                !all || narrowing.isBlank(),
                "\"Every stack\" leaves nothing to choose. Clear it to use a base or stacks.");
    }

    private FormValidation check(String field, String value) {
        return FieldValidation.checkArgument(() -> read(field, value));
    }

    @POST
    public FormValidation doCheckAll(
            @QueryParameter boolean value, @QueryParameter String base, @QueryParameter String stackLines) {
        return FieldValidation.checkArgument(() -> all(value, Util.fixNull(base) + Util.fixNull(stackLines)));
    }

    @POST
    public FormValidation doCheckStacks(@QueryParameter String value) {
        return check(STACK_LINES, value);
    }

    @POST
    public FormValidation doCheckReplace(
            @QueryParameter String value, @QueryParameter boolean refreshOnly, @QueryParameter String stackLines) {
        return FieldValidation.checkArgument(
                () -> addresses("replaceLines", Util.fixNull(value), refreshOnly, Util.fixNull(stackLines)));
    }

    @POST
    public FormValidation doCheckTarget(@QueryParameter String value, @QueryParameter String stackLines) {
        return FieldValidation.checkArgument(
                () -> addresses("targetLines", Util.fixNull(value), false, Util.fixNull(stackLines)));
    }

    @POST
    public FormValidation doCheckStack(@QueryParameter String value) {
        return check("stack", value);
    }

    @POST
    public FormValidation doCheckName(@QueryParameter String value) {
        return check("name", value);
    }

    @POST
    public FormValidation doCheckDetailsUrl(@QueryParameter String value) {
        return check("detailsUrl", value);
    }

    @POST
    public FormValidation doCheckParallel(@QueryParameter String value) {
        return check("parallel", value);
    }

    @POST
    public FormValidation doCheckTagExpression(@QueryParameter String value) {
        return check("tagExpression", value);
    }

    @POST
    public FormValidation doCheckIncludeTags(@QueryParameter String value) {
        return check("includeTags", value);
    }

    @POST
    public FormValidation doCheckExcludeTags(@QueryParameter String value) {
        return check("excludeTags", value);
    }

    @POST
    public FormValidation doCheckTags(@QueryParameter String value) {
        return check("tags", value);
    }

    @POST
    public FormValidation doCheckFile(@QueryParameter String value) {
        return check("file", value);
    }

    @POST
    public FormValidation doCheckRepo(@QueryParameter String value) {
        return check("repo", value);
    }

    @POST
    public FormValidation doCheckBase(@QueryParameter String value) {
        return check("base", value);
    }

    @POST
    public FormValidation doCheckRollbackFrom(@QueryParameter String value) {
        return check("rollbackFrom", value);
    }

    @POST
    public FormValidation doCheckRun(@QueryParameter String value) {
        return check("run", value);
    }

    @POST
    public FormValidation doCheckReason(@QueryParameter String value) {
        return check("reason", value);
    }

    /** The Snippet Generator shows nothing of a FormException, and prints any other in place of the snippet. */
    private static final class InvalidArgumentsException extends IllegalArgumentException {
        @Serial
        private static final long serialVersionUID = 1L;

        InvalidArgumentsException(String message) {
            super(message);
        }

        @Override
        public void printStackTrace(PrintWriter out) {
            out.print(String.valueOf(getMessage())
                    .lines()
                    .map(line -> "// " + line + "\n")
                    .collect(Collectors.joining()));
        }
    }
}
