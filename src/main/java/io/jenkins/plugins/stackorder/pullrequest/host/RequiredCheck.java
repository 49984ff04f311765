package io.jenkins.plugins.stackorder.pullrequest.host;

import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A check that a branch requires before a merge.
 *
 * @param app the id of the App that must report it, or empty if anybody may
 */
@Restricted(NoExternalUse.class)
public record RequiredCheck(String name, String app) {}
