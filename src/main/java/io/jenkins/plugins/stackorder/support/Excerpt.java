package io.jenkins.plugins.stackorder.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Text held to a size. */
@Restricted(NoExternalUse.class)
public record Excerpt(String text, boolean truncated) {
    private static final String NOTE = "[cut: the rest is too long to keep]\n";

    /** At most {@code limit} bytes of UTF-8, the note included, cut at a line end where there is one. */
    public static Excerpt of(String text, int limit) {
        byte[] bytes = text.getBytes(UTF_8);
        if (bytes.length <= limit) {
            return new Excerpt(text, false);
        }
        int end = limit - NOTE.length() - 1;
        while (end > 0 && (bytes[end] & 0xC0) == 0x80) {
            end--;
        }
        String head = new String(bytes, 0, end, UTF_8);
        int lineEnd = head.lastIndexOf('\n');
        return new Excerpt((lineEnd < 0 ? head : head.substring(0, lineEnd)) + "\n" + NOTE, true);
    }

    public static boolean wasCut(String text) {
        return text.endsWith(NOTE);
    }
}
