package io.jenkins.plugins.stackorder.deployment.lock;

import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** A lock in one backend. Both changes are atomic there. Its {@code toString} says where it is. */
interface Latch {
    int HISTORY = 100;

    Optional<Hold> holder() throws IOException;

    /** False if it is held, or if someone else was just as quick. */
    boolean close(Hold hold) throws IOException;

    /** Ends this hold and no other, and records that. False if it no longer stands. */
    boolean open(Tenure tenure) throws IOException;

    /** The oldest first. */
    List<Tenure> history() throws IOException;
}
