package io.jenkins.plugins.stackorder.outputs;

import io.jenkins.plugins.stackorder.tool.StateObject;
import java.time.Duration;

/** Where states are read from. */
public interface Buckets {
    /** @param patience for the whole read */
    StateOutputs read(StateObject state, Duration patience) throws Denial;
}
