package io.jenkins.plugins.stackorder.store;

import io.jenkins.plugins.stackorder.graph.Fingerprint;

/**
 * The content that an apply last set out to give a stack.
 *
 * @param commit the checkout's at the time
 * @param whole false if the apply failed, has not ended, or was limited to some resources
 */
public record LastApply(Fingerprint fingerprint, String commit, boolean whole) {
    /** Whether the stack has been given all of this content, and no other since. */
    public boolean gave(Fingerprint content) {
        return whole && fingerprint.matches(content);
    }
}
