package io.jenkins.plugins.stackorder.store;

import io.jenkins.plugins.stackorder.tool.Folders;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;

/** Keeps out other threads and other processes. The system frees it when its process dies. Reentrant. */
public final class Mutex {
    /** A process may hold a file lock only once, so its threads queue here first. */
    private static final Map<Path, ReentrantLock> THREADS = new ConcurrentHashMap<>();

    private final Path directory;

    public interface Section<T> {
        T run() throws IOException;
    }

    public Mutex(Path directory) {
        this.directory = directory;
    }

    public <T> T hold(Section<T> section) throws IOException {
        Folders.createPrivate(directory);
        ReentrantLock threads = THREADS.computeIfAbsent(directory.toRealPath(), path -> new ReentrantLock());
        threads.lock();
        try {
            if (threads.getHoldCount() > 1) {
                return section.run();
            }
            try (FileChannel channel = FileChannel.open(
                    directory.resolve(".mutex"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                channel.lock();
                return section.run();
            }
        } finally {
            threads.unlock();
        }
    }
}
