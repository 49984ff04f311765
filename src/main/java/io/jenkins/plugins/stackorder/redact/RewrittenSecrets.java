package io.jenkins.plugins.stackorder.redact;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Finds what functions such as {@code upper}, {@code substr} and {@code replace} have left of secrets. */
@Restricted(NoExternalUse.class)
public final class RewrittenSecrets {
    private static final int WINDOW = SecretParts.DISTINCTIVE_LENGTH;
    private static final int LONGEST_TOKEN = 256;
    private static final int MOST_TOKENS = 1000;

    /** An address or a document shares much of its text with values that are not secret. */
    private static final Pattern STRUCTURED = Pattern.compile("\\s|://|^arn:|^/|\\..*\\.|\":");

    private static final Pattern CHANGE_OF_CLASS = Pattern.compile("\\d(?=[A-Za-z])|[A-Za-z](?=\\d)|[a-z](?=[A-Z])");
    private static final Pattern LONGER_THAN_A_WORD = Pattern.compile("[A-Za-z0-9]{16}");

    private RewrittenSecrets() {}

    /** The pieces of the texts that are a secret in any letter case, or a part of one that is no ordinary word. */
    public static Set<String> in(Stream<String> texts, Collection<String> secrets) {
        List<String> wanted = secrets.stream()
                .filter(secret -> secret.length() >= WINDOW && secret.length() <= LONGEST_TOKEN)
                .toList();
        Set<String> found = new HashSet<>();
        if (wanted.isEmpty()) {
            return found;
        }
        // All keys and certificates begin alike.
        Set<String> pemLines = secrets.stream()
                .filter(secret -> secret.contains("-----BEGIN "))
                .flatMap(String::lines)
                .map(String::strip)
                .collect(Collectors.toSet());
        SecretFinder unchanged = new SecretFinder(wanted);
        SecretFinder whole =
                new SecretFinder(wanted.stream().map(RewrittenSecrets::fold).toList());
        SecretFinder windows = new SecretFinder(wanted.stream()
                .filter(secret -> !STRUCTURED.matcher(secret).find() && !pemLines.contains(secret))
                .sorted()
                .limit(MOST_TOKENS)
                .map(RewrittenSecrets::fold)
                .flatMap(token -> IntStream.rangeClosed(WINDOW, token.length())
                        .mapToObj(end -> token.substring(end - WINDOW, end)))
                .toList());
        texts.forEach(
                text -> Stream.concat(pieces(text, whole), pieces(text, windows).filter(RewrittenSecrets::looksRandom))
                        .filter(piece -> !unchanged.matchesAny(piece))
                        .forEach(found::add));
        return found;
    }

    private static Stream<String> pieces(String text, SecretFinder finder) {
        return finder.findAll(fold(text)).stream().map(span -> text.substring(span.start(), span.end()));
    }

    private static boolean looksRandom(String piece) {
        return CHANGE_OF_CLASS.matcher(piece).results().count() > 1
                || LONGER_THAN_A_WORD.matcher(piece).find();
    }

    /** Unlike {@link String#toLowerCase}, it leaves each character in its place. */
    private static String fold(String text) {
        char[] folded = text.toCharArray();
        for (int i = 0; i < folded.length; i++) {
            folded[i] = Character.toLowerCase(folded[i]);
        }
        return new String(folded);
    }
}
