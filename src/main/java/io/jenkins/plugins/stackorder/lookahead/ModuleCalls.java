package io.jenkins.plugins.stackorder.lookahead;

import io.jenkins.plugins.stackorder.graph.Addresses;
import io.jenkins.plugins.stackorder.lang.hcl.HclFile;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Finds the module of an address, as an edge that was learnt from a plan names no directory.
 *
 * @param modules the files of the stack and of its local modules, by their real directories
 */
record ModuleCalls(Path stack, Map<Path, List<HclFile>> modules) {
    /** Empty if a module on the way is remote, or has a source that is not literal. */
    Optional<Path> directoryOf(String address) throws IOException {
        String[] steps = Addresses.withoutKeys(address).split("\\.");
        Path directory = stack;
        for (int i = 0; i + 1 < steps.length && steps[i].equals("module"); i += 2) {
            Optional<Path> called = localSource(directory, steps[i + 1]);
            if (called.isEmpty()) {
                return called;
            }
            directory = called.get().toRealPath();
        }
        return Optional.of(directory);
    }

    /** The last source counts, as override files are read last. */
    private Optional<Path> localSource(Path caller, String name) {
        return modules.getOrDefault(caller, List.of()).stream()
                .flatMap(file -> file.body().blocks("module", 1).stream())
                .filter(call -> call.labels().equals(List.of(name)))
                .flatMap(call -> call.body().attribute("source").stream())
                .reduce((earlier, later) -> later)
                .flatMap(source -> source.expression().literalText())
                .filter(source -> source.startsWith("./") || source.startsWith("../"))
                .map(source -> caller.resolve(Utf8Path.of(source)))
                .filter(Files::isDirectory);
    }
}
