package io.jenkins.plugins.stackorder.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.PolicyChecks;
import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.job.JobScript;
import io.jenkins.plugins.stackorder.job.LogTail;
import io.jenkins.plugins.stackorder.job.PlanJsonRedactor;
import io.jenkins.plugins.stackorder.plan.CheckFinding;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.scan.CommitScan;
import io.jenkins.plugins.stackorder.scan.tree.DirectoryTree;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.Excerpt;
import io.jenkins.plugins.stackorder.support.FileOutput;
import io.jenkins.plugins.stackorder.support.Resources;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Sets up a job's policy checks on the job host, and reads their results. The programs run in a directory that holds
 * only the default branch's files, so no file of the checkout configures them.
 */
@Restricted(NoExternalUse.class)
public final class PolicyCheckRunner {
    private static final int NOT_FOUND = 127;
    private static final int OUTPUT_BYTES = 32 * 1024 * 1024;
    private static final int DETAIL_BYTES = 64 * 1024;
    private static final int ERROR_LINES = 20;

    private final PolicyJob job;
    private final List<PolicyTool> tools;
    private final Map<String, PolicyChecks.Strictness> modes;
    private final Path directory;

    @CheckForNull
    private Redactor redactor;

    public PolicyCheckRunner(PolicyJob job, PolicyChecks checks) {
        this.job = job;
        this.tools = PolicyTool.of(checks);
        this.modes = checks.active();
        this.directory = JobFile.POLICY_CHECKS.in(Path.of(job.directory()));
    }

    /** Writes the files, and the steps that the job takes once it has a plan. */
    public void install(Path root, PolicyFiles files) throws IOException {
        Path home = Files.createDirectories(directory.resolve("files"));
        for (Map.Entry<String, byte[]> file : files.files().entrySet()) {
            Path path = new DirectoryTree(home).locate(file.getKey()).normalize();
            if (!path.startsWith(home)) {
                throw new DiagnosticException("The policy " + file.getKey() + " lies outside the repository.");
            }
            Files.createDirectories(path.resolve("..").normalize());
            FileOutput.write(path, file.getValue());
        }
        StringBuilder script = new StringBuilder(Resources.text(PolicyCheckRunner.class, "gates.sh"));
        if (StepCheckout.isNeeded(root, files.scripts())) {
            Path copy = directory.resolve("checkout");
            StepCheckout.create(root, files.scripts(), copy);
            script.append("steps_root=").append(JobScript.quote(copy)).append('\n');
        }
        for (PolicyTool tool : tools) {
            Optional<String> problem = problem(tool, files);
            if (isOptional(tool)
                    && (problem.isPresent() || tool.hasRules(files.files().keySet()))) {
                script.append("installed ")
                        .append(JobScript.quote(tool.name()))
                        .append(problem.isPresent() ? "\n" : " && ");
            } else if (isOptional(tool)) {
                continue;
            }
            if (problem.isPresent()) {
                FileOutput.writeString(file(tool, "problem"), problem.get());
            } else {
                script.append("policy_check ")
                        .append(JobScript.quote(tool.name()))
                        .append(' ')
                        .append(JobScript.withVariables(
                                tool.variables(job), tool.command(JobFile.PLAN_JSON.in(job.directory()))))
                        .append('\n');
            }
        }
        FileOutput.writeString(JobFile.POLICY_SCRIPT.in(Path.of(job.directory())), script);
    }

    private boolean isOptional(PolicyTool tool) {
        return modes.get(tool.name()) == PolicyChecks.Strictness.IF_INSTALLED;
    }

    /**
     * Warnings of what would break a policy check once these files are on the default branch. Their configuration must
     * be valid.
     */
    public static List<Diagnostic> validate(Tree tree) {
        PolicyChecks checks = CommitScan.config(tree).policy().policyChecks();
        PolicyFiles files = PolicyFiles.read(checks, tree);
        return PolicyTool.of(checks).stream()
                .flatMap(tool -> problem(tool, files).stream()
                        .map(problem -> Diagnostic.warning(
                                null, "The policy check " + tool.name() + " cannot use its files. " + problem)))
                .toList();
    }

    private static Optional<String> problem(PolicyTool tool, PolicyFiles files) {
        return Optional.ofNullable(files.problems().get(tool.name()))
                .or(() -> tool.problemWithFiles(files.files().keySet()));
    }

    /** The finding of each program, for a job that has planned successfully. */
    public List<CheckFinding> findings() throws IOException {
        boolean planned = Files.exists(JobFile.PLAN_JSON.in(Path.of(job.directory())));
        List<CheckFinding> findings = new ArrayList<>();
        for (PolicyTool tool : tools) {
            if (isOptional(tool) && !Files.exists(file(tool, "installed"))) {
                continue;
            }
            CheckFinding raw = planned
                    ? read(tool)
                    : new CheckFinding(
                            tool.name(), CheckFinding.Result.CLEAN, "not run, as this is no Terraform plan", "");
            String details = raw.details().isBlank()
                    ? ""
                    : Excerpt.of(redact(raw.details()), DETAIL_BYTES).text();
            findings.add(new CheckFinding(raw.name(), raw.result(), raw.summary(), details, raw.cost()));
        }
        return findings;
    }

    private CheckFinding read(PolicyTool tool) throws IOException {
        String name = tool.name();
        String code = text(tool, "code").strip();
        if (Files.exists(file(tool, "problem"))) {
            return broken(name, "its files on the default branch cannot be used", text(tool, "problem"));
        }
        if (!code.matches("\\d{1,3}")) {
            return broken(name, "it did not run", "");
        }
        PolicyTool.Output output =
                new PolicyTool.Output(Integer.parseInt(code), text(tool, "out"), text(tool, "errors"));
        try {
            return tool.read(output);
        } catch (PolicyTool.NotEvaluated e) {
            // Redacted before it is cut, so that no part of a secret is left.
            String tail =
                    LogTail.lastLines(redact(LogTail.read(file(tool, "errors"))).strip(), ERROR_LINES);
            return output.code() == NOT_FOUND
                    ? broken(
                            name,
                            name + " was not found on PATH",
                            "Install it on the machine that plans, or turn the policy check off.\n" + tail)
                    : broken(name, "it could not judge the plan", e.getMessage() + "\n" + tail);
        }
    }

    private static CheckFinding broken(String name, String summary, String details) {
        return new CheckFinding(name, CheckFinding.Result.BROKEN, summary, details.strip());
    }

    private String redact(String text) throws IOException {
        Redactor known = redactor;
        if (known == null) {
            known = PlanJsonRedactor.redactor(
                    JobFile.PLAN_JSON.in(Path.of(job.directory())), job.directory(), job.planOutput(), job.secrets());
            redactor = known;
        }
        return known.redact(text);
    }

    private Path file(PolicyTool tool, String kind) {
        return directory.resolve(tool.name() + "." + kind);
    }

    private String text(PolicyTool tool, String kind) throws IOException {
        try (InputStream in = Files.newInputStream(file(tool, kind))) {
            return new String(in.readNBytes(OUTPUT_BYTES), UTF_8);
        } catch (NoSuchFileException e) {
            return "";
        }
    }
}
