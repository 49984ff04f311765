package io.jenkins.plugins.stackorder.scan.terraform;

import io.jenkins.plugins.stackorder.scan.lookup.Argument;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An ARN that holds the name of a key's alias, a parameter, a secret or a policy. What is not known is empty. */
record Arn(String region, String account, String name) {
    private static final Pattern FORM = Pattern.compile(
            "arn:[^:]*:(kms|ssm|secretsmanager|iam):([^:]*):([^:]*):(alias/|parameter/|secret:|policy/)([^:\\x00]+)");

    /** AWS ends a secret's ARN in six random characters, which a data source may leave out. */
    private static final Pattern RANDOM_END = Pattern.compile("-(?![a-z]{6})[A-Za-z0-9]{6}$");

    /** @param text with {@link Argument#UNKNOWN_PART} for what is not known */
    static Optional<Arn> parse(String text) {
        Matcher arn = FORM.matcher(text);
        if (!arn.matches() || arn.group(3).equals("aws")) {
            return Optional.empty();
        }
        String rest = arn.group(5);
        String name =
                switch (arn.group(1)) {
                    case "kms" -> arn.group(4) + rest;
                    case "ssm" -> rest.contains("/") ? "/" + rest : rest;
                    case "iam" -> rest.substring(rest.lastIndexOf('/') + 1);
                    default -> RANDOM_END.matcher(rest).replaceFirst("");
                };
        return Optional.of(new Arn(known(arn.group(2)), known(arn.group(3)), name));
    }

    private static String known(String part) {
        return part.contains(Argument.UNKNOWN_PART) ? "" : part;
    }
}
