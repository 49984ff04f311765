package io.jenkins.plugins.stackorder.run;

import com.fasterxml.jackson.annotation.JsonProperty;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.Fingerprint;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * What is fixed about a stack from the moment it is planned.
 *
 * @param stateId the identity of its state object, if known
 * @param upstreams the stacks of the run that must be applied first
 * @param reads the stacks whose state it reads, in the run or not
 * @param prunable whether only a change in the outputs that it reads can give it anything to do
 * @param expectedMillis how long its last apply took, or 0
 * @param destroyFrom for a removed stack that is to be destroyed, the commit that has its code; else empty
 * @param sequenceEntry null unless the stack is in a sequence
 */
@Restricted(NoExternalUse.class)
public record StackSpec(
        String key,
        int wave,
        List<Reason> reasons,
        String environment,
        Tool tool,
        @CheckForNull @MayBeAbsent String stateId,
        List<String> upstreams,
        List<UpstreamRead> reads,
        boolean prunable,
        long expectedMillis,
        PlanOutput planOutput,
        String destroyFrom,
        @CheckForNull @MayBeAbsent @JsonProperty("stage") SequenceEntry sequenceEntry,
        @MayBeAbsent PlanInputs inputs,
        @MayBeAbsent Relations relations) {

    public StackSpec {
        relations = Objects.requireNonNullElse(relations, Relations.NONE);
        if (inputs == null) {
            inputs = new PlanInputs(
                    Fingerprint.UNKNOWN,
                    false,
                    sequenceEntry == null ? upstreamsNotRead(upstreams, reads) : List.of(),
                    false,
                    PlanOptions.NONE);
        }
    }

    public StackSpec with(@CheckForNull SequenceEntry entry) {
        return new StackSpec(
                key,
                wave,
                reasons,
                environment,
                tool,
                stateId,
                upstreams,
                reads,
                prunable,
                expectedMillis,
                planOutput,
                destroyFrom,
                entry,
                inputs,
                relations);
    }

    /** The upstreams whose state the stack does not read. */
    public static List<String> upstreamsNotRead(List<String> upstreams, List<UpstreamRead> reads) {
        Set<String> read = reads.stream().map(UpstreamRead::key).collect(Collectors.toSet());
        return upstreams.stream().filter(key -> !read.contains(key)).toList();
    }

    public StackSpec withReads(List<UpstreamRead> narrowed, boolean stillPrunable) {
        return new StackSpec(
                key,
                wave,
                reasons,
                environment,
                tool,
                stateId,
                upstreams,
                narrowed,
                stillPrunable,
                expectedMillis,
                planOutput,
                destroyFrom,
                sequenceEntry,
                inputs,
                relations);
    }

    public StackSpec withRelations(Relations found) {
        return new StackSpec(
                key,
                wave,
                reasons,
                environment,
                tool,
                stateId,
                upstreams,
                reads,
                prunable,
                expectedMillis,
                planOutput,
                destroyFrom,
                sequenceEntry,
                inputs,
                found);
    }

    /** @throws DiagnosticException if a stack of its kind cannot be planned in that way */
    public StackSpec withOptions(PlanOptions options) {
        if ((inSequence() && !options.arguments().isEmpty()) || (inputs.targeted() && options.partial())) {
            throw new DiagnosticException(key + " cannot be planned with " + String.join(" ", options.arguments())
                    + ", as its own definition decides what its plan covers. Name the stacks, and leave it out."
                    + (options.destroy()
                            ? " To destroy it, remove its code first, or use \"stackorder deploy destroy\"."
                            : ""));
        }
        return new StackSpec(
                key,
                wave,
                reasons,
                environment,
                tool,
                stateId,
                upstreams,
                reads,
                prunable && options.equals(PlanOptions.NONE),
                expectedMillis,
                planOutput,
                destroyFrom,
                sequenceEntry,
                inputs.with(options),
                relations);
    }

    /** In another wave, and also after these stacks, of which any change may affect it. */
    public StackSpec after(int newWave, List<String> more) {
        return new StackSpec(
                key,
                newWave,
                reasons,
                environment,
                tool,
                stateId,
                Lists.concat(upstreams, more),
                reads,
                prunable,
                expectedMillis,
                planOutput,
                destroyFrom,
                sequenceEntry,
                inputs.dependingOn(more),
                relations);
    }

    /** With another wave and other upstreams. */
    StackSpec withOrder(int newWave, List<String> first) {
        return new StackSpec(
                key,
                newWave,
                reasons,
                environment,
                tool,
                stateId,
                first,
                reads,
                prunable,
                expectedMillis,
                planOutput,
                destroyFrom,
                sequenceEntry,
                inputs,
                relations);
    }

    public boolean inSequence() {
        return sequenceEntry != null;
    }

    /** The name of what runs it. */
    public String program() {
        return sequenceEntry == null
                ? tool.toString()
                : sequenceEntry.program().isEmpty() ? sequenceEntry.kind() : sequenceEntry.program();
    }

    public boolean unreviewed() {
        return sequenceEntry != null && sequenceEntry.unreviewed();
    }

    public boolean destroys() {
        return !destroyFrom.isEmpty()
                || inputs.options().destroy()
                || (sequenceEntry != null && sequenceEntry.destroy());
    }

    /** Whether it is affected only through other stacks. */
    boolean onlyIndirectlyAffected() {
        return sequenceEntry == null
                && reasons.stream()
                        .allMatch(reason -> reason == Reason.READS_STATE
                                || reason == Reason.LOOKS_UP
                                || reason == Reason.DEPENDENT);
    }

    /** The stacks before it in the run whose resources it looks up. */
    List<String> lookedUpUpstreams() {
        return upstreamReads().stream()
                .filter(read -> !read.resources().isEmpty())
                .map(UpstreamRead::key)
                .toList();
    }

    /** The reads of stacks that come before it in the run. */
    public List<UpstreamRead> upstreamReads() {
        Set<String> first = new HashSet<>(upstreams);
        return reads.stream().filter(read -> first.contains(read.key())).toList();
    }
}
