package io.jenkins.plugins.stackorder.config;

/** The root settings that steer a run: {@code apply.*}, {@code propagate.*} and {@code gates}. */
public record RunPolicy(
        int maxParallel,
        OnFailure onFailure,
        boolean fromPlan,
        boolean lookAhead,
        boolean prune,
        Gates gates,
        boolean force,
        Authoring authoring) {
    public static final RunPolicy DEFAULT = new RunPolicy(6, OnFailure.CONTINUE, true, true, true);

    public RunPolicy(int maxParallel, OnFailure onFailure, boolean fromPlan, boolean lookAhead, boolean prune) {
        this(maxParallel, onFailure, fromPlan, lookAhead, prune, Gates.NONE);
    }

    public RunPolicy(
            int maxParallel, OnFailure onFailure, boolean fromPlan, boolean lookAhead, boolean prune, Gates gates) {
        this(maxParallel, onFailure, fromPlan, lookAhead, prune, gates, false, Authoring.NONE);
    }

    public RunPolicy with(Authoring next) {
        return new RunPolicy(maxParallel, onFailure, fromPlan, lookAhead, prune, gates, force, next);
    }

    public RunPolicy withMaxParallel(int limit) {
        return new RunPolicy(limit, onFailure, fromPlan, lookAhead, prune, gates, force, authoring);
    }

    public RunPolicy withGates(Gates next) {
        return new RunPolicy(maxParallel, onFailure, fromPlan, lookAhead, prune, next, force, authoring);
    }

    /** For one apply that goes on where a new plan goes beyond the reviewed one. */
    public RunPolicy forcing(boolean forced) {
        return new RunPolicy(maxParallel, onFailure, fromPlan, lookAhead, prune, gates, forced, authoring);
    }
}
