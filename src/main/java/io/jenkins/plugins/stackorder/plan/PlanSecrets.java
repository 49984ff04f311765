package io.jenkins.plugins.stackorder.plan;

import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.graph.SensitiveReads;
import io.jenkins.plugins.stackorder.redact.FormerSecrets;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.redact.RewrittenSecrets;
import io.jenkins.plugins.stackorder.redact.SecretFinder;
import io.jenkins.plugins.stackorder.redact.SecretParts;
import io.jenkins.plugins.stackorder.redact.SecretValues;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Lists;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The secrets in one plan that the tool would print, found from the plan itself: the sensitive outputs that it has read
 * now and at its last apply, copies of its own sensitive values, and the values that any of these replace.
 */
@Restricted(NoExternalUse.class)
public final class PlanSecrets {

    private final List<String> jobSecrets;
    private final PlanValues plan;
    private final HiddenAttributes attributes = new HiddenAttributes();

    /** Objects and lists that are secret as they are. */
    private final Set<JsonNode> secretContainers = new HashSet<>();

    /** An attribute is hidden if it equals one of these. */
    private final Set<String> exactSecrets = new HashSet<>();

    /** An attribute is hidden if it holds one of these. */
    private final Set<String> substringSecrets = new HashSet<>();

    /** Texts to mask everywhere: other stacks' secrets in all their forms, and the values that secrets replace. */
    private final Set<String> masks = new HashSet<>();

    /** Texts to mask for the stack's own secrets. In a plan's text the tool already hides those that it has tracked. */
    private final Set<String> ownMasks = new HashSet<>();

    private final SecretValues hidden;

    public PlanSecrets(List<String> known, PlanValues plan, UpstreamOutputs upstream) {
        this.jobSecrets = known;
        this.plan = plan;
        Set<String> publicTexts = texts(upstream.nonSensitive());
        publicTexts.addAll(plan.publicTexts());
        upstream.secret().forEach(this::addSecretValue);
        Set<String> parts = notPublic(partsOf(upstream.secret()), publicTexts);
        addParts(parts);
        masks.addAll(substringSecrets);
        masks.addAll(parts);
        addOwnSensitiveValues(texts(upstream.nonSensitive()), publicTexts);
        // A document that is one of the job's secrets is printed in pieces too.
        known.stream()
                .filter(secret -> secret.contains("\n")
                        || SecretParts.parseJsonDocument(secret).isPresent())
                .forEach(substringSecrets::add);
        Set<String> rewritten = rewritten(Lists.concat(List.copyOf(parts), known), publicTexts);
        substringSecrets.addAll(rewritten);
        masks.addAll(rewritten);
        Map<String, Set<JsonNode>> former = formerValues(publicTexts);
        if (!upstream.possiblySecret().isEmpty()) {
            plan.displayed()
                    .forEach(displayedChange ->
                            Json.texts(displayedChange.after()).forEach(publicTexts::add));
            Set<String> possible = notPublic(partsOf(upstream.possiblySecret()), publicTexts);
            for (String part : possible) {
                masks.add(part);
                masks.addAll(SecretParts.encodings(part));
            }
            masks.addAll(rewritten(possible, publicTexts));
        }
        hidden = new SecretValues(secretContainers, exactSecrets, substringSecrets);
        for (PlanValues.DisplayedChange displayedChange : plan.displayed()) {
            Set<JsonNode> local = new HashSet<>(markedSensitive(displayedChange));
            Set<JsonNode> replaced = former.getOrDefault(displayedChange.address(), Set.of());
            if (!local.isEmpty()
                    || !replaced.isEmpty()
                    || !exactSecrets.isEmpty()
                    || !substringSecrets.isEmpty()
                    || !secretContainers.isEmpty()) {
                Stream.of(displayedChange.before(), displayedChange.after())
                        .forEach(side -> attributes.add(
                                displayedChange.address(),
                                side,
                                value -> hidden.containsSecret(value)
                                        || local.contains(value)
                                        || replaced.contains(value)));
            }
        }
    }

    /** For an apply, which has no plan's JSON. */
    public static PlanSecrets ofKnown(List<String> known) {
        return new PlanSecrets(known, new PlanValues(), new UpstreamOutputs(SensitiveReads.NONE, Path.of("")));
    }

    private void addSecretValue(JsonNode value) {
        if (SecretValues.isScalar(value)) {
            exactSecrets.add(SecretValues.text(value));
            addSubstringSecret(SecretValues.text(value));
        } else if (Json.texts(value).findAny().isPresent()) {
            secretContainers.add(value);
        }
    }

    private void addParts(Collection<String> parts) {
        exactSecrets.addAll(parts);
        parts.stream()
                .filter(part -> part.length() >= SecretParts.DISTINCTIVE_LENGTH)
                .forEach(this::addSubstringSecret);
    }

    private void addSubstringSecret(String text) {
        substringSecrets.add(text);
        substringSecrets.addAll(SecretParts.encodings(text));
    }

    /** The tool does not know that these are secret, and so does not follow them through functions. */
    private Set<String> rewritten(Collection<String> secrets, Set<String> publicTexts) {
        Stream<String> shown = plan.displayed().stream()
                .flatMap(change -> Stream.of(change.before(), change.after()))
                .flatMap(Json::texts);
        return notPublic(RewrittenSecrets.in(shown, secrets), publicTexts);
    }

    /** A provider may copy a sensitive value to an attribute that it does not mark. */
    private void addOwnSensitiveValues(Set<String> upstreamPublicTexts, Set<String> publicTexts) {
        Set<String> members = new HashSet<>();
        for (JsonNode value : plan.declaredSensitive()) {
            if (!value.isContainerNode() && SecretValues.isScalar(value)) {
                ownMasks.add(SecretValues.text(value));
            } else if (Json.texts(value).findAny().isPresent()) {
                secretContainers.add(value);
                Json.texts(value)
                        .filter(text -> text.length() >= SecretParts.DISTINCTIVE_LENGTH)
                        .forEach(members::add);
            }
        }
        ownMasks.removeIf(text -> !Redactor.isDistinctive(text) || upstreamPublicTexts.contains(text));
        ownMasks.addAll(notPublic(notPublic(members, publicTexts), texts(plan.nonSensitiveOutputs())));
        exactSecrets.addAll(ownMasks);
        ownMasks.stream()
                .filter(text -> text.length() >= SecretParts.DISTINCTIVE_LENGTH)
                .forEach(substringSecrets::add);
        // A short one is often a name as well.
        ownMasks.removeAll(SecretFinder.occurring(
                ownMasks.stream()
                        .filter(text -> text.length() < SecretParts.DISTINCTIVE_LENGTH)
                        .toList(),
                plan.publicTexts()));
    }

    /** By address. Those that are long enough are hidden everywhere, as a provider may have copied them. */
    private Map<String, Set<JsonNode>> formerValues(Set<String> publicTexts) {
        SecretValues current = new SecretValues(
                secretContainers, exactSecrets, Lists.concat(List.copyOf(substringSecrets), jobSecrets));
        Map<String, Set<JsonNode>> former = new HashMap<>();
        Set<String> parts = new HashSet<>();
        for (PlanValues.DisplayedChange displayedChange : plan.displayed()) {
            List<JsonNode> found = FormerSecrets.between(displayedChange.before(), displayedChange.after(), current);
            if (!found.isEmpty()) {
                former.computeIfAbsent(displayedChange.address(), address -> new HashSet<>())
                        .addAll(found);
                parts.addAll(notPublic(partsOf(found), texts(List.of(displayedChange.after()))));
            }
        }
        parts.removeIf(part -> part.length() < SecretParts.DISTINCTIVE_LENGTH);
        Set<String> kept = notPublic(parts, publicTexts);
        substringSecrets.addAll(kept);
        // The lines of a longer one are among the parts, unless they have stayed.
        kept.stream().filter(part -> !part.strip().contains("\n")).forEach(masks::add);
        return former;
    }

    /**
     * The values that the tool marks sensitive in a resource, before or after. It may print the same value unmasked in
     * another attribute.
     */
    private static List<JsonNode> markedSensitive(PlanValues.DisplayedChange displayedChange) {
        return Stream.of(
                        Flags.marked(displayedChange.before(), displayedChange.beforeFlags()),
                        Flags.marked(displayedChange.before(), displayedChange.afterFlags()),
                        Flags.marked(displayedChange.after(), displayedChange.afterFlags()))
                .flatMap(List::stream)
                .filter(value -> Json.texts(value).anyMatch(Redactor::isDistinctive))
                .toList();
    }

    private static Set<String> partsOf(Collection<JsonNode> values) {
        return values.stream().flatMap(value -> SecretParts.of(value).stream()).collect(Collectors.toSet());
    }

    private static Set<String> texts(Collection<JsonNode> values) {
        return values.stream().flatMap(Json::texts).collect(Collectors.toCollection(HashSet::new));
    }

    /** Drops the parts of a secret that also occur in public text, such as its region or its host. */
    private static Set<String> notPublic(Set<String> parts, Set<String> publicTexts) {
        Set<String> left = new HashSet<>(parts);
        left.removeAll(SecretFinder.occurring(parts, publicTexts));
        return left;
    }

    /** What to mask in logs and errors, also in those of the plan's apply. */
    public List<String> masks() {
        Set<String> all = new TreeSet<>(masks);
        all.addAll(ownMasks);
        all.removeIf(mask -> !Redactor.isDistinctive(mask));
        return List.copyOf(all);
    }

    /** Those of the masks that may reach the stack's outputs unmarked. */
    public List<String> masksForOutputs() {
        return List.copyOf(masks);
    }

    /** For a plan's text and addresses. */
    Redactor redactor() {
        return new Redactor(Lists.concat(jobSecrets, masksForOutputs()));
    }

    /**
     * For logs, errors and all other text. It is the same as {@link #redactor}, unless the plan has sensitive values of
     * its own.
     */
    public Redactor strictRedactor() {
        return new Redactor(Lists.concat(jobSecrets, masks()));
    }

    /** For a sentence that quotes nothing but values, of which even a short one may be a secret. */
    public Redactor valueRedactor() {
        return new Redactor(Lists.concat(jobSecrets, masks()), exactSecrets);
    }

    /** Whether both sides of an attribute with this value are hidden. */
    boolean hides(JsonNode value) {
        return hidden.containsSecret(value);
    }

    public String redactPlan(String text) {
        Redactor redactor = redactor();
        return redactor.redact(attributes.hide(text, redactor));
    }
}
