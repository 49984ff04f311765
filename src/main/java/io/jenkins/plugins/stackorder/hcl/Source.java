package io.jenkins.plugins.stackorder.hcl;

import io.jenkins.plugins.stackorder.diagnostic.Location;
import java.util.Arrays;

/** The text of one file. Offsets count its {@code char}s. */
public final class Source {
    private final String file;
    private final String text;
    private final int[] lineStarts;

    Source(String file, String text) {
        this.file = file;
        this.text = text;
        int[] starts = new int[64];
        int lines = 1;
        for (int end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) {
            starts = lines < starts.length ? starts : Arrays.copyOf(starts, 2 * lines);
            starts[lines++] = end + 1;
        }
        lineStarts = Arrays.copyOf(starts, lines);
    }

    public String file() {
        return file;
    }

    public String text() {
        return text;
    }

    Location location(int offset) {
        int found = Arrays.binarySearch(lineStarts, offset);
        int line = found >= 0 ? found : -found - 2;
        return new Location(file, line + 1, offset - lineStarts[line] + 1);
    }

    @Override
    public String toString() {
        return file;
    }
}
