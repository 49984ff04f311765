package io.jenkins.plugins.stackorder.deployment.load;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Field;
import io.jenkins.plugins.stackorder.config.RepoPath;
import io.jenkins.plugins.stackorder.config.YamlNode;
import io.jenkins.plugins.stackorder.deployment.Place;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Turns the paths and sources that files hold into places, from the work root and the remotes known so far. */
final class Places {
    private static final Pattern ADDRESS = Pattern.compile("[a-z][a-z0-9+]*://.+|[\\w.-]+@[\\w.-]+:.+");
    private static final Set<String> HERE = Set.of("", "/", ".", "./");

    private final Library library;
    private final String workRoot;
    private final Map<String, Remote> remotes = new LinkedHashMap<>();
    private final Map<String, String> references = new HashMap<>();
    private boolean remotesUnknown;

    /** @param type null for one that is bundled with the repository */
    private record Remote(
            @CheckForNull Place.Type type, String repository, String reference, String sourcePath, String deployPath) {}

    Places(Library library, String workRoot) {
        this.library = library;
        this.workRoot = workRoot;
    }

    String workRoot() {
        return workRoot;
    }

    Library library() {
        return library;
    }

    /** Learns a configuration's {@code remotes}. */
    void register(Field list) {
        for (Field item : Keys.unique(list, "name")) {
            item.section("name", "description", "type", "repository", "reference", "source_path", "deploy_path");
            String type = Keys.required(item.get("type"))
                    .choice(List.of("bundled", "gitops", "container"))
                    .orElse("bundled");
            remotes.put(
                    Keys.text(item.get("name")),
                    new Remote(
                            type.equals("bundled")
                                    ? null
                                    : type.equals("gitops") ? Place.Type.GITOPS : Place.Type.IMAGE,
                            word(Keys.required(item.get("repository"))),
                            word(item.get("reference")),
                            Keys.text(item.get("source_path")),
                            Keys.text(item.get("deploy_path"))));
        }
    }

    /** A configuration was not read, so a name that is not known may still be a remote's. */
    void missRemotes() {
        remotesUnknown = true;
    }

    /** Learns an environment's {@code overrides.remotes}. */
    void override(Field list) {
        for (Field item : Keys.unique(list, "remote")) {
            if (!remotesUnknown) {
                Keys.among(item.get("remote"), "remote", remotes.keySet());
            }
            references.put(Keys.text(item.get("remote")), word(item.get("reference")));
        }
    }

    /** A path from the work root, or {@code @remote/path}. */
    Optional<Place> path(Field field) {
        return field.unlessBlank(text -> {
            if (!text.startsWith("@")) {
                return local(text);
            }
            String[] parts = text.substring(1).split("/", 2);
            return inRemote(parts[0], parts.length == 2 ? parts[1] : "", "");
        });
    }

    /** As {@link #path}, for a file that is not read while loading. */
    Optional<Place> file(Field field) {
        Optional<Place> place = path(field);
        place.filter(Place::inRepository).ifPresent(file -> library.requireFile(file.path(), field::warn));
        return place;
    }

    /** The document behind a path, a {@code file} or a {@code source}. */
    Optional<YamlNode> document(Field entry) {
        Field source = entry.get("source");
        if (!source.isSet()) {
            Field file = entry.isMap() ? entry.get("file") : entry;
            if (file.isBlank()) {
                entry.fail("Say where this is, with file or source.");
            }
            return path(file).flatMap(place -> library.read(place, file));
        }
        if (entry.get("file").isSet()) {
            entry.get("file").fail("Give file or source, not both.");
        }
        source.section("type", "repository", "reference", "source_path");
        if (!source.isMap()) {
            return Optional.empty();
        }
        Field path = Keys.required(source.get("source_path"));
        Optional<String> type = Keys.required(source.get("type")).choice(List.of("local", "gitops", "image", "script"));
        if (type.filter("script"::equals).isEmpty()) {
            return type.flatMap(kind -> source(source, kind)).flatMap(place -> library.read(place, path));
        }
        String directory = Keys.text(source.get("repository"));
        return path.unlessBlank(text -> local(HERE.contains(directory) ? text : directory + "/" + text))
                .flatMap(script -> library.generate(workRoot, script.path(), word(source.get("reference")), path));
    }

    /** @param type empty where {@code repository} decides: absent, an address, or a remote's name */
    Optional<Place> source(Field source, String type) {
        String repository = word(source.get("repository"));
        String reference = word(source.get("reference"));
        Field path = source.get("source_path");
        if (type.equals("local") || type.isEmpty() && repository.isEmpty()) {
            if (!reference.isEmpty()) {
                Keys.noEffect(source, "a local file is read as it is checked out.", "reference");
            }
            return repository.isEmpty() ? path(path) : path.unlessBlank(text -> local(repository + "/" + text));
        }
        if (repository.isEmpty()) {
            source.get("repository").fail("Name the " + (type.equals("image") ? "image." : "git repository."));
            return Optional.empty();
        }
        Place.Type kind = type.equals("image") ? Place.Type.IMAGE : Place.Type.GITOPS;
        return path.unlessBlank(text -> remotes.containsKey(repository) || type.isEmpty() && isName(repository)
                ? inRemote(repository, text, reference)
                : new Place(new Place.Origin(kind, repository, reference), within(TreePath.ROOT, text)));
    }

    /** Why a source's {@code repository} leads nowhere, if it is the name of no remote. */
    Optional<String> unregistered(Field source) {
        String repository = word(source.get("repository"));
        return !repository.isEmpty() && !source.get("type").isSet() && isName(repository) && !knows(repository)
                ? Optional.of(noRemote(repository))
                : Optional.empty();
    }

    private boolean knows(String remote) {
        return remotesUnknown || remotes.containsKey(remote);
    }

    private String noRemote(String name) {
        return Keys.notAmong("remote", name, remotes.keySet()) + " A configuration lists them under remotes.";
    }

    private static boolean isName(String repository) {
        return !ADDRESS.matcher(repository).matches();
    }

    private Place inRemote(String name, String path, String pinned) {
        if (!knows(name)) {
            throw new IllegalArgumentException(noRemote(name));
        }
        Remote remote = remotes.getOrDefault(name, new Remote(Place.Type.GITOPS, "@" + name, "", "", ""));
        String reference = pinned.isEmpty() ? references.getOrDefault(name, remote.reference()) : pinned;
        Place.Type type = remote.type();
        if ((type == null || reference.equals(remote.reference())) && isCheckedOut(remote.deployPath())) {
            return Place.local(within(workRoot, remote.deployPath() + "/" + path));
        }
        return type == null
                ? Place.local(within(workRoot, remote.repository() + "/" + remote.sourcePath() + "/" + path))
                : new Place(
                        new Place.Origin(type, remote.repository(), reference),
                        within(TreePath.ROOT, remote.sourcePath() + "/" + path));
    }

    private boolean isCheckedOut(String deployPath) {
        Tree.Target target = library.tree().resolve(TreePath.join(workRoot, deployPath));
        return !deployPath.isEmpty()
                && target.status() == Tree.Status.DIRECTORY
                && !library.tree().list(target.path()).isEmpty();
    }

    private Place local(String path) {
        if (Tree.isAbsolute(path)) {
            throw new IllegalArgumentException("\"" + path + "\" is absolute. Write it from the work root.");
        }
        return Place.local(within(workRoot, path));
    }

    private static String within(String directory, String path) {
        String joined = TreePath.join(directory, path);
        if (RepoPath.leaves(joined)) {
            throw new IllegalArgumentException("\"" + path + "\" leads out of the repository.");
        }
        return joined;
    }

    /** A repository or a reference, which becomes a program's argument. The placeholder {@code /} is none. */
    private static String word(Field field) {
        String text = Keys.text(field).strip();
        if (text.startsWith("-") || text.chars().anyMatch(Character::isISOControl)) {
            field.fail("This cannot start with - or hold a control character.");
            return "";
        }
        return HERE.contains(text) ? "" : text;
    }
}
