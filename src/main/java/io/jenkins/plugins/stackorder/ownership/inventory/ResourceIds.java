package io.jenkins.plugins.stackorder.ownership.inventory;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the shape of an id and the name of a type say. */
final class ResourceIds {
    static final Pattern ARN = Pattern.compile("arn:[\\w-]++:[\\w-]++:([\\w-]*+):(\\w*+):([^\\s\"\\\\]++)");

    private static final int LONGEST = 2048;

    /** Their objects exist only in a state or on a job host, and equal inputs give equal ids. */
    private static final Set<String> LOCAL_PROVIDERS = Set.of(
            "terraform",
            "null",
            "random",
            "local",
            "time",
            "tls",
            "archive",
            "external",
            "http",
            "template",
            "cloudinit",
            "stackorder");

    private static final Pattern AZURE = Pattern.compile("(?i)/subscriptions/([0-9a-f-]{36})/.+");
    private static final Pattern GOOGLE =
            Pattern.compile("(?:https://[\\w.]+\\.googleapis\\.com/(?:\\w+/){1,2})?(projects/([^/]+)/.+)");
    private static final Pattern GENERATED = Pattern.compile("[a-z][a-z-]*-[0-9a-f]{17}"
            + "|(?:vpc|subnet|sg|rtb|igw|acl|ami|i|vol|snap|eni|eipalloc|pcx|vpce|vgw|dopt)-[0-9a-f]{8}"
            + "|Z(?=[A-Z]*\\d)[A-Z0-9]{11,31}|ocid1\\.\\S+"
            + "|(?!0{8})[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
            + "|https://(?:sqs\\.[\\w.-]+\\.amazonaws\\.com|[\\w-]+\\.vault\\.azure\\.net)/\\S+");

    /** Constants that providers give for want of an id, accounts, and the names of regions and zones. */
    private static final Pattern MEANINGLESS = Pattern.compile(
            "(?i)[-/._ ]*|0|none|null|id|default|global|placeholder|static|singleton|id-attribute-not-set|true|false|\\d{12}"
                    + "|(?:us|eu|ap|sa|ca|me|af|il|mx|cn)(?:-gov|-iso[a-z]?)?-(?:north|south|east|west|central){1,2}-\\d[a-z]?"
                    + "|(?:us|europe|asia|australia|northamerica|southamerica|me|africa)-(?:north|south|east|west|central){1,2}\\d{1,2}(?:-[a-z])?");

    private static final Set<String> IMPLIED_SEGMENTS = Set.of("subscriptions", "providers", "projects");

    private ResourceIds() {}

    static boolean hasRealObjects(String type) {
        return !LOCAL_PROVIDERS.contains(provider(type));
    }

    static String provider(String type) {
        return type.substring(0, (type + "_").indexOf('_'));
    }

    static String lastWord(String name) {
        return name.substring(name.lastIndexOf('_') + 1);
    }

    /** What a type shares with the attributes that name its objects: {@code aws_role} for {@code aws_iam_role}. */
    static String kind(String type) {
        return provider(type) + "_" + lastWord(type);
    }

    static boolean identifies(String type, String id) {
        return id.length() <= LONGEST
                && !id.equals(provider(type))
                && !MEANINGLESS.matcher(id).matches();
    }

    /** The one spelling of an id that means one object anywhere; empty for any other text. */
    static Optional<String> global(String text) {
        if (text.length() > LONGEST) {
            return Optional.empty();
        }
        Matcher arn = ARN.matcher(text);
        if (arn.matches()) {
            // A provider that does not ask for its account leaves it out.
            return Optional.of(text.replaceFirst("[:/]\\*$", ""))
                    .filter(id -> arn.group(1).isEmpty()
                            ? !arn.group(2).isEmpty() || text.contains(":s3:") || text.contains(":route53:")
                            : !arn.group(2).isEmpty());
        }
        Matcher google = GOOGLE.matcher(text);
        if (google.matches()) {
            return Optional.of(google.group(1));
        }
        return AZURE.matcher(text).matches()
                ? Optional.of(text.toLowerCase(Locale.ROOT))
                : Optional.of(text).filter(GENERATED.asMatchPredicate());
    }

    /** The account and region that an id has in it. */
    static ProviderScope scope(String id) {
        Matcher arn = ARN.matcher(id);
        if (arn.matches()) {
            return new ProviderScope(
                    account(arn.group(2)),
                    arn.group(1).isEmpty() ? ProviderScope.NO_REGION : Digests.plain(arn.group(1)),
                    "");
        }
        Matcher azure = AZURE.matcher(id);
        Matcher google = GOOGLE.matcher(id);
        return azure.matches() || google.matches()
                ? new ProviderScope(
                        account(azure.matches() ? azure.group(1) : google.group(2)), ProviderScope.NO_REGION, "")
                : ProviderScope.UNKNOWN;
    }

    static String account(String name) {
        return Digests.plain(name.toLowerCase(Locale.ROOT));
    }

    /** The parts of an id that differ between the objects of one type and scope. */
    static List<String> variableParts(String id) {
        Matcher arn = ARN.matcher(id);
        if (arn.matches()) {
            List<String> parts = parts(arn.group(3));
            return parts.subList(parts.size() > 1 ? 1 : 0, parts.size());
        }
        if (!AZURE.matcher(id).matches() && !GOOGLE.matcher(id).matches()) {
            return parts(id);
        }
        // These alternate between a collection and a name in it.
        List<String> path = parts(id.replaceFirst("^(projects/[^/]+)/global/", "$1/"));
        return IntStream.range(0, path.size() / 2)
                .filter(pair -> !IMPLIED_SEGMENTS.contains(path.get(2 * pair)))
                .mapToObj(pair -> path.get(2 * pair + 1))
                .toList();
    }

    static List<String> parts(String text) {
        return Stream.of(text.split("[/:,|]")).filter(part -> !part.isEmpty()).toList();
    }
}
