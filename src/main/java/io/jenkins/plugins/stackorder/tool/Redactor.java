package io.jenkins.plugins.stackorder.tool;

import com.fasterxml.jackson.databind.node.TextNode;
import io.jenkins.plugins.stackorder.config.SecretNames;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Writes {@code ***} over known secret values and over text that has the shape of a secret. Idempotent. */
public final class Redactor {
    private static final String MASK = "***";
    private static final int SHORTEST_SECRET = 4;
    private static final Pattern HARMLESS = Pattern.compile("(?i)true|false|[-+]?\\d{1,5}+(?:\\.\\d++)?");
    private static final Pattern KEY_BEGIN = Pattern.compile("-----BEGIN [A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----");
    private static final Pattern KEY_END = Pattern.compile("-----END [A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----");
    private static final String QUOTED = "\"(?:[^\"\\\\\\n]++|\\\\.)*+\"";
    private static final String SECRET_WORDS = "passw secret token";
    private static final String SECRET_FIELD = "(?i:password|passwd|secret|token)\"?[ \\t]*+[=:][ \\t]*+";

    /** @param hints a match holds one of these in some letter case, which is far quicker to rule out */
    private record Shape(List<String> hints, Pattern pattern, String replacement) {
        Shape(String hints, String pattern, String replacement) {
            this(List.of(hints.split(" ")), Pattern.compile(pattern), replacement);
        }
    }

    private static final List<Shape> SHAPES = List.of(
            new Shape("eyj", "(?<![\\w-])eyJ[\\w-]{5,}+\\.[\\w-]{5,}+\\.[\\w-]*+", MASK),
            new Shape("akia asia", "(?:AKIA|ASIA)[A-Z0-9]{16}", MASK),
            new Shape(
                    "secret",
                    "((?i:secret[_-]?access[_-]?key)\"?[ \\t]*+[=:][ \\t]*+\"?)[A-Za-z0-9/+=]{16,}+",
                    "$1" + MASK),
            new Shape(
                    "secret",
                    "((?i:secret[_-]?access[_-]?key)\"?[ \\t]*+=[ \\t]*+" + QUOTED + " -> )" + QUOTED,
                    "$1\"***\""),
            new Shape(
                    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_",
                    "ghs_\\d++_[\\w-]++(?:\\.[\\w-]++){2}|(?:gh[pousr]_|github_pat_)\\w{30,}+",
                    MASK),
            new Shape("key= sig=", "((?:AccountKey|SharedAccessKey)=|[?&]sig=)[A-Za-z0-9/+=%]{16,}+", "$1" + MASK),
            new Shape("xox", "xox[abprs]-[A-Za-z0-9-]{10,}+", MASK),
            new Shape(SECRET_WORDS, "(" + SECRET_FIELD + ")" + QUOTED, "$1\"***\""),
            new Shape(SECRET_WORDS, "(" + SECRET_FIELD + "(?:" + QUOTED + "|null) -> )" + QUOTED, "$1\"***\""),
            new Shape(SECRET_WORDS, "(" + SECRET_FIELD + ")'[^'\\n]*+'", "$1'***'"),
            new Shape(SECRET_WORDS, "((?:PASSWORD|PASSWD|SECRET|TOKEN)=)[^\\s\"']++", "$1" + MASK),
            // What a secret replaces is most often its own former value, which nobody knows any more.
            new Shape(
                    "->",
                    "([=:] )" + QUOTED + "( -> \"(?:[^\"\\\\\\n*]++|\\\\.|\\*(?!\\*\\*))*+\\*{3})",
                    "$1\"***\"$2"));

    private static final List<String> HINTS =
            SHAPES.stream().flatMap(shape -> shape.hints().stream()).distinct().toList();
    private static final int LONGEST_HINT =
            HINTS.stream().mapToInt(String::length).max().orElseThrow();
    private static final int PIECE = 4096;

    private final List<String> forms;
    private final List<Pattern> words;

    /** @param secrets values to hide wherever they appear */
    public Redactor(Collection<String> secrets) {
        this(secrets, List.of());
    }

    /** @param certain secrets to hide even if they are short or numbers, wherever they stand as a word */
    public Redactor(Collection<String> secrets, Collection<String> certain) {
        words = certain.stream()
                .filter(word -> word.length() < SHORTEST_SECRET
                        || HARMLESS.matcher(word).matches())
                .filter(word -> word.codePoints().anyMatch(Character::isLetterOrDigit))
                .map(word -> Pattern.compile("(?<!\\w)" + Pattern.quote(word) + "(?!\\w)"))
                .toList();
        forms = secrets.stream()
                .flatMap(secret -> Stream.concat(
                        Stream.of(
                                secret,
                                escaped(secret),
                                escaped(secret).replace("${", "$${").replace("%{", "%%{")),
                        secret.lines().map(String::strip)))
                .filter(form -> form.length() >= SHORTEST_SECRET
                        && !HARMLESS.matcher(form).matches()
                        && !form.chars().allMatch(c -> c == '*'))
                .distinct()
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList();
    }

    /** The values of those variables whose names say that they are secret. */
    public static List<String> secretsOf(Map<String, String> environment) {
        return environment.entrySet().stream()
                .filter(variable -> SecretNames.match(variable.getKey()))
                .map(Map.Entry::getValue)
                .toList();
    }

    public String redact(String text) {
        String result = withoutKeys(text);
        for (String form : forms) {
            result = result.replace(form, MASK);
        }
        for (Pattern word : words) {
            result = word.matcher(result).replaceAll(MASK);
        }
        Set<String> hints = hintsIn(result);
        for (Shape shape : SHAPES) {
            if (!Collections.disjoint(hints, shape.hints())) {
                result = shape.pattern().matcher(result).replaceAll(shape.replacement());
            }
        }
        return result;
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
    public boolean finds(String text) {
        return !redact(text).equals(text);
    }

    /** Whether a private key begins in the text and does not end, so that what follows is its body. */
    public static boolean endsInsideKey(String text) {
        int afterBegin = KEY_BEGIN
                .matcher(text)
                .results()
                .mapToInt(begin -> begin.end())
                .max()
                .orElse(-1);
        return afterBegin >= 0 && !KEY_END.matcher(text).find(afterBegin);
    }

    /** What is left of a text that starts in the body of a private key; nothing if the body goes on past it. */
    public static Optional<String> afterKeyBody(String text) {
        Matcher end = KEY_END.matcher(text);
        return end.find() ? Optional.of(text.substring(end.start())) : Optional.empty();
    }

    private static String withoutKeys(String text) {
        if (!text.contains("PRIVATE KEY")) {
            return text;
        }
        StringBuilder result = new StringBuilder();
        Matcher begin = KEY_BEGIN.matcher(text);
        Matcher end = KEY_END.matcher(text);
        int from = 0;
        while (begin.find(from)) {
            result.append(text, from, begin.end()).append(MASK);
            from = end.find(begin.end()) ? end.start() : text.length();
        }
        return result.append(text, from, text.length()).toString();
    }

    private static String escaped(String secret) {
        String quoted = TextNode.valueOf(secret).toString();
        return quoted.substring(1, quoted.length() - 1);
    }
}
