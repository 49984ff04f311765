package io.jenkins.plugins.stackorder.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ToolCommandTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            apply -var a=hunter2 -var=b=hunter2          | apply -var a=*** -var=b=***
            import random_password.db hunter2            | import random_password.db ***
            import module.m[0].random_string.key hunter2 | import module.m[0].random_string.key ***
            import aws_vpc.main vpc-1                    | import aws_vpc.main vpc-1
            """)
    void theAuditLogGetsNoSecret(String typed, String logged) {
        assertThat(ToolCommand.parse(List.of(typed.split(" "))).withoutValues()).isEqualTo(logged);
    }

    @Test
    void aMigrationThatWouldDoNothingIsRefused() {
        assertThatThrownBy(() -> ToolCommand.parse(List.of("init", "-migrate-state")))
                .hasMessageContaining("moved: [{stack: KEY}]");
    }
}
