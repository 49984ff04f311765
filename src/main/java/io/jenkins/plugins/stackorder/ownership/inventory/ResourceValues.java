package io.jenkins.plugins.stackorder.ownership.inventory;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One instance of a resource or data source, and the ids among its attributes.
 *
 * @param address as it may be shown
 */
record ResourceValues(String address, String type, JsonNode values) {
    private static final int LONGEST_ARGUMENT = 1024;
    private static final List<String> OWN_IDS = List.of("id", "arn", "self_link");
    private static final Pattern REFERENCE = Pattern.compile("_(?:ids?|arns?|names?|url|identifier)$");

    private static final Pattern PARENT =
            Pattern.compile("(?!.*(?:kms|version|deployment|display)).*_(?:id|name|identifier)");
    /** Their keys are the user's own words, so one such as "role" names no object. */
    private static final Pattern LABELS = Pattern.compile("tags|labels|metadata");

    /** Attributes that name another object without saying so in a suffix. */
    private static final Set<String> NOUNS = Set.of(
            "role",
            "bucket",
            "user",
            "group",
            "cluster",
            "network",
            "subnetwork",
            "topic",
            "repository",
            "namespace",
            "database",
            "zone");

    /** Types with an argument that is unique in an account and region, even before any of their objects exists. */
    private static final Map<String, String> UNIQUE_ARGUMENTS = Map.ofEntries(
            Map.entry("aws_cloudwatch_log_group", "name"),
            Map.entry("aws_dynamodb_table", "name"),
            Map.entry("aws_ecr_repository", "name"),
            Map.entry("aws_iam_group", "name"),
            Map.entry("aws_iam_policy", "name"),
            Map.entry("aws_iam_role", "name"),
            Map.entry("aws_iam_user", "name"),
            Map.entry("aws_lambda_function", "function_name"),
            Map.entry("aws_s3_bucket", "bucket"),
            Map.entry("aws_secretsmanager_secret", "name"),
            Map.entry("aws_sns_topic", "name"),
            Map.entry("aws_sqs_queue", "name"),
            Map.entry("aws_ssm_parameter", "name"),
            Map.entry("azurerm_resource_group", "name"),
            Map.entry("azurerm_storage_account", "name"),
            Map.entry("google_storage_bucket", "name"));

    /** Empty if nothing identifies its object. */
    Optional<ManagedObject> existing() {
        List<String> ids = ownIds();
        Map<String, String> arguments = idArguments();
        String name = name(ids);
        if (name.isEmpty() && arguments.size() == 1) {
            name = arguments.values().iterator().next();
        }
        return !ResourceIds.hasRealObjects(type) || (ids.isEmpty() && name.isEmpty())
                ? Optional.empty()
                : Optional.of(new ManagedObject(
                        address, type, digests(ids), Digests.plain(name), digests(arguments), parents(), scope()));
    }

    /** For the planned values of a new object. */
    Optional<ManagedObject> planned() {
        List<String> ids = ownIds();
        return Optional.of(type)
                .filter(ResourceIds::hasRealObjects)
                .map(real -> new ManagedObject(
                        address,
                        type,
                        digests(ids),
                        Digests.plain(name(ids)),
                        digests(arguments()),
                        parents(),
                        scope()));
    }

    /** For a data source. One that lists objects has their ids in {@code ids} or {@code arns}. */
    Optional<ObjectUse> lookUp() {
        List<String> ids = Stream.concat(
                        idValues(),
                        Stream.of("ids", "arns")
                                .flatMap(list -> values.path(list).valueStream())
                                .map(JsonNode::asText))
                .flatMap(id -> ResourceIds.global(id).stream())
                .distinct()
                .toList();
        String name = name(ids);
        return !ResourceIds.hasRealObjects(type) || (ids.isEmpty() && name.isEmpty())
                ? Optional.empty()
                : Optional.of(new ObjectUse(
                        address, ObjectUse.Kind.LOOKS_UP, type, digests(ids), Digests.plain(name), scope()));
    }

    /** The ids and names of objects among its attributes, at any depth. Its own are among them. */
    List<ObjectUse> held() {
        Set<String> ids = new TreeSet<>();
        Set<ObjectUse> uses = new LinkedHashSet<>();
        ProviderScope scope = scope();
        values.forEachEntry((attribute, value) -> {
            if (!attribute.equals("id")) {
                visit(attribute, value, (name, text) -> {
                    ResourceIds.global(text)
                            .ifPresentOrElse(
                                    ids::add,
                                    () -> heldName(name, text, scope)
                                            .filter(use ->
                                                    !LABELS.matcher(attribute).find())
                                            .ifPresent(uses::add));
                    if (text.contains("\"arn:")) {
                        ResourceIds.ARN
                                .matcher(text)
                                .results()
                                .forEach(inPolicy ->
                                        ResourceIds.global(inPolicy.group()).ifPresent(ids::add));
                    }
                });
            }
        });
        if (!ids.isEmpty()) {
            uses.add(new ObjectUse(address, ObjectUse.Kind.HOLDS, type, digests(List.copyOf(ids)), "", scope));
        }
        return List.copyOf(uses);
    }

    private static void visit(String name, JsonNode value, BiConsumer<String, String> visitor) {
        if (value.isTextual() || value.isIntegralNumber()) {
            visitor.accept(name, value.asText());
        } else if (value.isArray()) {
            value.forEach(element -> visit(name, element, visitor));
        } else {
            value.forEachEntry((inner, part) -> visit(inner, part, visitor));
        }
    }

    private Optional<ObjectUse> heldName(String attribute, String text, ProviderScope scope) {
        boolean reference =
                NOUNS.contains(attribute) || REFERENCE.matcher(attribute).find();

        return reference
                        && ResourceIds.hasRealObjects(type)
                        && noun(attribute).matches("[a-z]{2,20}")
                        && ResourceIds.identifies(type, text)
                ? Optional.of(new ObjectUse(
                        address,
                        ObjectUse.Kind.HOLDS,
                        ResourceIds.provider(type) + "_" + noun(attribute),
                        List.of(),
                        Digests.plain(text),
                        scope))
                : Optional.empty();
    }

    private static String noun(String attribute) {
        return ResourceIds.lastWord(REFERENCE.matcher(attribute).replaceFirst(""));
    }

    /** The account and region that its attributes give. */
    ProviderScope scope() {
        String region = type.startsWith("google_") ? ProviderScope.NO_REGION : Digests.plain(text("region"));
        return ResourceIds.scope(text("arn"))
                .or(ResourceIds.scope(text("id")))
                .or(new ProviderScope(
                        ResourceIds.account(type.startsWith("google_") ? text("project") : ""), region, ""));
    }

    private Stream<String> idValues() {
        return Stream.concat(
                OWN_IDS.stream().map(this::text),
                Stream.of(values.at("/metadata/0/uid").asText("")));
    }

    private List<String> ownIds() {
        return isPartOfAnother()
                ? List.of()
                : Stream.concat(
                                idValues().flatMap(id -> ResourceIds.global(id).stream()),
                                CompositeKeys.ids(type, values))
                        .distinct()
                        .toList();
    }

    /** Whether it has the ids of the object that it belongs to, as a bucket's policy has its bucket's. */
    private boolean isPartOfAnother() {
        String id = text("id");
        String arn = text("arn");
        if (!arn.isEmpty()
                && ((id.startsWith(arn) && !id.equals(arn))
                        || (type.endsWith("_policy")
                                && !arn.toLowerCase(Locale.ROOT).contains("policy")))) {
            return true;
        }
        return values.propertyStream()
                .anyMatch(attribute -> id.equals(attribute.getValue().textValue())
                        && type.contains("_" + noun(attribute.getKey()) + "_")
                        && !type.endsWith("_" + noun(attribute.getKey())));
    }

    private String name(List<String> ids) {
        if (CompositeKeys.identify(type)) {
            return CompositeKeys.name(type, values).orElse("");
        }
        String name = text(UNIQUE_ARGUMENTS.getOrDefault(type, "id"));
        return ResourceIds.identifies(type, name)
                        && ResourceIds.global(name).filter(ids::contains).isEmpty()
                ? name
                : "";
    }

    static boolean mayNameParent(String type, String attribute) {
        return !UNIQUE_ARGUMENTS.containsKey(type)
                && !CompositeKeys.identify(type)
                && (NOUNS.contains(attribute) || PARENT.matcher(attribute).matches());
    }

    /** An id that means one object anywhere needs none. */
    private Map<String, String> parents() {
        Map<String, String> parents = new TreeMap<>();
        if (ResourceIds.global(text("id")).isEmpty()) {
            values.forEachEntry((attribute, value) -> {
                if (value.isValueNode() && mayNameParent(type, attribute)) {
                    parents.put(attribute, text(attribute));
                }
            });
        }
        return digests(parents);
    }

    private Map<String, String> arguments() {
        Map<String, String> arguments = new TreeMap<>();
        values.forEachEntry((name, value) -> {
            if (value.isTextual()
                    && !value.asText().isEmpty()
                    && value.asText().length() <= LONGEST_ARGUMENT
                    && !OWN_IDS.contains(name)) {
                arguments.put(name, value.asText());
            }
        });
        return arguments;
    }

    /** The arguments that make up the id. None if a part of it is generated, as equal arguments then give another object. */
    private Map<String, String> idArguments() {
        if (CompositeKeys.identify(type)) {
            return Map.of();
        }
        String id = text("id");
        Map<String, String> chosen = new TreeMap<>();
        List<String> open =
                new ArrayList<>(ResourceIds.identifies(type, id) ? ResourceIds.variableParts(id) : List.of());
        arguments().entrySet().stream()
                .filter(argument -> id.contains(argument.getValue()))
                .sorted(Comparator.comparing((Map.Entry<String, String> argument) ->
                        !argument.getKey().equals("name")))
                .forEach(argument -> {
                    // Each part counts once, as a parent and its child can have one name.
                    if (ResourceIds.parts(argument.getValue()).stream()
                                    .filter(open::remove)
                                    .count()
                            > 0) {
                        chosen.put(argument.getKey(), argument.getValue());
                    }
                });
        return open.isEmpty() ? chosen : Map.of();
    }

    private String text(String attribute) {
        JsonNode value = values.path(attribute);
        return value.isTextual() || value.isIntegralNumber() ? value.asText() : "";
    }

    private static List<String> digests(List<String> ids) {
        return ids.stream().map(Digests::plain).toList();
    }

    private static Map<String, String> digests(Map<String, String> arguments) {
        Map<String, String> digests = new TreeMap<>(arguments);
        digests.replaceAll((name, value) -> Digests.plain(value));
        return digests;
    }
}
