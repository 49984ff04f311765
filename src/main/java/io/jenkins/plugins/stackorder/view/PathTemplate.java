package io.jenkins.plugins.stackorder.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A path with placeholders, such as {@code /runs/{id}}. Some proxies decode slashes, so a key or an id may span
 * segments.
 */
@Restricted(NoExternalUse.class)
public final class PathTemplate {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{(\\w+)}");

    private final String text;
    private final Pattern pattern;

    public PathTemplate(String text) {
        this.text = text;
        this.pattern = Pattern.compile(PLACEHOLDER
                .matcher(text.replace(".", "\\."))
                .replaceAll(place -> List.of("key", "stack", "module").contains(place.group(1)) ? "(.+)" : "([^/]+)"));
    }

    /** The decoded names, in their order. */
    public Optional<List<String>> match(String rawPath) {
        Matcher path = pattern.matcher(rawPath);
        try {
            return !path.matches()
                    ? Optional.empty()
                    : Optional.of(IntStream.rangeClosed(1, path.groupCount())
                            .mapToObj(i -> URLDecoder.decode(path.group(i).replace("+", "%2B"), UTF_8))
                            .toList());
        } catch (IllegalArgumentException e) {
            throw RequestError.invalid("path", "percent-encoded");
        }
    }

    /** A name as one segment of a path. */
    public static String encodeSegment(String name) {
        return URLEncoder.encode(name, UTF_8).replace("+", "%20");
    }

    /** A stack's key as one segment. Servers drop a segment that is a dot, so the root stack's is spelled out. */
    public static String encodeKey(String key) {
        return encodeSegment(key.equals(".") ? ".:default" : key);
    }

    @Override
    public String toString() {
        return text;
    }
}
