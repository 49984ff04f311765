package io.jenkins.plugins.stackorder.policy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.TextNode;
import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.config.PolicyChecks;
import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.plan.CheckFinding;
import io.jenkins.plugins.stackorder.scan.tree.DirectoryTree;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.testing.Policies;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How the result files of the policy tools are read. */
class PolicyCheckRunnerTest {
    private static final String PLAN = """
            {"variables": {"pin": {"value": 4711}, "region": {"value": "north"}},
             "configuration": {"root_module": {"variables": {"pin": {"sensitive": true}, "region": {}}}},
             "resource_changes": [{"address": "db.main", "change": {
               "before": {"keys": ["old-key", "spare"]}, "before_sensitive": {"keys": [true, false]},
               "after": {"login": {"word": "a<b&c"}, "code": "xy", "name": "main"}, "after_sensitive": {"login": true, "code": true}}}],
             "output_changes": {"o": {"after": "given-out", "after_sensitive": true}},
             "prior_state": {"values": {"root_module": {"child_modules": [{"resources": [
               {"values": {"text": "looked-up"}, "sensitive_values": {"text": true}}]}]}}}}
            """;

    @TempDir
    Path directory;

    private PlanOutput output = PlanOutput.FULL;

    private static PolicyChecks gates(String yaml) {
        return RootConfig.parse(RootConfig.FILE_NAME, ("gates: " + yaml).getBytes(UTF_8))
                .policy()
                .policyChecks();
    }

    private PolicyCheckRunner screening(PolicyChecks checks, PolicyFiles files) throws IOException {
        PolicyCheckRunner runner = new PolicyCheckRunner(
                new PolicyJob(directory.toString(), output, Map.of(), List.of("from-the-build")), checks);
        runner.install(directory, files);
        Files.writeString(JobFile.PLAN_JSON.in(directory), PLAN);
        return runner;
    }

    private CheckFinding finding(String gate, int code, String out, String errors) throws IOException {
        PolicyCheckRunner runner = screening(gates("{" + gate + ": enforced}"), PolicyFiles.NONE);
        Path reports = JobFile.POLICY_CHECKS.in(directory);
        Files.writeString(reports.resolve(gate + ".code"), code + "\n");
        Files.writeString(reports.resolve(gate + ".out"), out);
        Files.writeString(reports.resolve(gate + ".errors"), errors);
        return runner.findings().get(0);
    }

    private static String denial(String message) {
        return "[{\"namespace\": \"main\", \"failures\": [{\"msg\": " + TextNode.valueOf(message) + "}]}]";
    }

    @Test
    void noSensitiveValueOfThePlanIsRepeated() throws IOException {
        String said =
                "db.main 4711 old-key a<b&c a\\u003cb\\u0026c xy given-out looked-up from-the-build; xyz spare north";
        String hidden = "db.main *** *** *** *** *** *** *** ***; xyz ";

        assertThat(finding("conftest", 1, denial(said), "").details())
                .isEqualTo("FAIL main: " + hidden + "spare north");
        assertThat(finding("conftest", 2, "", said).details()).endsWith(hidden + "spare north");
        output = PlanOutput.SUMMARY;
        assertThat(finding("conftest", 1, denial(said), "").details()).isEqualTo("FAIL main: " + hidden + "*** ***");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            conftest  | 0   | ``                                                  | ``
            conftest  | 0   | []                                                  | ``
            conftest  | 0   | [{"namespace": "main", "successes": 0}]             | ``
            conftest  | 137 | [{"namespace": "main", "successes": 3}]             | ``
            checkov   | 0   | {}                                                  | ``
            checkov   | 2   | {"passed": 0, "failed": 0}                          | ``
            checkov   | 0   | {"summary": {"failed": 0, "parsing_errors": 1}}     | ``
            checkov   | 1   | {"summary": {"failed": 2}, "results": {}}           | ``
            checkov   | 0   | {"passed": 0, "failed": 0}                          | Cannot load external check 'x'
            infracost | 1   | ``                                                  | No INFRACOST_API_KEY
            infracost | 0   | {"currency": "USD", "projects": [{}]}               | ``
            infracost | 0   | {"currency": "USD", "projects": [{}], "totalMonthlyCost": "1e999999", "pastTotalMonthlyCost": null} | ``
            infracost | 0   | {"currency": "USD", "projects": [{"metadata": {"errors": [{}]}}], "totalMonthlyCost": "0", "pastTotalMonthlyCost": "0"} | ``
            """)
    void anOutputThatDoesNotShowAJudgedPlanIsNoPass(String gate, int code, String out, String errors)
            throws IOException {
        assertThat(finding(gate, code, out, errors).result()).isEqualTo(CheckFinding.Result.BROKEN);
    }

    @Test
    void aSavingAndAPlanWithNothingToPriceAreEstimatesToo() throws IOException {
        assertThat(finding("infracost", 0, Policies.infracostReport("\"742.64\"", "\"0\"", "\"-742.64\""), "")
                        .summary())
                .isEqualTo("-742.64 EUR a month, to 0.00 EUR");
        CheckFinding free = finding("infracost", 0, Policies.infracostReport("null", "null", "null"), "");
        assertThat(free.summary()).isEqualTo("0.00 EUR a month, as before");
        assertThat(free.details()).isEqualTo("aws_instance.web: depends on usage");
    }

    @Test
    void policiesAreReadThroughLinksAndOnesThatWouldBePassedOverBreakTheirGate(@TempDir Path root) throws IOException {
        Files.writeString(Files.createDirectories(root.resolve("shared")).resolve("rules é.rego"), "");
        Files.createSymbolicLink(Files.createDirectories(root.resolve("policy")).resolve("more"), Path.of("../shared"));
        Files.writeString(Files.createDirectories(root.resolve("checks")).resolve("own.py"), "");
        Files.createSymbolicLink(Files.createDirectories(root.resolve("loop")).resolve("again"), Path.of("."));
        PolicyChecks checks =
                gates("{conftest: enforced, checkov: {policies: [checks]}, infracost: {usage_file: loop}}");

        List<CheckFinding> findings = screening(checks, PolicyFiles.read(checks, new Tree(new DirectoryTree(root))))
                .findings();

        assertThat(JobFile.POLICY_CHECKS.in(directory).resolve("files/policy/more/rules é.rego"))
                .isRegularFile();
        assertThat(findings.get(0).summary()).isEqualTo("it did not run");
        assertThat(findings.get(1).details()).contains("checks/own.py", "no __init__.py");
        assertThat(findings.get(2).details()).contains("32 deep");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ./ci/check.sh          | ci/check.sh | exit 0
            cd ci && bash check.sh | ci/lib.sh   | exit 0
            sh ci/check.sh         | ci/banned   | nothing
            ./ci/check.sh          | ci/unused   | nothing
            """)
    void aStepJudgesTheCheckoutWithTheDefaultBranchsScripts(String run, String edited, String text, @TempDir Path root)
            throws Exception {
        Path ci = Files.createDirectories(root.resolve("ci"));
        Files.writeString(ci.resolve("check.sh"), "#!/bin/sh\ncd \"$(dirname \"$0\")/..\"\n. ci/lib.sh\n");
        Files.setPosixFilePermissions(ci.resolve("check.sh"), PosixFilePermissions.fromString("rwx------"));
        Files.writeString(ci.resolve("lib.sh"), "! grep -rf \"$STACKORDER_ROOT/ci/banned\" stacks\n");
        Files.writeString(ci.resolve("banned"), "public\n");
        PolicyChecks checks = PolicyChecks.NONE.withCommands(
                List.of(new PolicyChecks.Command("acl", run, PolicyChecks.Strictness.ENFORCED)));
        PolicyFiles onDefaultBranch = PolicyFiles.read(checks, new Tree(new DirectoryTree(root)));
        Files.writeString(root.resolve(edited), text);
        Files.writeString(Files.createDirectories(root.resolve("stacks")).resolve("main.tf"), "public\n");

        PolicyCheckRunner runner =
                new PolicyCheckRunner(new PolicyJob(directory.toString(), output, Map.of(), List.of()), checks);
        runner.install(root, onDefaultBranch);
        Files.writeString(JobFile.PLAN_JSON.in(directory), PLAN);
        String frame = "job=$0 root=$1; begin() { :; }; attempt() { (\"$@\"); code=$?; }; . \"$job/gates.sh\"";
        new ProcessBuilder("sh", "-c", frame, directory.toString(), root.toString())
                .start()
                .waitFor();

        assertThat(runner.findings().get(0).result()).isEqualTo(CheckFinding.Result.VIOLATED);
        assertThat(runner.findings().get(0).details()).contains("stacks/main.tf:public");
        assertThat(root.resolve(edited)).hasContent(text);
    }
}
