package io.jenkins.plugins.stackorder.portal;

import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.store.RepoStore;
import java.util.ArrayList;
import java.util.List;

/** Sees the builds of one job, and has either every power but administration or none. */
public record Somebody(String name, String job, boolean powerful, List<String> replanned) implements Visitor {
    public Somebody(String name, String job, boolean powerful) {
        this(name, job, powerful, new ArrayList<>());
    }

    @Override
    public boolean has(Power power) {
        return powerful && power != Power.ADMINISTER;
    }

    @Override
    public boolean sees(RepoStore repo) {
        return repo.name().contains("/" + job);
    }

    @Override
    public boolean sees(RepoStore repo, String build, String run) {
        return build.startsWith(job);
    }

    @Override
    public boolean readsPlans(RepoStore repo, String build, String run) {
        return powerful;
    }

    @Override
    public void replan(RepoStore repo, RunRecord run) {
        replanned.add(run.id());
    }
}
