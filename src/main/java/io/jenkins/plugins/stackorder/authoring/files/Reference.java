package io.jenkins.plugins.stackorder.authoring.files;

import io.jenkins.plugins.stackorder.config.Field;
import io.jenkins.plugins.stackorder.config.RepoPath;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.diagnostic.Location;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** A file that another one names, and where it does. */
public record Reference(Address address, Location location) {
    private static final Pattern REPO = Pattern.compile("(?:(?:https?|ssh|git)://|git@)\\w\\S*");
    private static final Pattern PASSWORD = Pattern.compile("(?<![\\w=])(?:\\w+://[^/]*:[^/]*@|https?://[^/]*@)");

    /** A colon also stands in a URL. */
    private static final Pattern SEPARATOR = Pattern.compile("\\R|(?<!git@[\\w.-]{1,200}):(?!//|\\d+/)");

    private static final String HOLDS_CREDENTIALS =
            "This address holds credentials, which messages would show. Take them out, and name their variables under remote_auth.";

    /** Reads {@code {source: KIND, data: {...}}}. */
    public static Optional<Reference> read(Field field) {
        Field data = Fields.required(Fields.object(field, "source", "data"), "data");
        return Fields.required(field, "source")
                .choice(List.of("local", "git", "http"))
                .flatMap(kind -> switch (kind) {
                    case "local" -> {
                        Field path = Fields.required(Fields.object(data, "path"), "path");
                        yield path.unlessBlank(Address.of(path.location())::beside);
                    }
                    case "git" -> git(data, "path");
                    default ->
                        Fields.required(Fields.object(data, "url"), "url").unlessBlank(Reference::http);
                })
                .map(address -> new Reference(address, field.location()));
    }

    /** Reads an address as the command line spells it. */
    public static Reference typed(String text, Location location) {
        refuseCredentials(text, location);
        return new Reference(Address.parse(text), location);
    }

    /** Reads addresses with colons or line ends between them. */
    public static List<Reference> listed(String text, Location location) {
        // Before the split, which would cut a password off its address.
        refuseCredentials(text, location);
        return SEPARATOR
                .splitAsStream(text)
                .filter(file -> !file.isBlank())
                .map(file -> typed(file.strip(), location))
                .toList();
    }

    private static void refuseCredentials(String text, Location location) {
        if (PASSWORD.matcher(text).find()) {
            throw new DiagnosticException(location, HOLDS_CREDENTIALS);
        }
    }

    /** @param required the key that must be there besides {@code repo} */
    public static Optional<Address> git(Field data, String required) {
        Fields.required(Fields.object(data, "repo", "path", "ref"), required);
        return Fields.required(data, "repo").unlessBlank(repo -> {
            if (!REPO.matcher(withoutPassword(repo)).matches()) {
                throw new IllegalArgumentException("\"" + repo
                        + "\" is no git repository. Start it with https://, http://, ssh://, git:// or git@.");
            }
            return new Address.Git(
                    repo, RepoPath.clean(Fields.text(data.get("path"), ".")), Fields.text(data.get("ref"), ""));
        });
    }

    private static Address http(String url) {
        if (!withoutPassword(url).matches("https?://\\S+")) {
            throw new IllegalArgumentException("\"" + url + "\" is no URL. Start it with https:// or http://.");
        }
        return new Address.Http(url);
    }

    private static String withoutPassword(String url) {
        if (PASSWORD.matcher(url).find()) {
            throw new IllegalArgumentException(HOLDS_CREDENTIALS);
        }
        return url;
    }
}
