package io.jenkins.plugins.stackorder.config;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The root settings that steer a run: {@code apply.*}, {@code propagate.*}, {@code promotion} and {@code policyChecks}. */
@Restricted(NoExternalUse.class)
public record RunPolicy(
        int maxParallel,
        OnFailure onFailure,
        boolean fromPlan,
        boolean lookAhead,
        boolean prune,
        @JsonProperty("gates") PolicyChecks policyChecks,
        boolean force,
        RunScope authoring,
        @MayBeAbsent Promotion promotion) {
    public static final RunPolicy DEFAULT = new RunPolicy(
            6, OnFailure.CONTINUE, true, true, true, PolicyChecks.NONE, false, RunScope.NONE, Promotion.NONE);

    public RunPolicy {
        promotion = Objects.requireNonNullElse(promotion, Promotion.NONE);
    }

    public RunPolicy withAuthoring(RunScope next) {
        return new RunPolicy(maxParallel, onFailure, fromPlan, lookAhead, prune, policyChecks, force, next, promotion);
    }

    public RunPolicy withMaxParallel(int limit) {
        return new RunPolicy(limit, onFailure, fromPlan, lookAhead, prune, policyChecks, force, authoring, promotion);
    }

    public RunPolicy withPolicyChecks(PolicyChecks next) {
        return new RunPolicy(maxParallel, onFailure, fromPlan, lookAhead, prune, next, force, authoring, promotion);
    }

    /** With force, an apply continues even if a new plan goes beyond the reviewed one. */
    public RunPolicy withForce(boolean forced) {
        return new RunPolicy(
                maxParallel, onFailure, fromPlan, lookAhead, prune, policyChecks, forced, authoring, promotion);
    }

    /** The texts that a scan of the run takes in place of the checkout's, by path. */
    public Map<String, String> replacedFiles() {
        return authoring.managed();
    }

    /** Empty unless the run plans only these parts of the stack. */
    public Optional<List<String>> plannedParts(String key) {
        return Optional.ofNullable(authoring.components().get(key));
    }

    /** @param plannedParts by stack key */
    public RunPolicy withScope(Map<String, String> replacedFiles, Map<String, List<String>> plannedParts) {
        return withAuthoring(new RunScope(replacedFiles, plannedParts));
    }
}
