package io.jenkins.plugins.stackorder.ownership.inventory;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.support.Sha256;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * What stands for a value in an inventory. The job host makes plain digests, and they are keyed before they are stored,
 * so that the key stays with the store and a short id cannot be guessed from the files. Empty stands for unknown.
 */
@Restricted(NoExternalUse.class)
public final class Digests {
    private static final int LENGTH = 24;
    private static final String HMAC = "HmacSHA256";

    private final Mac mac;

    /** It is for one thread. */
    public Digests(byte[] key) {
        try {
            mac = Mac.getInstance(HMAC);
            mac.init(new SecretKeySpec(key, HMAC));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java platform has HmacSHA256", e);
        }
    }

    static String plain(String value) {
        return value.isEmpty() ? "" : Sha256.of(value.getBytes(UTF_8)).substring(0, LENGTH);
    }

    String keyed(String plain) {
        return plain.isEmpty() ? "" : HexFormat.of().formatHex(mac.doFinal(plain.getBytes(UTF_8)), 0, LENGTH / 2);
    }

    List<String> keyed(List<String> plain) {
        return plain.stream().map(this::keyed).toList();
    }

    Map<String, String> keyed(Map<String, String> plain) {
        Map<String, String> keyed = new TreeMap<>(plain);
        keyed.replaceAll((name, value) -> keyed(value));
        return keyed;
    }

    /** The stored digest of an id that a user has typed. */
    public String ofId(String id) {
        return keyed(plain(ResourceIds.global(id).orElse(id)));
    }
}
