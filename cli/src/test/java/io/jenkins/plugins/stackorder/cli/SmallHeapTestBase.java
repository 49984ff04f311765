package io.jenkins.plugins.stackorder.cli;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** A scratch directory, and the command line in a heap of 256 MiB. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SmallHeapTestBase {
    protected SmallHeap cli;

    @TempDir
    protected Path root;

    @BeforeAll
    void start(@TempDir Path home) throws IOException {
        cli = new SmallHeap(home, "C.UTF-8");
    }

    @AfterAll
    void stop() {
        cli.close();
    }
}
