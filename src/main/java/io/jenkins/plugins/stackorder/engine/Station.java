package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.tool.Worksite;

/**
 * One place where jobs of a run are carried out.
 *
 * @param worker names it in the run's record; the same again when it resumes after a restart
 * @param slots how many jobs it runs at once; 0 for the repository's {@code apply.max_parallel}
 * @param serverUrl the controller's URL, or empty
 */
public record Station(
        String worker,
        Worksite site,
        int slots,
        boolean verbose,
        String serverUrl,
        Progress progress,
        Warden warden,
        Sharing sharing) {

    /** A station whose jobs can read no shared outputs. */
    public Station(
            String worker,
            Worksite site,
            int slots,
            boolean verbose,
            String serverUrl,
            Progress progress,
            Warden warden) {
        this(worker, site, slots, verbose, serverUrl, progress, warden, Sharing.NONE);
    }

    Station with(Progress other) {
        return new Station(worker, site, slots, verbose, serverUrl, other, warden, sharing);
    }

    /** A station with no environments, as the command line has. */
    public Station(String worker, Worksite site, int slots, boolean verbose, String serverUrl, Progress progress) {
        this(worker, site, slots, verbose, serverUrl, progress, Warden.NONE);
    }
}
