package io.jenkins.plugins.stackorder.pullrequest.command;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Splits a command's arguments at spaces and commas, except inside quotes, a glob's braces and the key of an address. */
final class CommandArguments {
    /** Phones turn straight quotes into curly ones. */
    private static final String OPENING_QUOTES = "\"'`\u201C\u2018";

    private static final String CLOSING_QUOTES = "\"'`\u201D\u2019";

    private static final Pattern KEY_START = Pattern.compile("\\[[\"\u201C]");
    private static final Pattern KEY =
            Pattern.compile("\\[(?:\"(?:[^\"\\\\]|\\\\.)*+\"|\u201C[^\u201C\u201D]*+\u201D)]");

    record Word(String text, boolean quoted) {}

    private CommandArguments() {}

    /** @throws IllegalArgumentException for a quote that is not closed */
    static List<Word> split(String text) {
        List<Word> words = new ArrayList<>();
        int at = 0;
        while (at < text.length()) {
            char first = text.charAt(at);
            int quote = OPENING_QUOTES.indexOf(first);
            if (quote >= 0) {
                int end = closingQuote(text, CLOSING_QUOTES.charAt(quote), at + 1);
                if (end < 0) {
                    throw new IllegalArgumentException("The quote " + first + " is not closed.");
                }
                words.add(new Word(text.substring(at + 1, end), true));
                at = end + 1;
            } else if (first == ',' || Character.isWhitespace(first)) {
                at++;
            } else {
                int end = endOfWord(text, at);
                words.add(new Word(text.substring(at, end), false));
                at = end;
            }
        }
        return words;
    }

    /** Quotes the text, if that is needed to make it one argument. */
    static String quote(String text) {
        if (text.matches("[^\\s,{}]+")
                && !KEY_START.matcher(text).find()
                && (OPENING_QUOTES + "-").indexOf(text.charAt(0)) < 0) {
            return text;
        }
        int quote = IntStream.range(0, CLOSING_QUOTES.length())
                .filter(i -> text.indexOf(CLOSING_QUOTES.charAt(i)) < 0)
                .findFirst()
                .orElse(0);
        return OPENING_QUOTES.charAt(quote) + text + CLOSING_QUOTES.charAt(quote);
    }

    private static int endOfWord(String text, int start) {
        int depth = 0;
        int at = start;
        for (; at < text.length(); at++) {
            char c = text.charAt(at);
            if (Character.isWhitespace(c) || (c == ',' && depth <= 0) || isQuotedValue(text, start, at)) {
                break;
            }
            at = endOfKey(text, at);
            depth += c == '{' ? 1 : c == '}' ? -1 : 0;
        }
        return at;
    }

    /** Whether the value of an option such as {@code --target='a.b'} begins here. */
    private static boolean isQuotedValue(String text, int start, int at) {
        return text.charAt(start) == '-'
                && at > start
                && text.charAt(at - 1) == '='
                && OPENING_QUOTES.indexOf(text.charAt(at)) >= 0;
    }

    /** The last character of a key such as {@code ["a b"]} that begins here, or else this place. */
    private static int endOfKey(String text, int at) {
        if (text.charAt(at) != '[') {
            return at;
        }
        Matcher key = KEY.matcher(text).region(at, text.length());
        return key.lookingAt() ? key.end() - 1 : at;
    }

    /** The quotes inside the key of an address close nothing. */
    private static int closingQuote(String text, char quote, int start) {
        for (int at = start; at < text.length(); at = endOfKey(text, at) + 1) {
            if (text.charAt(at) == quote) {
                return at;
            }
        }
        return text.indexOf(quote, start);
    }
}
