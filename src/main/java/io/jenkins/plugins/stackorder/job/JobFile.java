package io.jenkins.plugins.stackorder.job;

import java.nio.file.Path;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The files in a job's directory, through which the job and its worker communicate. */
@Restricted(NoExternalUse.class)
public enum JobFile {
    SCRIPT("job.sh"),
    STARTED("started"),
    HEARTBEAT("heartbeat"),
    STOP("stop"),
    /** Renamed to {@link #STOP} where no new file can be made. */
    SPARE_STOP("stop.new"),
    TIMED_OUT("timed-out"),
    EXIT("exit"),
    LOG("log"),
    /** How many bytes of the log may be shown before the job has ended, if not all. */
    LOG_HELD("log.held"),
    LOG_CURSOR("log.cursor"),
    ERRORS("errors"),
    PLAN("plan.tfplan"),
    PLANNED_LOCKS("plan.lock.hcl"),
    PLAN_CODE("plan.code"),
    PLAN_JSON("plan.json"),
    PLAN_PRINTED("plan.printed"),
    PLAN_TEXT("plan.txt"),
    REDACTED_TEXT("plan.redacted.txt"),
    DIFF("diff.json"),
    CHANGES("changes.json"),
    REVIEWED("reviewed.json"),
    /** The archive of the reviewed plan's seal, and the directory in which a part of it is unpacked. */
    REVIEWED_FILES("reviewed.zip"),
    SEALED("sealed"),
    /** The archive of the seal of a plan that this job made. */
    SEALED_FILES("sealed.zip"),
    /** Written when {@code init} has ended. */
    INITIALISED("initialised"),
    /** Written when the pre-plan hook has changed code that the look-ahead tree was made from. */
    LOOK_AHEAD_OUTDATED("shadow-outdated"),
    /** Written by a job that only compares the states of an earlier plan, and runs the policy checks on it. */
    KEEPS_PLAN("keeps-plan"),
    /** The directory in which such a job reads the states. */
    PLAN_STATES("plan.states"),
    OUTPUTS("outputs.json"),
    MASKS("plan.masks.json"),
    STATE("state.json"),
    /** The state that a move gives the stack, which the job plans against or pushes. */
    MOVED_STATE("moved.tfstate"),
    /** There if an earlier move of the stack did not finish, and so may have left the tool's lock. */
    MOVE_UNFINISHED("move-unfinished"),
    /** The {@link ToolCommand} of a user. */
    COMMAND("command.json"),
    /** The {@link SavedBackend} that a plan was made with. */
    BACKEND("backend.json"),
    PROVIDER_VARIABLES("provider.env"),
    /** Written by a job that finds that it needs the stackorder provider, and lacks its libraries. */
    LIBRARIES_WANTED("libraries.wanted"),
    LIBRARIES_INSTALLED("libraries.installed"),
    SECRETS("secrets"),
    POLICY_CHECKS("gates"),
    POLICY_SCRIPT("gates.sh"),
    ERRORED_STATE("errored.tfstate");

    private final String fileName;

    JobFile(String fileName) {
        this.fileName = fileName;
    }

    public Path in(Path directory) {
        return directory.resolve(fileName);
    }

    /** For a directory on another machine, whose paths this one may not be able to parse. */
    public String in(String directory) {
        return directory + "/" + fileName;
    }
}
