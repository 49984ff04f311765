package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import java.util.List;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Receives the progress of a run. All text is redacted. */
@Restricted(NoExternalUse.class)
public interface Progress {
    void runStarted(RunRecord run);

    /** Whole lines that a stack's tool or hook wrote. */
    void output(String key, String lines);

    /** @param planText the text of a plan that has just been made for review, or empty */
    void statusChanged(StackRecord stack, String planText);

    /** A plan or its findings, for a reviewer. The first line holds no value. */
    void plan(String block);

    /** False if {@link #plan} drops what it is given, so that nothing need be prepared for it. */
    boolean showsPlans();

    /** Called when no stack has changed its status for a while. */
    void stillRunning(List<StackRecord> running);

    void notice(String message);
}
