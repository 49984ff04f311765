package io.jenkins.plugins.stackorder.tool;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.diagnostic.Utf8Path;
import java.nio.file.Path;

/**
 * Where the tool ran for a job.
 *
 * @param data its data directory, relative to {@code directory}
 * @param copy the top of a private copy of the code that holds {@code directory}; null where it ran in the checkout
 * @param cached whether that copy is a cache, which may hold code from outside the checkout
 */
public record WorkingDirectory(
        Path directory, String data, @CheckForNull Path copy, boolean cached) {
    static WorkingDirectory of(Path root, Job job) {
        Path place = job.place(root).normalize();
        boolean inCheckout = place.startsWith(root)
                && !place.startsWith(root.resolve(".git"))
                && !("/" + Utf8Path.text(root.relativize(place))).matches(".*/\\.(terraform/|stackorder-work-).*");
        return new WorkingDirectory(place, job.dataDirectory(), inCheckout ? null : place, false);
    }

    public Path modules() {
        return directory.resolve(data).resolve("modules");
    }
}
