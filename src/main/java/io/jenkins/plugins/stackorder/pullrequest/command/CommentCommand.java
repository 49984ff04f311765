package io.jenkins.plugins.stackorder.pullrequest.command;

import io.jenkins.plugins.stackorder.config.ProjectsFile;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.config.StackPatterns;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.scan.terraform.ScanWarnings;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Suggestions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A command that somebody wrote in a comment.
 *
 * @param keys stack keys or globs, in their normal spelling; none means all
 * @param problem why it cannot be understood, or empty. With a problem the verb is {@code help}.
 * @param withDependents whether the stacks that need those of the keys are meant too, as in {@code plan -p KEY}
 * @param force whether an apply goes on where a new plan goes beyond the reviewed one
 * @param environments those to which it is limited; none means all
 * @param queue whether an apply waits for its locks
 */
@Restricted(NoExternalUse.class)
public record CommentCommand(
        Verb verb,
        List<String> keys,
        String problem,
        boolean withDependents,
        boolean force,
        PlanOptions options,
        List<String> environments,
        boolean queue) {
    private static final int MAX_KEYS = 1000;
    private static final Set<String> KEY_OPTIONS = Set.of("-p", "--stack");
    private static final int MAX_SUGGESTIONS = 5;
    private static final int MAX_TYPO_WORDS = 2;
    private static final Pattern START =
            Pattern.compile("(?i)(?:(/?stackorder|tfpr)(?:\\h+(\\H+))?|/([a-z]+))(?:\\h+(.*))?", Pattern.DOTALL);

    /** The first line of a comment that is a command. What is quoted, fenced, indented or hidden is not. */
    public static Optional<CommentCommand> parse(String comment) {
        Optional<CommentCommand> mistaken = Optional.empty();
        for (String line : CommentText.lines(comment)) {
            Matcher start = START.matcher(line);
            if (!start.matches()) {
                continue;
            }
            boolean named = start.group(1) != null;
            String word = Objects.toString(start.group(named ? 2 : 3), "help");
            String rest = Objects.toString(start.group(4), "");
            Optional<Verb> verb = Verb.named(word);
            if (verb.isPresent()) {
                return Optional.of(parseArguments(verb.get(), rest));
            }
            if (named && mistaken.isEmpty()) {
                mistaken = unknownVerb(word, rest);
            }
        }
        return mistaken;
    }

    /** A key as it is written in a command. */
    public static String quoteKey(String key) {
        return CommandArguments.quote(key);
    }

    /** The reply to an unknown verb. A sentence that merely begins with "stackorder" gets none. */
    private static Optional<CommentCommand> unknownVerb(String word, String rest) {
        List<String> verbs = Stream.of(Verb.values()).map(Verb::toString).toList();
        String hint = Suggestions.didYouMean(word.toLowerCase(Locale.ROOT), verbs);
        return hint.isEmpty() && rest.split("\\h+").length >= MAX_TYPO_WORDS
                ? Optional.empty()
                : Optional.of(malformed("\"" + word + "\" is not a command." + hint));
    }

    private static CommentCommand parseArguments(Verb verb, String arguments) {
        Set<String> keys = new LinkedHashSet<>();
        boolean keyDue = false;
        boolean flagged = false;
        boolean force = false;
        CommandOptions options = new CommandOptions(verb);
        PlanOptions planOptions;
        try {
            for (Iterator<CommandArguments.Word> words =
                            CommandArguments.split(arguments).iterator();
                    words.hasNext(); ) {
                CommandArguments.Word word = words.next();
                String text = word.text();
                if (word.quoted() || !text.startsWith("-")) {
                    keys.add(normalizeKey(text));
                    keyDue = false;
                } else if (KEY_OPTIONS.contains(text) && !keyDue) {
                    keyDue = true;
                    flagged |= text.equals("-p");
                } else if (text.equals("--force") && !keyDue && verb == Verb.APPLY) {
                    force = true;
                } else if (keyDue || !options.take(text, words)) {
                    return malformed("\"" + text + "\" is not an option here.");
                }
            }
            planOptions = options.planOptions();
        } catch (IllegalArgumentException | DiagnosticException e) {
            return malformed(e.getMessage());
        }
        if (keyDue) {
            return malformed("-p needs a stack key after it.");
        }
        return keys.size() > MAX_KEYS
                ? malformed("A command takes at most " + MAX_KEYS + " keys. Use a glob.")
                : new CommentCommand(
                        verb,
                        List.copyOf(keys),
                        "",
                        flagged && verb == Verb.PLAN,
                        force,
                        planOptions,
                        options.environments(),
                        options.queue());
    }

    /** An empty key must not turn into no keys, which would mean all. */
    private static String normalizeKey(String text) {
        if (text.isBlank()) {
            throw new IllegalArgumentException("A stack key cannot be empty.");
        }
        return StackKey.normalize(text);
    }

    private static CommentCommand malformed(String problem) {
        return new CommentCommand(Verb.HELP, List.of(), problem, false, false, PlanOptions.NONE, List.of(), false);
    }

    /** Whether it is about certain stacks, or plans in a way that holds for certain stacks. */
    public boolean narrows() {
        return !keys.isEmpty() || !environments.isEmpty() || !options.equals(PlanOptions.NONE);
    }

    /** With each name or label of a project replaced by its directory. */
    public CommentCommand resolveProjectNames(ProjectsFile projects) {
        List<String> renamed = new ArrayList<>();
        for (String key : keys) {
            List<String> directories = projects.directoriesNamed(key);
            if (directories.size() > 1) {
                throw new DiagnosticException("Several projects are named \"" + key + "\". Name one of "
                        + String.join(", ", directories) + ".");
            }
            renamed.add(directories.isEmpty() ? key : directories.get(0));
        }
        return new CommentCommand(verb, renamed, problem, withDependents, force, options, environments, queue);
    }

    /**
     * The stacks that the keys name among these. A glob, or a directory with instances, names all that it covers.
     *
     * @param what says what the candidates are, to finish "... is not"
     * @throws DiagnosticException if a key names none
     */
    public SortedSet<String> select(Collection<String> candidates, String what) {
        SortedSet<String> selected = new TreeSet<>();
        List<String> problems = new ArrayList<>();
        Set<String> known = Set.copyOf(candidates);
        for (String key : keys) {
            List<String> matches = StackPatterns.matching(key, known);
            if (matches.isEmpty()) {
                problems.add("\"" + key + "\" is not " + what + "."
                        + (problems.size() < MAX_SUGGESTIONS ? suggestion(key, known) : ""));
            }
            selected.addAll(matches);
        }
        if (!problems.isEmpty()) {
            throw new DiagnosticException(String.join(" ", problems));
        }
        return selected;
    }

    private static String suggestion(String key, Set<String> candidates) {
        String close = Suggestions.didYouMeanKey(key, candidates);
        return !close.isEmpty() || candidates.isEmpty()
                ? close
                : " Name one of " + ScanWarnings.abbreviate(new TreeSet<>(candidates)) + ".";
    }
}
