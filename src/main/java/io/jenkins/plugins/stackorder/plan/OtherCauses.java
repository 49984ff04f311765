package io.jenkins.plugins.stackorder.plan;

import java.util.Collections;
import java.util.List;
import java.util.SortedSet;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * What a plan does for other reasons than the change, by sorted address. A resource that the change may have caused is
 * in neither {@code drift} nor {@code unapplied}.
 *
 * @param undone the resources in which the apply undoes something that was done outside the stack
 * @param drift those of them that are in the plan for no other reason
 * @param unapplied the resources that the code before the change would have changed in the same way
 */
@Restricted(NoExternalUse.class)
public record OtherCauses(SortedSet<String> undone, SortedSet<String> drift, SortedSet<String> unapplied) {
    public static final OtherCauses NONE =
            new OtherCauses(Collections.emptySortedSet(), Collections.emptySortedSet(), Collections.emptySortedSet());

    public List<String> notCaused() {
        return Stream.concat(drift.stream(), unapplied.stream()).toList();
    }
}
