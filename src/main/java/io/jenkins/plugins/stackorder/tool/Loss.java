package io.jenkins.plugins.stackorder.tool;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Something that a plan does to a resource, after which it is no longer at its address as it was.
 *
 * @param movedFrom its address before the plan, or empty if that is the same
 */
public record Loss(String address, String movedFrom, Kind kind) {
    public enum Kind {
        DESTROYED,
        REPLACED,
        MOVED,
        /** The action is not known, so it may be any of the others. */
        UNKNOWN
    }

    @JsonIgnoreProperties(ignoreUnknown = true)
    private record Entries(List<Entry> resources) {}

    /** A {@link Change} without its values. */
    @JsonIgnoreProperties(ignoreUnknown = true)
    private record Entry(String address, Action action, String movedFrom) {}

    /** @param changes a job's {@link JobFile#CHANGES} */
    public static List<Loss> in(byte[] changes) throws IOException {
        List<Loss> losses = new ArrayList<>();
        for (Entry change : Json.STRICT.readValue(changes, Entries.class).resources()) {
            Kind kind =
                    switch (change.action()) {
                        case DELETE -> Kind.DESTROYED;
                        case REPLACE, REPLACE_CREATING_FIRST -> Kind.REPLACED;
                        case UNKNOWN -> Kind.UNKNOWN;
                        default -> Kind.MOVED;
                    };
            if (kind != Kind.MOVED || !change.movedFrom().isEmpty()) {
                losses.add(new Loss(change.address(), change.movedFrom(), kind));
            }
        }
        return losses;
    }

    /** For a drift check, which keeps no more than the summary. */
    public static List<Loss> in(Summary summary) {
        return Stream.of(
                        summary.destroyed().stream().map(address -> new Loss(address, "", Kind.DESTROYED)),
                        summary.replaced().stream().map(address -> new Loss(address, "", Kind.REPLACED)),
                        summary.unknown().stream().map(each -> new Loss(each.address(), "", Kind.UNKNOWN)))
                .flatMap(Function.identity())
                .toList();
    }
}
