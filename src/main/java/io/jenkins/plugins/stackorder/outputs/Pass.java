package io.jenkins.plugins.stackorder.outputs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.tool.Json;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.Optional;

/**
 * What a job's token says: one stack of one run, in one attempt. It is signed and not stored, so it outlives a restart,
 * and it is dead as soon as the run's record says that the attempt is over.
 *
 * @param attempt tells a stack's apply from the plan before it
 */
record Pass(String repo, String run, String stack, String attempt) {
    private static final String PURPOSE = "outputs token";

    static Pass of(RunRecord run, StackRecord stack) {
        return new Pass(
                run.terms().source().repo(),
                run.id(),
                stack.key(),
                stack.job().phase() + " " + stack.job().startedAt());
    }

    String token(Store store) throws IOException {
        return token(store, encode(Json.MAPPER.writeValueAsBytes(this)));
    }

    private static String token(Store store, String claims) throws IOException {
        return claims + "." + encode(store.sign(PURPOSE, claims));
    }

    private static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    /** Empty unless this store signed it. */
    static Optional<Pass> verify(Store store, String token) throws IOException {
        String claims = token.substring(0, Math.max(0, token.indexOf('.')));
        return MessageDigest.isEqual(token(store, claims).getBytes(UTF_8), token.getBytes(UTF_8))
                ? Optional.of(Json.STRICT.readValue(Base64.getUrlDecoder().decode(claims), Pass.class))
                : Optional.empty();
    }
}
