package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.job.JobDriver;
import io.jenkins.plugins.stackorder.plan.Outputs;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.SequenceEntry;
import io.jenkins.plugins.stackorder.scan.ResolvedSelection;
import io.jenkins.plugins.stackorder.scan.StackSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A kind of stack other than plain Terraform code, registered in the service file of {@link StackSource}. It gives the
 * scan its stacks, and their jobs a driver. Its other methods default to the behaviour of a plain stack. One instance
 * serves all threads, on the controller and on each agent, so it must keep no state.
 */
@Restricted(NoExternalUse.class)
public interface StackKind extends StackSource {
    /** @param parts for each stack that is planned only in part, the parts to plan */
    record Narrowed(ResolvedSelection resolved, Map<String, List<String>> parts) {}

    /** The driver that prepares, runs and reads the jobs of such a stack, on the job host. */
    JobDriver driver(StackKindData kindData);

    /** The stack's place in a sequence, if it is in one. */
    default Optional<SequenceEntry> sequenceEntry(StackKindData kindData) {
        return Optional.empty();
    }

    /** Whether the stack's whole plan is made with {@code -target}. */
    default boolean isTargeted(StackKindData kindData) {
        return false;
    }

    /** The stack from whose definition this one is made. It is destroyed with that one, and takes none of its options. */
    default Optional<String> owner(StackKindData kindData) {
        return Optional.empty();
    }

    /** The outputs that the stack's readers are planned with while it has never been applied. */
    default Optional<Outputs> mockOutputs(StackKindData kindData) {
        return Optional.empty();
    }

    /** The role that the kind assumes for the stack's tool; empty if there is none, or it is not known. */
    default String assumedRole(StackKindData kindData) {
        return "";
    }

    /** The directories of the code that the stack runs, besides its own and those of its modules. */
    default Set<String> codeDirectories(Stack stack) {
        return Set.of();
    }

    /** The names of the files in which its driver keeps credentials in a job's directory. */
    default Set<String> credentialFiles() {
        return Set.of();
    }

    /** Changes what a user has selected for a plan. It is asked whatever the kinds of the selected stacks are. */
    default Narrowed narrow(ResolvedSelection selected, StackFilter filter) {
        return new Narrowed(selected, Map.of());
    }

    /** Further variables for the jobs of one of its stacks. */
    default Map<String, String> jobVariables(RunPolicy policy, String key) {
        return Map.of();
    }

    /** Asked for each job of one of its stacks, and again after a restart. */
    default JobExtension extendJob(JobExtension.Context context) {
        return JobExtension.NONE;
    }

    /** Asked once by each worker of every run, whatever the kinds of its stacks are. */
    default Optional<RunExtension> extendRun(ExecutionContext context, RunOrigin origin) {
        return Optional.empty();
    }
}
