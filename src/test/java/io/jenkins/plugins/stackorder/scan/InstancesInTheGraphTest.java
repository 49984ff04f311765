package io.jenkins.plugins.stackorder.scan;

import static io.jenkins.plugins.stackorder.scan.Monorepo.abbreviate;
import static io.jenkins.plugins.stackorder.scan.Monorepo.reads;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jenkins.plugins.stackorder.graph.ModuleNode;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InstancesInTheGraphTest {
    private static final String PARTIAL = "terraform {\n  backend \"s3\" {}\n}\n";

    private Monorepo repo;

    /** One directory for each component, one var file for each environment, and one backend file. */
    @BeforeEach
    void start(@TempDir Path root) throws IOException {
        repo = new Monorepo(root)
                .write("stackorder.yaml", """
                        stacks:
                          discover: ["infra/**"]
                          exclude: [infra/state-backend, infra/bootstrap]
                          instances: {from_var_files: "workspaces/*.tfvars.json"}
                        modules: {paths: ["infra/modules/**"]}
                        backend_config:
                          - infra/state.s3.tfbackend
                          - 'key={{ trimPrefix "infra/" .Path }}/{{ .Instance }}.tfstate'
                        env: {TF_VAR_environment: "{{ .Instance }}"}
                        environments: {"infra/": "infra-{{ .Instance }}"}
                        """)
                .write(
                        "infra/state.s3.tfbackend",
                        "bucket = \"state\"\nregion = \"eu-west-1\"\nencrypt = true\nuse_lockfile = true\n")
                .write("infra/modules/vpc/main.tf")
                .write("infra/state-backend/main.tf")
                .write("infra/bootstrap/backend.tf", Monorepo.backend("bootstrap"))
                .write("infra/dns/backend.tf", PARTIAL)
                .write("infra/dns/.stackorder.yaml", "instances: [shared]\n")
                .write(
                        "infra/kyc/.stackorder.yaml",
                        "depends_on: [infra/network]\ninstances:\n  staging: {}\n  production: {apply: {allowed_teams: [platform-prod]}}\n");
        for (String component : List.of("infra/network", "infra/kyc")) {
            repo.write(component + "/backend.tf", PARTIAL)
                    .write(component + "/workspaces/production.tfvars.json", "{}")
                    .write(component + "/workspaces/staging.tfvars.json", "{}");
        }
    }

    @Test
    void eachInstanceHasItsOwnStateAndEnvironment() throws IOException {
        assertThat(repo.graph().stacks())
                .extracting(stack -> stack.key() + " " + stack.stateId() + " "
                        + stack.settings().environment())
                .containsExactly(
                        "infra/dns:shared s3://state/dns/shared.tfstate infra-shared",
                        "infra/kyc:production s3://state/kyc/production.tfstate infra-production",
                        "infra/kyc:staging s3://state/kyc/staging.tfstate infra-staging",
                        "infra/network:production s3://state/network/production.tfstate infra-production",
                        "infra/network:staging s3://state/network/staging.tfstate infra-staging");
        assertThat(repo.graph().modules()).extracting(ModuleNode::key).containsExactly("acme/infra//infra/modules/vpc");
        assertThat(repo.checkout().validate(null)).isEmpty();
    }

    @Test
    void aVarFileAffectsOnlyItsInstance() throws IOException {
        assertThat(repo.affectedBy("infra/network/main.tf")).hasSize(4);
        assertThat(repo.affectedBy("infra/network/workspaces/staging.tfvars.json"))
                .containsExactly("infra/network:staging 0 [changed]", "infra/kyc:staging 1 [dependent]");
    }

    @Test
    void theBackendFileAffectsEveryStackThatReadsIt() throws IOException {
        assertThat(repo.affectedBy("infra/state.s3.tfbackend"))
                .hasSize(5)
                .allMatch(stack -> stack.contains("watch_path"));
    }

    @Test
    void aVarFileElsewhereIsWatchedHashedAndMissedWithAWarning() throws IOException {
        repo.write("infra/dns/.stackorder.yaml", "instances: [shared]\nvar_files: [../common.tfvars]\n");
        assertThat(repo.warnings())
                .singleElement()
                .asString()
                .contains("infra/dns/.stackorder.yaml:2", "var_files: ../common.tfvars does not exist.");
        assertThat(repo.affectedBy("infra/common.tfvars")).containsExactly("infra/dns:shared 0 [watch_path]");
        String before = repo.graph().treeHash();
        assertThat(repo.write("infra/common.tfvars", "a = 1").graph().treeHash())
                .isNotEqualTo(before);
    }

    @Test
    void dependsOnMeansTheSameInstanceOrTheOnlyOne() throws IOException {
        repo.write("infra/dns/.stackorder.yaml", "instances: [shared]\ndepends_on: [infra/network]\n")
                .write("infra/kyc/.stackorder.yaml", """
                        depends_on: [infra/network, infra/dns]
                        instances:
                          staging: {depends_on: ["infra/dns:{{ .Instance }}"]}
                          production: {depends_on: ["infra/network:staging"]}
                        """);
        assertThat(repo.edges())
                .containsExactly(
                        "infra/dns:shared => infra/network",
                        "infra/kyc:production => infra/dns:shared",
                        "infra/kyc:production => infra/network:production",
                        "infra/kyc:production => infra/network:staging",
                        "infra/kyc:staging => infra/dns:shared",
                        "infra/kyc:staging => infra/dns:staging",
                        "infra/kyc:staging => infra/network:staging");
        assertThat(repo.warnings())
                .satisfiesExactly(
                        text -> assertThat(text)
                                .contains(
                                        "\"infra/network\" names no stack. Name one of infra/network:production, infra/network:staging."),
                        text -> assertThat(text)
                                .contains("\"infra/dns:staging\" names no stack. Name one of infra/dns:shared."));
    }

    @Test
    void readsAreInferredAndIgnoredForEachInstance() throws IOException {
        repo.write(
                        "infra/kyc/main.tf",
                        "variable \"environment\" {}\n",
                        reads("n", "\"network/${var.environment}.tfstate\""))
                .write(
                        "infra/kyc/.stackorder.yaml",
                        "instances:\n  staging: {ignore_inferred: [infra/network]}\n  production: {}\n");
        assertThat(repo.edges()).containsExactly("infra/kyc:production -> infra/network:production");
    }

    @Test
    void aWorkspaceIsPartOfTheStateAndWithoutOneInstancesShareIt() throws IOException {
        repo.write("infra/network/.stackorder.yaml", "backend_config: [key=network.tfstate]\n");
        assertThat(repo.warnings())
                .singleElement()
                .asString()
                .contains(
                        "infra/network:production, infra/network:staging share the state object s3://state/network.tfstate");
        repo.write(
                "infra/network/.stackorder.yaml",
                "backend_config: [key=network.tfstate]\nworkspace: '{{ .Instance }}'\n");
        assertThat(repo.graph().stack("infra/network:production").stateId())
                .isEqualTo("s3://state/env:/production/network.tfstate");
    }

    @Test
    void theRootBackendConfigOverlaysAFullBlock() throws IOException {
        repo.write("infra/full/main.tf", Monorepo.backend("own"))
                .write("infra/full/.stackorder.yaml", "workspace: blue\n");
        assertThat(repo.graph().stack("infra/full:blue").stateId()).isEqualTo("s3://state/env:/blue/full/blue.tfstate");
    }

    @Test
    void aMissingBackendFileFailsTheScan() throws IOException {
        repo.write("infra/dns/.stackorder.yaml", "backend_config: [dns.tfbackend]\n");
        assertThatThrownBy(repo::graph)
                .hasMessageStartingWith("infra/dns/.stackorder.yaml:1")
                .hasMessageContaining("backend_config: dns.tfbackend does not exist.");
    }

    @Test
    void varFilesMayLieBehindALinkAndAnUnlistedOneWarns() throws IOException {
        repo.write("infra/app/main.tf", PARTIAL)
                .link("infra/app/workspaces", "../network/workspaces")
                .write("infra/kyc/workspaces/dev.tfvars.json", "{}");
        assertThat(repo.keys()).startsWith("infra/app:production", "infra/app:staging");
        assertThat(repo.affectedBy("infra/network/workspaces/staging.tfvars.json"))
                .contains("infra/app:staging 0 [watch_path]");
        assertThat(repo.warnings())
                .singleElement()
                .asString()
                .startsWith("infra/kyc/workspaces/dev.tfvars.json: This var file is not used");
    }

    @Test
    void aDirectoryWithInstancesMustBeNamedWithOne() {
        assertThatThrownBy(() -> named("./infra/network/"))
                .hasMessage(
                        "\"infra/network\" has instances. Name one of infra/network:production, infra/network:staging.");
        assertThatThrownBy(() -> named("infra/dns:x"))
                .hasMessage("There is no stack \"infra/dns:x\". Name one of infra/dns:shared.");
        assertThatThrownBy(() -> named("dns:shared"))
                .hasMessage("There is no stack \"dns:shared\". Did you mean \"infra/dns:shared\"?");
        assertThatThrownBy(() -> named(""))
                .isInstanceOf(DiagnosticException.class)
                .hasMessageContaining("names no directory");
    }

    @Test
    void aSuffixOnADirectoryWithoutInstancesSelectsAWorkspace() throws IOException {
        repo.write("infra/plain/main.tf", PARTIAL);
        ResolvedSelection resolved = named("infra/plain:try");
        assertThat(abbreviate(resolved.resolution())).containsExactly("infra/plain:try 0 [requested]");
        assertThat(resolved.scan().graph().stack("infra/plain:try").settings().workspace())
                .isEqualTo("try");
        assertThat(repo.keys()).doesNotContain("infra/plain:try");
    }

    @Test
    void aStackThatFallsBackToTheDefaultEnvironmentGivesNoWarning() throws IOException {
        repo.write("stackorder.yaml", "stacks: {discover: [infra/bootstrap, infra/dns]}\n");
        assertThat(Monorepo.warnings(named("infra/bootstrap").resolution())).isEmpty();
    }

    private ResolvedSelection named(String key) throws IOException {
        return repo.checkout().resolve(new Selection.Named(List.of(key)));
    }
}
