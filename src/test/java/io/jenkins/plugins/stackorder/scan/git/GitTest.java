package io.jenkins.plugins.stackorder.scan.git;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GitTest {
    private static final Duration AMPLE = Duration.ofMinutes(5);

    @TempDir
    private Path root;

    private Git git(String script, Duration time) throws IOException {
        Path program = Files.writeString(root.resolve("git"), "#!/bin/sh\n" + script + "\n");
        assertThat(program.toFile().setExecutable(true)).isTrue();
        return new Git(program.toString(), root, time, 1 << 20);
    }

    @Test
    void aCommandThatHangsIsEndedWithItsChildren() throws IOException {
        Git git = git("sleep 600 & echo started; wait", Duration.ofSeconds(1));

        assertThatThrownBy(() -> git.require("ls-remote"))
                .hasMessageStartingWith("git ls-remote did not end within 1 s");
    }

    @Test
    void aFileThatNeverComesFailsTheTree() throws IOException {
        Git git = git(
                "[ $1 = ls-tree ] && exec printf '100644 blob abc\\ta.tf\\0'; exec sleep 600", Duration.ofSeconds(2));
        CommitTree tree = new CommitTree(git, "HEAD");

        assertThatThrownBy(() -> tree.read("a.tf", 10)).hasMessageStartingWith("git cat-file did not end within 2 s");
        assertThatThrownBy(tree::close).isInstanceOf(IOException.class);
    }

    @Test
    void aCommitWithABillionFilesIsRefused() throws IOException {
        Git real = new Git("git", root, AMPLE, 1 << 20);
        real.require("init", "-q");
        String tree = git("""
                entry="100644 blob $(git hash-object -w /dev/null)"
                for level in 1 2 3 4 5 6 7 8 9; do
                  entry="040000 tree $(for name in 0 1 2 3 4 5 6 7 8 9; do printf '%s\\t%s\\n' "$entry" $name; done | git mktree)"
                done
                echo "${entry##* }\"""", AMPLE).require("make");

        assertThatThrownBy(() -> new CommitTree(real, tree))
                .hasMessageStartingWith("git ls-tree printed more than 1 MiB");
    }

    @Test
    void aFailureIsToldByItsLastWords() throws IOException {
        Git git = git("yes remote: counting | head -n 100000 >&2; echo fatal: no >&2; exit 128", AMPLE);

        assertThat(git.run("fetch").error()).endsWith("fatal: no").hasSizeLessThan(20_000);
    }
}
