package io.jenkins.plugins.stackorder.job;

import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A command line of the tool as a user has typed it, without the program.
 *
 * @param name such as {@code plan} or {@code state rm}; empty if there are only options
 */
@Restricted(NoExternalUse.class)
public record ToolCommand(List<String> before, String name, List<String> arguments) {
    private static final Set<String> GROUPS = Set.of("state", "workspace", "providers", "metadata");
    private static final Set<String> READING = Set.of(
            "",
            "plan",
            "show",
            "output",
            "console",
            "graph",
            "validate",
            "version",
            "modules",
            "providers",
            "providers schema",
            "metadata functions",
            "state",
            "state list",
            "state show",
            "state pull",
            "state identities",
            "workspace",
            "workspace list",
            "workspace show");
    private static final Set<String> WITH_VARIABLES =
            Set.of("plan", "apply", "destroy", "import", "refresh", "console", "test");
    private static final Set<String> WITH_VARIABLES_IN_SOME_VERSIONS = Set.of(
            "apply",
            "show",
            "output",
            "graph",
            "validate",
            "taint",
            "untaint",
            "force-unlock",
            "get",
            "init",
            "providers",
            "state",
            "workspace");
    private static final Set<String> WITH_VALUE = Set.of(
            "var",
            "var-file",
            "target",
            "exclude",
            "replace",
            "parallelism",
            "lock-timeout",
            "backup",
            "state",
            "state-out");
    private static final Pattern RANDOM = Pattern.compile("(module\\..*\\.)?random_\\w+\\..+");
    private static final Pattern SETTING = Pattern.compile("(?s)((?:--?(?:var|backend-config)=)?[^=]*=).*");

    /** @throws DiagnosticException if it would run in another directory, or would only seem to migrate the state */
    public static ToolCommand parse(List<String> words) {
        int start = (int) words.stream().takeWhile(word -> word.startsWith("-")).count();
        if (words.subList(0, start).stream().anyMatch(word -> word.matches("--?chdir(=.*)?"))) {
            throw new DiagnosticException("The tool runs in the stack's directory. Leave -chdir out.");
        }
        int end = Math.min(start + 1, words.size());
        if (end < words.size()
                && GROUPS.contains(words.get(start))
                && !words.get(end).startsWith("-")) {
            end++;
        }
        ToolCommand command = new ToolCommand(
                List.copyOf(words.subList(0, start)),
                String.join(" ", words.subList(start, end)),
                List.copyOf(words.subList(end, words.size())));
        if (command.isInitWith("migrate-state") || command.isInitWith("force-copy")) {
            throw new DiagnosticException(
                    "Each command initialises the stack anew, so init has no former backend to"
                            + " migrate from. Add \"moved: [{stack: KEY}]\" with the stack's own key to its .stackorder.yaml, and plan.");
        }
        return command;
    }

    boolean isInitWith(String option) {
        return name.equals("init") && arguments.stream().anyMatch(word -> word.matches("--?" + option + "(=true)?"));
    }

    /** A command that is not known counts as one that writes. */
    public boolean onlyReads() {
        return READING.contains(name);
    }

    /** Whether it mends a state after a failure. */
    public boolean recovers() {
        return name.equals("force-unlock") || name.equals("state push");
    }

    boolean alwaysTakesVariables() {
        return WITH_VARIABLES.contains(name) && !appliesSavedPlan();
    }

    boolean mayTakeVariables() {
        return WITH_VARIABLES_IN_SOME_VERSIONS.contains(name.split(" ")[0]);
    }

    private boolean appliesSavedPlan() {
        int last = arguments.size() - 1;
        return name.equals("apply")
                && last >= 0
                && !arguments.get(last).startsWith("-")
                && (last == 0 || !WITH_VALUE.contains(arguments.get(last - 1).replaceFirst("^--?", "")));
    }

    /** For the audit log, without the values of variables and backend settings, or a secret that is imported. */
    public String withoutValues() {
        List<String> words = new ArrayList<>(Lists.concat(before, List.of(name)));
        for (int i = 0; i < arguments.size(); i++) {
            boolean setting = arguments.get(i).matches("(?s)--?(var|backend-config)=.*=.*")
                    || (i > 0 && arguments.get(i - 1).matches("--?(var|backend-config)"));
            // The id of a random_password and its like is the secret itself.
            boolean secret = name.equals("import")
                    && i > 0
                    && RANDOM.matcher(arguments.get(i - 1)).matches();
            String word = secret ? Redactor.MASK : arguments.get(i);
            words.add(setting ? SETTING.matcher(word).replaceFirst("$1" + Redactor.MASK) : word);
        }
        return String.join(" ", words).strip();
    }
}
