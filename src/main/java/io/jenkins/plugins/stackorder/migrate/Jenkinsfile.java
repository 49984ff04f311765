package io.jenkins.plugins.stackorder.migrate;

import io.jenkins.plugins.stackorder.scan.git.Repository;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;

/** The Jenkinsfile that fits the host of a repository. */
final class Jenkinsfile {
    static final String NAME = "Jenkinsfile";

    private static final Pattern GITHUB = Pattern.compile("github|\\.ghe\\.com$");
    private static final Pattern OTHER_HOST = Pattern.compile(
            "gitlab|bitbucket|gitea|forgejo|codeberg|gerrit|codecommit|dev\\.azure\\.com$|visualstudio\\.com$|sr\\.ht$");

    private static final String FOR_PULL_REQUESTS = """
            // For a multibranch project with a GitHub source. Lint goes between the two lines.
            node {
                checkout scm
                stackorder()
            }
            """;

    private static final String FOR_ANY_JOB = """
            node {
                def run
                stage('Plan') {
                    checkout scm
                    // To choose the stacks yourself: stackorderPlan(base: 'origin/main'), or stackorderPlan(all: true).
                    run = stackorderPlan()
                }
                if (run.has_changes) {
                    stage('Apply') {
                        input 'Apply?'
                        stackorderApply()
                    }
                }
            }
            """;

    private Jenkinsfile() {}

    /** A GitHub Enterprise Server can have any name, so a host is taken for one unless its name says otherwise. */
    static String textFor(Path root, InitNotes notes) {
        Optional<String> host = originHost(root);
        if (host.filter(GITHUB.asPredicate()).isPresent()) {
            return FOR_PULL_REQUESTS;
        }
        if (host.isEmpty() || OTHER_HOST.matcher(host.get()).find()) {
            return FOR_ANY_JOB;
        }
        if (!Files.exists(root.resolve(NAME), LinkOption.NOFOLLOW_LINKS)) {
            notes.add(
                    Location.of(NAME),
                    host.get()
                            + " is taken to be GitHub Enterprise. If it is not, this Jenkinsfile only plans: use stackorderPlan, input and stackorderApply in place of stackorder().");
        }
        return FOR_PULL_REQUESTS;
    }

    private static Optional<String> originHost(Path root) {
        Optional<Repository> git = Repository.of(root);
        try {
            return git.isPresent() ? git.get().originHost() : Optional.empty();
        } catch (IOException | DiagnosticException e) {
            return Optional.empty();
        }
    }
}
