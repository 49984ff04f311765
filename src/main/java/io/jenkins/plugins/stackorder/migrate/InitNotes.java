package io.jenkins.plugins.stackorder.migrate;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.scan.terraform.ScanWarnings;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The warnings that {@code stackorder init} prints, without duplicates. */
final class InitNotes {
    private static final int MOST_ALIKE = 5;

    private final Set<Diagnostic> notes = new HashSet<>();

    void add(@CheckForNull Location location, String message) {
        notes.add(Diagnostic.warning(location, message));
    }

    List<Diagnostic> sorted() {
        return notes.stream()
                .sorted(Diagnostic.ORDER)
                .collect(Collectors.groupingBy(Diagnostic::message))
                .values()
                .stream()
                .flatMap(alike -> alike.size() > MOST_ALIKE ? Stream.of(ScanWarnings.merged(alike)) : alike.stream())
                .sorted(Diagnostic.ORDER)
                .toList();
    }
}
