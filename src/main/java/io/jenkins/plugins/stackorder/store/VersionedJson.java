package io.jenkins.plugins.stackorder.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.support.AtomicFile;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.io.ByteArrayOutputStream;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** JSON files that carry their format version. One that cannot be read whole is refused, so it is never replaced. */
@Restricted(NoExternalUse.class)
public final class VersionedJson {
    static final int FORMAT = 1;

    private VersionedJson() {}

    static <T> Optional<T> read(Path file, Class<T> type) throws IOException {
        try {
            return Optional.of(parse(Location.of(file.toString()), Files.readAllBytes(file), type));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    public static <T> T parse(Location location, byte[] bytes, Class<T> type) throws IOException {
        try {
            if (!(Json.STRICT.readTree(bytes) instanceof ObjectNode document)
                    || !document.path("format").isInt()) {
                throw damaged(location, "it has no format version");
            }
            requireKnown(location, document.remove("format").asInt());
            return Json.STRICT.treeToValue(document, type);
        } catch (JsonProcessingException | CharConversionException e) {
            throw damaged(location, "it is not a whole record");
        }
    }

    static void requireKnown(Location location, int format) {
        if (format > FORMAT) {
            throw new StoreException(
                    location,
                    "This file has format " + format + ", from a newer Stackorder; this one reads up to format "
                            + FORMAT + ". Upgrade Stackorder. The file was left as it is.");
        }
        if (format < 1) {
            throw damaged(location, "its format version is " + format);
        }
    }

    static StoreException damaged(Location location, String why) {
        return new StoreException(
                location,
                "This file is damaged: " + why
                        + ". Restore it from a backup, or move it away to go on without what it held. The file was left as it is.");
    }

    public static byte[] bytes(Object value) throws IOException {
        // In bytes throughout, as a plan's text can be too large to copy as a string.
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Json.STRICT.writeValue(new OutputStreamWriter(out, UTF_8), value);
        byte[] object = out.toByteArray();
        byte[] start = ("{\"format\":" + FORMAT + (object.length == "{}".length() ? "" : ",")).getBytes(UTF_8);
        return ByteBuffer.allocate(start.length + object.length)
                .put(start)
                .put(object, 1, object.length - 1)
                .put((byte) '\n')
                .array();
    }

    static void write(Path file, Object value) throws IOException {
        try (AtomicFile target = new AtomicFile(file)) {
            target.out().write(bytes(value));
            target.commit();
        }
    }
}
