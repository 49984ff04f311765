package io.jenkins.plugins.stackorder.lookahead;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.TextNode;
import io.jenkins.plugins.stackorder.lang.hcl.Hcl;
import io.jenkins.plugins.stackorder.plan.PlannedResource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DataSourceOverrideTest {
    @ParameterizedTest
    @CsvSource({
        "aws_ssm_parameter, name, aws_ssm_parameter.p, true, true",
        "aws_ssm_parameter, name, aws_ssm_parameter.p, false, true",
        "aws_subnets, vpc_id, aws_subnet.p, false, true",
        "aws_subnet, vpc_id, aws_subnet.p, false, false",
        "aws_kms_key, key_id, aws_kms_alias.p, true, false"
    })
    void tellsWhichChangesAPlanSees(String type, String argument, String address, boolean exists, boolean seen) {
        PlannedResource resource = new PlannedResource(
                address,
                exists ? List.of("id") : List.of(),
                Set.of("name"),
                Map.of("name", new TextNode("n")),
                Set.of());
        DataSourceOverride override = new DataSourceOverride(
                "data." + type + ".d",
                Hcl.parse("main.tf", "data \"%s\" \"d\" { %s = \"n\" }".formatted(type, argument))
                        .body()
                        .blocks("data", 2),
                List.of(resource));

        assertThat(override.gives(resource)).isEqualTo(seen);
    }
}
