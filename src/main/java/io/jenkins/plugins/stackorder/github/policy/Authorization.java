package io.jenkins.plugins.stackorder.github.policy;

import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.control.Objection;
import io.jenkins.plugins.stackorder.control.Remedy;
import io.jenkins.plugins.stackorder.github.api.Client;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The gate's first layer: who may apply which stack. */
public final class Authorization {
    private Authorization() {}

    /** @param stacks the settings that govern each stack, by key */
    public static List<Objection> examine(Client client, String requester, Map<String, List<StackSettings>> stacks)
            throws IOException {
        // A bot's comment is never a command, so a bot is the requester only of its own merge.
        if (!client.people().isMergeBot(requester)
                && (client.people().isMachine(requester) || !client.people().canWrite(requester))) {
            return List.of(objection(
                    List.of(),
                    (requester.isEmpty()
                                    ? "The requester is unknown"
                                    : requester + " is not a person with write access")
                            + ". Somebody with write access must ask for the apply.",
                    List.of()));
        }
        Map<List<String>, SortedSet<String>> byTeams = new LinkedHashMap<>();
        stacks.forEach((key, governing) -> governing.stream()
                .map(StackSettings::allowedTeams)
                .filter(teams -> !teams.isEmpty())
                .forEach(teams ->
                        byTeams.computeIfAbsent(teams, same -> new TreeSet<>()).add(key)));
        List<Objection> objections = new ArrayList<>();
        for (Map.Entry<List<String>, SortedSet<String>> group : byTeams.entrySet()) {
            Membership membership = Membership.of(client, group.getKey(), List.of(requester));
            if (!membership.found()) {
                String teams =
                        group.getKey().stream().map(client.people()::qualified).collect(Collectors.joining(" or "));
                objections.add(objection(
                        List.copyOf(group.getValue()),
                        requester + " is not a member of " + teams + ". A member must ask for the apply."
                                + membership.doubt(),
                        group.getKey().stream().map(client.people()::qualified).toList()));
            }
        }
        return objections;
    }

    private static Objection objection(List<String> stacks, String reason, List<String> teams) {
        return new Objection(Objection.Layer.AUTHORIZATION, stacks, reason, Remedy.Kind.OTHER_REQUESTER.by(teams));
    }
}
