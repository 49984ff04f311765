package io.jenkins.plugins.stackorder.portal;

import io.jenkins.plugins.stackorder.store.AuditLog;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.Slice;
import io.jenkins.plugins.stackorder.tool.Json;
import java.io.IOException;
import java.io.Writer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The audit log of the repositories that a visitor sees. */
public final class Audit {
    private static final Pattern TARGET = Pattern.compile("(?s)([^/#]+/[^/#]+)(?://.*|#.*)?");

    private final AuditLog log;
    private final boolean everything;
    private final Set<String> repos = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    Audit(AuditLog log, Visitor visitor, List<RepoStore> visible) {
        if (!visitor.has(Visitor.Power.AUDIT)) {
            throw new Problem(Problem.Code.NOT_FOUND, "The audit log needs the permission Stackorder/ViewAudit.");
        }
        this.log = log;
        this.everything = visitor.has(Visitor.Power.ADMINISTER);
        visible.forEach(repo -> repos.add(repo.name()));
    }

    /** Newest first, by {@code repo}, {@code actor}, {@code action}, {@code q}, {@code from} and {@code to}. */
    public Slice<AuditLog.Entry> search(Query query) throws IOException {
        Predicate<AuditLog.Entry> wanted = entry -> {
            Matcher target = TARGET.matcher(entry.target());
            String repo = target.matches() ? target.group(1) : "";
            return (everything || repos.contains(repo))
                    && is(query.text("repo"), repo)
                    && is(query.text("actor"), entry.actor())
                    && is(query.text("action"), entry.action())
                    && Stream.concat(Stream.of(entry.target()), entry.details().values().stream())
                            .anyMatch(query::finds);
        };
        AuditLog.Search search = new AuditLog.Search(
                Stream.of("repo", "actor", "action", "q")
                        .map(query::text)
                        .filter(word -> !word.isEmpty())
                        .toList(),
                query.day("from").orElse(Instant.EPOCH),
                query.day("to").map(day -> day.plus(Duration.ofDays(1))).orElse(AuditLog.Search.NEVER),
                wanted);
        return log.search(search, query.cursor(AuditLog::isCursor), query.limit());
    }

    private static boolean is(String wanted, String value) {
        return wanted.isEmpty() || wanted.equalsIgnoreCase(value);
    }

    /** Writes all that the query finds, a page at a time, as CSV or as JSON lines. */
    public void export(Query query, boolean csv, Writer out) throws IOException {
        String cursor = "";
        if (csv) {
            out.write("at,actor,action,target,details\r\n");
        }
        do {
            Slice<AuditLog.Entry> slice = search(query.with("cursor", cursor).with("limit", 500));
            for (AuditLog.Entry entry : slice.items()) {
                out.write(csv ? row(entry) : Json.MAPPER.writeValueAsString(entry) + "\n");
            }
            cursor = slice.next();
        } while (!cursor.isEmpty());
    }

    /** A spreadsheet would take a cell that begins with a sign for a formula. */
    private static String row(AuditLog.Entry entry) throws IOException {
        return Stream.of(
                        entry.at().toString(),
                        entry.actor(),
                        entry.action(),
                        entry.target(),
                        Json.MAPPER.writeValueAsString(entry.details()))
                .map(cell ->
                        "\"" + cell.replaceFirst("^(?=\\s*[=+@-]|[\t\r])", "'").replace("\"", "\"\"") + "\"")
                .collect(Collectors.joining(",", "", "\r\n"));
    }
}
