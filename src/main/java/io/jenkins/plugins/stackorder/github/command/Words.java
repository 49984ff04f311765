package io.jenkins.plugins.stackorder.github.command;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Splits a command's arguments at spaces and commas, except inside quotes and a glob's braces. */
final class Words {
    /** Phones turn straight quotes into curly ones. */
    private static final String OPENING = "\"'`\u201C\u2018";

    private static final String CLOSING = "\"'`\u201D\u2019";

    record Word(String text, boolean quoted) {}

    private Words() {}

    /** @throws IllegalArgumentException for a quote that is not closed */
    static List<Word> of(String text) {
        List<Word> words = new ArrayList<>();
        int at = 0;
        while (at < text.length()) {
            char first = text.charAt(at);
            int quote = OPENING.indexOf(first);
            if (quote >= 0) {
                int end = text.indexOf(CLOSING.charAt(quote), at + 1);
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

    /** The text in such quotes as make one word of it. */
    static String quote(String text) {
        if (text.matches("[^\\s,{}]+") && (OPENING + "-").indexOf(text.charAt(0)) < 0) {
            return text;
        }
        int quote = IntStream.range(0, CLOSING.length())
                .filter(i -> text.indexOf(CLOSING.charAt(i)) < 0)
                .findFirst()
                .orElse(0);
        return OPENING.charAt(quote) + text + CLOSING.charAt(quote);
    }

    private static int endOfWord(String text, int start) {
        int depth = 0;
        int at = start;
        for (; at < text.length(); at++) {
            char c = text.charAt(at);
            if (Character.isWhitespace(c) || (c == ',' && depth <= 0)) {
                break;
            }
            depth += c == '{' ? 1 : c == '}' ? -1 : 0;
        }
        return at;
    }
}
