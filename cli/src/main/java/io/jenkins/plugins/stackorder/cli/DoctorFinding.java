package io.jenkins.plugins.stackorder.cli;

import java.util.Locale;

/**
 * The result of one of {@code doctor}'s checks.
 *
 * @param message what was found and, unless all is well, the fix
 */
record DoctorFinding(Topic check, Status status, String message) {
    enum Topic {
        GIT,
        CONFIGURATION,
        TOOL,
        BASH,
        LOCK_FILE,
        BACKEND;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    enum Status {
        OK,
        WARNING,
        ERROR;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static DoctorFinding ok(Topic check, String message) {
        return new DoctorFinding(check, Status.OK, message);
    }

    static DoctorFinding warning(Topic check, String message) {
        return new DoctorFinding(check, Status.WARNING, message);
    }

    static DoctorFinding error(Topic check, String message) {
        return new DoctorFinding(check, Status.ERROR, message);
    }
}
