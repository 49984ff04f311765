package io.jenkins.plugins.stackorder.scan.terraform;

import io.jenkins.plugins.stackorder.graph.ModuleNode;
import io.jenkins.plugins.stackorder.graph.TreePath;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the {@code source} of a module block. */
final class ModuleSource {
    private static final Pattern REGISTRY = Pattern.compile(
            "(?:([\\w-]+\\.[\\w.-]+(?::\\d+)?)/)?([A-Za-z0-9][\\w-]*/[A-Za-z0-9][\\w-]*/[A-Za-z0-9]+)(?://([^?]*))?");
    private static final Set<String> PUBLIC_REGISTRIES = Set.of("registry.terraform.io", "registry.opentofu.org");
    private static final List<String> GIT_PREFIXES =
            List.of("git::", "git@", "ssh://", "git://", "github.com/", "bitbucket.org/");
    private static final Pattern REF = Pattern.compile("[?&]ref=([^&]*)");
    private static final Pattern USER = Pattern.compile("://(?!git@)[^/]*@");
    private static final Pattern SECRET_PARAMETER = Pattern.compile("([?&](?!ref=|depth=)[^=&]*=)[^&]*");

    private ModuleSource() {}

    static boolean isLocal(String source) {
        int dots = source.startsWith("..") ? 2 : source.startsWith(".") ? 1 : 0;
        return dots > 0 && (source.startsWith("/", dots) || source.startsWith("\\", dots));
    }

    /** Whether a local source leads into a module that the tool has downloaded for another block. */
    static boolean isDownloaded(String source) {
        return source.contains(".terraform/modules/");
    }

    /** Empty for a source that is neither in git nor in a registry. */
    static Optional<ModuleNode> remote(String source, String version) {
        if (GIT_PREFIXES.stream().anyMatch(source::startsWith)) {
            return Optional.of(git(source));
        }
        Matcher address = REGISTRY.matcher(source);
        if (!address.matches()) {
            return Optional.empty();
        }
        String host = Objects.toString(address.group(1), "").toLowerCase(Locale.ROOT);
        String name = (host.isEmpty() || PUBLIC_REGISTRIES.contains(host) ? "" : host + "/") + address.group(2);
        String key = "registry:" + name + suffix(Objects.toString(address.group(3), ""), version);
        return Optional.of(new ModuleNode(key, ModuleNode.Kind.REGISTRY, "", source, version));
    }

    private static ModuleNode git(String source) {
        Matcher query = REF.matcher(source);
        String ref = query.find() ? query.group(1).replaceAll("%2[fF]", "/") : "";
        String url = withoutCredentials(source).replaceFirst("^git::", "").split("\\?", 2)[0];
        boolean scp = !url.contains("://");
        String place = url.replaceFirst("^[\\w+]+://", "").replaceFirst("^[^/@]*@", "");
        String[] hostAndPath = place.split(scp ? "[:/]" : "/", 2);
        String host = hostAndPath[0].replaceFirst(":\\d*$", "").toLowerCase(Locale.ROOT);
        String[] repoAndDirectory = (hostAndPath.length > 1 ? hostAndPath[1] : "").split("//", 2);
        String repo = repoAndDirectory[0].replaceAll("^/|/$", "");
        String directory = repoAndDirectory.length > 1 ? repoAndDirectory[1] : "";
        String[] segments = repo.split("/", 3);
        if (host.equals("github.com") && segments.length == 3) {
            repo = segments[0] + "/" + segments[1];
            directory = segments[2] + "/" + directory;
        }
        String key = (host.equals("github.com") ? "" : host + "/") + repo.replaceFirst("\\.git$", "");
        return new ModuleNode(key + suffix(directory, ref), ModuleNode.Kind.GIT, "", withoutCredentials(source), ref);
    }

    private static String suffix(String directory, String ref) {
        String cleaned = TreePath.join("", directory);
        return (cleaned.equals(TreePath.ROOT) ? "" : "//" + cleaned) + (ref.isEmpty() ? "" : "@" + ref);
    }

    /** The source as written, less a password, a token or a key. */
    static String withoutCredentials(String source) {
        if (!source.contains("@") && !source.contains("=")) {
            return source;
        }
        return SECRET_PARAMETER
                .matcher(USER.matcher(source).replaceFirst("://"))
                .replaceAll("$1***");
    }
}
