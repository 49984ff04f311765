package io.jenkins.plugins.stackorder.terragrunt;

import io.jenkins.plugins.stackorder.graph.Recipe;
import io.jenkins.plugins.stackorder.tool.Job;
import io.jenkins.plugins.stackorder.tool.Json;
import java.io.IOException;
import java.util.List;

/**
 * What a job needs to know of a unit.
 *
 * @param doubtful whether it may have dependencies that the scan could not follow
 */
record UnitRecipe(List<Mocks> mocks, boolean doubtful) {
    static UnitRecipe of(Job job) throws IOException {
        return Json.MAPPER.readValue(job.recipe().details(), UnitRecipe.class);
    }

    Recipe recipe() {
        return new Recipe(
                Recipe.Kind.TERRAGRUNT,
                "",
                List.of(),
                "",
                Json.MAPPER.valueToTree(this).toString());
    }
}
