package io.jenkins.plugins.stackorder.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

/**
 * One change in a {@link JournalFile}: {@code {"format":1,"change":…,"id":"…","crc32":"…"}}. The id is random, and the
 * checksum is of all that comes before its name.
 */
final class JournalLine {
    static final String NO_CHANGE = "null";

    private static final Pattern HEAD = Pattern.compile("\\{\"format\":(\\d{1,9}),\"change\":");
    private static final int ID_LENGTH = id().length();
    private static final int CHECKSUM_LENGTH = checksum(new byte[0], 0).length();

    private JournalLine() {}

    static byte[] of(String change) {
        byte[] checked = ("{\"format\":" + VersionedJson.FORMAT + ",\"change\":" + change + id()).getBytes(UTF_8);
        byte[] line = Arrays.copyOf(checked, checked.length + CHECKSUM_LENGTH);
        System.arraycopy(checksum(checked, checked.length).getBytes(UTF_8), 0, line, checked.length, CHECKSUM_LENGTH);
        return line;
    }

    /** The JSON of its change. */
    static String change(Location location, byte[] line) {
        String text = new String(line, UTF_8);
        Matcher head = HEAD.matcher(text);
        boolean begun = head.lookingAt();
        if (begun) {
            VersionedJson.requireKnown(location, Integer.parseInt(head.group(1)));
        }
        int end = text.length() - CHECKSUM_LENGTH - ID_LENGTH;
        if (!begun || end <= head.end() || !text.endsWith(checksum(line, line.length - CHECKSUM_LENGTH))) {
            throw VersionedJson.damaged(location, "one of its changes does not match its checksum");
        }
        return text.substring(head.end(), end);
    }

    /**
     * Whether it is what a crash leaves of a line: its beginning, or blocks that never reached the disk and read as
     * zeros. Any other fault may be in a change that was stored, and is damage.
     */
    static boolean isUnfinished(byte[] line) {
        for (byte each : line) {
            if (each == 0) {
                return true;
            }
        }
        return line[line.length - 1] != '\n';
    }

    /** Bytes that no other line ends in. */
    static byte[] ending(byte[] line) {
        return Arrays.copyOfRange(line, line.length - CHECKSUM_LENGTH - ID_LENGTH, line.length);
    }

    private static String id() {
        return ",\"id\":\"" + UUID.randomUUID() + "\"";
    }

    private static String checksum(byte[] bytes, int length) {
        CRC32 sum = new CRC32();
        sum.update(bytes, 0, length);
        return ",\"crc32\":\"" + HexFormat.of().toHexDigits((int) sum.getValue()) + "\"}\n";
    }
}
