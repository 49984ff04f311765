package io.jenkins.plugins.stackorder.jenkins;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.testing.Repo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.jvnet.hudson.test.WarExploder;

/** The packaged plugin, in a Jenkins that has no test harness and no plugin but those that it requires. */
class InstallIT {
    private static final Path PLUGIN = Path.of("target/stackorder.hpi");
    private static final Path OTHERS = Path.of("target/test-classes/test-dependencies");

    @Test
    void appliesTheExample(@TempDir Path directory) throws Exception {
        Path home = directory.resolve("home");
        install(PLUGIN, Files.createDirectories(home.resolve("plugins")));
        Repo example = new Repo(directory.resolve("example"), Tool.TERRAFORM)
                .copy(Path.of("examples/monorepo"))
                .commit();
        Files.writeString(home.resolve("init.groovy"), """
                import org.jenkinsci.plugins.workflow.cps.CpsFlowDefinition
                import org.jenkinsci.plugins.workflow.job.WorkflowJob
                def jenkins = jenkins.model.Jenkins.get()
                Thread.start {
                  try {
                    println "Failed plugins: ${jenkins.pluginManager.failedPlugins*.name}"
                    def job = jenkins.createProject(WorkflowJob, 'example')
                    job.definition = new CpsFlowDefinition('''node {
                      sh 'git clone -q "$EXAMPLE" .'
                      stackorderPlan all: true
                      stackorderApply()
                    }''', true)
                    println job.scheduleBuild2(0).get().log
                  } finally {
                    System.exit(0)
                  }
                }
                """);
        Path log = directory.resolve("jenkins.log");
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx512m",
                        "-Djenkins.install.runSetupWizard=false",
                        "-jar",
                        WarExploder.findJenkinsWar().toString(),
                        "--httpListenAddress=127.0.0.1",
                        "--httpPort=0")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().put("JENKINS_HOME", home.toString());
        builder.environment().put("EXAMPLE", example.root().toString());

        Process jenkins = builder.start();
        try {
            jenkins.waitFor(5, TimeUnit.MINUTES);
        } finally {
            jenkins.destroyForcibly().waitFor();
        }

        assertThat(Files.readString(log))
                .contains("Failed plugins: []", "Finished: SUCCESS")
                .containsPattern("stacks/app +applied")
                .doesNotContain("SEVERE", "NoClassDefFoundError");
        assertThat(Stream.of("github-branch-source", "aws-java-sdk2-core", "cloudbees-folder"))
                .allSatisfy(optional ->
                        assertThat(home.resolve("plugins/" + optional + ".jpi")).doesNotExist());
    }

    @Test
    void bundlesNoLibraryThatAnotherPluginHas() throws IOException {
        List<String> theirs = new ArrayList<>();
        try (Stream<Path> plugins = Files.list(OTHERS)) {
            for (Path plugin :
                    plugins.filter(file -> file.toString().endsWith(".hpi")).toList()) {
                theirs.addAll(libraries(plugin));
            }
        }
        assertThat(theirs).contains("jackson-databind", "snakeyaml");
        assertThat(libraries(PLUGIN)).contains("stackorder").doesNotContainAnyElementsOf(theirs);
    }

    private static List<String> libraries(Path plugin) throws IOException {
        try (JarFile archive = new JarFile(plugin.toFile())) {
            return archive.stream()
                    .map(ZipEntry::getName)
                    .filter(name -> name.startsWith("WEB-INF/lib/") && name.endsWith(".jar"))
                    .map(name -> name.replaceAll(".*/|(-\\d.*)?\\.jar", ""))
                    .toList();
        }
    }

    private static void install(Path plugin, Path plugins) throws IOException {
        Path copy = plugins.resolve(plugin.getFileName().toString().replace(".hpi", ".jpi"));
        if (Files.exists(copy)) {
            return;
        }
        Files.copy(plugin, copy);
        try (JarFile archive = new JarFile(plugin.toFile())) {
            String declared = archive.getManifest().getMainAttributes().getValue("Plugin-Dependencies");
            for (String dependency : Objects.toString(declared, "").split(",")) {
                if (!dependency.isEmpty() && !dependency.endsWith("optional")) {
                    install(OTHERS.resolve(dependency.split(":")[0] + ".hpi"), plugins);
                }
            }
        }
    }
}
