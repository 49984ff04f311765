package io.jenkins.plugins.stackorder.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.testing.DeploymentBuilder;
import io.jenkins.plugins.stackorder.testing.Kubernetes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;

/** The real Helm, and the example of pod agents, against one real API server. */
class DeployHelmTest extends DeployTestBase {
    private static final String OBJECTS = "/api/v1/namespaces/shop/";

    private static Kubernetes cluster;

    @BeforeAll
    static void start(@TempDir Path data) throws Exception {
        cluster = new Kubernetes(data);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    private void chart() {
        shop.file("web/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}\n")
                .file("web/values.yaml", "{colour: plain, legacy: true}\n")
                .file("web/own.yaml", "{size: small, resources: {cpu: own}}\n")
                .file("lab.yaml", "spec: {properties: {region: north}}\n")
                .workspace("providers: [{name: lab, file: lab.yaml}]")
                .environment("variables: [{key: size, value: large}]")
                .file("web/templates/all.yaml", """
                        apiVersion: v1
                        kind: ConfigMap
                        metadata: {name: settings}
                        data: {site: "{{ .Values.size }} {{ .Values.resources.cpu }} {{ .Values.strata.platform_providers.lab.region }}", colour: {{ quote .Values.colour }}, host: {{ quote .Values.host }}, token: {{ quote (default "none" .Values.token) }} }
                        ---
                        apiVersion: v1
                        kind: Secret
                        metadata: {name: login}
                        data: {password: {{ b64enc .Values.login.password }}, host: {{ b64enc .Values.host }} }
                        {{- if .Values.legacy }}
                        ---
                        apiVersion: v1
                        kind: ConfigMap
                        metadata: {name: legacy}
                        {{- end }}
                        """);
    }

    @Test
    void previewsInstallsUpgradesAndUninstallsARelease() throws Exception {
        chart();
        shop.script("db", "", "echo host=db.shop.example >\"$STACKORDER_OUTPUTS\"")
                .stage(
                        "web",
                        "helm, configuration: {values_files: [own.yaml], values: {login: {password: '${secret:password}'}, host: '${var:host}'}, wiat: 1}",
                        "secrets: [password, kubeconfig]")
                .environment(
                        "secrets: [{key: password, store: environment, value: PLANTED}, {key: kubeconfig, store: environment, value: CLUSTER},"
                                + " {key: token, store: constant, value: not-for-helm}]");
        commit();
        cli.with("PLANTED", "planted-words").with("CLUSTER", cluster.kubeconfig());
        cluster.awaitReady();

        Cli.Result preview = cli.run("deploy", "run", "-f", DeploymentBuilder.FILE, "--dry-run")
                .exits(ExitCode.OK);
        assertThat(preview.all())
                .contains(
                        "web: 3 to add",
                        "+ data.host = (known after apply)",
                        "+ data.password = (sensitive value)",
                        "configuration.wiat: This has no effect")
                .doesNotContain("planted-words", "cGxhbnRlZC13b3Jkcw");
        assertThat(cluster.get(OBJECTS + "configmaps/settings")).contains("NotFound");
        assertThat(statuses(cli.apply().exits(ExitCode.OK))).isEqualTo("db applied, web applied");
        assertThat(cluster.get(OBJECTS + "configmaps/settings"))
                .contains("db.shop.example", "\"none\"", "large own north");
        assertThat(cluster.get(OBJECTS + "secrets/login")).contains("cGxhbnRlZC13b3Jkcw==");
        assertThat(changes(deploy("run", "--stage", "web", "--dry-run").exits(ExitCode.OK), "web"))
                .isEmpty();

        shop.environment("overrides: {modules: [{module: web, configuration: {colour: green, legacy: false}}]}");
        commit();
        assertThat(cli.run("deploy", "run", "-f", DeploymentBuilder.FILE)
                        .exits(ExitCode.OK)
                        .out())
                .contains("1 to change, 1 to destroy", "~ data.colour = \"plain\" -> \"green\"", "- ConfigMap legacy");
        assertThat(cluster.get(OBJECTS + "configmaps")).contains("green").doesNotContain("legacy");

        repo.write("web/templates/bad.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: Not_A_Name}}\n");
        assertThat(error(deploy("run", "--stage", "web").exits(ExitCode.ERROR), "web"))
                .contains("helm upgrade failed", "Not_A_Name");
        assertThat(changes(deploy("run", "--stage", "web", "--dry-run").exits(ExitCode.OK), "web"))
                .isEqualTo("~ release");

        assertThat(changes(deploy("destroy").exits(ExitCode.OK), "web"))
                .contains("- ConfigMap settings, - Secret login");
        assertThat(cluster.get(OBJECTS + "configmaps/settings")).contains("NotFound");
        for (String secret : List.of("planted-words", "cGxhbnRlZC13b3Jkcw", Kubernetes.TOKEN)) {
            assertNotInStore(secret);
        }
    }

    @Test
    void theServerAcceptsTheExampleOfPodAgents() throws Exception {
        cluster.awaitReady();
        for (String manifest :
                Files.readString(Path.of("examples/kubernetes/namespaces.yaml")).split("(?m)^---$")) {
            create(yaml(manifest));
        }
        JsonNode clouds = yaml(Files.readString(Path.of("examples/kubernetes/clouds.yaml")));
        assertThat(clouds.findValues("kubernetes")).hasSize(2).allSatisfy(cloud -> {
            ObjectNode pod = yaml(cloud.at("/templates/0/yaml").asText());
            // The plugin adds these two.
            pod.withObjectProperty("metadata")
                    .put("name", "agent")
                    .put("namespace", cloud.path("namespace").asText());
            create(pod);
            assertThat(cloud.path("usageRestricted").asBoolean()).isTrue();
        });
    }

    private static ObjectNode yaml(String text) {
        return new ObjectMapper().valueToTree(new Yaml().load(text));
    }

    private static void create(JsonNode object) {
        String version = object.path("apiVersion").asText();
        String namespace = object.at("/metadata/namespace").asText();
        String path = (version.contains("/") ? "/apis/" : "/api/") + version
                + (namespace.isEmpty() ? "" : "/namespaces/" + namespace) + "/"
                + object.path("kind").asText().toLowerCase(Locale.ROOT) + "s";
        assertThat(cluster.create(path, object.toString())).contains("\"creationTimestamp\"");
    }
}
