package io.jenkins.plugins.stackorder.jenkins;

import hudson.Extension;
import hudson.ExtensionList;
import hudson.model.listeners.ItemListener;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** The workers that are at work in this process. At a shutdown they pause before the builds' logs are closed. */
@Extension
public final class Roster extends ItemListener {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

    private final Set<String> workers = new HashSet<>();
    private boolean closing;

    static Roster get() {
        return ExtensionList.lookupSingleton(Roster.class);
    }

    synchronized void enter(String worker) {
        workers.add(worker);
    }

    /** @return false if that worker is at work already, or the controller is shutting down */
    synchronized boolean takeOver(String worker) {
        return !closing && workers.add(worker);
    }

    synchronized void exit(String worker) {
        workers.remove(worker);
        notifyAll();
    }

    synchronized boolean has(String worker) {
        return workers.contains(worker);
    }

    synchronized boolean closing() {
        return closing;
    }

    @Override
    public synchronized void onBeforeShutdown() {
        closing = true;
        long deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
        try {
            while (!workers.isEmpty() && System.nanoTime() - deadline < 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
