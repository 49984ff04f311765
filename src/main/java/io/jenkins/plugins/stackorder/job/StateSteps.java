package io.jenkins.plugins.stackorder.job;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The steps of a job that read and write its stack's state for a move. They follow {@code init}. */
final class StateSteps {
    private final JobScript script;
    private final Path directory;

    StateSteps(JobScript script, Job job) {
        this.script = script;
        this.directory = Path.of(job.directory());
    }

    /** Pushes the state that the job was given, if any, and reads what the backend has then. */
    void writePushAndPull() {
        if (Files.exists(JobFile.MOVE_UNFINISHED.in(directory))) {
            // Only an attempt to take the tool's lock tells who has it.
            script.line("begin unlock");
            script.line(script.toolLine(
                    Invocation.Command.of(
                            "state rm", List.of("-no-color", "-dry-run", "-lock-timeout=3s"), "terraform_data.none"),
                    " >/dev/null"));
            script.line("if find_lock_of_move; then");
            script.step(
                    "unlock",
                    script.toolLine(
                            Invocation.Command.of("force-unlock", List.of("-no-color", "-force")),
                            " \"$lock\" >/dev/null"));
            script.line("fi");
        }
        if (hasMovedState()) {
            script.step("push", push());
        }
        script.step(
                "pull",
                script.toolLine(Invocation.Command.of("state pull", List.of()), " >" + script.file(JobFile.STATE)));
    }

    /**
     * Has the rest of the job work on the state after the move, in a local backend in the job's directory.
     *
     * @return shell words for the command line of {@code plan}
     */
    String writePreview() {
        if (!hasMovedState()) {
            return "";
        }
        ObjectNode config = Json.MAPPER
                .createObjectNode()
                .put("path", Utf8Path.text(directory.resolve("preview/terraform.tfstate")))
                .put("workspace_dir", Utf8Path.text(directory.resolve("preview/workspaces")));
        script.line("if use_preview_backend " + JobScript.quote(config) + "; then");
        script.step("preview", push());
        script.line("fi");
        return " ${state_option:+\"$state_option\"}";
    }

    boolean hasMovedState() {
        return Files.exists(JobFile.MOVED_STATE.in(directory));
    }

    private String push() {
        return script.toolLine(
                Invocation.Command.of(
                        "state push",
                        List.of("-no-color", "-lock-timeout=30s"),
                        Utf8Path.text(JobFile.MOVED_STATE.in(directory))),
                " >/dev/null");
    }
}
