package io.jenkins.plugins.stackorder.jenkins;

import static org.assertj.core.api.Assertions.assertThat;

import hudson.FilePath;
import hudson.model.Result;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.testing.Slow;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.jvnet.hudson.test.junit.jupiter.JenkinsSessionExtension;

@Slow
class BackupTest {
    private static final List<String> SECRETS = List.of("secrets/master.key", "secrets/hudson.util.Secret");
    private static final String APPLY = "node { code(); stackorderApply() }";

    @RegisterExtension
    final JenkinsSessionExtension sessions = new JenkinsSessionExtension();

    @Test
    void aPlanIsAppliedOnANewControllerOnceTheStoreAndItsTwoSecretsAreRestored(@TempDir Path directory)
            throws Throwable {
        JenkinsMonorepo monorepo = new JenkinsMonorepo(directory, Tool.TERRAFORM);
        monorepo.stack("vpc", monorepo.orderLoggingResource("vpc")).repo().commit();
        sessions.then(jenkins -> monorepo.build(jenkins, Result.SUCCESS, "node { code(); stackorderPlan all: true }"));
        FilePath home = new FilePath(sessions.getHome());
        FilePath backup = new FilePath(monorepo.file("backup").toFile());
        home.copyRecursiveTo("stackorder/**," + String.join(",", SECRETS), backup);
        home.deleteContents();

        backup.copyRecursiveTo("stackorder/**", home);
        sessions.then(jenkins -> assertThat(monorepo.build(jenkins, Result.FAILURE, APPLY))
                .contains("This controller cannot decrypt the store's key. Restore secrets/master.key"));
        assertThat(monorepo.read("order")).isEmpty();

        home.child("secrets").deleteRecursive();
        backup.copyRecursiveTo(String.join(",", SECRETS), home);
        sessions.then(jenkins -> monorepo.build(jenkins, Result.SUCCESS, APPLY));
        assertThat(monorepo.read("order")).isEqualTo("vpc\n");
    }
}
