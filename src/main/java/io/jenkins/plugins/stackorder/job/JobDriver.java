package io.jenkins.plugins.stackorder.job;

import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.support.Lists;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * How a kind of stack prepares, runs and reads its jobs on the job host. The defaults are those of plain Terraform
 * code.
 */
@Restricted(NoExternalUse.class)
public interface JobDriver {
    JobDriver PLAIN = new JobDriver() {};

    /** The programs that have to be there before a run begins, given the stack's Terraform or OpenTofu. */
    default List<String> requiredPrograms(String tool) {
        return List.of(tool);
    }

    /**
     * The keys of the instances that the scan could not list for a stack. It may fetch. Empty if they cannot be found.
     */
    default List<String> listInstances(Path root, String key, Map<String, String> environment) throws IOException {
        return List.of();
    }

    /** Completes the job with what became known only when it started. Called before the job is prepared or read. */
    default Job resolveJob(Job job) throws IOException {
        return job;
    }

    /** Writes what follows {@code init}. */
    default void writeAfterInit(JobScript script, Job job) {}

    /** Writes what the job needs into the checkout or the job's directory, before its script is made. */
    default void prepare(Path root, Job job) throws IOException {}

    /** Writes all steps of the job. */
    default void writeSteps(JobScript script, Job job) {
        script.writeTerraformSteps();
    }

    /** Whether the state is read after every apply that fails. */
    default boolean needsStateAfterFailure(Job job) {
        return false;
    }

    /** The command line for a Terraform command such as {@code plan -out=FILE}. */
    default List<String> command(Job job, List<String> arguments) {
        return Lists.concat(List.of(job.program()), arguments);
    }

    /** The command line for a user's own command, which keeps its standard streams. */
    default List<String> userCommand(Job job, List<String> arguments) {
        return command(job, arguments);
    }

    /** Whether such a command prints more than the tool does, so that a plan's text cannot be cut out of it. */
    default boolean addsOwnOutput() {
        return false;
    }

    /** Further variables for each such command. */
    default Map<String, String> variables(Path root, Job job) {
        return Map.of();
    }

    /** The tool's data directory, from where it runs. */
    default String dataDirectory(Job job) {
        return job.dataDirectory();
    }

    /** Where the tool ran for the ended job. */
    default WorkingDirectory workingDirectory(Path root, Job job) throws IOException {
        return WorkingDirectory.of(root, job);
    }

    /** Whether its command runs the tool's {@code init} only later, and then puts the reviewed modules in place itself. */
    default boolean initialisesItself() {
        return false;
    }

    /** What {@code output -json} has printed so far to a wrapper of the tool, by the key of the stack that it asked. */
    default Map<String, JsonNode> fetchedOutputs(Path root, Job job) throws IOException {
        return Map.of();
    }

    /** Reads the result of the ended job. */
    default JobResult readResult(JobReader reader, Path root, Job job) throws IOException {
        return reader.read(root);
    }
}
