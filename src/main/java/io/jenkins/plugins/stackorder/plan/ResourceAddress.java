package io.jenkins.plugins.stackorder.plan;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the addresses of resources and modules, as people type them and as the tools print them. */
final class ResourceAddress {
    private static final int MAX_LENGTH = 2000;
    private static final Pattern STEP = Pattern.compile(
            "([\\p{L}_][\\p{L}\\p{M}\\p{N}_-]*+)(?:\\[ *+(\\d{1,9}|\"(?:[^\"\\\\\\p{Cntrl}]|\\\\.)*+\") *+])?(?:\\.(?!\\z)|\\z)");
    private static final Pattern ESCAPE =
            Pattern.compile("\\\\(?:u([0-9a-fA-F]{4})|U00(0[0-9a-fA-F]{5})|(.))|([$%])\\4\\{");

    /** @param key a number, a quote followed by the text of a string, or empty */
    private record Step(String name, String key) {}

    private final List<Step> steps;

    private ResourceAddress(List<Step> steps) {
        this.steps = steps;
    }

    /** Empty if the text is no address. */
    static Optional<ResourceAddress> parse(String text) {
        List<Step> steps = new ArrayList<>();
        Matcher step = STEP.matcher(text);
        for (int at = 0; at < text.length(); at = step.end()) {
            if (text.length() > MAX_LENGTH || !step.region(at, text.length()).lookingAt()) {
                return Optional.empty();
            }
            steps.add(new Step(step.group(1), key(step.group(2))));
        }
        return Optional.of(new ResourceAddress(steps)).filter(ResourceAddress::isComplete);
    }

    private static String key(@CheckForNull String written) {
        if (written == null) {
            return "";
        }
        return written.startsWith("\"")
                ? ESCAPE.matcher(written.substring(0, written.length() - 1))
                        .replaceAll(escape -> Matcher.quoteReplacement(unescape(escape)))
                : String.valueOf(Integer.parseInt(written));
    }

    private static String unescape(MatchResult escape) {
        if (escape.group(4) != null) {
            return escape.group(4) + "{";
        }
        if (escape.group(3) == null) {
            return Character.toString(Integer.parseInt(escape.group(escape.group(1) != null ? 1 : 2), 16));
        }
        return switch (escape.group(3)) {
            case "n" -> "\n";
            case "r" -> "\r";
            case "t" -> "\t";
            default -> escape.group(3);
        };
    }

    /** What follows the module calls. */
    private List<Step> resource() {
        int at = 0;
        while (at + 1 < steps.size() && steps.get(at).equals(new Step("module", ""))) {
            at += 2;
        }
        return steps.subList(at, steps.size());
    }

    private boolean isComplete() {
        List<Step> resource = resource();
        if (resource.isEmpty()) {
            return !steps.isEmpty();
        }
        int length = List.of("data", "ephemeral").contains(resource.get(0).name()) ? 3 : 2;
        return resource.size() == length
                && resource.subList(0, length - 1).stream()
                        .allMatch(step -> step.key().isEmpty());
    }

    boolean isManagedResource() {
        return resource().size() == 2;
    }

    boolean isSameAs(ResourceAddress other) {
        return steps.equals(other.steps);
    }

    /** Whether the other is this one, an instance of it, or lies inside this module. */
    boolean contains(ResourceAddress other) {
        int last = steps.size() - 1;
        if (other.steps.size() <= last || !steps.subList(0, last).equals(other.steps.subList(0, last))) {
            return false;
        }
        Step own = steps.get(last);
        return own.equals(other.steps.get(last))
                || (own.key().isEmpty()
                        && own.name().equals(other.steps.get(last).name()));
    }
}
