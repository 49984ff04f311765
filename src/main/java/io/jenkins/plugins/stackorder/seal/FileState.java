package io.jenkins.plugins.stackorder.seal;

import io.jenkins.plugins.stackorder.support.FileOutput;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.Sha256;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * A file or link as it is on disk now, or an empty directory.
 *
 * @param modified its modification time in nanoseconds, which a rename keeps
 * @param changed when anything of it last changed, which no program can set back
 */
record FileState(SealedFile.Kind kind, long size, long modified, long changed, int mode) {
    private static final int TYPE = 0xF000;
    private static final int REGULAR = 0x8000;
    private static final int DIRECTORY = 0x4000;
    private static final int LINK = 0xA000;
    private static final int PERMISSIONS = 0x1FF;

    /** Empty if nothing is there, or something like a socket. Any directory is given as an empty one. */
    static Optional<FileState> of(Path path) throws IOException {
        Map<String, Object> stat;
        try {
            stat = Files.readAttributes(path, "unix:mode,size,lastModifiedTime,ctime", LinkOption.NOFOLLOW_LINKS);
        } catch (FileSystemException goneOrUnreadable) {
            return Optional.empty();
        }
        int mode = (int) stat.get("mode");
        SealedFile.Kind kind =
                switch (mode & TYPE) {
                    case REGULAR -> SealedFile.Kind.FILE;
                    case LINK -> SealedFile.Kind.LINK;
                    case DIRECTORY -> SealedFile.Kind.EMPTY_DIRECTORY;
                    default -> null;
                };
        return Optional.ofNullable(kind)
                .map(known -> new FileState(
                        known,
                        (long) stat.get("size"),
                        ((FileTime) stat.get("lastModifiedTime")).to(TimeUnit.NANOSECONDS),
                        ((FileTime) stat.get("ctime")).to(TimeUnit.NANOSECONDS),
                        known == SealedFile.Kind.FILE ? mode & PERMISSIONS : 0));
    }

    /** The {@link #signature} of what is there, or empty. */
    static String signatureOf(Path path) throws IOException {
        return of(path).map(FileState::signature).orElse("");
    }

    /** The time by the clock of the file system that holds this file, which is written for the purpose. */
    static long now(Path file) throws IOException {
        FileOutput.write(file, new byte[1], StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        return of(file).orElseThrow(() -> new NoSuchFileException(file.toString())).changed;
    }

    boolean isDirectory() {
        return kind == SealedFile.Kind.EMPTY_DIRECTORY;
    }

    /** Stays the same while the file is only moved. */
    String signature() {
        return size + " " + modified + " " + mode;
    }

    SealedFile toSealedFile(SealedFile.Origin origin, String path, Path file, String blob) throws IOException {
        String content =
                switch (kind) {
                    case FILE -> Sha256.of(file);
                    case LINK -> Utf8Path.text(Files.readSymbolicLink(file));
                    default -> "";
                };
        return new SealedFile(origin, path, kind, content, mode, blob);
    }

    /**
     * The files, links and empty directories below a directory, by path from {@code top}. It follows no link.
     *
     * @param skipped tells by its path what is left out, with all that is below it
     */
    static void walk(Path top, String directory, Predicate<String> skipped, Map<String, FileState> into)
            throws IOException {
        walk(top, directory, below -> names(top.resolve(Utf8Path.of(below))), skipped, into);
    }

    /** Gives a directory's entries. It may leave out some that are skipped, but not all. */
    interface Lister {
        List<String> names(String directory) throws IOException;
    }

    /** None if it cannot be read. */
    static List<String> names(Path directory) throws IOException {
        return Files.isReadable(directory) && Files.isDirectory(directory) ? Folders.names(directory) : List.of();
    }

    static void walk(Path top, String directory, Lister lister, Predicate<String> skipped, Map<String, FileState> into)
            throws IOException {
        Path at = top.resolve(Utf8Path.of(directory));
        List<String> names = lister.names(directory);
        for (String name : names) {
            String path = directory.isEmpty() ? name : directory + "/" + name;
            Optional<FileState> state = skipped.test(path) ? Optional.empty() : of(at.resolve(Utf8Path.of(name)));
            if (state.isPresent() && state.get().isDirectory()) {
                walk(top, path, lister, skipped, into);
            } else {
                state.ifPresent(found -> into.put(path, found));
            }
        }
        if (names.isEmpty() && !directory.isEmpty()) {
            of(at).filter(FileState::isDirectory).ifPresent(empty -> into.put(directory, empty));
        }
    }
}
