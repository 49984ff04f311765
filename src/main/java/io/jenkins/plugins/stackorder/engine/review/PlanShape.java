package io.jenkins.plugins.stackorder.engine.review;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.engine.WarningText;
import io.jenkins.plugins.stackorder.plan.Diff;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.UpstreamChange;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Sha256;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * One plan, split into what must be equal for plans to be alike, and its values. It is made from redacted text alone,
 * so it tells nothing of a secret.
 *
 * @param structure a digest of its addresses, actions, attributes, warnings, checks and status
 * @param values in the same order for all plans of one structure
 */
record PlanShape(String structure, List<Value> values) {
    private static final Pattern IDENTIFIER = Pattern.compile("\"[0-9a-f-]{16,}\"|\"[\\w+/]{42,}=+\"");

    /**
     * @param name the address and the attribute
     * @param general with placeholders for the stack's own names
     * @param computed whether it is a former value that a provider is likely to have chosen, such as an id
     */
    record Value(String name, String text, String general, boolean computed) {}

    /** @param text the plan's text, which is read only if the diff leaves something out */
    static PlanShape of(StackRecord stack, Diff diff, PlanGroups.Plans text) throws IOException {
        OwnNames names = new OwnNames(stack.spec());
        List<Object> structure = new ArrayList<>(circumstances(stack, names));
        List<Value> values = new ArrayList<>();

        for (Diff.Resource resource : diff.resources()) {
            structure.add(List.of(resource.address(), resource.action(), resource.note()));

            for (Diff.Line line : resource.lines()) {
                structure.add(List.of(line.path(), line.forces(), kind(line.before()), kind(line.after())));
                String name = resource.address() + "." + line.path();
                if (!line.before().isEmpty()) {
                    values.add(new Value(
                            name + " (before)", line.before(), names.replaceIn(line.before()), wasComputed(line)));
                }
                values.add(new Value(name, line.after(), names.replaceIn(line.after()), false));
            }
        }
        if (!diff.showsAll()) {
            structure.add(text.text(stack)
                    .filter(all -> !Objects.requireNonNull(stack.plan()).facts().truncated())
                    .map(names::replaceIn)
                    .orElse(stack.key()));
        }
        return new PlanShape(digest(structure), values);
    }

    private static List<Object> circumstances(StackRecord stack, OwnNames names) {
        return List.of(
                stack.status(),
                stack.needsApply(),
                stack.partial(),
                stack.spec().destroys(),
                stack.spec().planOutput(),
                stack.spec().inSequence() ? stack.key() : "",
                stack.summary(),
                stack.otherCauses(),
                names.replaceIn(stack.message()),
                names.replaceIn(UpstreamChange.list(stack.lookAhead())),
                names.replaceIn(WarningText.all(stack.warnings())),
                stack.checks().stream()
                        .map(check -> check.name() + " " + check.status())
                        .toList());
    }

    /** A value that is absent, hidden or unknown is never like one that is shown. */
    private static String kind(String value) {
        return value.isEmpty() || value.equals(Diff.HIDDEN) || value.equals(Diff.UNKNOWN) ? value : "shown";
    }

    private static boolean wasComputed(Diff.Line line) {
        return line.after().equals(Diff.UNKNOWN)
                || (line.after().isEmpty()
                        && (List.of("id", "arn").contains(line.path())
                                || IDENTIFIER.matcher(line.before()).matches()));
    }

    /** Equal for plans that differ in nothing but their stacks' names. */
    String withValues() {
        return digest(List.of(structure, values.stream().map(Value::general).toList()));
    }

    long characters() {
        return values.stream()
                .mapToLong(
                        value -> 64L + value.name().length() + 2L * value.text().length())
                .sum();
    }

    private static String digest(List<?> parts) {
        return Sha256.of(Json.MAPPER.valueToTree(parts).toString().getBytes(UTF_8));
    }
}
