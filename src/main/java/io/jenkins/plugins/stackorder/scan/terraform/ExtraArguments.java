package io.jenkins.plugins.stackorder.scan.terraform;

import io.jenkins.plugins.stackorder.config.Entry;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.Setting;
import io.jenkins.plugins.stackorder.config.StackInstance;
import io.jenkins.plugins.stackorder.diagnostic.Location;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The options that {@code TF_CLI_ARGS} and {@code TF_CLI_ARGS_<command>} of a stack's {@code env} add. */
final class ExtraArguments {
    private static final Pattern WORD = Pattern.compile("(?:[^\\s'\"]++|'[^']*+'|\"[^\"]*+\")++");
    private static final Pattern QUOTED = Pattern.compile("'([^']*+)'|\"([^\"]*+)\"");
    private static final Pattern OPTION = Pattern.compile("--?(var|var-file|backend-config)(?:=(.*))?", Pattern.DOTALL);

    /** @param name without its dash */
    record Argument(String name, Entry entry) {}

    private ExtraArguments() {}

    /** Those that give variables or backend settings, in order. */
    static List<Argument> of(StackInstance stack, String command) {
        List<Argument> arguments = new ArrayList<>();
        for (String variable : List.of("TF_CLI_ARGS", "TF_CLI_ARGS_" + command)) {
            String text = environment(stack).get(variable);
            if (text == null) {
                continue;
            }
            Iterator<String> words = WORD.matcher(text)
                    .results()
                    .map(word -> QUOTED.matcher(word.group()).replaceAll("$1$2"))
                    .iterator();
            while (words.hasNext()) {
                Matcher option = OPTION.matcher(words.next());
                if (option.matches() && (option.group(2) != null || words.hasNext())) {
                    String value = option.group(2) != null ? option.group(2) : words.next();
                    arguments.add(new Argument(option.group(1), new Entry(value, location(stack, variable))));
                }
            }
        }
        return arguments;
    }

    /** A saved plan freezes its variables, so those of the plan decide the graph. */
    static Map<String, String> environment(StackInstance stack) {
        return stack.settings().env().get(Mode.PLAN);
    }

    static Location location(StackInstance stack, String variable) {
        return stack.sources().stream()
                .filter(setting -> (setting.name() + ".").startsWith("env." + variable + "."))
                .map(Setting::location)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(Location.of(stack.settings().path()));
    }
}
