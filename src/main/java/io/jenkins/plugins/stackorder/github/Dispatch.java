package io.jenkins.plugins.stackorder.github;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.github.api.Client;
import io.jenkins.plugins.stackorder.github.api.Pull;
import io.jenkins.plugins.stackorder.github.command.Verb;
import io.jenkins.plugins.stackorder.github.ledger.Order;
import io.jenkins.plugins.stackorder.github.ledger.Round;
import io.jenkins.plugins.stackorder.github.ledger.Situation;
import io.jenkins.plugins.stackorder.github.report.Replies;
import io.jenkins.plugins.stackorder.metrics.Metric;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Gets a build for each order, and answers for those that get none. */
final class Dispatch {
    private final Office office;
    private final Builds builds;
    private final Patience patience;

    Dispatch(Office office, Builds builds) {
        this.office = office;
        this.builds = builds;
        this.patience = new Patience(office.clock());
    }

    /** Merges are applied one at a time, in the order in which they were made. */
    void advance(List<Situation> situations, Client client) throws IOException {
        boolean taken = situations.stream()
                .anyMatch(situation -> situation.pull().state() == Pull.State.MERGED
                        && (situation.applying()
                                || situation.dossier().orders().stream().anyMatch(Order::queued)));
        for (Situation situation : situations.stream()
                .sorted(Comparator.comparing(each -> each.pull().closedAt()))
                .toList()) {
            for (Order order : situation.dossier().orders()) {
                if (order.queued()) {
                    watch(situation.pull(), order);
                } else if (order.commit().isEmpty()) {
                    schedule(situation.pull(), withBase(situation, order, client));
                } else if (!taken && !situation.running()) {
                    taken = true;
                    schedule(situation.pull(), order);
                }
            }
        }
    }

    /** GitHub's test merge can be hours old. A plan takes the live tip, and an apply the commit that was planned. */
    private Order withBase(Situation situation, Order order, Client client) throws IOException {
        if (!order.base().isEmpty()) {
            return order;
        }
        if (order.verb() == Verb.APPLY) {
            return order.merging(situation
                    .dossier()
                    .current()
                    .filter(Round::merging)
                    .map(Round::base)
                    .orElse(""));
        }
        Order aimed;
        try {
            aimed = order.merging(client.tip(situation.pull().baseRef()));
        } catch (IOException | DiagnosticException e) {
            // A plan of an older base is found to be outdated.
            return order;
        }
        office.ledger()
                .update(
                        situation.pull().number(),
                        dossier -> dossier.order(order.id()).isPresent() ? dossier.with(aimed) : dossier);
        return aimed;
    }

    private void schedule(Pull pull, Order order) throws IOException {
        if (builds.schedule(pull, order)) {
            count(order, "scheduled");
            // The build may have used the order already, and it must not come back.
            office.ledger()
                    .update(
                            pull.number(),
                            dossier ->
                                    dossier.order(order.id()).isPresent() ? dossier.with(order.asQueued()) : dossier);
            patience.reset(order.id());
        } else if (patience.isOver(order.id(), Patience.FOR_JOB)) {
            count(order, "no_job");
            giveUp(
                    pull.number(),
                    order.id(),
                    "Jenkins has no job to build. Scan the multibranch project, and check that it discovers pull requests and the default branch.");
        }
    }

    private void watch(Pull pull, Order order) throws IOException {
        if (builds.carries(order.id())) {
            patience.reset(order.id());
        } else if (patience.isOver(order.id(), Patience.FOR_BUILD)) {
            count(order, "lost");
            giveUp(pull.number(), order.id(), "Its build was cancelled or lost before it began.");
        }
    }

    private static void count(Order order, String result) {
        Metric.DISPATCHES_TOTAL.count(order.verb() == Verb.APPLY ? Mode.APPLY : Mode.PLAN, result);
    }

    /** Any thread may call it. */
    void giveUp(int number, String id, String reason) throws IOException {
        Optional<Order> order = office.ledger().take(number, id);
        if (order.isPresent()) {
            office.say(
                    number,
                    Replies.plain(
                            id,
                            "`" + order.get().verb() + "` did nothing.",
                            reason
                                    + (order.get().automatic()
                                            ? " Then comment \"stackorder plan\"."
                                            : " Then comment again.")));
        }
    }
}
