package io.jenkins.plugins.stackorder.diagnostic;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CoderResult;
import java.nio.charset.StandardCharsets;
import java.util.stream.IntStream;

/** Decodes a file as people save it. */
public final class SourceText {
    private static final int REPLACEMENT = 0xFFFD;
    private static final int MARK = 0xFEFF;

    private SourceText() {}

    /**
     * Reads UTF-8, or UTF-16 with a byte-order mark, and drops the mark. Line ends stay as they are.
     *
     * @throws DiagnosticException at the first line that is in another encoding
     */
    public static String decode(String file, byte[] bytes) {
        String plain = new String(bytes, StandardCharsets.UTF_8);
        boolean clean = plain.indexOf(REPLACEMENT) < 0 && plain.indexOf('\0') < 0 && plain.indexOf(MARK) != 0;
        return clean ? plain : decodeWithCare(file, bytes);
    }

    private static String decodeWithCare(String file, byte[] bytes) {
        int mark = startsWith(bytes, 0xEF, 0xBB, 0xBF) ? 3 : 0;
        CharBuffer decoded = CharBuffer.allocate(bytes.length);
        CoderResult result =
                charset(bytes).newDecoder().decode(ByteBuffer.wrap(bytes, mark, bytes.length - mark), decoded, true);
        String text = decoded.flip().toString();
        int nul = text.indexOf('\0');
        if (result.isError() || nul >= 0) {
            String before = nul >= 0 ? text.substring(0, nul) : text;
            int line = 1 + (int) before.chars().filter(c -> c == '\n').count();
            throw new DiagnosticException(
                    new Location(file, line, 0), "This line is not UTF-8 text. Save the file with the UTF-8 encoding.");
        }
        return text;
    }

    /** For text that is only shown: what cannot be decoded becomes a replacement character. */
    public static String decodeLeniently(byte[] bytes) {
        return new String(bytes, charset(bytes)).replaceFirst("^\\x{FEFF}", "");
    }

    private static Charset charset(byte[] bytes) {
        return startsWith(bytes, 0xFF, 0xFE) || startsWith(bytes, 0xFE, 0xFF)
                ? StandardCharsets.UTF_16
                : StandardCharsets.UTF_8;
    }

    private static boolean startsWith(byte[] bytes, int... prefix) {
        return bytes.length >= prefix.length
                && IntStream.range(0, prefix.length).allMatch(i -> bytes[i] == (byte) prefix[i]);
    }
}
