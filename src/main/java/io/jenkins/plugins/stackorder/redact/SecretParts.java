package io.jenkins.plugins.stackorder.redact;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.support.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** What code commonly makes of a secret: the values that it takes out of one, and its encodings. */
@Restricted(NoExternalUse.class)
public final class SecretParts {
    /** A shorter text is often a word, and is found inside others by chance. */
    public static final int DISTINCTIVE_LENGTH = 8;

    private static final int DEEPEST = 4;
    private static final String GZIP_START = "H4sI";
    private static final int MOST_EXPANSION = 100;
    private static final int MOST_EXPANDED_BYTES = 4 * 1024 * 1024;

    /** A line of YAML, or of a file of settings. */
    private static final Pattern ENTRY =
            Pattern.compile("(?:- +)?(?:(?:export )?(?:\"[^\"]*+\"|[\\w.-]++) *+(?::(?: |$)|=))? *+(.*)");

    private static final Pattern LOGIN = Pattern.compile("(?:\\w++://)?[^\\s:/@]++:([^\\s/@]++)(?:@\\S*+)?");
    private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]{11,}+={0,2}");

    private SecretParts() {}

    /** The texts in a value, and those in any of them that is a document, a list, a login or Base64. */
    public static Set<String> of(JsonNode value) {
        Set<String> parts = new HashSet<>();
        Json.texts(value).forEach(text -> add(text, 0, parts));
        parts.removeIf(part -> !Redactor.isDistinctive(part));
        return parts;
    }

    private static void add(String text, int depth, Set<String> parts) {
        if (parts.add(text) && depth < DEEPEST) {
            splitIntoParts(text.strip(), text.indexOf('\n') >= 0).forEach(part -> add(part, depth + 1, parts));
        }
    }

    private static Stream<String> splitIntoParts(String text, boolean lines) {
        Optional<JsonNode> document = parseJsonDocument(text);
        if (document.isPresent()) {
            return Json.texts(document.get());
        }
        if (lines) {
            return text.lines().filter(line -> !line.startsWith("-----")).map(SecretParts::value);
        }
        Matcher login = LOGIN.matcher(text);
        if (login.matches()) {
            return Stream.of(login.group(1));
        }
        if (BASE64.matcher(text).matches() && text.length() % 4 == 0) {
            return Stream.of(new String(Base64.getDecoder().decode(text), ISO_8859_1))
                    .filter(plain -> plain.matches("[\\p{Print}\\s]*+"));
        }
        String[] members = text.split("[,;]");
        return members.length > 1 ? Stream.of(members).map(SecretParts::value) : Stream.empty();
    }

    /** The text that {@code base64encode} or {@code base64gzip} was given, as for a machine's user data. */
    static Optional<String> decoded(String text) {
        if (text.length() % 4 != 0 || !BASE64.matcher(text).matches()) {
            return Optional.empty();
        }
        byte[] bytes = Base64.getDecoder().decode(text);
        if (!text.startsWith(GZIP_START)) {
            return Optional.of(new String(bytes, UTF_8));
        }
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
            int limit = (int) Math.min((long) bytes.length * MOST_EXPANSION, MOST_EXPANDED_BYTES);
            return Optional.of(new String(in.readNBytes(limit), UTF_8));
        } catch (IOException notGzip) {
            return Optional.empty();
        }
    }

    private static String value(String line) {
        Matcher entry = ENTRY.matcher(line.strip());
        // Base64 ends in what looks like an assignment.
        String value = entry.matches() && !BASE64.matcher(line.strip()).matches() ? entry.group(1) : line.strip();
        boolean quoted =
                value.length() > 1 && "\"'".indexOf(value.charAt(0)) >= 0 && value.endsWith(value.substring(0, 1));
        return quoted ? QuotedText.unquote(value) : value;
    }

    /** The object or array that a text is, which the tool prints by its parts. */
    public static Optional<JsonNode> parseJsonDocument(String text) {
        String start = text.stripLeading();
        try {
            return start.startsWith("{") || start.startsWith("[")
                    ? Optional.of(Json.STRICT.readTree(text))
                    : Optional.empty();
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
    }

    /** A text in either letter case, in a URL, and in Base64 at each of the three offsets that it can have in a longer one. */
    public static List<String> encodings(String text) {
        List<String> forms = new ArrayList<>();
        if (text.length() >= DISTINCTIVE_LENGTH && text.length() <= Redactor.LONGEST_WHOLE) {
            byte[] bytes = text.getBytes(UTF_8);
            forms.add(text.toUpperCase(Locale.ROOT));
            forms.add(text.toLowerCase(Locale.ROOT));
            forms.add(URLEncoder.encode(text, UTF_8));
            forms.add(Base64.getEncoder().encodeToString(bytes));
            for (int skipped = 0; skipped < 3; skipped++) {
                byte[] groups = Arrays.copyOfRange(bytes, skipped, bytes.length - (bytes.length - skipped) % 3);
                forms.add(Base64.getEncoder().encodeToString(groups));
            }
        }
        return forms;
    }
}
