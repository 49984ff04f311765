package io.jenkins.plugins.stackorder.tool;

import java.util.List;
import java.util.Objects;

/** What is kept of a plan as {@link JobFile#CHANGES}, so that a later plan can be compared with it. */
record Review(
        List<Change> resources,
        List<Change> outputs,
        @MayBeAbsent PlanContext context) {
    static final Review NONE = of(Changes.NONE, PlanContext.NONE);

    Review {
        context = Objects.requireNonNullElse(context, PlanContext.NONE);
    }

    static Review of(Changes changes, PlanContext context) {
        return new Review(changes.resources(), changes.outputs(), context);
    }

    Changes shown() {
        return new Changes(resources, outputs).shown();
    }
}
