package io.jenkins.plugins.stackorder.lookahead;

import io.jenkins.plugins.stackorder.graph.StateRead;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.job.LookAheadTree;
import io.jenkins.plugins.stackorder.plan.PlanErrors;
import io.jenkins.plugins.stackorder.plan.PlannedResource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A plan of one stack against planned outputs.
 *
 * @param reads every read of the stack, also of upstreams that do not change
 * @param modules the local modules that the stack reaches
 * @param shared what its {@code stackorder_outputs} blocks are given; a producer that is not here is asked as it is now
 * @param lookUps its data sources whose resources change
 */
@Restricted(NoExternalUse.class)
public record LookAhead(
        List<PlannedUpstream> upstreams,
        List<StateRead> reads,
        Set<String> modules,
        List<SharedUpstream> shared,
        List<PlannedLookUp> lookUps) {
    private static final Pattern ERROR = Pattern.compile("(?m)^Error: ");
    private static final Pattern UNKNOWN =
            Pattern.compile("cannot be determined|known only after apply|not known until|must be known");
    private static final Pattern GUARD = Pattern.compile("\"" + GeneratedNames.GUARD + "([^\"]+)\"");
    private static final Pattern PLACE = Pattern.compile(" on (.+? line \\d+)");

    public LookAhead(List<PlannedUpstream> upstreams, List<StateRead> reads, Set<String> modules) {
        this(upstreams, reads, modules, List.of(), List.of());
    }

    public LookAhead withShared(List<SharedUpstream> served) {
        return new LookAhead(upstreams, reads, modules, served, lookUps);
    }

    /** Writes the look-ahead tree into the job's directory. The checkout is only read. */
    public LookAheadTree build(Path root, Job job) throws IOException {
        return new LookAheadTreeWriter(this, root, job).write();
    }

    /** By upstream, the resources and outputs that a plan in the look-ahead tree still reads as they are. */
    public Map<String, Set<String>> missingFromTree(Path root, Job job) throws IOException {
        Map<String, Set<String>> missing = lookUps.isEmpty()
                ? new TreeMap<>()
                : missing(new LookAheadTreeWriter(this, root, job).givenResources());
        for (StateRead read : reads) {
            if (read.ofWorkspace() && read.backend().startsWith("ephemeral.")) {
                upstreams.stream()
                        .filter(upstream -> upstream.key().equals(read.target()))
                        .flatMap(upstream -> upstream.changed().stream())
                        .filter(name -> Optional.ofNullable(read.outputs())
                                .map(used -> used.contains(name))
                                .orElse(true))
                        .forEach(name -> missing.computeIfAbsent(read.target(), absent -> new TreeSet<>())
                                .add(name));
            }
        }
        return missing;
    }

    /** The same for a {@link PlannedOutputsConsumer}, which is given no resource. */
    public Map<String, Set<String>> missingWithoutTree() {
        return missing((planned, resource) -> false);
    }

    private Map<String, Set<String>> missing(BiPredicate<PlannedLookUp, PlannedResource> given) {
        Map<String, Set<String>> missing = new TreeMap<>();
        for (PlannedLookUp planned : lookUps) {
            planned.resources().stream()
                    .filter(resource -> !given.test(planned, resource))
                    .forEach(
                            resource -> missing.computeIfAbsent(planned.lookUp().target(), absent -> new TreeSet<>())
                                    .add(resource.address()));
        }
        return missing;
    }

    /** Why the plan has to wait for the upstream's apply, if all of its errors come from values not yet known. */
    public Optional<String> deferralReason(String error, Job job) {
        List<String> errors = ERROR.splitAsStream(error)
                .skip(1)
                .map(text -> text.replaceAll("\\s+", " "))
                .toList();
        String keys = upstreams.stream().map(PlannedUpstream::key).collect(Collectors.joining(", "));
        String ending = " It is planned after " + keys + " is applied, and then waits for review.";
        if (Files.exists(JobFile.LOOK_AHEAD_OUTDATED.in(Path.of(job.directory())))) {
            return Optional.of(LookAheadTree.OUTDATED + ending);
        }
        // OpenTofu follows its refusal of the generated state with an error for each block that could not read it.
        if (errors.stream().anyMatch(text -> text.contains("unencrypted"))
                && errors.stream()
                        .allMatch(
                                text -> text.contains("unencrypted") || text.contains("Unable to read remote state"))) {
            return Optional.of("It reads only encrypted states, so planned outputs cannot be given to it." + ending);
        }
        Optional<String> failedLookUp = failedLookUp(error);
        if (failedLookUp.isPresent() || errors.isEmpty() || !hasUnknowns()) {
            return failedLookUp;
        }
        // A provider that was given an unknown setting may fail in any words.
        Matcher guard = GUARD.matcher(error);
        if (guard.find()) {
            return Optional.of("The settings of the provider \"" + guard.group(1)
                    + "\" need a value that is known only after the apply." + ending);
        }
        if (!errors.stream().allMatch(this::comesFromUnknown) && !hasEphemeralUnknowns(error)) {
            return Optional.empty();
        }
        String first = errors.get(0);
        Matcher place = PLACE.matcher(first);
        String what = place.find() ? first.substring(0, place.start()) + " on " + place.group(1) : first;
        return Optional.of(what + ": it needs a value that is known only after the apply." + ending);
    }

    boolean hasUnknowns() {
        return !lookUps.isEmpty()
                || upstreams.stream().anyMatch(PlannedUpstream::hasUnknowns)
                || changingWorkspaceReads().findAny().isPresent();
    }

    private Stream<StateRead> changingWorkspaceReads() {
        return reads.stream()
                .filter(read -> read.ofWorkspace()
                        && upstreams.stream()
                                .anyMatch(upstream -> upstream.key().equals(read.target())));
    }

    /** Why the plan has to wait, if it failed at a data source that asks for something which an upstream's apply changes. */
    public Optional<String> failedLookUp(String error) {
        String text = error.replaceAll("[\\s│]+", " ");
        Map<String, String> targets = new TreeMap<>();
        lookUps.forEach(planned -> targets.put(planned.block(), planned.lookUp().target()));
        changingWorkspaceReads().forEach(read -> targets.put(read.backend() + "." + read.name(), read.target()));
        return targets.entrySet().stream()
                .filter(block -> Pattern.compile(Pattern.quote(block.getKey()) + "(?![\\w-])")
                                .matcher(text)
                                .find()
                        && PlanErrors.mayBeFixedByUpstreamApply(error))
                .findFirst()
                .map(block ->
                        block.getKey() + " needs what " + block.getValue() + " is about to change. It is planned after "
                                + block.getValue() + " is applied, and then waits for review.");
    }

    /** No guard can look at an ephemeral value, and a provider that was given an unknown one fails in its own words. */
    private boolean hasEphemeralUnknowns(String error) {
        return error.contains("with provider[")
                && reads.stream()
                        .filter(read -> read.backend().startsWith("ephemeral."))
                        .anyMatch(read -> upstreams.stream()
                                .anyMatch(upstream -> upstream.key().equals(read.target()) && upstream.hasUnknowns()));
    }

    private boolean comesFromUnknown(String error) {
        // The plan does not say whether a sequence inside a new, partly unknown output is a set.
        boolean typeInDoubt = error.startsWith("Invalid for_each argument")
                && error.contains("type tuple")
                && upstreams.stream()
                        .flatMap(upstream -> upstream.outputs().values().values().stream())
                        .anyMatch(output ->
                                !output.whollyKnown() && output.value().isContainerNode());
        return typeInDoubt || UNKNOWN.matcher(error).find();
    }

    /** Puts a message of the tool in terms of the user's own files. */
    public UnaryOperator<String> messageRewriter(Path root, Job job) throws IOException {
        String treePath = LookAheadTreeWriter.treePathOf(root.toRealPath(), job).toString();
        return message -> restore(ReferenceRewriter.restore(message).replace(treePath, root.toString()));
    }

    private String restore(String message) {
        String text = message;
        for (StateRead read : reads) {
            String generated = "on [^\\n]*" + Pattern.quote(GeneratedNames.overrideFile(read.name()))
                    + " line \\d+([^\\n]*)(?:\\n +\\d+:[^\\n]*)*";
            text = text.replaceAll(
                    generated,
                    Matcher.quoteReplacement("on " + read.location().file() + " line "
                                    + read.location().line()) + "$1");
        }
        return text;
    }
}
