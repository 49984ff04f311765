package io.jenkins.plugins.stackorder.github;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.control.Ties;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.github.api.Client;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.run.Trigger;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.logging.Level;
import java.util.logging.Logger;

/** {@code propagate.cross_repo: plan}: has the dependents in other repositories planned after an apply. */
final class Relay {
    private static final Logger LOGGER = Logger.getLogger(Relay.class.getName());

    private final Office office;
    private final Ties ties;

    Relay(Office office) {
        this.office = office;
        this.ties = new Ties(office.repo());
    }

    boolean hasWork() throws IOException {
        return !ties.untold(office.clock().instant()).isEmpty();
    }

    /** An apply is ticked off last, so a crash may cost a second plan, and never the first. */
    void pass(Client client) throws IOException {
        for (String id : ties.untold(office.clock().instant())) {
            try {
                tell(client, office.repo().runs().get(id));
            } catch (DiagnosticException e) {
                LOGGER.log(Level.WARNING, () -> "Other repositories do not hear of run " + id + ": " + e.getMessage());
            }
            ties.told(id);
        }
    }

    private void tell(Client client, RunRecord run) throws IOException {
        SortedMap<String, SortedSet<String>> dependents = office.neighbours().dependents(applied(run));
        if (dependents.isEmpty() || !office.policy(client).config().planOtherRepositories()) {
            return;
        }
        String actor = run.terms().origin().actor();
        for (Map.Entry<String, SortedSet<String>> repo : dependents.entrySet()) {
            Optional<Desk> desk = office.neighbours().desk(repo.getKey());
            if (desk.isPresent()) {
                desk.get().commission(Mode.PLAN, Trigger.PUSH, actor, repo.getValue());
                office.repo()
                        .audit()
                        .append(
                                actor,
                                "cross_repo_plan",
                                repo.getKey(),
                                Map.of(
                                        "upstream", office.repo().name(),
                                        "run", run.id(),
                                        "stacks", String.join(", ", repo.getValue())));
            }
        }
    }

    /** With those of the failed applies that this one has finished, which nobody has heard of. */
    private Set<String> applied(RunRecord last) throws IOException {
        Set<String> keys = new TreeSet<>();
        String plans = last.terms().planRun();
        for (String id : office.repo().runs().ids()) {
            if (id.compareTo(plans) <= 0) {
                break;
            }
            Optional<RunRecord> run = id.compareTo(last.id()) > 0
                    ? Optional.empty()
                    : office.repo()
                            .runs()
                            .find(id)
                            .filter(found -> found.terms().planRun().equals(plans));
            if (run.filter(found -> !id.equals(last.id()) && found.status() == RunStatus.APPLIED)
                    .isPresent()) {
                break;
            }
            run.stream()
                    .flatMap(found -> found.stacks().stream())
                    .filter(stack -> stack.status() == StackStatus.APPLIED)
                    .forEach(stack -> keys.add(stack.key()));
        }
        return keys;
    }
}
