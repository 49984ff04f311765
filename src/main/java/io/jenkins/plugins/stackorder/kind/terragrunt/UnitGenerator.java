package io.jenkins.plugins.stackorder.kind.terragrunt;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.jenkins.plugins.stackorder.engine.JobExtension;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.JobHost;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.support.Resources;
import io.jenkins.plugins.stackorder.support.Slug;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Has Terragrunt generate the units that a job needs. Generating rewrites all units of a stack file, so it happens once
 * for each run and checkout, before the first of their jobs begins. The plan's seal then holds the unit as generated.
 */
record UnitGenerator(JobHost host, Job job) implements JobExtension {
    private static final int ERROR_BYTES = 16 * 1024;
    private static final LoadingCache<String, Lock> LOCKS =
            Caffeine.newBuilder().weakValues().build(name -> new ReentrantLock());

    @Override
    public void prepareCheckout() throws IOException, InterruptedException {
        if (job.destroyFrom().isEmpty()) {
            generate(".", host.scratch() + "/" + job.runId() + "-generated");
        }
    }

    /** The checkout of a removed unit is the job's own, and exists only now. */
    @Override
    public void prepare() throws IOException, InterruptedException {
        if (!job.destroyFrom().isEmpty()) {
            generate(job.directory() + "/code", job.directory() + "/generated");
        }
    }

    private void generate(String checkout, String notes) throws IOException, InterruptedException {
        for (Generation generation : UnitData.of(job.kindData()).generations()) {
            String note = notes + "/" + Slug.of(host.address().root() + " " + generation.directory());
            List<String> command = new ArrayList<>(List.of("env"));
            generation.env().forEach((name, value) -> command.add(name + "=" + value));
            command.addAll(List.of(
                    "sh",
                    "-c",
                    Resources.text(UnitGenerator.class, "generate.sh"),
                    "sh",
                    checkout,
                    generation.directory(),
                    note));
            command.addAll(generation.outside());
            Lock lock = LOCKS.get(note);
            lock.lockInterruptibly();
            try {
                if (host.execute(command) != 0) {
                    throw new DiagnosticException("\"terragrunt stack generate\" failed in " + generation.directory()
                            + ". Correct what it reports, and plan again.\n" + errors(note));
                }
            } finally {
                lock.unlock();
            }
        }
    }

    private String errors(String note) throws IOException, InterruptedException {
        try (InputStream in = host.read(note + ".log")) {
            return new Redactor(job.secrets())
                    .redact(new String(in.readNBytes(ERROR_BYTES), StandardCharsets.UTF_8))
                    .strip();
        }
    }
}
