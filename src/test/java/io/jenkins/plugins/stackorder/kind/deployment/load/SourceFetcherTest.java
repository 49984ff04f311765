package io.jenkins.plugins.stackorder.kind.deployment.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.kind.deployment.SourcePath;
import io.jenkins.plugins.stackorder.scan.fetch.RemoteSource;
import io.jenkins.plugins.stackorder.scan.fetch.SourceCache;
import io.jenkins.plugins.stackorder.scan.tree.DirectoryTree;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.testing.Repo;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SourceFetcherTest {
    /** The commands of Docker's client that are used, on a directory that stands for an image. */
    private static final String DOCKER = """
            #!/bin/sh
            echo "$*" >> "$HOME/docker.log"
            case $1 in
              pull) exit 1 ;;
              create) [ "$2" = registry.test/kit:2 ] || { echo "Unable to find image '$2' locally" >&2; exit 1; }; echo c0ffee ;;
              cp) cp -RL "$HOME/image${3#c0ffee:}" "$4" ;;
              inspect) echo sha256:abc ;;
            esac
            """;

    @TempDir
    private Path temp;

    private Repo repo;
    private Map<String, String> environment;

    @BeforeEach
    void open() {
        repo = new Repo(temp.resolve("repo"), Tool.TERRAFORM);
        environment = Shell.environment(temp);
    }

    private SourceFetcher fetcher() {
        return new SourceFetcher(repo.root(), temp.resolve("cache"), environment);
    }

    private LoadedDeployment load(String source) {
        repo.write("d.yaml", "meta: {name: shop}\nspec:\n  workspace: {name: w, source: {" + source + "}}\n");
        return Deployments.load(new Tree(new DirectoryTree(repo.root())), "d.yaml", fetcher());
    }

    private static String version(LoadedDeployment loaded) {
        assertThat(loaded.unknown()).isEmpty();
        return loaded.require().declaredValues().custom().get("v").value().asText();
    }

    @Test
    void aSubmoduleIsMissingAndNotEmpty() throws IOException {
        Repo kit = new Repo(temp.resolve("kit"), Tool.TERRAFORM)
                .write(".gitmodules", "")
                .commit();
        Files.createDirectories(kit.root().resolve("modules/vpc"));
        kit.git("update-index", "--add", "--cacheinfo", "160000," + kit.git("rev-parse", "HEAD") + ",modules/vpc");
        kit.commit();

        Path modules = new SourceCache(repo.root(), temp.resolve("cache"), environment)
                .inRepository(new RemoteSource(kit.root().toUri().toString(), ""), "modules");

        assertThat(modules).isEmptyDirectory();
    }

    @Test
    void fetchesABranchATagOrACommit() throws IOException {
        Repo kit = new Repo(temp.resolve("kit"), Tool.TERRAFORM)
                .write("w/ws.yaml", "spec: {custom: {v: 1}}")
                .commit();
        kit.git("tag", "-a", "-m", "One", "v1");
        String first = kit.git("rev-parse", "HEAD");
        Files.createSymbolicLink(kit.root().resolve("out.yaml"), repo.root().resolve("d.yaml"));
        kit.write("w/ws.yaml", "spec: {custom: {v: 2}}").commit();
        String address = kit.root().toUri().toString();
        String source = "type: gitops, repository: '" + address + "', reference: '%s', source_path: %s";

        assertThat(Stream.of("", "main", "v1", first.substring(0, 9))
                        .map(ref -> version(load(source.formatted(ref, "w/ws.yaml")))))
                .containsExactly("2", "2", "1", "1");
        kit.write("w/ws.yaml", "spec:\n  costum: {}").commit();
        assertThatThrownBy(load(source.formatted("main", "w/ws.yaml"))::require)
                .hasMessageStartingWith(address + "@main//w/ws.yaml:2:3: ");
        assertThatThrownBy(load(source.formatted("v9", "w/ws.yaml"))::require)
                .hasMessageStartingWith("d.yaml:3:")
                .hasMessageContaining("v9 cannot be fetched");
        assertThatThrownBy(load(source.formatted("v1", "none.yaml"))::require)
                .hasMessageContaining("none.yaml is no file");
        assertThatThrownBy(load(source.formatted("main", "out.yaml"))::require)
                .hasMessageContaining("leads out of the repository");

        Folders.delete(kit.root());
        SourceFetcher offline = fetcher();
        assertThat(offline.locate(new SourcePath(new SourcePath.Origin(SourcePath.Type.GITOPS, address, first), "w")))
                .isDirectoryContaining("glob:**/ws.yaml");
        assertThat(offline.revisions()).containsExactly(entry(address + "@" + first, first));
        assertThat(Folders.names(temp.resolve("cache"))).hasSize(3);
    }

    @Test
    void takesWhatAScriptPrints() {
        environment.put("KIT_TOKEN", "s3cr3t-of-the-kit");
        repo.write("v", "7")
                .write("bin/make.sh", "echo \"spec: {custom: {v: $(cat v)-$STACKORDER_REFERENCE}}\"; echo noise >&2");
        assertThat(version(load("type: script, repository: /, reference: blue, source_path: bin/make.sh")))
                .isEqualTo("7-blue");

        repo.write("bin/make", "#!/usr/bin/env sh\necho \"no luck with $KIT_TOKEN\" >&2; exit 4");
        assertThatThrownBy(load("type: script, source_path: bin/make")::require)
                .hasMessageEndingWith("bin/make failed with exit code 4. no luck with ***");
        repo.write("bin/make.sh", "yes");
        assertThatThrownBy(load("type: script, source_path: bin/make.sh")::require)
                .hasMessageContaining("more than 16 MiB");
    }

    @Test
    void copiesFromAnImageWithoutStartingIt() {
        repo.executable("../bin/docker", DOCKER).write("../image/kit/ws.yaml", "spec: {custom: {v: 3}}");
        environment.put("PATH", temp.resolve("bin") + ":" + environment.get("PATH"));
        String source = "type: image, repository: registry.test/kit, reference: %s, source_path: %s";

        assertThat(version(load(source.formatted("2", "/kit/ws.yaml")))).isEqualTo("3");
        assertThatThrownBy(load(source.formatted("2", "none.yaml"))::require).hasMessageContaining("docker cp failed");
        assertThatThrownBy(load(source.formatted("'sha256:0'", "a"))::require)
                .hasMessageContaining("Unable to find image 'registry.test/kit@sha256:0'");
        assertThat(repo.read("../docker.log").lines().map(line -> line.split(" ")[0]))
                .containsExactly(
                        "pull", "create", "cp", "inspect", "rm", "pull", "create", "cp", "rm", "pull", "create");
    }
}
