package io.jenkins.plugins.stackorder.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.plan.ResourceResult;
import io.jenkins.plugins.stackorder.plan.ResourceResult.State;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.plan.ToolError;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.support.Lists;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Works out, from the progress lines of a failed apply, how far it got with each change of its plan.
 *
 * <p>No text of the log reaches the result: addresses are the plan's, and titles come from the redacted error.
 */
@Restricted(NoExternalUse.class)
public final class ApplyLog {
    private static final String KEY = "\"(?:[^\"\\\\]++|\\\\.)*+\"";
    private static final Pattern KEYS = Pattern.compile(KEY);
    private static final String ADDRESS = "((?:[^\\s\":]++|" + KEY + ")++)";
    private static final Pattern PROGRESS = Pattern.compile(ADDRESS + "(?: \\(deposed object \\w++\\))?: ("
            + "(?:Creating|Modifying|Destroying|Importing|Reading)(?=\\.\\.\\.)|Provisioning(?= with)"
            + "|(?:Creation|Modifications|Destruction) complete)");
    private static final Pattern INVOCATION = Pattern.compile("(Action (?:started|complete)): " + ADDRESS);
    private static final Pattern COMPLETE = Pattern.compile("(?:Apply|Destroy) complete! Resources: ");
    private static final Pattern QUIET_OPTIONS = Pattern.compile("(?:^|[\\s'\"])--?(?:json|concise)\\b(?!-)");
    private static final Set<String> BEFORE_ANY_CHANGE =
            Set.of("Saved plan is stale", "Error acquiring the state lock");

    private enum Operation {
        CREATE("Creating", "Creation complete"),
        UPDATE("Modifying", "Modifications complete"),
        DESTROY("Destroying", "Destruction complete"),
        INVOKE("Action started", "Action complete");

        private final String begun;
        private final String completed;

        Operation(String begun, String completed) {
            this.begun = begun;
            this.completed = completed;
        }
    }

    /** @param words the tool's, such as "Creating" */
    private record Event(String address, String words) {}

    private final Summary plan;
    private final Set<String> planned;
    private final Set<String> forgotten;
    private final Redactor redactor;
    private final boolean endedCleanly;

    /** Counted, as entries share an address where its key is hidden, or where it has deposed objects. */
    private final Map<Event, Integer> events = new HashMap<>();

    private final Map<String, String> titles = new HashMap<>();
    private boolean complete;

    /** @param clean whether the tool ended by itself and saved its state */
    ApplyLog(Summary plan, Redactor redactor, boolean clean) {
        this.plan = plan;
        this.planned = plan.items().stream().map(Summary.Item::address).collect(Collectors.toSet());
        this.forgotten = Set.copyOf(plan.forgotten());
        this.redactor = redactor;
        this.endedCleanly = clean;
    }

    /**
     * @param masks the plan's secrets
     * @return empty if the log cannot tell
     */
    public static List<ResourceResult> read(Job job, JobResult result, Summary plan, List<String> masks)
            throws IOException {
        Path directory = Path.of(job.directory());
        ToolEnvironment environment = job.toolEnvironment();
        if (JobExit.read(directory).diskFull()
                || QUIET_OPTIONS
                        .matcher(environment.get("TF_CLI_ARGS") + " " + environment.get("TF_CLI_ARGS_apply"))
                        .find()) {
            return List.of();
        }
        ApplyLog log = new ApplyLog(
                plan, new Redactor(Lists.concat(job.secrets(), masks)), result.ending() != JobResult.Ending.UNKNOWN);
        try (BufferedReader lines =
                new BufferedReader(new InputStreamReader(Files.newInputStream(JobFile.LOG.in(directory)), UTF_8))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                log.parseLine(line);
            }
        }
        return log.results(result.step(), result.error());
    }

    void parseLine(String line) {
        Matcher progress = PROGRESS.matcher(line);
        Matcher invocation = INVOCATION.matcher(line);
        if (progress.lookingAt()) {
            events.merge(new Event(plannedAddress(progress.group(1)), progress.group(2)), 1, Integer::sum);
        } else if (invocation.lookingAt()) {
            events.merge(new Event(plannedAddress(invocation.group(2)), invocation.group(1)), 1, Integer::sum);
        } else {
            complete |= COMPLETE.matcher(line).lookingAt();
        }
    }

    /** @param step the one that ended the job */
    List<ResourceResult> results(String step, String redactedError) {
        if (step.equals("pre-apply") || (events.isEmpty() && !complete && !step.endsWith("apply"))) {
            return ResourceResult.all(plan, State.NOT_STARTED);
        }
        if (step.equals("post-apply") || (complete && !step.equals("apply"))) {
            return ResourceResult.all(plan, State.DONE);
        }
        List<ToolError> errors = ToolError.findAll(redactedError);
        if (errors.stream().map(ToolError::title).anyMatch(BEFORE_ANY_CHANGE::contains) && events.isEmpty()) {
            return ResourceResult.all(plan, State.NOT_STARTED);
        }
        errors.forEach(error -> titles.putIfAbsent(plannedAddress(error.address()), error.title()));
        // What moves between stacks had moved before the tool began.
        Set<Summary.Item> transferred =
                Set.copyOf(Summary.EMPTY.withTransfers(plan.transfers()).items());
        return plan.items().stream()
                .map(item -> transferred.contains(item)
                        ? new ResourceResult(item.address(), item.action(), State.DONE, "")
                        : result(item))
                .toList();
    }

    /** The plan's spelling of an address, or the address without its keys if the plan hides them in another way. */
    private String plannedAddress(String address) {
        String shown = planned.contains(address) ? address : redactor.redactKeys(address);
        return planned.contains(shown) ? shown : withoutKeys(address);
    }

    private static String withoutKeys(String address) {
        return KEYS.matcher(address).replaceAll("*");
    }

    private ResourceResult result(Summary.Item item) {
        String address = item.address();
        return switch (item.action()) {
            case "create" -> creationResult(item, "");
            case "update" -> result(item, state(address, Operation.UPDATE), "");
            case "destroy" -> result(item, state(address, Operation.DESTROY), "");
            case "invoke" -> result(item, state(address, Operation.INVOKE), "");
            case "replace" -> forgotten.contains(address) ? creationResult(item, "") : replacementResult(item);
            // These are in the state that the apply starts from, and so in any that it saves.
            case "import", "move" -> result(item, endedCleanly && !events.isEmpty() ? State.DONE : State.UNKNOWN, "");
            default -> result(item, State.UNKNOWN, "the tool does not report it");
        };
    }

    private ResourceResult replacementResult(Summary.Item item) {
        State old = state(item.address(), Operation.DESTROY);
        ResourceResult created = creationResult(item, old == State.DONE ? "the old one is destroyed" : "");
        if (created.state() == State.DONE && old != State.DONE) {
            return result(item, unfinishedState(), "the new one is created, and the old one is not destroyed yet");
        }
        if (created.state() == State.NOT_STARTED && old != State.NOT_STARTED) {
            return result(
                    item,
                    unfinishedState(),
                    old == State.DONE ? "the old one is destroyed, and the new one is not created" : "");
        }
        return created;
    }

    /** @param before the note to give if the creation began and did not finish */
    private ResourceResult creationResult(Summary.Item item, String before) {
        State state = state(item.address(), Operation.CREATE);
        boolean tainted = state == State.FAILED && consume(item.address(), "Provisioning");
        return result(
                item, state, state == unfinishedState() ? joined(before, tainted ? "the new one is tainted" : "") : "");
    }

    private ResourceResult result(Summary.Item item, State found, String note) {
        // A resource can fail before the tool says that it has begun, as in a precondition.
        String title = found == State.DONE ? "" : titles.getOrDefault(item.address(), "");
        boolean failedEarly = found == State.NOT_STARTED
                && !title.isEmpty()
                && !item.address().contains(Redactor.MASK);
        State state = failedEarly ? State.FAILED : found;
        return new ResourceResult(
                item.address(), item.action(), state, joined(note, state == State.NOT_STARTED ? "" : title));
    }

    private static String joined(String first, String second) {
        return Stream.of(first, second).filter(part -> !part.isEmpty()).collect(Collectors.joining("; "));
    }

    private State state(String address, Operation operation) {
        boolean begun = consume(address, operation.begun);
        return consume(address, operation.completed) ? State.DONE : begun ? unfinishedState() : State.NOT_STARTED;
    }

    private State unfinishedState() {
        return endedCleanly ? State.FAILED : State.UNKNOWN;
    }

    private boolean consume(String address, String words) {
        return consume(new Event(address, words))
                || (address.contains(Redactor.MASK) && consume(new Event(withoutKeys(address), words)));
    }

    private boolean consume(Event event) {
        Integer left = events.computeIfPresent(event, (same, count) -> count - 1);
        return left != null && left >= 0;
    }
}
