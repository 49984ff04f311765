package io.jenkins.plugins.stackorder.scan;

import io.jenkins.plugins.stackorder.graph.AffectedStacks;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.LookUp;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.scan.terraform.ScanWarnings;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import java.util.HashSet;
import java.util.Set;

/** Finds the stacks that looked up a resource at the base commit which a change deletes or renames. */
final class LostLookUps {
    private LostLookUps() {}

    /** Call it once the stacks that the change itself touches have been added. */
    static void addDependents(Graph base, Scan scan, AffectedStacks affectedStacks) {
        Graph head = scan.graph();
        Set<String> touched = affectedStacks.keys();
        for (Stack old : base.stacks()) {
            if (old.lookUps().isEmpty() || !head.has(old.key())) {
                continue;
            }
            boolean edited = touched.contains(old.key());
            Set<String> stillFinding = new HashSet<>();
            Set<String> targets = new HashSet<>();
            for (LookUp present : head.stack(old.key()).lookUps()) {
                stillFinding.add(present.address());
                targets.add(present.target());
            }
            for (LookUp former : old.lookUps()) {
                // Where the edge remains, it carries the change.
                if (!edited && !targets.contains(former.target())) {
                    affectedStacks.add(old.key(), Reason.LOOKS_UP, former.target());
                }
                // An edit of the stack may have dropped the data source, or pointed it elsewhere on purpose.
                boolean unintended = !edited
                        || (scan.unmatched().has(old.key(), former.address())
                                && (touched.contains(former.target()) || !head.has(former.target())));
                if (unintended && !stillFinding.contains(former.address())) {
                    affectedStacks.warn(Diagnostic.warning(
                            null,
                            "After this change, " + former.address() + " of " + old.key()
                                    + " (" + former.location().file() + ":"
                                    + former.location().line() + ") may no longer find "
                                    + ScanWarnings.abbreviate(former.resources()) + " of " + former.target()
                                    + ". Change the data source too, or keep the resource as it is."));
                }
            }
        }
    }
}
