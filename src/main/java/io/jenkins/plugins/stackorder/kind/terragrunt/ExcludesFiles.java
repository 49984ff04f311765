package io.jenkins.plugins.stackorder.kind.terragrunt;

import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.scan.ScanContext;
import io.jenkins.plugins.stackorder.support.Glob;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import io.jenkins.plugins.stackorder.support.diagnostic.SourceText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The {@code .terragrunt-excludes} files. Each speaks of the units in and below its directory. */
final class ExcludesFiles {
    static final String NAME = ".terragrunt-excludes";

    private final ScanContext context;
    private final Map<String, List<Glob>> globs = new HashMap<>();

    ExcludesFiles(ScanContext context) {
        this.context = context;
    }

    List<String> above(String unit) {
        return TreePath.selfAndAncestors(unit).stream()
                .map(directory -> TreePath.child(directory, NAME))
                .filter(context.files()::containsKey)
                .toList();
    }

    boolean excludes(String unit) {
        return above(unit).stream().anyMatch(file -> Glob.anyMatches(globs.computeIfAbsent(file, this::read), unit));
    }

    /** A line with a slash is a path from the file; one without is the name of a unit's directory, at any depth. */
    private List<Glob> read(String file) {
        List<String> lines = SourceText.decode(context.tree().read(file, 1 << 20))
                .lines()
                .map(String::strip)
                .toList();
        List<Glob> found = new ArrayList<>();
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i);
            try {
                if (line.indexOf('\0') >= 0) {
                    throw new IllegalArgumentException("Save the file as UTF-8.");
                }
                if (!line.isEmpty() && !line.startsWith("#")) {
                    found.add(Glob.compile(RepoPath.resolveDots(
                            Glob.escape(TreePath.parent(file)) + (line.contains("/") ? "/" : "/**/") + line)));
                }
            } catch (IllegalArgumentException e) {
                throw new DiagnosticException(
                        new Location(file, i + 1, 0), "This line is no path or glob. " + e.getMessage());
            }
        }
        return found;
    }
}
