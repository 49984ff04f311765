package io.jenkins.plugins.stackorder.run;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.plan.Cost;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.support.Excerpt;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.time.Instant;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The result of a named check of a stack's plan. One that fails stops the apply.
 *
 * @param cost present only in the Infracost check
 */
@Restricted(NoExternalUse.class)
public record Check(
        String name,
        Verdict status,
        String summary,
        String details,
        String detailsUrl,
        Instant updatedAt,
        @CheckForNull @MayBeAbsent Cost cost) {
    public static final String SECOND_OWNER = "second-owner";
    public static final String STILL_IN_USE = "still-in-use";

    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9._-]{1,64}");
    private static final Set<String> RESERVED = Set.of("resolve", "plan", "apply");
    private static final int SUMMARY_LIMIT = 4 * 1024;
    private static final int DETAILS_LIMIT = 64 * 1024;

    public enum Verdict {
        PASS,
        WARN,
        FAIL;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public Check(String name, Verdict status, String summary, String details, String detailsUrl, Instant updatedAt) {
        this(name, status, summary, details, detailsUrl, updatedAt, null);
    }

    public Check withCost(@CheckForNull Cost estimate) {
        return new Check(name, status, summary, details, detailsUrl, updatedAt, estimate);
    }

    /** Validates, redacts and cuts what a user gave. */
    public static Check of(
            String name, String status, String summary, String details, String detailsUrl, Redactor redactor) {
        if (!NAME.matcher(name).matches() || RESERVED.contains(name.toLowerCase(Locale.ROOT))) {
            throw new DiagnosticException(
                    "\"" + name
                            + "\" cannot name a check. Use up to 64 letters, digits, \"-\", \"_\" and \".\", and not resolve, plan or apply.");
        }
        if (name.equalsIgnoreCase(SECOND_OWNER) || name.equalsIgnoreCase(STILL_IN_USE)) {
            throw new DiagnosticException("\"" + name + "\" is a check of Stackorder's own. Give yours another name.");
        }
        Verdict verdict = Stream.of(Verdict.values())
                .filter(candidate -> candidate.toString().equals(status))
                .findFirst()
                .orElseThrow(() -> new DiagnosticException(
                        "\"" + status + "\" is not the status of a check. Use pass, warn or fail."));
        if (!detailsUrl.isEmpty() && !detailsUrl.matches("https?://\\S{1,2000}")) {
            throw new DiagnosticException(
                    "The details URL of a check must start with https:// or http:// and hold no spaces.");
        }
        return new Check(
                name,
                verdict,
                Excerpt.of(redactor.redact(summary), SUMMARY_LIMIT).text(),
                Excerpt.of(redactor.redact(details), DETAILS_LIMIT).text(),
                redactor.redact(detailsUrl),
                Instant.now());
    }

    public boolean hasSameContentAs(Check other) {
        return equals(new Check(other.name, other.status, other.summary, other.details, other.detailsUrl, updatedAt));
    }
}
