package io.jenkins.plugins.stackorder.cli;

import static io.jenkins.plugins.stackorder.testing.Repo.from;
import static io.jenkins.plugins.stackorder.testing.Repo.output;
import static io.jenkins.plugins.stackorder.testing.Repo.reads;
import static io.jenkins.plugins.stackorder.testing.Repo.resource;
import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Uses the real {@code tls} provider, which {@code bin/test} installs. It is served zipped, as a registry serves it. */
class ProviderTest extends CliTestBase {
    private static final String KEY = """
            terraform {
              required_providers {
                tls = { source = "registry.terraform.io/hashicorp/tls" }
              }
            }
            resource "tls_private_key" "key" { algorithm = "ED25519" }
            """;

    @TempDir
    static Path mirror;

    @BeforeAll
    static void packProvider() throws IOException {
        String installed = System.getenv("STACKORDER_TEST_PROVIDERS");
        assertThat(installed)
                .as("STACKORDER_TEST_PROVIDERS, which bin/test sets")
                .isNotNull();
        Path program;
        try (Stream<Path> files = Files.walk(Path.of(installed))) {
            program = files.filter(file -> file.getFileName().toString().startsWith("terraform-provider-tls"))
                    .findFirst()
                    .orElseThrow();
        }
        String name =
                "terraform-provider-tls_" + program.getParent().getParent().getFileName() + "_"
                        + program.getParent().getFileName() + ".zip";
        Path directory = Files.createDirectories(mirror.resolve("packages/registry.terraform.io/hashicorp/tls"));
        Shell.run(
                program.getParent(),
                Shell.environment(mirror),
                List.of("git", "init", "-q", mirror.resolve("zip").toString()));
        // git keeps the executable bit in a zip, which Java's own classes cannot.
        List<String> git =
                List.of("git", "--git-dir=" + mirror.resolve("zip/.git"), "--work-tree=.", "-c", "core.compression=0");
        Function<List<String>, String> run = words -> Shell.run(
                program.getParent(),
                Shell.environment(mirror),
                Stream.concat(git.stream(), words.stream()).toList());
        run.apply(List.of("add", "."));
        run.apply(List.of("archive", "-0", "-o", directory.resolve(name).toString(), run.apply(List.of("write-tree"))));
        Files.createLink(
                Files.createDirectories(mirror.resolve("packages/registry.opentofu.org/hashicorp/tls"))
                        .resolve(name),
                directory.resolve(name));
        Files.writeString(
                mirror.resolve("settings.tfrc"),
                "provider_installation {\n  filesystem_mirror {\n    path = \"" + mirror.resolve("packages")
                        + "\"\n  }\n}\n");
    }

    private void openWithMirror(Tool tool) {
        open(tool);
        cli.with("TF_CLI_CONFIG_FILE", mirror.resolve("settings.tfrc").toString());
    }

    @ParameterizedTest
    @EnumSource(Tool.class)
    void eightStacksStartOnAColdCacheAndAFreshCheckoutDownloadsNothing(Tool tool) throws IOException {
        openWithMirror(tool);
        IntStream.range(0, 8).forEach(i -> repo.stack("s" + i, KEY));
        repo.commit();
        cli.with(
                "TF_PLUGIN_CACHE_DIR",
                Files.createDirectory(temp.resolve("cache")).toString());

        assertThat(cli.run("plan", "--all", "--parallel", "8", "-v").exits(0).err())
                .contains("Installing");
        assertThat(Folders.names(temp.resolve("cache/stackorder")))
                .singleElement()
                .asString()
                .matches("[0-9a-f]{64}");

        // No lock file is committed: the apply takes it from the plan.
        repo.git("clean", "-qfdx");
        String apply =
                cli.run("apply", "--yes", "--parallel", "8", "-v").exits(0).err();
        assertThat(apply).contains("Using previously-installed").doesNotContain("Installing");
    }

    @ParameterizedTest
    @EnumSource(Tool.class)
    void onlyPlanChecksACachedProviderAndADamagedOneIsInstalledAgain(Tool tool) throws IOException {
        openWithMirror(tool);
        repo.stack("a", KEY.replace("registry.terraform.io/", ""));
        Shell.run(
                repo.root().resolve("stacks/a"), cli.environment(), List.of(tool.toString(), "init", "-backend=false"));
        repo.commit().git("clean", "-qfdx");
        cli.planAll();
        repo.git("clean", "-qfdx");
        assertThat(cli.run("plan", "--all", "-v").exits(0).err())
                .doesNotContain("Installing", "previously-installed", "incomplete");
        assertThat(repo.git("status", "--porcelain")).isEmpty();

        Path cached;
        try (Stream<Path> files = Files.walk(temp.resolve(".cache/stackorder/providers"))) {
            cached = files.filter(Files::isRegularFile).findFirst().orElseThrow();
        }
        Files.writeString(cached, "damage", StandardOpenOption.APPEND);

        assertThat(cli.run("plan", "--all", "-v").exits(0).err()).contains("Installing");
        cli.apply().exits(0);
    }

    @Test
    void stacksShareOneCopyWhereTheCacheIsOnAnotherFileSystem() throws IOException {
        Path memory = Path.of("/dev/shm");
        Assumptions.assumeTrue(
                Files.isWritable(memory) && !Files.getFileStore(memory).equals(Files.getFileStore(temp)));
        openWithMirror(Tool.TERRAFORM);
        IntStream.range(0, 3).forEach(i -> repo.stack("s" + i, KEY));
        repo.commit();
        Path cache = Files.createTempDirectory(memory, "providers");
        try {
            cli.with("STACKORDER_PROVIDER_CACHE", cache.toString()).planAll();
            assertThat(copiesOfTheProvider()).isEqualTo(1);

            repo.git("clean", "-qffdx");
            assertThat(cli.run("apply", "--yes", "-v").exits(0).err()).doesNotContain("Installing");
            assertThat(copiesOfTheProvider()).isEqualTo(1);
        } finally {
            Folders.delete(cache);
        }
    }

    private int copiesOfTheProvider() throws IOException {
        Set<Object> copies = new HashSet<>();
        try (Stream<Path> files = Files.walk(repo.root())) {
            for (Path file : files.filter(path -> path.getFileName().toString().startsWith("terraform-provider-tls"))
                    .toList()) {
                copies.add(Files.getAttribute(file, "unix:ino"));
            }
        }
        return copies.size();
    }

    @Test
    void anAuthoredStackRunsWithTheProviderBlocksOfItsManagedConfig() {
        openWithMirror(Tool.TOFU);
        repo.write("stacksmith-config.yaml", """
                        backend: {data: {type: local, path: states}}
                        provider_mappings:
                          tls:
                            source: {source: registry, data: {address: registry.terraform.io/hashicorp/tls, version: ">= 1"}}
                            instances:
                              default: {config: {data: {proxy: {from_env: false}}}}
                              far:
                                alias: remote
                                config: {inline: "def config(**c): return {'proxy': {'url': c['inputs']['proxy']}}"}
                        module_mappings:
                          near: {source: {source: local, data: {path: modules/key}}}
                          far: {source: {source: local, data: {path: modules/key}}, providers: {tls: tls.far}}
                        """)
                .write("modules/key/main.tf", KEY)
                .write("stacks/app/stack.yaml", "name: app\ncomponents: {a: {type: near}, b: {type: far}}")
                .commit();

        assertThat(cli.with("STACKSMITH_VAR_PROXY", "ftp://127.0.0.1:1")
                        .json("plan", "--all")
                        .exits(1)
                        .error("app"))
                .contains("ftp");
        cli.with("STACKSMITH_VAR_PROXY", "http://127.0.0.1:1").deployAll();

        assertThat(repo.read("states/stacks/app/terraform.tfstate"))
                .contains("tls\\\"]\"", "tls\\\"].remote\"", "BEGIN OPENSSH PRIVATE KEY");
        cli.run("drift", "--stack", "stacks/app").exits(0);
    }

    @Test
    void aNewDownloadNeverWritesIntoTheCache() throws IOException {
        openWithMirror(Tool.TERRAFORM);
        repo.stack("a", KEY).commit();
        cli.planAll();
        Path cached;
        try (Stream<Path> files = Files.walk(temp.resolve(".cache/stackorder/providers"))) {
            cached = files.filter(Files::isRegularFile).findFirst().orElseThrow();
        }
        Object written = Files.getLastModifiedTime(cached);

        assertThat(cli.run("plan", "--all", "-v").exits(0).err()).contains("Installing");
        assertThat(Files.getLastModifiedTime(cached)).isEqualTo(written);
    }

    @ParameterizedTest
    @EnumSource(Tool.class)
    void anUnknownProviderSettingDefersAndAKnownOneDoesNot(Tool tool) {
        openWithMirror(tool);
        String provider =
                "locals {\n  a = data.terraform_remote_state.a.outputs\n}\nvariable \"user\" {\n  default = \"u\"\n  ephemeral = true\n}\n"
                        + "provider \"tls\" {\n  proxy {\n    url = \"http://127.0.0.1:1/${local.a.%s}\"\n    username = var.user\n  }\n}\n";
        repo.stack("a", resource("r", "1"), output("id", "terraform_data.r.id"), output("name", "\"known\""))
                .stack("b", KEY, reads("a"), provider.formatted("id"))
                .stack("c", KEY, reads("a"), provider.formatted("name"), resource("r", from("a", "id")))
                .commit();

        Cli.Result plan = cli.planAll();

        assertThat(plan.statuses()).isEqualTo("a planned, b deferred, c planned");
        assertThat(plan.stack("b").path("note").asText())
                .startsWith("The settings of the provider \"tls\" need a value");
    }
}
