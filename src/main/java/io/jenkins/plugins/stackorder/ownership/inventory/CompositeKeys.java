package io.jenkins.plugins.stackorder.ownership.inventory;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Identifies the objects that a create overwrites without an error, and whose ids do not show their arguments. */
final class CompositeKeys {
    private static final String ROUTE53_RECORD = "aws_route53_record";

    /** The arguments that are together unique in an account and region. */
    private static final Map<String, List<String>> ARGUMENTS = Map.of(
            "aws_cloudwatch_event_target", List.of("event_bus_name", "rule", "target_id"),
            "aws_cloudwatch_log_subscription_filter", List.of("log_group_name", "name"),
            "aws_sns_topic_policy", List.of("arn"),
            "google_dns_record_set", List.of("managed_zone", "name", "type"));

    private CompositeKeys() {}

    static boolean identify(String type) {
        return type.equals(ROUTE53_RECORD) || ARGUMENTS.containsKey(type);
    }

    /** Empty if one of its arguments is not known. */
    static Optional<String> name(String type, JsonNode values) {
        List<String> parts = ARGUMENTS.getOrDefault(type, List.of("")).stream()
                .map(name -> values.path(name).asText(""))
                .toList();
        return parts.contains("") ? Optional.empty() : Optional.of(String.join("\n", parts));
    }

    /** A zone's id means one zone anywhere. A record's name may be written with or without the zone's. */
    static Stream<String> ids(String type, JsonNode values) {
        String zone = values.path("zone_id").asText("").replaceFirst("^/hostedzone/", "");
        String kind = values.path("type").asText("");
        if (!type.equals(ROUTE53_RECORD) || zone.isEmpty() || kind.isEmpty()) {
            return Stream.empty();
        }
        return Stream.of("name", "fqdn")
                .map(values::path)
                .filter(JsonNode::isTextual)
                .map(name -> name.asText()
                        .toLowerCase(Locale.ROOT)
                        .replace("\\052", "*")
                        .replaceFirst("\\.$", ""))
                .map(name -> String.join(
                        "\n", zone, name, kind, values.path("set_identifier").asText("")));
    }
}
