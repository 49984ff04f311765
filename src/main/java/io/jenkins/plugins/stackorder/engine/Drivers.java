package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.authoring.AuthoredDriver;
import io.jenkins.plugins.stackorder.graph.Recipe;
import io.jenkins.plugins.stackorder.provision.StageDriver;
import io.jenkins.plugins.stackorder.terragrunt.UnitDriver;
import io.jenkins.plugins.stackorder.tool.Driver;

/** The driver of each kind of recipe. */
final class Drivers {
    private Drivers() {}

    static Driver of(Recipe recipe) {
        return switch (recipe.kind()) {
            case TERRAGRUNT -> new UnitDriver();

            case PLAIN -> Driver.PLAIN;

            case AUTHORED -> new AuthoredDriver();

            case STAGE -> new StageDriver(recipe);
        };
    }
}
