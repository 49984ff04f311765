package io.jenkins.plugins.stackorder.redact;

import com.fasterxml.jackson.databind.node.TextNode;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Writes {@code ***} over known secret values and over text that has the shape of a secret. Idempotent. */
@Restricted(NoExternalUse.class)
public final class Redactor {
    public static final String MASK = "***";
    private static final int SHORTEST_SECRET = 4;

    /** A longer secret of several lines is looked for by its lines alone. */
    static final int LONGEST_WHOLE = 1024;

    private static final Pattern HARMLESS = Pattern.compile("(?i)true|false|[-+]?\\d{1,5}+(?:\\.\\d++)?");
    private static final String QUOTED = QuotedText.PATTERN;

    /** Where a name such as "token=" ends a string, the next quote closes that string and opens none. */
    private static final String OPENING = "(?!\"(?: -> | += |, |: |\\]))";

    private static final Pattern KEY = Pattern.compile(QUOTED);
    private static final String SECRET_WORDS = "passw secret token";
    private static final String SECRET_FIELD = "(?i:password|passwd|secret|token)\"?[ \\t]*+[=:][ \\t]*+";

    /** @param hints a match holds one of these in some letter case, which is far quicker to rule out */
    private record SecretPattern(List<String> hints, Pattern pattern, String replacement) {
        SecretPattern(String hints, String pattern, String replacement) {
            this(List.of(hints.split(" ")), Pattern.compile(pattern), replacement);
        }
    }

    private static final List<SecretPattern> SECRET_PATTERNS = List.of(
            // An installation token holds its app's id and a JSON Web Token.
            new SecretPattern("ghs_", "ghs_(?:\\d++_[\\w-]{5,}+|[A-Za-z0-9]++_eyJ[\\w-]*+)(?:\\.[\\w-]++){0,2}+", MASK),
            new SecretPattern("eyj", "(?<![\\w-])eyJ[\\w-]{5,}+\\.[\\w-]{5,}+\\.[\\w-]*+", MASK),
            new SecretPattern("akia asia", "(?:AKIA|ASIA)[A-Z0-9]{16}", MASK),
            new SecretPattern(
                    "secret",
                    "((?i:secret[_-]?access[_-]?key)\"?[ \\t]*+[=:][ \\t]*+\"?)[A-Za-z0-9/+=]{16,}+",
                    "$1" + MASK),
            new SecretPattern(
                    "secret",
                    "((?i:secret[_-]?access[_-]?key)\"?[ \\t]*+=[ \\t]*+" + QUOTED + " -> )" + QUOTED,
                    "$1\"***\""),
            new SecretPattern("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", "(?:gh[pousr]_|github_pat_)\\w{30,}+", MASK),
            new SecretPattern(
                    "key= sig=", "((?:AccountKey|SharedAccessKey)=|[?&]sig=)[A-Za-z0-9/+=%]{16,}+", "$1" + MASK),
            // In an image's name, a tag before a digest looks the same.
            new SecretPattern("://", "(://[^\\s:/@\"']*+:)[^\\s/@\"'?#]++(?=@(?!sha256:))", "$1" + MASK),
            new SecretPattern("xox", "xox[abprs]-[A-Za-z0-9-]{10,}+", MASK),
            new SecretPattern(SECRET_WORDS, "(" + SECRET_FIELD + ")" + OPENING + QUOTED, "$1\"***\""),
            new SecretPattern(SECRET_WORDS, "(" + SECRET_FIELD + "(?:" + QUOTED + "|null) -> )" + QUOTED, "$1\"***\""),
            new SecretPattern(SECRET_WORDS, "(" + SECRET_FIELD + ")'[^'\\n]*+'", "$1'***'"),
            new SecretPattern(SECRET_WORDS, "((?:PASSWORD|PASSWD|SECRET|TOKEN)=)[^\\s\"']++", "$1" + MASK),
            // What a secret replaces is most often its own former value, which nobody knows any more.
            new SecretPattern(
                    "->",
                    "([=:] )" + QUOTED + "( -> \"(?:[^\"\\\\\\n*]++|\\\\.|\\*(?!\\*\\*))*+\\*{3})",
                    "$1\"***\"$2"));

    private static final List<String> HINTS = SECRET_PATTERNS.stream()
            .flatMap(secretPattern -> secretPattern.hints().stream())
            .distinct()
            .toList();
    private static final int LONGEST_HINT =
            HINTS.stream().mapToInt(String::length).max().orElseThrow();
    private static final int PIECE = 4096;

    private final SecretFinder secretFinder;
    private final SecretFinder shortSecretFinder;

    /** @param secrets values to hide wherever they appear */
    public Redactor(Collection<String> secrets) {
        this(secrets, List.of());
    }

    /** @param certain secrets to hide even if they are short or numbers, wherever they stand as a word */
    public Redactor(Collection<String> secrets, Collection<String> certain) {
        shortSecretFinder = new SecretFinder(certain.stream()
                .filter(word -> !isDistinctive(word) && word.codePoints().anyMatch(Character::isLetterOrDigit))
                .toList());
        secretFinder = new SecretFinder(secrets.stream()
                .distinct()
                .flatMap(secret -> Stream.concat(
                        Stream.of(secret).filter(whole -> whole.length() <= LONGEST_WHOLE),
                        secret.lines().map(String::strip).filter(line -> !isPemBoundary(line))))
                .filter(Redactor::isDistinctive)
                .flatMap(Redactor::escapedForms)
                .toList());
    }

    /** Whether a text is unlikely to occur by chance, so that masking it hides nothing else. */
    public static boolean isDistinctive(String secret) {
        String text = secret.strip();
        return text.length() >= SHORTEST_SECRET
                && !HARMLESS.matcher(text).matches()
                && !text.chars().allMatch(c -> c == '*');
    }

    /** The first or last line of any key or certificate. */
    private static boolean isPemBoundary(String line) {
        return line.matches("-----(?:BEGIN|END) [A-Z0-9 ]++-----");
    }

    /** A text as it is, and inside a string of JSON, of HCL, and of JSON that is itself in a string. */
    static Stream<String> escapedForms(String text) {
        String quoted = escaped(text);
        String go = quoted.replace("<", "\\u003c").replace(">", "\\u003e").replace("&", "\\u0026");
        return Stream.of(text, quoted, quoted.replace("${", "$${").replace("%{", "%%{"), go, escaped(go))
                .distinct();
    }

    /** The values of those variables whose names say that they are secret. */
    public static List<String> secretsOf(Map<String, String> environment) {
        return environment.entrySet().stream()
                .filter(variable -> SecretNames.match(variable.getKey()))
                .map(Map.Entry::getValue)
                .toList();
    }

    public String redact(String text) {
        String keyless = PrivateKeys.mask(text);
        String known = masked(keyless, secretFinder.findAll(keyless));
        String result = masked(
                known,
                shortSecretFinder.findAll(known).stream()
                        .filter(span -> !isInWord(known, span.start() - 1) && !isInWord(known, span.end()))
                        .toList());
        Set<String> hints = hintsIn(result);
        for (SecretPattern secretPattern : SECRET_PATTERNS) {
            if (!Collections.disjoint(hints, secretPattern.hints())) {
                result = secretPattern.pattern().matcher(result).replaceAll(secretPattern.replacement());
            }
        }
        return result;
    }

    /** Redacts the instance keys of a resource address. Its other parts cannot be secrets. */
    public String redactKeys(String address) {
        return address.indexOf('"') < 0
                ? address
                : KEY.matcher(address).replaceAll(key -> Matcher.quoteReplacement(redact(key.group())));
    }

    private static boolean isInWord(String text, int at) {
        return at >= 0 && at < text.length() && (Character.isLetterOrDigit(text.charAt(at)) || text.charAt(at) == '_');
    }

    private static String masked(String text, List<SecretFinder.Span> spans) {
        if (spans.isEmpty()) {
            return text;
        }
        StringBuilder result = new StringBuilder();
        int from = 0;
        for (SecretFinder.Span span : spans) {
            result.append(text, from, span.start()).append(MASK);
            from = span.end();
        }
        return result.append(text, from, text.length()).toString();
    }

    /** Piece by piece, so that a long text is not copied whole. */
    private static Set<String> hintsIn(String text) {
        Set<String> found = new HashSet<>();
        for (int at = 0; at < text.length(); at += PIECE) {
            String piece = text.substring(at, Math.min(text.length(), at + PIECE + LONGEST_HINT))
                    .toLowerCase(Locale.ROOT);
            HINTS.stream().filter(piece::contains).forEach(found::add);
        }
        return found;
    }

    /** Whether it would hide anything in the text. */
    public boolean containsSecret(String text) {
        return !redact(text).equals(text);
    }

    private static String escaped(String secret) {
        String quoted = TextNode.valueOf(secret).toString();
        return quoted.substring(1, quoted.length() - 1);
    }
}
