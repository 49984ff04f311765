package io.jenkins.plugins.stackorder.kind.terragrunt;

import io.jenkins.plugins.stackorder.lang.hcl.Value;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A unit that a {@code terragrunt.stack.hcl} declares.
 *
 * @param source its directory in the repository, or else its address
 * @param values null if the block sets none
 * @param inputs the stack files that lead to it, and what they read
 * @param digest of what it gets from those; empty if that is not known
 * @param stackFile the directory of the stack file of the repository that it comes from
 */
record GeneratedUnit(
        Location location,
        String source,
        boolean remote,
        Value values,
        Optional<UnitFile> autoinclude,
        List<String> inputs,
        String digest,
        String stackFile) {

    /** The texts among its values that are written as paths. A catalog's units take their dependencies so. */
    Stream<String> pathValues() {
        return texts(values).filter(text -> text.startsWith("../") || text.startsWith("/"));
    }

    private static Stream<String> texts(Value value) {
        return value instanceof Value.Composite parts
                ? parts.values().stream().flatMap(GeneratedUnit::texts)
                : value.asString().stream();
    }
}
