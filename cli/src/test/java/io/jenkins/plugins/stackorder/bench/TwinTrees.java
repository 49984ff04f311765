package io.jenkins.plugins.stackorder.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * One seeded graph, written twice: as stacks that read each other's state, and as Terragrunt units.
 *
 * @param edges each as {@code reader -> producer}
 */
record TwinTrees(Path stacks, Path units, Set<String> edges) {
    private static final int TEAM = 50;
    private static final int MODULES = 20;

    private static final int LAYERS = 5;

    enum Shape {
        /** Each team has a root. Every other stack reads it, and up to two more of the team's. */
        TEAMS,
        /** Every stack reads two of the layer before its own. */
        LAYERS;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private static SortedSet<Integer> teamReads(int stack, Random random) {
        int root = stack - stack % TEAM;
        SortedSet<Integer> reads = new TreeSet<>();
        if (stack > root) {
            reads.add(root);
            random.ints(random.nextInt(3), root, stack).forEach(reads::add);
        } else if (stack > 0) {
            reads.add(0);
        }
        return reads;
    }

    private static SortedSet<Integer> layerReads(int stack, int width, Random random) {
        int first = stack - stack % width;
        SortedSet<Integer> reads = new TreeSet<>();
        if (first > 0) {
            random.ints(first - width, first).distinct().limit(2).forEach(reads::add);
        }
        return reads;
    }

    static TwinTrees write(Path directory, Shape shape, int size, boolean withUnits) throws IOException {
        TwinTrees trees = new TwinTrees(directory.resolve("stacks"), directory.resolve("units"), new TreeSet<>());
        trees.writeShared();
        Random random = new Random(1);
        for (int i = 0; i < size; i++) {
            SortedSet<Integer> reads =
                    switch (shape) {
                        case TEAMS -> teamReads(i, random);
                        case LAYERS -> layerReads(i, Math.max(2, size / LAYERS), random);
                    };
            for (int producer : reads) {
                trees.edges.add(key(i) + " -> " + key(producer));
            }
            trees.writeStack(i, reads);
            if (withUnits) {
                trees.writeUnit(i, reads);
            }
        }
        return trees;
    }

    private static String key(int stack) {
        return "stacks/team" + stack / TEAM + "/s" + stack;
    }

    private void writeShared() throws IOException {
        write(stacks, "stackorder.yaml", "version: 1\n");
        write(units, "root.hcl", """
                remote_state {
                  backend = "s3"
                  config = {
                    bucket = "state"
                    key    = "${path_relative_to_include()}/terraform.tfstate"
                    region = "eu-west-1"
                  }
                }
                """);
        for (int i = 0; i < MODULES; i++) {
            for (Path tree : Set.of(stacks, units)) {
                write(tree, "modules/m" + i + "/main.tf", """
                        variable "name" {}
                        variable "upstream" {}

                        resource "terraform_data" "this" {
                          input = [var.name, var.upstream]
                        }

                        output "id" {
                          value = terraform_data.this.id
                        }
                        """);
            }
        }
    }

    private void writeStack(int stack, Set<Integer> reads) throws IOException {
        StringBuilder code = new StringBuilder("""
                terraform {
                  backend "s3" {
                    bucket = "state"
                    key    = "%s/terraform.tfstate"
                    region = "eu-west-1"
                  }
                }

                locals {
                  bucket = "state"
                }
                """.formatted(key(stack)));
        for (int producer : reads) {
            code.append("""

                    data "terraform_remote_state" "s%d" {
                      backend = "s3"
                      config = {
                        bucket = local.bucket
                        key    = "%s/terraform.tfstate"
                        region = "eu-west-1"
                      }
                    }
                    """.formatted(producer, key(producer)));
        }
        code.append("""

                module "this" {
                  source   = "../../../modules/m%d"
                  name     = "s%d"
                  upstream = %s
                }

                output "id" {
                  value = module.this.id
                }
                """.formatted(
                        stack % MODULES,
                        stack,
                        reads.stream()
                                .map("data.terraform_remote_state.s%d.outputs.id"::formatted)
                                .toList()));
        write(stacks, key(stack) + "/main.tf", code.toString());
    }

    private void writeUnit(int stack, Set<Integer> reads) throws IOException {
        StringBuilder code = new StringBuilder("""
                include "root" {
                  path = find_in_parent_folders("root.hcl")
                }

                terraform {
                  source = "../../../modules/m%d"
                }
                """.formatted(stack % MODULES));
        for (int producer : reads) {
            code.append("""

                    dependency "s%d" {
                      config_path = "../../../%s"
                    }
                    """.formatted(producer, key(producer)));
        }
        code.append("""

                inputs = {
                  name     = "s%d"
                  upstream = %s
                }
                """.formatted(
                stack,
                reads.stream().map("dependency.s%d.outputs.id"::formatted).toList()));
        write(units, key(stack) + "/terragrunt.hcl", code.toString());
    }

    private static void write(Path tree, String path, String text) throws IOException {
        Path file = tree.resolve(path);
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }
}
