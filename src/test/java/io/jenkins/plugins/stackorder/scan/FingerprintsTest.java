package io.jenkins.plugins.stackorder.scan;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.Fingerprint;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.testing.Repo;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Fingerprints, and the comparison with the default branch, follow the same files as a diff does. */
class FingerprintsTest {
    private static final List<String> KEYS = List.of("stacks/a", "stacks/a/inner", "stacks/b");
    private static final String BACKENDS = "stacks:\n  backends: [local]\n";

    @TempDir
    private Path temp;

    private Repo repo;

    @BeforeEach
    void create() {
        repo = new Repo(temp.resolve("repo"), Tool.TERRAFORM)
                .stack("a", "module \"m\" { source = \"../../modules/m\" }\n")
                .stack("a/inner")
                .stack("b", "locals { text = file(\"../../shared/text\") }\n")
                .write("stacks/b/.stackorder.yaml", "watch: [\"../../data/*.json\"]\ntool: terraform\n")
                .write("modules/m/main.tf", "")
                .write("shared/text", "")
                .commit();
    }

    private static Map<String, Fingerprint> fingerprints(Path root) throws IOException {
        Scan scan = Checkout.open(root, "acme/infra").scan();
        Fingerprints fingerprints = Fingerprints.committed(root, scan).withUncommitted(root);
        Map<String, Fingerprint> found = new TreeMap<>();
        for (Stack stack : scan.graph().stacks()) {
            found.put(stack.key(), fingerprints.of(stack));
        }
        return found;
    }

    private static MissingChanges missing(Path root) throws IOException {
        return MissingChanges.among(KEYS, Checkout.open(root, "acme/infra"), Map.of());
    }

    private void assertConcerns(String path, String text, String... keys) throws IOException {
        Map<String, Fingerprint> before = fingerprints(repo.root());
        repo.write(path, text).commit();
        Map<String, Fingerprint> after = fingerprints(repo.root());
        assertThat(KEYS)
                .as(path)
                .filteredOn(key -> !before.get(key).matches(after.get(key)))
                .containsExactly(keys);

        repo.git("checkout", "-q", "HEAD~1");
        assertThat(missing(repo.root()).stacks()).as(path).containsExactly(keys);
        repo.git("checkout", "-q", "main");
    }

    @Test
    void aFileCountsForTheStacksThatItWouldAffect() throws IOException {
        assertConcerns("stacks/a/script.sh", "true", "stacks/a");
        assertConcerns("stacks/a/inner/more.tf", "", "stacks/a/inner");
        assertConcerns("modules/m/main.tf", "locals {}", "stacks/a");
        assertConcerns("shared/text", "new", "stacks/b");
        assertConcerns("data/one.json", "{}", "stacks/b");
        assertConcerns("data/one.txt", "");
        assertConcerns("stacks/a/README.md", "");
        assertConcerns("stackorder.yaml", BACKENDS + "apply: {max_parallel: 2}\n");
        assertConcerns("stackorder.yaml", BACKENDS + "tool: tofu\n", "stacks/a", "stacks/a/inner");
    }

    @Test
    void aWorkspaceThatIsOnlyNamedLacksWhatItsDirectoryLacks() throws IOException {
        repo.write("stacks/a/more.tf", "").commit().git("checkout", "-q", "HEAD~1");

        assertThat(MissingChanges.among(
                                List.of("stacks/a:trial", "stacks/b:trial"), Checkout.open(repo.root(), null), Map.of())
                        .stacks())
                .containsExactly("stacks/a:trial");
    }

    @Test
    void theSameContentHasTheSameFingerprintInAnyCloneCommittedOrNot() throws IOException {
        repo.write("stacks/a/new file.tf", "locals {}").git("rm", "-q", "shared/text");
        Map<String, Fingerprint> uncommitted = fingerprints(repo.root());
        repo.commit().git("clone", "-q", ".", temp.resolve("clone").toString());

        assertThat(fingerprints(temp.resolve("clone"))).isEqualTo(uncommitted);
    }

    @Test
    void aBranchThatHasTheSameEditLacksNothingAndAShallowCloneCannotTell() throws IOException {
        repo.write("shared/text", "new").commit().git("checkout", "-qb", "topic", "HEAD~1");
        repo.write("shared/text", "new").write("stacks/a/more.tf", "").commit();
        assertThat(missing(repo.root()).stacks()).isEmpty();

        Path clone = temp.resolve("clone");
        repo.git("checkout", "-q", "main");
        repo.git(
                "clone",
                "-q",
                "--depth=1",
                "--no-single-branch",
                "-b",
                "topic",
                "file://" + repo.root(),
                clone.toString());
        assertThat(missing(clone).explain())
                .contains("origin/main has changes to stacks/a that", "git fetch --unshallow");

        repo.git("-C", clone.toString(), "fetch", "-q", "--unshallow");
        assertThat(missing(clone).stacks()).isEmpty();
    }
}
