package io.jenkins.plugins.stackorder.control;

import edu.umd.cs.findbugs.annotations.SuppressFBWarnings;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import java.io.Serial;
import java.util.List;
import java.util.stream.Collectors;

/** A request that is well formed, and that the state of things does not allow. Nothing was changed. */
public final class Refusal extends DiagnosticException {
    @Serial
    private static final long serialVersionUID = 1L;

    @SuppressFBWarnings(
            value = "SE_TRANSIENT_FIELD_NOT_RESTORED",
            justification = "Only the message leaves the process")
    private final transient List<Objection> objections;

    public Refusal(String message) {
        super(message);
        this.objections = List.of();
    }

    public Refusal(List<Objection> objections) {
        super(objections.stream()
                .map(Objection::toString)
                .collect(Collectors.joining("\n- ", "Nothing was applied:\n- ", "")));
        this.objections = List.copyOf(objections);
    }

    /** The gate's reasons, if it was the gate that refused. */
    public List<Objection> objections() {
        return objections;
    }
}
