package io.jenkins.plugins.stackorder.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.control.Chronicle;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.store.Artifacts.Sealed;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.tool.Diff;
import io.jenkins.plugins.stackorder.tool.Inventory;
import io.jenkins.plugins.stackorder.tool.Job;
import io.jenkins.plugins.stackorder.tool.JobFile;
import io.jenkins.plugins.stackorder.tool.JobResult;
import io.jenkins.plugins.stackorder.tool.Json;
import io.jenkins.plugins.stackorder.tool.Phase;
import io.jenkins.plugins.stackorder.tool.Worksite;
import java.io.IOException;
import java.io.InputStream;

/** Moves the files that an ended job left into the store. */
final class Keeping {
    private static final int TEXT_LIMIT = 17 * 1024 * 1024;

    private final RepoStore repo;
    private final Worksite site;
    private final String run;
    private final Job job;

    Keeping(RepoStore repo, Worksite site, String run, Job job) {
        this.repo = repo;
        this.site = site;
        this.run = run;
        this.job = job;
    }

    /** @param withPlan false for a look-ahead plan, which is not even stored, so that nothing can apply it */
    void keep(JobResult result, boolean withPlan) throws IOException, InterruptedException {
        for (JobFile file : result.files()) {
            if (file != JobFile.PLAN || withPlan) {
                keep(file);
            }
        }
        Inventory resources = result.resources();
        if (resources != null) {
            repo.artifacts().putResources(run, job.stack().key(), resources);
        }
    }

    private void keep(JobFile file) throws IOException, InterruptedException {
        Artifacts artifacts = repo.artifacts();
        String key = job.stack().key();
        try (InputStream in = site.read(file.in(job.directory()))) {
            switch (file) {
                case PLAN -> artifacts.put(run, key, Sealed.PLAN, in);
                case CHANGES -> artifacts.put(run, key, Sealed.CHANGES, in);
                case MASKS -> artifacts.put(run, key, Sealed.MASKS, in);
                case OUTPUTS ->
                    artifacts.put(
                            run, key, job.phase() == Phase.APPLY ? Sealed.APPLIED_OUTPUTS : Sealed.PLANNED_OUTPUTS, in);
                case ERRORED_STATE -> artifacts.put(run, key, Sealed.RESCUED_STATE, in);
                case DIFF -> {
                    byte[] diff = in.readNBytes(TEXT_LIMIT);
                    Chronicle.keep(() -> repo.notes(run).putDiff(key, Json.STRICT.readValue(diff, Diff.class)));
                }
                case REDACTED_TEXT -> artifacts.putText(run, key, new String(in.readNBytes(TEXT_LIMIT), UTF_8));
                default -> throw new DiagnosticException("The job offered a file that is never kept: " + file + ".");
            }
        }
    }
}
