package io.jenkins.plugins.stackorder.github;

import io.jenkins.plugins.stackorder.github.api.CheckRun;
import io.jenkins.plugins.stackorder.github.api.Client;
import io.jenkins.plugins.stackorder.github.api.MergeGroup;
import io.jenkins.plugins.stackorder.github.api.Pull;
import io.jenkins.plugins.stackorder.github.ledger.Situation;
import io.jenkins.plugins.stackorder.github.policy.Delta;
import io.jenkins.plugins.stackorder.github.report.MergeGate;
import io.jenkins.plugins.stackorder.run.StackRecord;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gives the merge gate to the commits of a merge queue. Each passes only if it is what its pull request planned. */
final class MergeQueue {
    private final Office office;
    private final Client client;

    MergeQueue(Office office, Client client) {
        this.office = office;
        this.client = client;
    }

    List<CheckRun> checks(List<MergeGroup> groups, String tip) throws IOException {
        Map<String, CheckRun> checks = new LinkedHashMap<>();
        // A group counts only on top of the tip, or of groups that have passed.
        Deque<String> bases = new ArrayDeque<>(List.of(tip));
        while (!bases.isEmpty()) {
            String base = bases.remove();
            for (MergeGroup group : groups) {
                if (group.base().equals(base) && !checks.containsKey(group.commit())) {
                    MergeGate gate = judge(group);
                    checks.put(
                            group.commit(),
                            new CheckRun(
                                    group.commit(),
                                    MergeGate.NAME,
                                    gate.result(),
                                    gate.title(),
                                    String.join("\n\n", gate.details()),
                                    ""));
                    if (gate.result() == CheckRun.Result.SUCCESS) {
                        bases.add(group.commit());
                    }
                }
            }
        }
        return List.copyOf(checks.values());
    }

    private MergeGate judge(MergeGroup group) throws IOException {
        if (office.ledger().find(group.pull()).isEmpty()) {
            return failed(
                    "The pull request is not planned",
                    "Comment `stackorder plan` on #" + group.pull() + ", then queue it again.");
        }
        Pull pull = office.refresh(client, group.pull()).pull();
        Situation situation = office.situation(group.pull());
        MergeGate own = MergeGate.of(situation);
        if (own.result() != CheckRun.Result.SUCCESS) {
            return own;
        }
        if (!pull.open()
                || !pull.baseRef().equals(client.defaultBranch())
                || !Delta.merges(office.commits(client), pull.head(), group.base(), group.commit())) {
            return failed("This commit is not the merge of #" + group.pull(), "Queue the pull request again.");
        }
        List<String> outdated = situation.plans() == null
                ? List.of()
                : office.delta(client, situation.dossier().current().orElseThrow())
                        .outdatedAt(
                                group.base(),
                                situation.stacks().stream()
                                        .map(StackRecord::key)
                                        .toList());
        return outdated.isEmpty() ? own : MergeGate.behindInQueue(outdated);
    }

    private static MergeGate failed(String title, String advice) {
        return new MergeGate(CheckRun.Result.FAILURE, title, List.of(advice));
    }
}
