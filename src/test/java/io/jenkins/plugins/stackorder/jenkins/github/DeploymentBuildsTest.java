package io.jenkins.plugins.stackorder.jenkins.github;

import static org.assertj.core.api.Assertions.assertThat;

import com.cloudbees.plugins.credentials.CredentialsScope;
import com.cloudbees.plugins.credentials.SystemCredentialsProvider;
import hudson.model.Result;
import hudson.util.Secret;
import io.jenkins.plugins.stackorder.jenkins.trust.RepositoryEntry;
import io.jenkins.plugins.stackorder.jenkins.trust.TrustConfiguration;
import io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.testing.DeploymentBuilder;
import io.jenkins.plugins.stackorder.testing.FetchedWorkspace;
import io.jenkins.plugins.stackorder.testing.Slow;
import java.util.List;
import java.util.Map;
import org.jenkinsci.plugins.plaincredentials.impl.StringCredentialsImpl;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.jvnet.hudson.test.junit.jupiter.WithJenkins;

@WithJenkins
@Slow
class DeploymentBuildsTest extends PullRequestTestBase {
    private static String layer(String kind, String name, String... spec) {
        return DeploymentBuilder.document(kind, name, List.of(spec));
    }

    @AfterEach
    void forgetTheRules() {
        TrustConfiguration.get().setRepositories(List.of());
    }

    @Test
    void aPullRequestPreviewsAndAppliesLayersOnAFetchedWorkspaceWithTheSecretsThatAreAllowed() throws Exception {
        for (String id : List.of("viewer", "owner")) {
            SystemCredentialsProvider.getInstance()
                    .getCredentials()
                    .add(new StringCredentialsImpl(
                            CredentialsScope.GLOBAL, id, null, Secret.fromString(id + "-words")));
        }
        connect();
        RepositoryEntry entry = new RepositoryEntry(scenario.repo.fullName(), fixture.project.getFullName());
        entry.setPlanSecrets("jenkins/viewer");
        TrustConfiguration.get().setRepositories(List.of(entry));

        FetchedWorkspace far = new FetchedWorkspace(scenario.file("far"), scenario.file("net.tfstate"));
        Map<String, String> files = far.deployment(
                scenario.file("log"),
                "environments: [" + far.layer("production", "main", "production.yaml") + ", east.yaml]",
                "configurations: [{name: tenant, source: {type: local, repository: /, reference: /, source_path: tenant.yaml}}]",
                "features: {premium: true}",
                "variables: [{key: tier, source: constant, value: gold}]",
                "secrets: [{key: API_KEY, source: bitwarden, value: no-stage-lists-it}]");
        files.put(
                "east.yaml",
                layer("environment", "east", "variables: [{key: region, value: east}, {key: size, value: small}]"));
        files.put(
                "tenant.yaml",
                layer("configuration", "tenant", "variables: [{key: size, value: large}, {key: tier, value: tin}]"));
        String says = " $viewer $owner >>'" + scenario.file("secrets") + "'\n";
        files.put("keys/plan.sh", "echo plan" + says);
        files.put("keys/apply.sh", "echo apply" + says);
        files.put(
                "keys-workspace.yaml",
                layer(
                        "workspace",
                        "keys",
                        "provisioners: [{name: keys, provisioner: script, source: {source_path: keys}}]"));
        files.put(
                "keys.yaml",
                layer(
                        "deployment",
                        "keys",
                        "workspace: keys-workspace.yaml",
                        "secrets: [{key: viewer, store: jenkins, value: viewer}, {key: owner, store: jenkins, value: owner}]",
                        "stages: [{name: keys, secrets: ['*']}]"));

        FakePull pull = planned("shop", files);
        fixture.expect(
                () -> PullRequestScenario.stickyComment(pull),
                DeploymentBuilder.FILE + ":net",
                DeploymentBuilder.FILE + ":app",
                "1 to add");
        assertThat(scenario.file("secrets")).hasContent("plan viewer-words known-after-apply.invalid");

        pull.approve(scenario.bob);
        apply(pull);
        assertThat(fixture.log("PR-1", 2, Result.SUCCESS)).doesNotContain("-words");
        assertThat(scenario.log()).containsExactly("large/east gold true");
        assertThat(scenario.file("secrets")).content().endsWith("apply viewer-words owner-words\n");
    }
}
