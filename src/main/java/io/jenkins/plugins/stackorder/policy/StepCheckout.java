package io.jenkins.plugins.stackorder.policy;

import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.FileOutput;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;

/**
 * A copy of the checkout with the default branch's scripts in place of its own. Its files are no symbolic links, which
 * {@code grep -r} and {@code find} would pass over.
 */
final class StepCheckout {
    private static final Set<String> OF_TOOLS =
            Set.of(".git", ".terraform", ".terragrunt-cache", ".terragrunt-stack", "node_modules");

    private StepCheckout() {}

    static boolean isNeeded(Path root, Map<String, byte[]> scripts) throws IOException {
        for (Map.Entry<String, byte[]> script : scripts.entrySet()) {
            Path own = root.resolve(Utf8Path.of(script.getKey()));
            if (!Files.isRegularFile(own)
                    || Files.size(own) != script.getValue().length
                    || !Arrays.equals(Files.readAllBytes(own), script.getValue())) {
                return true;
            }
        }
        return false;
    }

    /** The scripts come first, so that none is written through a link of the checkout. */
    static void create(Path root, Map<String, byte[]> scripts, Path copy) throws IOException {
        Folders.delete(copy);
        for (Map.Entry<String, byte[]> script : scripts.entrySet()) {
            Path file = copy.resolve(Utf8Path.of(script.getKey())).normalize();
            if (!file.startsWith(copy)) {
                throw new DiagnosticException("The script " + script.getKey() + " lies outside the repository.");
            }
            Files.createDirectories(file.resolve("..").normalize());
            Files.setPosixFilePermissions(
                    FileOutput.write(file, script.getValue()), PosixFilePermissions.fromString("rwx------"));
        }
        addMissing(root.toAbsolutePath(), copy, copy);
    }

    private static void addMissing(Path from, Path to, Path copy) throws IOException {
        for (String name : Folders.names(from)) {
            Path source = from.resolve(Utf8Path.of(name));
            Path target = to.resolve(Utf8Path.of(name));
            boolean present = Files.exists(target, LinkOption.NOFOLLOW_LINKS);
            boolean walked = Files.isDirectory(source, LinkOption.NOFOLLOW_LINKS)
                    && !OF_TOOLS.contains(name)
                    && !name.startsWith(Tree.WORK_COPY)
                    && !copy.startsWith(source);
            try {
                if (present ? Files.isDirectory(target) && Files.isDirectory(source) : walked) {
                    addMissing(source, Files.createDirectories(target), copy);
                } else if (!present) {
                    add(source, target);
                }
            } catch (NoSuchFileException ofAnotherJob) {
                Folders.delete(target);
            }
        }
    }

    private static void add(Path source, Path target) throws IOException {
        if (Files.isSymbolicLink(source) || Files.isRegularFile(source)) {
            Files.copy(source, target, LinkOption.NOFOLLOW_LINKS, StandardCopyOption.COPY_ATTRIBUTES);
        } else {
            Files.createSymbolicLink(target, source);
        }
    }
}
