package io.jenkins.plugins.stackorder.view;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.run.Check;
import io.jenkins.plugins.stackorder.run.Drift;
import io.jenkins.plugins.stackorder.run.RunSummary;
import io.jenkins.plugins.stackorder.run.StackStatus;
import java.util.Locale;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** A status as text, and its colour. The colour carries no information that the text lacks. */
@Restricted(NoExternalUse.class)
public record Badge(String text, Tone tone) {
    public static final Badge REJECTED = new Badge("rejected", Tone.WARN);

    public enum Tone {
        QUIET,
        BUSY,
        PLANNED,
        GOOD,
        WARN,
        BAD;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static Badge of(StackStatus status) {
        return new Badge(
                status.toString(),
                switch (status) {
                    case PLANNING, APPLYING -> Tone.BUSY;
                    case PLANNED -> Tone.PLANNED;
                    case APPLIED -> Tone.GOOD;
                    case DEFERRED, CHANGED, BLOCKED -> Tone.WARN;
                    case FAILED, UNKNOWN -> Tone.BAD;
                    default -> Tone.QUIET;
                });
    }

    public static Badge of(Mode mode, StackStatus status, boolean hasChanges, @CheckForNull Drift.Kind drift) {
        return status == StackStatus.PLANNED ? planned(mode, hasChanges, drift) : of(status);
    }

    public static Badge of(RunSummary run) {
        String text = run.status().toString();
        return switch (run.status()) {
            case PLANNING, APPLYING -> new Badge(text, Tone.BUSY);
            case PLANNED -> planned(run.mode(), run.stacksWithChanges() > 0, run.drift());
            case APPLIED -> new Badge(text, Tone.GOOD);
            case FAILED -> new Badge(text, Tone.BAD);
            case SUPERSEDED -> new Badge(text, Tone.QUIET);
        };
    }

    public static Badge of(Check check) {
        return new Badge(
                check.name() + ": " + check.status(),
                switch (check.status()) {
                    case PASS -> Tone.GOOD;
                    case WARN -> Tone.WARN;
                    case FAIL -> Tone.BAD;
                });
    }

    public static Badge of(Drift.Kind kind) {
        return new Badge(
                kind.status(),
                switch (kind) {
                    case CLEAN -> Tone.GOOD;
                    case PULL_REQUEST -> Tone.PLANNED;
                    case APPLYING -> Tone.QUIET;
                    case FAILED -> Tone.BAD;
                    case OUTSIDE, UNAPPLIED, BOTH -> Tone.WARN;
                });
    }

    private static Badge planned(Mode mode, boolean hasChanges, @CheckForNull Drift.Kind drift) {
        if (drift != null) {
            return of(drift);
        }
        if (mode == Mode.DRIFT) {
            // Changes alone do not prove drift.
            return hasChanges ? new Badge("differs", Tone.WARN) : of(Drift.Kind.CLEAN);
        }
        return hasChanges ? of(StackStatus.PLANNED) : new Badge("no changes", Tone.QUIET);
    }
}
