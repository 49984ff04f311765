package io.jenkins.plugins.stackorder.authoring.files;

import io.jenkins.plugins.stackorder.config.RepoPath;
import io.jenkins.plugins.stackorder.diagnostic.Location;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a file is. Its text is the file's name in messages, and the spelling of the command line. */
public sealed interface Address {
    /** @param path from the repository root, or absolute for one outside the repository */
    record Local(String path) implements Address {
        /** A path from the file that holds it, or from the repository root if that file is remote. */
        public static Address from(Location holder, String relative) {
            return (Address.of(holder) instanceof Local local ? local : new Local("")).beside(relative);
        }

        @Override
        public Address beside(String relative) {
            String joined = RepoPath.parent(path).isEmpty() && !path.startsWith("/")
                    ? relative
                    : RepoPath.parent(path) + "/" + relative;
            return new Local(RepoPath.clean(Tree.isAbsolute(relative) ? relative : joined));
        }

        @Override
        public String toString() {
            return path;
        }
    }

    /** @param ref empty for the default branch */
    record Git(String repo, String path, String ref) implements Address {
        private static final Pattern SPELLING = Pattern.compile("git\\+((?:\\w+://|git@).+?)//([^@]+)(?:@(.+))?");

        @Override
        public Address beside(String relative) {
            return new Git(repo, TreePath.join(TreePath.parent(path), relative), ref);
        }

        /** As the {@code source} of a module. */
        public String moduleSource() {
            return "git::" + repo + (path.equals(TreePath.ROOT) ? "" : "//" + path)
                    + (ref.isEmpty() ? "" : "?ref=" + ref);
        }

        @Override
        public String toString() {
            return "git+" + repo + "//" + path + (ref.isEmpty() ? "" : "@" + ref);
        }
    }

    record Http(String url) implements Address {
        @Override
        public Address beside(String relative) {
            String plain = url.replaceFirst("[?#].*", "");
            int path = (plain + "/").indexOf('/', plain.indexOf("//") + 2);
            return new Http(plain.substring(0, path)
                    + RepoPath.clean("/" + RepoPath.parent(plain.substring(path)) + "/" + relative));
        }

        @Override
        public String toString() {
            return url;
        }
    }

    /** The file that a path in this one names. */
    Address beside(String relative);

    static Address parse(String text) {
        Matcher git = Git.SPELLING.matcher(text);
        if (git.matches()) {
            return new Git(git.group(1), RepoPath.clean(git.group(2)), Objects.requireNonNullElse(git.group(3), ""));
        }
        return text.matches("https?://.+") ? new Http(text) : new Local(text);
    }

    /** The file that holds this place. */
    static Address of(Location location) {
        return parse(location.file());
    }
}
