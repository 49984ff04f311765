package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.run.Attempt;
import io.jenkins.plugins.stackorder.tool.Job;
import io.jenkins.plugins.stackorder.tool.Slug;
import io.jenkins.plugins.stackorder.tool.Worksite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * All that another process needs to find a job, collect it and clean up after it. It is in the store from before the
 * job's directory is made until that is removed.
 *
 * @param stop whether its worker was asked to stop it, and could not pass that on
 * @param stripped whether the job was given up, and its credentials and plans were removed
 * @param masks the values to hide that were removed with them
 */
record JobRecord(
        String run,
        String key,
        Attempt attempt,
        Worksite.Address address,
        Job job,
        Target target,
        boolean stop,
        boolean stripped,
        List<String> masks) {

    static String name(String run, String key, Attempt attempt) {
        return run + "-" + Slug.of(key) + "-" + attempt.phase();
    }

    String name() {
        return name(run, key, attempt);
    }

    /** The same job, if this scratch folder has its directory. A checkout that held the former folder moves with it. */
    JobRecord foundIn(Path scratch) {
        Path former = Path.of(address.scratch());
        Path directory = scratch.resolve(former.relativize(Path.of(job.directory())));
        if (!address.node().isEmpty() || !Files.isDirectory(directory) || isSame(former, scratch)) {
            return this;
        }
        Path root = Path.of(address.root());
        if (former.startsWith(root) && scratch.endsWith(root.relativize(former))) {
            root = scratch.resolve(former.relativize(root)).normalize();
        }
        Worksite.Address now = new Worksite.Address("", root.toString(), scratch.toString());
        return new JobRecord(run, key, attempt, now, job.at(directory.toString()), target, stop, stripped, masks);
    }

    private static boolean isSame(Path one, Path other) {
        try {
            return Files.isSameFile(one, other);
        } catch (IOException oneIsGone) {
            return false;
        }
    }

    JobRecord stopping() {
        return new JobRecord(run, key, attempt, address, job, target, true, stripped, masks);
    }

    JobRecord strippedOf(List<String> removed) {
        List<String> all =
                Stream.concat(masks.stream(), removed.stream()).distinct().toList();
        return new JobRecord(run, key, attempt, address, job, target, stop, true, all);
    }
}
