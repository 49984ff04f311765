package io.jenkins.plugins.stackorder.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RepoNamesTest {
    @Test
    void aRenamedRepositoryKeepsItsKeyAndANewOneOfItsOldNameGetsAnother(@TempDir Path home) throws IOException {
        RepoNames names = Store.withKeyFile(home).names();
        assertThat(names.key("acme/infra")).isEqualTo("acme/infra");
        names.identify("server", 7, "acme/infra");
        names.identify("server", 7, "other/platform");
        assertThat(names.key("Other/Platform")).isEqualTo("acme/infra");
        assertThat(names.names("acme/infra")).containsExactly("acme/infra", "other/platform");

        names.identify("server", 8, "acme/infra");
        assertThat(names.key("acme/infra")).isEqualTo("acme/infra-8");
        assertThat(names.names("acme/infra-8")).containsExactly("acme/infra");
        assertThat(names.key("other/platform")).isEqualTo("acme/infra");
    }
}
