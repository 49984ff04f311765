package io.jenkins.plugins.stackorder.plan;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.jenkins.plugins.stackorder.graph.Addresses;
import io.jenkins.plugins.stackorder.redact.Redactor;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * What a plan tells of a resource that another stack looks up.
 *
 * @param ids how a data source may know the present object; none if there is no such object
 * @param changed the attributes that will be different, or may be
 * @param values the planned values that can be given to the other stack: plain values and maps of text
 * @param sensitive those among them that are secret
 */
@Restricted(NoExternalUse.class)
public record PlannedResource(
        String address, List<String> ids, Set<String> changed, Map<String, JsonNode> values, Set<String> sensitive) {
    /** The secrets that their data sources hand out anyway. Any other, such as a database's password, stays behind. */
    private static final Set<String> STORED_SECRETS = Set.of("value", "secret_string", "secret_data");

    /** @param secrets finds what is secret although the plan does not mark it */
    public static List<PlannedResource> in(ReviewedPlan plan, Set<String> addresses, Redactor secrets) {
        return plan.resources().stream()
                .filter(change -> change.deposed().isEmpty()
                        && change.action() != Action.NONE
                        && change.action() != Action.FORGET
                        && Addresses.contain(addresses, change.address()))
                .map(change -> of(change, secrets))
                .toList();
    }

    private static PlannedResource of(Change change, Redactor secrets) {
        Change.Former former = change.former();
        JsonNode before = former == null ? NullNode.getInstance() : former.value();
        Set<String> changed = new TreeSet<>();
        Map<String, JsonNode> values = new TreeMap<>();
        Set<String> sensitive = new TreeSet<>();
        Set<String> names = new TreeSet<>();
        Stream.of(before, change.after(), change.unknown())
                .forEach(part -> part.forEachEntry((name, value) -> names.add(name)));
        for (String name : names) {
            // A data source's tags are all of them, with the provider's defaults.
            String source = name.equals("tags") && names.contains("tags_all") ? "tags_all" : name;
            JsonNode value = change.after().path(source);
            boolean unknown = Flags.any(change.unknown().path(source));
            boolean secret = Flags.any(change.sensitive().path(source))
                    || Stream.concat(Stream.of(value), value.valueStream())
                            .anyMatch(part -> secrets.containsSecret(part.asText()));
            if (unknown || OutOfBandChanges.differ(before.path(source), value)) {
                changed.add(name);
            }
            if (!unknown && isPlain(value) && (!secret || STORED_SECRETS.contains(name))) {
                values.put(name, value);
                if (secret) {
                    sensitive.add(name);
                }
            }
        }
        List<String> ids = Stream.of("id", "arn", "secret_arn")
                .map(before::path)
                .filter(id -> id.isTextual() && !id.asText().isEmpty())
                .map(JsonNode::asText)
                .distinct()
                .toList();
        return new PlannedResource(change.address(), ids, changed, values, sensitive);
    }

    private static boolean isPlain(JsonNode value) {
        return value.isObject()
                ? value.valueStream().allMatch(JsonNode::isTextual)
                : value.isValueNode() && !value.isNull();
    }

    public String type() {
        String[] steps = Addresses.withoutKeys(address).split("\\.");
        return steps[steps.length - 2];
    }

    /** The text to hide from what the other stack prints. */
    public List<String> secrets() {
        return sensitive.stream()
                .map(name -> values.get(name).asText())
                .filter(text -> !text.isEmpty())
                .toList();
    }
}
