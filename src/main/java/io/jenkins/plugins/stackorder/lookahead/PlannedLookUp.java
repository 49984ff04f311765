package io.jenkins.plugins.stackorder.lookahead;

import io.jenkins.plugins.stackorder.graph.Addresses;
import io.jenkins.plugins.stackorder.graph.LookUp;
import io.jenkins.plugins.stackorder.plan.PlannedResource;
import java.util.List;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** A data source, and those of its resources that their stack's plan changes. */
@Restricted(NoExternalUse.class)
public record PlannedLookUp(LookUp lookUp, List<PlannedResource> resources) {
    /** As its own module spells it: {@code data.aws_subnet.private}. */
    String block() {
        return Addresses.withoutKeys(lookUp.address()).replaceFirst("^(module\\.[^.]+\\.)+", "");
    }
}
