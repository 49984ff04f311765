package io.jenkins.plugins.stackorder.lookahead;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.LookUp;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.plan.PlannedResource;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LookAheadMissingTest {
    @Test
    void aLookUpInARemoteModuleIsMissingFromTheTree(@TempDir Path root) throws IOException {
        Files.writeString(root.resolve("main.tf"), """
                data "aws_ssm_parameter" "p" { name = "/own" }
                module "m" { source = "acme/app/aws" }
                """);
        LookAhead ahead = new LookAhead(
                List.of(),
                List.of(),
                Set.of(),
                List.of(),
                List.of(
                        learnt("data.aws_ssm_parameter.p", "aws_ssm_parameter.own"),
                        learnt("module.m.data.aws_ssm_parameter.p", "aws_ssm_parameter.remote")));
        StackSettings stack = new StackSettings(
                ".", "", "", "", Tool.TERRAFORM, "", PlanOutput.FULL, List.of(), List.of(), Map.of(), List.of(), null);
        Job job = new Job(
                "",
                Phase.PLAN,
                stack,
                "",
                "",
                List.of(),
                null,
                StackKindData.PLAIN,
                Map.of(),
                List.of(),
                false,
                "",
                null,
                null);

        assertThat(ahead.missingFromTree(root, job)).isEqualTo(Map.of("db", Set.of("aws_ssm_parameter.remote")));
    }

    private static PlannedLookUp learnt(String address, String resource) {
        return new PlannedLookUp(
                new LookUp("db", Location.of("main.tf"), "", address, List.of(resource), "", LookUp.Source.PLAN),
                List.of(new PlannedResource(resource, List.of("id"), Set.of("value"), Map.of(), Set.of())));
    }
}
