package io.jenkins.plugins.stackorder.policy;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.PolicyChecks;
import io.jenkins.plugins.stackorder.job.JobResult;
import io.jenkins.plugins.stackorder.plan.CheckFinding;
import io.jenkins.plugins.stackorder.plan.DestructiveChange;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.run.Check;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Turns a job's findings into checks. Their strictness comes from the run's policy, never from the job. */
@Restricted(NoExternalUse.class)
public final class PolicyResults {
    private static final int MOST_FINDINGS = 200;

    private PolicyResults() {}

    /**
     * Every enabled policy check gets a result, unless it is optional. One that the job did not report counts as
     * broken.
     */
    public static List<Check> of(RunRecord run, StackRecord stack, JobResult result, Artifacts artifacts)
            throws IOException {
        PolicyChecks checks = run.spec().policy().policyChecks();
        List<CheckFinding> protect = !checks.active().containsKey(PolicyChecks.PROTECT)
                ? List.of()
                // A drift check stores no changes, as it is never applied.
                : List.of(
                        run.mode() == Mode.DRIFT
                                ? protectFinding(
                                        checks,
                                        stack.spec(),
                                        DestructiveChange.in(Objects.requireNonNull(result.plan())
                                                .summary()))
                                : protectFinding(checks, stack.spec(), run.id(), artifacts));
        return of(checks, result.findings(), protect);
    }

    /** The same for a plan that an earlier run has stored. */
    public static List<Check> ofSavedPlan(
            PolicyChecks checks, StackSpec stack, String run, List<CheckFinding> reported, Artifacts artifacts)
            throws IOException {
        return of(
                checks,
                reported,
                checks.active().containsKey(PolicyChecks.PROTECT)
                        ? List.of(protectFinding(checks, stack, run, artifacts))
                        : List.of());
    }

    private static List<Check> of(PolicyChecks checks, List<CheckFinding> reported, List<CheckFinding> own) {
        Map<String, PolicyChecks.Strictness> active = checks.active();
        if (reported.size() > MOST_FINDINGS + active.size()) {
            throw new DiagnosticException("The job reported more than " + MOST_FINDINGS + " checks of its plan.");
        }
        Map<String, CheckFinding> findings = new TreeMap<>();
        reported.forEach(finding ->
                findings.merge(finding.name(), finding, (a, b) -> a.result().compareTo(b.result()) >= 0 ? a : b));
        own.forEach(finding -> findings.put(finding.name(), finding));
        active.keySet().stream()
                .filter(name -> active.get(name) != PolicyChecks.Strictness.IF_INSTALLED)
                .forEach(name -> findings.putIfAbsent(
                        name, new CheckFinding(name, CheckFinding.Result.BROKEN, "the job did not report on it", "")));
        return findings.values().stream()
                .map(finding -> check(finding, active.getOrDefault(finding.name(), PolicyChecks.Strictness.ENFORCED)))
                .toList();
    }

    private static CheckFinding protectFinding(PolicyChecks checks, StackSpec stack, String run, Artifacts artifacts)
            throws IOException {
        ByteArrayOutputStream changes = new ByteArrayOutputStream();
        artifacts.copy(run, stack.key(), Artifacts.ArtifactKind.CHANGES, changes);
        try {
            return protectFinding(checks, stack, DestructiveChange.in(changes.toByteArray()));
        } catch (JsonProcessingException e) {
            return new CheckFinding(
                    PolicyChecks.PROTECT,
                    CheckFinding.Result.BROKEN,
                    "the changes that the job reported cannot be read",
                    "");
        }
    }

    private static CheckFinding protectFinding(PolicyChecks checks, StackSpec stack, List<DestructiveChange> losses) {
        return new ProtectCheck(checks.protect()).evaluate(stack.environment(), losses);
    }

    private static Check check(CheckFinding finding, PolicyChecks.Strictness mode) {
        Check.Verdict verdict =
                switch (finding.result()) {
                    case CLEAN -> Check.Verdict.PASS;
                    case NOTED -> Check.Verdict.WARN;
                    case VIOLATED, BROKEN ->
                        mode == PolicyChecks.Strictness.ENFORCED ? Check.Verdict.FAIL : Check.Verdict.WARN;
                };
        return Check.of(
                        finding.name(),
                        verdict.toString(),
                        finding.summary(),
                        finding.details(),
                        "",
                        new Redactor(List.of()))
                .withCost(finding.cost());
    }
}
