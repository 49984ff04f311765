package io.jenkins.plugins.stackorder.engine.review;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class TouchedBlocksTest {
    private static final String CODE = """
            provider "p" { region = "one" }
            variable "size" { default = "small" }
            variable "given" {}
            locals {
              name  = "x-${var.size}"
              other = 1
            }
            resource "r" "direct" { name = local.name }
            resource "r" "indirect" { depends_on = [r.direct] }
            resource "r" "apart" { n = local.other }
            resource "r" "given" { n = var.given }
            resource "r" "file" { n = filemd5("app.zip") }
            resource "r" "data" { n = data.d.x.id }
            resource "r" "ignoring" {
              lifecycle { ignore_changes = [n] }
            }
            module "local" {
              source = "../m"
            }
            module "remote" { source = "acme/m/aws" }
            """;

    private static TouchedBlocks after(String from, String to, boolean modulesTouched) {
        return new TouchedBlocks(
                Map.of("a.tf", CODE), Map.of("b.tf", CODE.replace(from, to)), Set.of("given"), modulesTouched);
    }

    @Test
    void aChangeReachesAllThatRefersToItAndWhateverTakesInputFromOutside() {
        TouchedBlocks blocks = after("small", "large", false);

        assertThat(List.of("r.direct", "r.indirect[\"a.b\"]", "r.given", "r.file", "r.data", "module.remote[0].r.x"))
                .allMatch(blocks::mayAffect);
        assertThat(List.of("r.apart", "r.removed_before", "module.local.r.x")).noneMatch(blocks::mayAffect);
        assertThat(after("small", "large", true).mayAffect("module.local.r.x")).isTrue();
    }

    @Test
    void aProviderOrCodeThatCannotBeReadReachesEverything() {
        assertThat(after("one", "two", false).mayAffect("r.apart")).isTrue();
        assertThat(after("\"given\" {}", "\"given\" {", false).mayAffect("r.apart"))
                .isTrue();
    }

    @Test
    void driftIsTheChangesDoingWhereItWasIgnoredBefore() {
        assertThat(after("[n]", "[]", false).mayEndIgnoring("r.ignoring")).isTrue();
        assertThat(after("small", "large", false).mayEndIgnoring("r.ignoring")).isFalse();
    }
}
