package io.jenkins.plugins.stackorder.scan.tree;

import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.scan.tree.FileTree.Kind;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.Sha256;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import io.jenkins.plugins.stackorder.support.diagnostic.MemoryBudget;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** A {@link FileTree} with links resolved. It lists each directory once, and follows no link out of the root. */
@Restricted(NoExternalUse.class)
public final class Tree {
    private static final Set<String> NEVER_ENTERED =
            Set.of(".git", ".terraform", ".terragrunt-cache", ".terragrunt-stack", "node_modules");
    private static final int MAX_LINKS = 40;
    private static final int MANY_DIRECTORIES = 100;

    /** How the names of the directories begin that jobs put beside a deployment's sources. */
    public static final String WORK_COPY = ".stackorder-work-";

    public enum Status {
        FILE,
        DIRECTORY,
        MISSING,
        OUTSIDE,
        LOOP
    }

    /**
     * What a path leads to.
     *
     * @param path with no link in it; for {@code MISSING} where the file would be; of no use for {@code OUTSIDE}
     *     and {@code LOOP}
     * @param links the links on the way
     */
    public record Target(Status status, String path, List<String> links) {
        public boolean inside() {
            return status != Status.OUTSIDE && status != Status.LOOP;
        }

        /** Why it cannot be read as a file, to follow its name in a message. */
        public String problem() {
            return switch (status) {
                case FILE -> "is a file";
                case DIRECTORY -> "is a directory";
                case MISSING -> links.isEmpty() ? "does not exist" : "links to " + path + ", which does not exist";
                case OUTSIDE -> "leads out of the repository";
                case LOOP -> "is a loop of links";
            };
        }
    }

    /** A name in its listing, in the walk from the root, and in the tree's hash. */
    private static final int NAME_BYTES = 260;

    private final FileTree files;
    private final MemoryBudget memory = new MemoryBudget();
    private final Map<String, SortedMap<String, Kind>> listings = new ConcurrentHashMap<>();
    private final List<Diagnostic> warnings = new ArrayList<>();
    private final Map<String, Generated> generated = new HashMap<>();

    private final Map<String, String> digests = new ConcurrentHashMap<>();
    private volatile boolean digesting;
    /** The file that each copy has its content from. */
    private final Map<String, String> copies = new HashMap<>();
    /** The directories whose listings have been added to. */
    private final Set<String> extended = new HashSet<>();

    /** The files and directories that a walk from the root has met, which no link leads to. */
    private final Map<String, Kind> plain = new HashMap<>();

    private record Generated(byte[] content, NavigableMap<Integer, Location> origins) {}

    public Tree(FileTree files) {
        this.files = files;
        memory.hold(Location.of(TreePath.ROOT), files.bytes());
    }

    /** The names in a directory whose path has no link in it. One that cannot be read is empty, with a warning. */
    public SortedMap<String, Kind> list(String directory) {
        return listings.computeIfAbsent(directory, unlisted -> {
            try {
                return readListing(directory);
            } catch (IOException e) {
                warnings.add(Diagnostic.warning(
                        Location.of(directory),
                        "This directory cannot be read (" + reason(e) + "), so no stack in it is found."));
                return Collections.emptySortedMap();
            }
        });
    }

    private SortedMap<String, Kind> readListing(String directory) throws IOException {
        SortedMap<String, Kind> entries = files.list(directory);
        long bytes = 0;
        for (String name : entries.keySet()) {
            bytes += NAME_BYTES + directory.length() + 2L * name.length();
        }
        memory.hold(Location.of(directory), bytes);
        return entries;
    }

    /** For all that is made of these files. */
    public MemoryBudget memory() {
        return memory;
    }

    /**
     * Adds a generated file, as the only one of a directory that no walk enters.
     *
     * @param origins what the user wrote for it, by the first line that comes of that, starting with 0
     */
    public void addGeneratedFile(String file, byte[] content, NavigableMap<Integer, Location> origins) {
        memory.hold(origins.firstEntry().getValue(), content.length + 100L * origins.size() + 4 * NAME_BYTES);
        generated.put(file, new Generated(content, origins));
        boolean inside = false;
        String parent = TreePath.ROOT;
        for (String name : file.split("/")) {
            String path = TreePath.child(parent, name);
            SortedMap<String, Kind> entries =
                    new TreeMap<>(inside ? listings.getOrDefault(parent, Collections.emptySortedMap()) : Map.of());
            if (inside || NEVER_ENTERED.contains(name)) {
                entries.putAll(inside ? Map.of() : list(parent));
                entries.put(name, path.equals(file) ? Kind.FILE : Kind.DIRECTORY);
                listings.put(parent, entries);
                inside = true;
            }
            parent = path;
        }
    }

    /** Adds a file that a tool will copy there from another of the tree. */
    public void addCopy(String file, String from) {
        String real = resolve(from).path();
        if (generated.containsKey(real)) {
            generated.put(file, generated.get(real));
        } else {
            copies.put(file, copies.getOrDefault(real, real));
        }
        addName(file, Kind.FILE);
    }

    /** Adds a file that a tool will write, and whose content is not known. */
    public void addEmptyFile(String file, Location origin) {
        generated.put(file, new Generated(new byte[0], new TreeMap<>(Map.of(0, origin))));
        addName(file, Kind.FILE);
    }

    /** What a tool has left in a directory that no walk enters does not count. */
    private void addName(String path, Kind kind) {
        String parent = TreePath.parent(path);
        memory.hold(Location.of(path), NAME_BYTES + 2L * path.length());
        if (extended.add(parent)) {
            boolean walked = parent.equals(TreePath.ROOT) || plain.get(parent) == Kind.DIRECTORY;
            listings.put(parent, new TreeMap<>(walked ? list(parent) : Map.of()));
            if (!walked) {
                addName(parent, Kind.DIRECTORY);
            }
        }
        listings.get(parent).put(RepoPath.name(path), kind);
    }

    /** The place that a user wrote, for one in a generated file. */
    public Location sourceLocation(Location place) {
        Generated file = generated.get(place.file());
        return file == null
                ? new Location(copies.getOrDefault(place.file(), place.file()), place.line(), place.column())
                : file.origins().floorEntry(place.line()).getValue();
    }

    public List<Diagnostic> warnings() {
        return warnings;
    }

    /** Everything below a directory, without following links or entering the directories of tools. */
    public SortedMap<String, Kind> walk(String directory) {
        SortedMap<String, Kind> found = new TreeMap<>();
        boolean fromRoot = directory.equals(TreePath.ROOT);
        for (List<String> level = List.of(directory); !level.isEmpty(); ) {
            listAll(level);
            List<String> below = new ArrayList<>();
            for (String parent : level) {
                list(parent).forEach((name, kind) -> {
                    if (!NEVER_ENTERED.contains(name) && !name.startsWith(WORK_COPY)) {
                        String path = TreePath.child(parent, name);
                        found.put(path, kind);
                        if (kind != Kind.LINK && fromRoot) {
                            plain.put(path, kind);
                        }
                        if (kind == Kind.DIRECTORY) {
                            below.add(path);
                        }
                    }
                });
            }
            level = below;
        }
        return found;
    }

    /** Lists many directories on all processors. One that cannot be read is left for {@link #list} to warn of. */
    private void listAll(List<String> directories) {
        if (files.isConcurrent() && directories.size() >= MANY_DIRECTORIES) {
            directories.parallelStream()
                    .forEach(directory -> listings.computeIfAbsent(directory, unlisted -> {
                        try {
                            return readListing(directory);
                        } catch (IOException e) {
                            return null;
                        }
                    }));
        }
    }

    /** Follows a path as the operating system would: {@code ..} after a link leaves the link's target. */
    public Target resolve(String path) {
        Kind known = plain.get(path);
        return known == null
                ? follow(path)
                : new Target(known == Kind.FILE ? Status.FILE : Status.DIRECTORY, path, List.of());
    }

    private Target follow(String path) {
        List<String> links = new ArrayList<>();
        Deque<String> rest = new ArrayDeque<>();
        String at = TreePath.ROOT;
        Kind kind = Kind.DIRECTORY;
        boolean inside = push(path, rest);
        while (inside && !rest.isEmpty()) {
            String name = rest.pop();
            if (name.equals("..")) {
                inside = !at.equals(TreePath.ROOT);
                kind = kind == Kind.DIRECTORY ? kind : null;
                at = TreePath.parent(at);
                continue;
            }
            kind = kind == Kind.DIRECTORY ? list(at).get(name) : null;
            if (kind != Kind.LINK) {
                at = TreePath.child(at, name);
            } else if (links.size() == MAX_LINKS) {
                return new Target(Status.LOOP, at, links);
            } else {
                links.add(TreePath.child(at, name));
                inside = pushLink(TreePath.child(at, name), rest);
                kind = Kind.DIRECTORY;
            }
        }
        Status status = kind == null ? Status.MISSING : kind == Kind.FILE ? Status.FILE : Status.DIRECTORY;
        return new Target(inside ? status : Status.OUTSIDE, at, links);
    }

    private boolean pushLink(String link, Deque<String> rest) {
        try {
            return push(files.linkTarget(link), rest);
        } catch (IOException e) {
            warnings.add(Diagnostic.warning(Location.of(link), "This link cannot be read (" + reason(e) + ")."));
            return false;
        }
    }

    private static boolean push(String path, Deque<String> rest) {
        String[] names = path.split("/");
        for (int i = names.length - 1; i >= 0; i--) {
            if (!names[i].isEmpty() && !names[i].equals(".")) {
                rest.push(names[i]);
            }
        }
        return !isAbsolute(path);
    }

    public static boolean isAbsolute(String path) {
        return path.startsWith("/") || path.startsWith(":/", 1);
    }

    /**
     * The start of a file, or all of it when it has at most {@code limit} bytes.
     *
     * @throws DiagnosticException if the path leads to no file of the tree that can be read
     */
    public byte[] read(String path, int limit) {
        memory.check();
        Target target = resolve(path);
        if (target.status() != Status.FILE) {
            throw new DiagnosticException(
                    Location.of(path),
                    "This path " + target.problem() + ", so it is not read. Make it a file of the repository.");
        }
        try {
            return readFile(target.path(), limit);
        } catch (IOException e) {
            throw new DiagnosticException(Location.of(path), "This file cannot be read (" + reason(e) + ").");
        }
    }

    /** Whether other threads may call {@link #readFile}, while nothing is {@linkplain #addGeneratedFile supplied}. */
    public boolean isConcurrent() {
        return files.isConcurrent();
    }

    /** As {@link #read}, for the path of a {@link Target} that is a file. */
    public byte[] readFile(String path, int limit) throws IOException {
        Generated file = generated.get(path);
        byte[] content = file == null
                ? files.read(copies.getOrDefault(path, path), limit)
                : Arrays.copyOf(file.content(), Math.min(limit, file.content().length));
        if (digesting && content.length < limit && !digests.containsKey(path)) {
            digests.put(path, Sha256.of(content));
        }
        return content;
    }

    /** From now on, a file that is read whole needs no second read for its {@link #digest}. */
    public void digestWhileReading() {
        digesting = true;
    }

    /** Of what {@link #read} gives. A file that cannot be read counts as empty. */
    public String digest(String path, int limit) {
        Target target = resolve(path);
        String known = target.status() == Status.FILE ? digests.get(target.path()) : null;
        try {
            return known != null ? known : Sha256.of(read(path, limit));
        } catch (DiagnosticException e) {
            return Sha256.of(new byte[0]);
        }
    }

    private static String reason(IOException e) {
        return e instanceof AccessDeniedException ? "permission denied" : String.valueOf(e.getMessage());
    }
}
