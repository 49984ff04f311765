package io.jenkins.plugins.stackorder.cli;

import io.jenkins.plugins.stackorder.testing.Repo;

/** Values that pass between stacks as through a provider: in a file beside the repository, of which no scan knows the owner. */
final class Parameters {
    private Parameters() {}

    /** A resource that writes the value, a string, whenever it changes. */
    static String publishes(String name, String value) {
        return """
                resource "terraform_data" "publish" {
                  triggers_replace = %s
                  provisioner "local-exec" {
                    command = "echo \\"$TEXT\\" > ../../../%s.parameter"
                    environment = {
                      TEXT = jsonencode({ version = 4, outputs = { it = { type = "string", value = self.triggers_replace } } })
                    }
                  }
                }
                """.formatted(value, name);
    }

    /** A data source that fails until the value is published. */
    static String fetches(String name) {
        return """
                data "terraform_remote_state" "parameter_%1$s" {
                  backend = "local"
                  config  = { path = "../../../%1$s.parameter" }
                }
                """.formatted(name);
    }

    static String parameter(String name) {
        return Repo.from("parameter_" + name, "it");
    }
}
