package io.jenkins.plugins.stackorder.jenkins.steps;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.testing.Slow;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.htmlunit.HttpMethod;
import org.htmlunit.WebRequest;
import org.htmlunit.util.NameValuePair;
import org.jenkinsci.plugins.structs.describable.DescribableModel;
import org.jenkinsci.plugins.structs.describable.DescribableParameter;
import org.jenkinsci.plugins.workflow.cps.SnippetizerTester;
import org.jenkinsci.plugins.workflow.steps.Step;
import org.jenkinsci.plugins.workflow.steps.StepConfigTester;
import org.junit.jupiter.api.Test;
import org.jvnet.hudson.test.JenkinsRule;
import org.jvnet.hudson.test.junit.jupiter.WithJenkins;

@WithJenkins
@Slow
class SnippetTest {
    @Test
    void everyStepGoesThroughItsFormAndComesOutAsASnippetWithHelp(JenkinsRule jenkins) throws Exception {
        Map<String, Step> snippets = new LinkedHashMap<>();
        snippets.put("stackorder()", new StackorderStep());
        StackorderStep whole = new StackorderStep();
        whole.setParallel(3);
        whole.setShare("all");
        whole.setFailBuild(false);
        snippets.put("stackorder failBuild: false, parallel: 3, share: 'all'", whole);
        snippets.put("stackorderPlan()", new PlanStep());
        PlanStep plan = new PlanStep();
        plan.setBase("main");
        plan.setStacks(List.of("stacks/a b", "stacks/c:prod"));
        plan.setParallel(3);
        plan.setShare("all");
        snippets.put(
                "stackorderPlan base: 'main', parallel: 3, share: 'all', stacks: ['stacks/a b', 'stacks/c:prod']",
                plan);
        PlanStep tagged = new PlanStep();
        tagged.setIncludeTags("apps, data");
        tagged.setTagExpression("tag.web");
        snippets.put("stackorderPlan includeTags: 'apps, data', tagExpression: 'tag.web'", tagged);
        PlanStep targeted = new PlanStep();
        targeted.setStacks(List.of("stacks/*"));
        targeted.setEnvironment("prod");
        targeted.setReplace(List.of("a.b[\"x, y\"]"));
        targeted.setTarget(List.of("a.b", "module.c"));
        snippets.put(
                "stackorderPlan environment: 'prod', replace: ['a.b[\"x, y\"]'], stacks: ['stacks/*'], target: ['a.b', 'module.c']",
                targeted);
        CancelStep cancel = new CancelStep();
        cancel.setRun("1234");
        snippets.put("stackorderCancel run: '1234'", cancel);

        ApplyStep apply = new ApplyStep();
        apply.setFailBuild(false);
        apply.setRun("1234");
        snippets.put("stackorderApply failBuild: false, run: '1234'", apply);
        DriftStep drift = new DriftStep();
        drift.setRepo("acme/infra");
        drift.setVerbose(true);
        snippets.put("stackorderDrift repo: 'acme/infra', verbose: true", drift);
        DeployStep deploy = new DeployStep("deploy/shop.yaml");
        deploy.setScope("apps");
        deploy.setDryRun(true);
        deploy.setShare("run");
        snippets.put("stackorderDeploy dryRun: true, file: 'deploy/shop.yaml', scope: 'apps', share: 'run'", deploy);
        ScanStep scan = new ScanStep();
        scan.setAll(true);
        scan.setGraph(true);
        snippets.put("stackorderScan all: true, graph: true", scan);
        CheckStep check = new CheckStep("stacks/a", "cost", "warn");
        check.setSummary("Dear");
        snippets.put("stackorderCheck name: 'cost', stack: 'stacks/a', status: 'warn', summary: 'Dear'", check);
        UnlockStep unlock = new UnlockStep();
        unlock.setStacks(List.of("stacks/a"));
        unlock.setReason("Looked");
        snippets.put("stackorderUnlock reason: 'Looked', stacks: ['stacks/a']", unlock);

        for (Map.Entry<String, Step> snippet : snippets.entrySet()) {
            Step submitted = new StepConfigTester(jenkins).configRoundTrip(snippet.getValue());
            new SnippetizerTester(jenkins).assertRoundTrip(submitted, snippet.getKey());
            DescribableModel<?> model = DescribableModel.of(submitted.getClass());
            assertThat(model.getHelp()).as(snippet.getKey()).isNotBlank();
            for (DescribableParameter parameter : model.getParameters()) {
                assertThat(parameter.getHelp()).as(parameter.getName()).isNotBlank();
            }
        }
        argumentsThatCannotRunGiveNoSnippet(jenkins);
    }

    private static void argumentsThatCannotRunGiveNoSnippet(JenkinsRule jenkins) throws Exception {
        for (String row : """
                PlanStep | all: true, stackLines: 'a' | leaves nothing to choose
                ScanStep | all: true, base: 'main' | leaves nothing to choose
                ScanStep | base: '--all' | is no branch, tag or commit
                PlanStep | stackLines: '../a' | ../a
                PlanStep | tags: 'a,,b' | A tag is empty
                PlanStep | stackLines: 'a', replaceLines: 'web' | is not the address
                PlanStep | targetLines: 'a.b' | An address belongs to a stack
                PlanStep | destroy: true | Name a stack
                PlanStep | tagExpression: 'tag.' | is not valid JMESPath
                StackorderStep | parallel: '0' | needs a whole number of 1 or more
                DriftStep | repo: 'infra' | is no repository name
                ApplyStep | run: 'the last one' | is not the id of a run
                DeployStep | file: '' | Give the deployment
                DeployStep | file: '/etc/shop.yaml' | Give the deployment
                CheckStep | stack: '', name: 'cost', status: 'pass' | Name a stack
                CheckStep | stack: 'a', name: 'plan', status: 'pass' | cannot name a check
                CheckStep | stack: 'a', name: 'cost', status: 'pass', detailsUrl: 'example.com' | must start with https://
                UnlockStep | stackLines: '' | Name a stack
                UnlockStep | stackLines: 'a', reason: ' ' | Give a reason
                """.lines().toList()) {
            String[] cells = row.split(" \\| ");
            String form =
                    "{'stapler-class': '" + PlanStep.class.getPackageName() + "." + cells[0] + "', " + cells[1] + "}";
            try (JenkinsRule.WebClient client = jenkins.createWebClient()) {
                WebRequest request =
                        new WebRequest(client.createCrumbedUrl("pipeline-syntax/generateSnippet"), HttpMethod.POST);
                request.setRequestParameters(List.of(new NameValuePair("json", form)));
                String answer = client.loadWebResponse(request).getContentAsString();
                assertThat(answer).as(row).contains("cannot run with these arguments", cells[2]);
                assertThat(answer.lines()).allMatch(line -> line.startsWith("// "));
            }
        }
    }
}
