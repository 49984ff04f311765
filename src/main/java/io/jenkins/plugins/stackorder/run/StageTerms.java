package io.jenkins.plugins.stackorder.run;

import io.jenkins.plugins.stackorder.graph.Recipe;
import io.jenkins.plugins.stackorder.tool.Json;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * What the scheduler and the gate know of a stack that is a stage of a deployment.
 *
 * @param deployment its file
 * @param position among the deployment's stages, from 0
 * @param provisioner its type, or empty where only a job finds that out
 * @param needs the keys of the stages that it cannot do without, at any distance
 * @param tolerant whether later stages go on after it has failed, unless they need it
 * @param locked whether an apply takes the deployment's own lock
 * @param unreviewed whether it is applied straight after its preview, as nobody has asked to see that first
 */
public record StageTerms(
        String deployment,
        int position,
        String provisioner,
        List<String> needs,
        boolean tolerant,
        List<Approval> approvals,
        boolean locked,
        boolean destroy,
        boolean unreviewed) {

    /**
     * A gate of the deployment.
     *
     * @param enforced false where it is only recorded
     * @param approvers users and groups; anybody who may approve if there are none
     * @param minutes how long an apply waits for it, or 0 for no limit
     */
    public record Approval(String name, boolean enforced, List<String> approvers, int needed, int minutes) {}

    public static Optional<StageTerms> of(Recipe recipe) {
        return recipe.kind() == Recipe.Kind.STAGE
                ? Optional.of(Json.parse(recipe.details(), StageTerms.class))
                : Optional.empty();
    }

    /** @param whole the terms with all layers read */
    public StageTerms asked(StageTerms whole, boolean toDestroy, boolean withoutReview) {
        return new StageTerms(
                deployment,
                whole.position,
                provisioner,
                whole.needs,
                whole.tolerant,
                whole.approvals,
                whole.locked,
                toDestroy,
                withoutReview);
    }

    /** Whether these hold an apply back wherever the others do. */
    public boolean guardsLike(StageTerms whole) {
        return approvals.containsAll(whole.approvals) && (locked || !whole.locked);
    }

    public boolean isWith(Subject other) {
        StageTerms stage = other.stage();
        return stage != null && stage.deployment.equals(deployment);
    }

    public boolean follows(Subject other) {
        return isWith(other) && Objects.requireNonNull(other.stage()).position < position;
    }
}
