package io.jenkins.plugins.stackorder.migrate;

import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.lang.yaml.YamlFile;
import io.jenkins.plugins.stackorder.support.FileOutput;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * What {@code stackorder init} did. Paths are relative to the repository root.
 *
 * @param kept files that it would have written, had they not been there
 * @param notes what it assumed or could not carry over, by file and line
 */
@Restricted(NoExternalUse.class)
public record InitResult(List<String> written, List<String> kept, List<Diagnostic> notes) {

    /**
     * Writes a {@code stackorder.yaml}, the stacks' files that it needs, and a {@code Jenkinsfile}. It overwrites nothing.
     *
     * @throws DiagnosticException when the file to convert is not YAML, in which case nothing is written, or when a file
     *     cannot be written
     */
    public static InitResult run(Path root) {
        if (!Files.isDirectory(root)) {
            throw new DiagnosticException(root + " is not a directory. Name the root of the repository.");
        }
        InitNotes notes = new InitNotes();
        Map<String, String> files = new LinkedHashMap<>();
        List<String> kept = new ArrayList<>();
        if (Files.exists(root.resolve(RootConfig.FILE_NAME), LinkOption.NOFOLLOW_LINKS)) {
            // New stack files would change the instances, and so the states, of a repository that is already set up.
            kept.add(RootConfig.FILE_NAME);
            notes.add(Location.of(RootConfig.FILE_NAME), "This file exists, so no configuration was written.");
        } else {
            RepositoryContents contents = new RepositoryContents(root, notes);
            files.putAll(new TerragruntDetector(contents, notes)
                    .addTo(() -> new ConfigWriter(contents, proposeConfig(contents, notes), notes).render()));
        }
        files.put(Jenkinsfile.NAME, Jenkinsfile.textFor(root, notes));
        List<String> written = new ArrayList<>();
        files.forEach((file, text) -> (createIfAbsent(root, file, text) ? written : kept).add(file));
        return new InitResult(
                written.stream().sorted().toList(), kept.stream().sorted().toList(), notes.sorted());
    }

    private static ProposedConfig proposeConfig(RepositoryContents contents, InitNotes notes) {
        List<String> otherConfigs = contents.foreignConfigs();
        if (otherConfigs.isEmpty()) {
            return LayoutDetector.detect(contents, notes);
        }
        String file = otherConfigs.get(0);
        otherConfigs.stream()
                .skip(1)
                .forEach(other -> notes.add(Location.of(other), "This file was not converted, as " + file + " was."));
        ForeignConfigValue config = ForeignConfigValue.read(file, contents.read(file, YamlFile.MAX_BYTES + 1), notes);
        ProposedConfig proposed = file.startsWith("atlantis")
                ? new AtlantisConverter(contents, config).convert()
                : new TerrateamConverter(contents, config).convert();
        config.reportUnreadKeys();
        return proposed;
    }

    private static boolean createIfAbsent(Path root, String file, String text) {
        try {
            FileOutput.writeString(root.resolve(file), text, StandardOpenOption.CREATE_NEW);
            return true;
        } catch (FileAlreadyExistsException e) {
            return false;
        } catch (IOException | InvalidPathException e) {
            String reason = e instanceof AccessDeniedException ? "permission denied" : e.getMessage();
            throw new DiagnosticException(Location.of(file), "This file cannot be written (" + reason + ").");
        }
    }
}
