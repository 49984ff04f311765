package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.control.AppliedRelations;
import io.jenkins.plugins.stackorder.graph.StackState;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.scan.StackSource;
import io.jenkins.plugins.stackorder.scan.git.Repository;
import io.jenkins.plugins.stackorder.tool.Errand;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Asks git's history which new stacks were renamed from stacks that the store has applied. The rename may lie before
 * the base commit.
 *
 * @param added the keys of stacks that were never applied
 */
record RenamedSince(List<AppliedRelations.Applied> gone, List<String> added) implements Errand<RenamedSince.Result> {
    /** @param former by the key of a new stack */
    record Result(Map<String, StackState> former) {}

    @Override
    public Result run(Path root) throws IOException {
        Map<String, StackState> former = new HashMap<>();
        Optional<Repository> git = Repository.of(root);
        Map<String, Map<String, List<String>>> byCommit = new HashMap<>();
        Set<String> candidates = Set.copyOf(added);
        for (AppliedRelations.Applied old : git.isEmpty() ? List.<AppliedRelations.Applied>of() : gone) {
            if (!byCommit.containsKey(old.sha())) {
                byCommit.put(old.sha(), directories(git.get().renamesSince(old.sha())));
            }
            String path = StackKey.parse(old.state().key()).path();
            byCommit.get(old.sha()).getOrDefault(path, List.of()).stream()
                    .map(directory -> directory + old.state().key().substring(path.length()))
                    .filter(candidates::contains)
                    .forEach(key -> former.put(key, old.state()));
        }
        return new Result(former);
    }

    /** By its first name, the later names of each directory whose code was moved. */
    private static Map<String, List<String>> directories(List<Repository.Rename> oldestFirst) {
        Map<String, String> origins = new HashMap<>();
        for (Repository.Rename rename : oldestFirst) {
            String from = TreePath.parent(rename.from());
            String to = TreePath.parent(rename.to());
            if (!from.equals(to) && StackSource.isInput(rename.from())) {
                origins.putIfAbsent(to, origins.getOrDefault(from, from));
            }
        }
        return origins.keySet().stream().collect(Collectors.groupingBy(origins::get));
    }

    @Override
    public Class<Result> resultType() {
        return Result.class;
    }
}
