package io.jenkins.plugins.stackorder.github;

import io.jenkins.plugins.stackorder.github.api.Client;
import io.jenkins.plugins.stackorder.github.api.Pull;
import io.jenkins.plugins.stackorder.github.command.Verb;
import io.jenkins.plugins.stackorder.github.ledger.Order;
import io.jenkins.plugins.stackorder.github.ledger.Round;
import io.jenkins.plugins.stackorder.github.ledger.Situation;
import io.jenkins.plugins.stackorder.github.report.MergeGate;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.Trigger;
import java.io.IOException;
import java.util.List;

/** Plans an open pull request again once the default branch has outdated its plan, or the locks that it waited for are free. */
final class Replanning {
    private final Office office;

    Replanning(Office office) {
        this.office = office;
    }

    /** Resolves it against a commit of the default branch, and notes which of its plans that outdates. */
    void resolve(Client client, int number, String tip) throws IOException {
        Situation situation = office.situation(number);
        Round round = situation.dossier().current().orElse(null);
        if (round == null || situation.plans() == null) {
            return;
        }
        Round.Outdated outdated = Round.Outdated.at(
                tip,
                round.base().equals(tip)
                        ? List.of()
                        : office.delta(client, round)
                                .outdatedAt(
                                        tip,
                                        situation.stacks().stream()
                                                .map(StackRecord::key)
                                                .toList()));
        office.ledger().update(number, known -> round.equals(known.round()) ? known.with(round.with(outdated)) : known);
    }

    /** Each cause gets one plan, so a build that fails or brings no newer base is not repeated. It needs no GitHub. */
    void orderIfDue(Situation situation) throws IOException {
        Pull pull = situation.pull();
        Round round = situation.dossier().current().orElse(null);
        if (!pull.open() || round == null || situation.plans() == null) {
            return;
        }
        String waited = "waited-" + round.run();
        boolean locked = situation.stacks().stream()
                .anyMatch(stack -> situation.obstacle(stack).isPresent());
        if (locked) {
            office.ledger().update(pull.number(), known -> known.after(waited));
        }
        boolean outdated = !round.outdated().stacks().isEmpty();
        boolean due = outdated
                ? round.merging()
                : !locked
                        && situation.dossier().done().contains(waited)
                        && situation.stacks().stream().anyMatch(MergeGate::isLeft);
        String cause = outdated ? "moved-" + round.outdated().tip() + "-" + pull.head() : "freed-" + round.run();
        if (due && !situation.running()) {
            Order order = office.order(Verb.PLAN, Trigger.PUSH, "stackorder", pull, List.of(), 0);
            office.ledger()
                    .update(
                            pull.number(),
                            known -> round.equals(known.round())
                                            && known.orders().isEmpty()
                                            && !known.done().contains(cause)
                                    ? known.with(order).after(cause)
                                    : known);
        }
    }
}
