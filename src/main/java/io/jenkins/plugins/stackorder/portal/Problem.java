package io.jenkins.plugins.stackorder.portal;

import io.jenkins.plugins.stackorder.control.Refusal;
import java.io.Serial;
import java.util.Locale;

/** Why a request gets no answer, as both the pages and the API say it. */
public final class Problem extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1L;

    public enum Code {
        INVALID(400),
        UNAUTHORIZED(401),
        FORBIDDEN(403),
        NOT_FOUND(404),
        CONFLICT(409),
        REFUSED(409),
        SUPERSEDED(409),
        UNAVAILABLE(503);

        private final int status;

        Code(int status) {
            this.status = status;
        }

        public int status() {
            return status;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private final Code code;
    private final String parameter;

    public Problem(Code code, String message) {
        this(code, message, "");
    }

    private Problem(Code code, String message, String parameter) {
        super(message);
        this.code = code;
        this.parameter = parameter;
    }

    /** In the same words whether it does not exist or is hidden. */
    public static Problem notFound(String what) {
        return new Problem(Code.NOT_FOUND, "There is no " + what + " that you may see.");
    }

    public static Problem invalid(String parameter, String rule) {
        return new Problem(Code.INVALID, parameter + " must be " + rule + ".", parameter);
    }

    /** @param thrown a problem, a refusal, or trouble with the store */
    public static Problem of(Exception thrown) {
        if (thrown instanceof Problem problem) {
            return problem;
        }
        return thrown instanceof Refusal
                ? new Problem(Code.REFUSED, thrown.getMessage())
                : new Problem(Code.UNAVAILABLE, "The store cannot be used: " + thrown.getMessage());
    }

    public Code code() {
        return code;
    }

    /** The parameter that is not valid, or empty. */
    public String parameter() {
        return parameter;
    }
}
