package io.jenkins.plugins.stackorder.engine;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.tool.Errand;
import io.jenkins.plugins.stackorder.tool.JobDirectory;
import io.jenkins.plugins.stackorder.tool.JobStatus;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One look at all of a worker's jobs. */
record Poll(List<Watched> jobs, boolean stop, boolean withLog) implements Errand<Poll.Statuses> {
    record Watched(String directory, @CheckForNull JobStatus.Cursor cursor) {}

    record Statuses(List<JobStatus> jobs) {}

    @Override
    public Statuses run(Path root) throws IOException {
        List<JobStatus> statuses = new ArrayList<>();
        for (Watched job : jobs) {
            JobDirectory directory = new JobDirectory(job.directory());
            if (stop) {
                directory.stop();
            }
            statuses.add(directory.status(job.cursor(), withLog));
        }
        return new Statuses(statuses);
    }

    @Override
    public Class<Statuses> resultType() {
        return Statuses.class;
    }
}
