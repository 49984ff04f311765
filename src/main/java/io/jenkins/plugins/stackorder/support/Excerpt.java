package io.jenkins.plugins.stackorder.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Text held to a size. */
@Restricted(NoExternalUse.class)
public record Excerpt(String text, boolean truncated) {
    private static final String NOTE = "[cut: the rest is too long to keep]\n";
    private static final int MOST_BYTES_PER_CHAR = 3;

    /** At most {@code limit} bytes of UTF-8, the note included, cut at a line end where there is one. */
    public static Excerpt of(String text, int limit) {
        if (text.length() <= limit / MOST_BYTES_PER_CHAR || charsWithin(text, limit) == text.length()) {
            return new Excerpt(text, false);
        }
        int end = charsWithin(text, limit - NOTE.length() - 1);
        int lineEnd = text.lastIndexOf('\n', end - 1);
        return new Excerpt(text.substring(0, lineEnd < 0 ? end : lineEnd).concat("\n" + NOTE), true);
    }

    /** It encodes no more than fits, as the whole text can be too large to copy. */
    private static int charsWithin(String text, int bytes) {
        CharBuffer chars = CharBuffer.wrap(text);
        UTF_8.newEncoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .encode(chars, ByteBuffer.allocate(Math.max(0, bytes)), true);
        return chars.position();
    }

    public static boolean wasCut(String text) {
        return text.endsWith(NOTE);
    }
}
