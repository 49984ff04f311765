package io.jenkins.plugins.stackorder.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.diagnostic.Location;
import io.jenkins.plugins.stackorder.store.Documents;
import io.jenkins.plugins.stackorder.store.StoreException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The issuer's keys. Each is published a whole term before it signs, as relying parties cache the list, and stays
 * published until its last token has expired.
 */
public final class KeyRing {
    static final Duration LONGEST_TOKEN = Duration.ofHours(12);
    private static final Duration RETIREMENT = LONGEST_TOKEN.multipliedBy(2);

    private final Safe safe;

    /** Keeps one text secret. */
    public interface Safe {
        Optional<String> read() throws IOException;

        void write(String text) throws IOException;
    }

    public record Keys(SigningKey current, SigningKey next, List<SigningKey> retired) {
        List<SigningKey> published(Instant now) {
            return Stream.concat(Stream.of(current, next), needed(now)).toList();
        }

        private Stream<SigningKey> needed(Instant now) {
            return retired.stream().filter(key -> key.since().plus(RETIREMENT).isAfter(now));
        }
    }

    public KeyRing(Safe safe) {
        this.safe = safe;
    }

    /** The keys, after the rotation that is due, if one is. */
    public synchronized Keys at(Instant now, Duration rotation) throws IOException {
        Optional<String> text = safe.read();
        if (text.isEmpty()) {
            return revoke(now);
        }
        Keys keys = parse(text.get());
        return rotation.isZero() || now.isBefore(keys.current().since().plus(rotation)) ? keys : rotate(now);
    }

    /** Tokens that were issued stay valid. */
    public synchronized Keys rotate(Instant now) throws IOException {
        Keys keys = at(now, Duration.ZERO);
        return keep(new Keys(
                keys.next().from(now),
                SigningKey.create(now),
                Stream.concat(Stream.of(keys.current().from(now)), keys.needed(now))
                        .toList()));
    }

    /** Replaces every key, so that no token that was issued verifies any more. */
    public synchronized Keys revoke(Instant now) throws IOException {
        return keep(new Keys(SigningKey.create(now), SigningKey.create(now), List.of()));
    }

    private Keys keep(Keys keys) throws IOException {
        safe.write(new String(Documents.bytes(keys), UTF_8));
        return keys;
    }

    private static Keys parse(String text) throws IOException {
        try {
            return Documents.parse(Location.of("keys"), text.getBytes(UTF_8), Keys.class);
        } catch (StoreException e) {
            throw new DiagnosticException(
                    "The keys that sign tokens cannot be read: they are damaged, or from a newer Stackorder."
                            + " Restore them from a backup, or revoke them to get new ones.");
        }
    }
}
