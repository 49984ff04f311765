package io.jenkins.plugins.stackorder.engine;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.diagnostic.Failures;
import io.jenkins.plugins.stackorder.tool.Errand;
import io.jenkins.plugins.stackorder.tool.JobDirectory;
import io.jenkins.plugins.stackorder.tool.JobStatus;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One look at all of a worker's jobs. Trouble with one of them does not fail it. */
record Poll(List<Watched> jobs, boolean withLog) implements Errand<Poll.Statuses> {
    record Watched(String directory, @CheckForNull JobStatus.Cursor cursor, boolean stop) {}

    record Statuses(List<JobStatus> jobs) {}

    @Override
    public Statuses run(Path root) throws IOException {
        List<JobStatus> statuses = new ArrayList<>();
        for (Watched job : jobs) {
            statuses.add(look(job));
        }
        return new Statuses(statuses);
    }

    private JobStatus look(Watched job) throws IOException {
        JobDirectory directory = new JobDirectory(job.directory());
        try {
            if (job.stop()) {
                directory.stop();
            }
            return directory.status(job.cursor(), withLog);
        } catch (IOException | DiagnosticException e) {
            JobStatus bare = directory.status(job.cursor(), false);
            return bare.stage() == JobStatus.Stage.EXITED
                    ? new JobStatus(
                            JobStatus.Stage.ENDED,
                            "The rest of the log cannot be read: " + Failures.describe(e) + "\n",
                            bare.cursor(),
                            bare.heartbeat())
                    : bare;
        }
    }

    @Override
    public Class<Statuses> resultType() {
        return Statuses.class;
    }
}
