package io.jenkins.plugins.stackorder.engine.reuse;

import io.jenkins.plugins.stackorder.job.AgentTask;
import io.jenkins.plugins.stackorder.scan.git.RemoteTags;
import io.jenkins.plugins.stackorder.seal.UsedFiles;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Compares what earlier plans used on their machines with what this one has. */
record CompareInputsTask(List<Item> items, Set<String> foreign, String home)
        implements AgentTask<CompareInputsTask.Result> {
    private static final Duration ASKING_GIT = Duration.ofSeconds(20);

    /** @param directory the stack's */
    record Item(String key, String directory, UsedInputs.OnHost used) {}

    /** @param differences by key, why a plan cannot be reused */
    record Result(Map<String, String> differences) {}

    @Override
    public Result run(Path checkout) throws IOException {
        Path root = checkout.toRealPath();
        List<String> digests = UsedFiles.digests(
                root,
                UUID.randomUUID().toString(),
                foreign,
                items.stream().map(item -> item.used().files()).toList());
        Map<String, Set<String>> commits = new HashMap<>();
        Map<String, String> differences = new HashMap<>();
        for (int i = 0; i < items.size(); i++) {
            Item item = items.get(i);
            UsedInputs.OnHost used = item.used();
            if (!used.digest().equals(digests.get(i)) || hasOtherFiles(root, item)) {
                differences.put(item.key(), "a file differs");
            } else if (used.states().hasOtherFiles(root.resolve(Utf8Path.of(item.directory())))) {
                differences.put(item.key(), "its state, or one that it reads, differs");
            } else if (!used.root().isEmpty() && !used.root().equals(Utf8Path.text(root))) {
                differences.put(item.key(), "the plan holds the path of another checkout");
            } else if (used.movable().stream()
                    .anyMatch(module -> !commits.computeIfAbsent(module.source(), source -> commitsOf(source, root))
                            .equals(Set.of(module.commit())))) {
                differences.put(item.key(), "a module's branch or tag has moved, or cannot be read");
            }
        }
        return new Result(differences);
    }

    private boolean hasOtherFiles(Path root, Item item) throws IOException {
        Path directory = root.resolve(Utf8Path.of(item.directory()));
        for (Map.Entry<String, String> file : item.used().otherFiles().entrySet()) {
            if (!file.getValue().equals(UsedFiles.contentOf(UsedInputs.fileAt(directory, file.getKey(), home)))) {
                return true;
            }
        }
        return false;
    }

    private static Set<String> commitsOf(String source, Path root) {
        try {
            return RemoteTags.commitsOf(source, root, ASKING_GIT);
        } catch (IOException | DiagnosticException unreadable) {
            return Set.of();
        }
    }

    @Override
    public Class<Result> resultType() {
        return Result.class;
    }
}
