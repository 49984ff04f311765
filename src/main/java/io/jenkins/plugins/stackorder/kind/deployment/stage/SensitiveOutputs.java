package io.jenkins.plugins.stackorder.kind.deployment.stage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.jenkins.plugins.stackorder.kind.deployment.Deployment;
import io.jenkins.plugins.stackorder.kind.deployment.Provisioner;
import io.jenkins.plugins.stackorder.kind.deployment.SourcePath;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells, before a script or a playbook runs, whether it may give a sensitive output. */
final class SensitiveOutputs {
    private static final Pattern NAME =
            Pattern.compile("(?:(?<![\\w$])|(?<=\\\\n))_[A-Za-z0-9][\\w.-]*+(?:[\\\\\"']|\\s*+[=:])");
    private static final int MOST_FILES = 5000;
    private static final int SEARCHED_BYTES = 1024 * 1024;

    private SensitiveOutputs() {}

    static boolean arePossible(StageJobContext jobContext) throws IOException {
        Provisioner.Type type = jobContext.provisioner.type();
        if (type != Provisioner.Type.SCRIPT && type != Provisioner.Type.ANSIBLE) {
            return false;
        }
        Deployment deployment = jobContext.deployment;
        if (deployment.stages().stream()
                .skip(deployment.stages().indexOf(jobContext.stage) + 1L)
                .flatMap(later -> later.secrets().stream())
                .anyMatch(key -> key.startsWith("_"))) {
            return true;
        }
        for (SourcePath source : Stages.sourcePaths(deployment, jobContext.stage)) {
            if (areNamedIn(jobContext.locate(source))) {
                return true;
            }
        }
        return false;
    }

    /** A source that is too large to search may name one. */
    static boolean areNamedIn(Path source) throws IOException {
        Deque<Path> left = new ArrayDeque<>(List.of(source));
        for (int seen = 0; !left.isEmpty() && seen < MOST_FILES; seen++) {
            Path path = left.pop();
            try {
                if (Files.isDirectory(path)) {
                    try (Stream<Path> entries = Files.list(path)) {
                        entries.filter(entry -> !entry.endsWith(".git")).forEach(left::add);
                    }
                } else if (Files.isRegularFile(path) && Files.isReadable(path)) {
                    try (InputStream in = Files.newInputStream(path)) {
                        if (NAME.matcher(new String(in.readNBytes(SEARCHED_BYTES), ISO_8859_1))
                                .find()) {
                            return true;
                        }
                    }
                }
            } catch (NoSuchFileException ofAnotherJob) {
                continue;
            }
        }
        return !left.isEmpty();
    }
}
