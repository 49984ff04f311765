package io.jenkins.plugins.stackorder.ownership;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.PolicyChecks;
import io.jenkins.plugins.stackorder.graph.Moves;
import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.ownership.inventory.Inventory;
import io.jenkins.plugins.stackorder.ownership.inventory.Inventory.Action;
import io.jenkins.plugins.stackorder.ownership.inventory.ManagedObject;
import io.jenkins.plugins.stackorder.ownership.inventory.ObjectUse;
import io.jenkins.plugins.stackorder.run.Check;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.Words;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Failures;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Checks a run's plans against the index: for what they take away from other stacks, and for objects with two owners.
 * Whoever reads a check may not see other repositories, so it never names one, nor its stacks.
 */
@Restricted(NoExternalUse.class)
public final class OwnershipChecks {
    private static final Logger LOGGER = Logger.getLogger(OwnershipChecks.class.getName());
    private static final String ELSEWHERE = "a stack of another repository";
    private static final String REPAIR =
            "Repair the file that Stackorder's own log names, or move the store's directory \"ownership\" away, and plan again.";
    private static final String ACCEPT =
            "If two owners are meant, first list the resource under gates.second_owner.accept_addresses on the default branch.";
    private static final int MOST_NAMES = 5;
    private static final int MOST_LINES = 100;

    private final RunRecord run;
    private final OwnershipIndex index;
    private final IndexView view;
    private final PolicyChecks.SecondOwner settings;
    private final Map<String, Set<String>> released = new HashMap<>();
    private final Map<String, Set<String>> destroyed = new HashMap<>();

    /** By digest, what the plans of the run import or create. It is filled only when all of them are made; before an apply, with those of other applies. */
    private final Map<String, List<IndexView.Owner>> claimed = new HashMap<>();

    private record Finding(String stack, String line, boolean fails) {}

    public OwnershipChecks(RepoStore repo, RunRecord run) {
        this.run = run;
        this.settings = run.spec().policy().policyChecks().secondOwner();
        this.index = new OwnershipIndex(repo);
        this.view = IndexView.latest(repo.ownership());
    }

    /** Lets a plan of the run count, in place of what the index has of its stack. */
    void include(StackEntry planned) {
        view.overlay(planned);
        claim(planned);
    }

    private void claim(StackEntry planned) {
        for (Inventory.Change change : planned.latest().changes(Action.IMPORT, Action.CREATE)) {
            IndexView.Owner claim = new IndexView.Owner(planned, change.object());
            change.object()
                    .matchKeys()
                    .forEach(key -> claimed.computeIfAbsent(key, absent -> new ArrayList<>())
                            .add(claim));
        }
    }

    /**
     * Checks again what plans import or create, as another run may have taken an object since they were made. The
     * repository's applies that are under way count too.
     *
     * @param plans a plan run, with its stacks as they are now
     * @return for each selected stack that would be a second owner, why
     */
    public static Map<String, String> beforeApply(RepoStore repo, RunRecord plans, Set<String> selected) {
        OwnershipChecks checks = new OwnershipChecks(repo, plans);
        if (!checks.isEnforced()) {
            return Map.of();
        }
        Map<String, String> problems = new HashMap<>();
        boolean claimsRead = false;
        for (StackRecord stack : plans.stacks()) {
            if (!selected.contains(stack.key())
                    || !stack.hasUnappliedChanges()
                    || stack.failedChecks().contains(Check.SECOND_OWNER)) {
                continue;
            }
            try {
                StackEntry self = StackEntry.of(plans, stack, Instant.EPOCH, checks.index.planned(stack));
                List<Finding> findings = new ArrayList<>();
                for (Inventory.Change change : self.latest().changes(Action.IMPORT, Action.CREATE)) {
                    if (!claimsRead) {
                        checks.claimForAppliesUnderWay(repo);
                        claimsRead = true;
                    }
                    checks.addClaim(change, stack, self, findings);
                }
                findings.stream()
                        .filter(Finding::fails)
                        .findFirst()
                        .ifPresent(first -> problems.put(
                                stack.key(),
                                first.line() + " Keep each object in one stack, and plan again. " + ACCEPT));
            } catch (IOException | DiagnosticException e) {
                logUnreadable(e);
                problems.put(stack.key(), "Its objects cannot be checked for a second owner. " + REPAIR);
            }
        }
        return problems;
    }

    private boolean isEnforced() {
        return settings.mode() == PolicyChecks.Strictness.ENFORCED;
    }

    /** One entry of the settings covers both owners, if they are in one repository. */
    private boolean isAccepted(ManagedObject object, IndexView.Owner other, StackEntry self) {
        return SharedTypes.isHarmless(object.type())
                || settings.accepts(object.type(), object.address())
                || (other.stack().inRepoOf(self)
                        && settings.accepts(object.type(), other.object().address()));
    }

    private void claimForAppliesUnderWay(RepoStore repo) throws IOException {
        for (String id : repo.runs().active()) {
            Optional<RunRecord> apply = repo.runs().find(id).filter(other -> other.mode() == Mode.APPLY);
            for (StackRecord stack : apply.map(RunRecord::stacks).orElse(List.of())) {
                if (stack.status() == StackStatus.PENDING || stack.status().isRunning()) {
                    claim(StackEntry.of(apply.orElseThrow(), stack, Instant.EPOCH, index.planned(stack)));
                }
            }
        }
    }

    /** The message has the path of a file, which can name another repository, so only the log gets it. */
    private static void logUnreadable(Exception e) {
        LOGGER.log(Level.WARNING, () -> "The ownership index cannot be read: " + Failures.describe(e));
    }

    /** The checks that have found something, and those that did so for an earlier plan of the stack. */
    public List<Check> of(StackRecord stack, Inventory plan) {
        StackEntry self = StackEntry.of(run, stack, Instant.EPOCH, plan);
        List<Check> checks;
        try {
            checks = List.of(stillInUse(stack, self), secondOwner(stack, self));
        } catch (IOException | DiagnosticException e) {
            logUnreadable(e);
            boolean claims = !plan.changes(Action.IMPORT, Action.CREATE).isEmpty();
            checks = List.of(new Check(
                    Check.SECOND_OWNER,
                    claims && isEnforced() ? Check.Verdict.FAIL : Check.Verdict.WARN,
                    "the ownership index cannot be read",
                    REPAIR,
                    "",
                    Instant.now()));
        }
        return checks.stream()
                .filter(check -> check.status() != Check.Verdict.PASS
                        || stack.checks().stream().anyMatch(old -> old.name().equals(check.name())))
                .toList();
    }

    private Check stillInUse(StackRecord stack, StackEntry self) throws IOException {
        List<Finding> findings = new ArrayList<>();
        for (Inventory.Change change : self.latest().changes(Action.DESTROY, Action.REPLACE)) {
            ManagedObject object = change.object();
            String lost = object.address() + (change.action() == Action.DESTROY ? " is destroyed: " : " is replaced: ");
            for (IndexView.Owner other : view.owners(object.matchKeys())) {
                if (!SharedTypes.isAdopted(object.type())
                        && object.sameAs(other.object())
                        && staysOwner(other, stack, self, true)) {
                    findings.add(finding(lost + "it is also managed by ", other, self, false));
                }
            }
            for (IndexView.User user : view.users(object)) {
                if (!isSelfOrRemoved(user.stack(), self) && !isDestroyedToo(user, self)) {
                    String how = user.use().kind() == ObjectUse.Kind.LOOKS_UP ? " looks it up" : " holds its id";
                    String where = user.stack().inRepoOf(self)
                            ? " in " + user.use().address()
                                    + (run.find(user.stack().key()).isPresent() ? "" : ", and is not in this run")
                            : "";
                    String name = name(user.stack(), self);
                    findings.add(new Finding(name, lost + name + how + where + ".", false));
                }
            }
        }
        return findings.isEmpty()
                ? passed(Check.STILL_IN_USE, "no other stack uses what it destroys or replaces")
                : check(
                        Check.STILL_IN_USE,
                        "it destroys or replaces what is used by ",
                        findings,
                        "Make sure that each can do without the old object, and plan it once this is applied.");
    }

    /** Whether the run also destroys the resource that holds the id, or its whole stack. */
    private boolean isDestroyedToo(IndexView.User user, StackEntry self) throws IOException {
        Optional<StackRecord> inRun =
                run.find(user.stack().key()).filter(stack -> user.stack().inRepoOf(self));
        if (inRun.isEmpty() || inRun.get().spec().destroys()) {
            return inRun.isPresent();
        }
        String key = inRun.get().key();
        if (!destroyed.containsKey(key)) {
            destroyed.put(
                    key,
                    index.planned(inRun.get()).changes().stream()
                            .filter(change -> change.action() == Action.DESTROY)
                            .map(change -> change.object().address())
                            .collect(Collectors.toSet()));
        }
        return destroyed.get(key).contains(user.use().address());
    }

    private Check secondOwner(StackRecord stack, StackEntry self) throws IOException {
        List<Finding> findings = new ArrayList<>();
        Set<ManagedObject> givenUp = self.latest().changes(Action.FORGET, Action.DESTROY).stream()
                .map(Inventory.Change::object)
                .collect(Collectors.toSet());
        for (ManagedObject object : self.latest().objects()) {
            for (IndexView.Owner other :
                    givenUp.contains(object) ? List.<IndexView.Owner>of() : view.owners(object.matchKeys())) {
                if (object.sameAs(other.object())
                        && !isAccepted(object, other, self)
                        && staysOwner(other, stack, self, true)) {
                    findings.add(finding(object.address() + " is also managed by ", other, self, false));
                }
            }
        }
        for (Inventory.Change change : self.latest().changes(Action.IMPORT, Action.CREATE)) {
            addClaim(change, stack, self, findings);
        }
        if (findings.isEmpty()) {
            return passed(Check.SECOND_OWNER, "no other stack manages its objects");
        }
        boolean fails = findings.stream().anyMatch(Finding::fails);
        return check(
                Check.SECOND_OWNER,
                fails ? "it would manage the same objects as " : "it manages the same objects as ",
                findings,
                "Keep each object in one stack: give the other a removed block with destroy = false, and plan again. "
                        + ACCEPT);
    }

    private void addClaim(Inventory.Change change, StackRecord stack, StackEntry self, List<Finding> findings)
            throws IOException {
        ManagedObject object = change.object();
        boolean creates = change.action() == Action.CREATE;
        boolean fails = isEnforced() && !SharedTypes.isAdopted(object.type());
        String start = object.address() + (creates ? " would be created" : " would be imported");
        for (IndexView.Owner other : view.owners(creates ? object.creationKeys() : object.matchKeys())) {
            if ((creates ? object.wouldBe(other.object()) : object.sameAs(other.object()))
                    && !isAccepted(object, other, self)
                    && staysOwner(other, stack, self, creates)) {
                findings.add(finding(start + ", and is already managed by ", other, self, fails));
            }
        }
        object.matchKeys()
                .flatMap(key -> claimed.getOrDefault(key, List.of()).stream())
                .filter(other -> !other.stack().sharesStateWith(self)
                        && object.sameAs(other.object())
                        && !isAccepted(object, other, self))
                .forEach(other -> findings.add(finding(start + ", and is also new to ", other, self, true)));
    }

    /**
     * Whether another stack keeps the object after this run. One that is still to be planned gets the benefit of the
     * doubt, as the end of the run decides again.
     *
     * @param mayDestroy false for an import, which needs the object to live on
     */
    private boolean staysOwner(IndexView.Owner other, StackRecord stack, StackEntry self, boolean mayDestroy)
            throws IOException {
        String key = other.stack().key();
        if (!other.stack().inRepoOf(self)) {
            return true;
        }
        // The state of a stack with a moved entry changes only when the move is applied.
        Relations relations = stack.spec().relations();
        if (other.stack().sharesStateWith(self)
                || key.equals(relations.movedFrom().key())
                || relations.moves().entries().stream()
                        .anyMatch(move -> move.involves(key) || move.involves(Moves.formerKey(key)))) {
            return false;
        }
        Optional<StackRecord> inRun = run.find(key);
        if (inRun.isEmpty()) {
            return !run.spec().removed().contains(key);
        }
        if (inRun.get().plan() == null) {
            return run.mode() != Mode.PLAN || run.status().isOver();
        }
        String cached = mayDestroy + key;
        if (!released.containsKey(cached)) {
            Inventory plan = index.planned(inRun.get());
            released.put(
                    cached,
                    plan.changes(Action.FORGET, mayDestroy ? Action.DESTROY : Action.FORGET).stream()
                            .flatMap(change -> identities(change.object()))
                            .collect(Collectors.toSet()));
        }
        return identities(other.object()).noneMatch(released.get(cached)::contains);
    }

    private static Stream<String> identities(ManagedObject object) {
        return object.matchKeys().map(object.type()::concat);
    }

    private boolean isSelfOrRemoved(StackEntry other, StackEntry self) {
        return other.sharesStateWith(self)
                || (other.inRepoOf(self) && run.spec().removed().contains(other.key()));
    }

    private static Finding finding(String start, IndexView.Owner other, StackEntry self, boolean fails) {
        String name = name(other.stack(), self);
        return new Finding(
                name,
                start + name
                        + (other.stack().inRepoOf(self)
                                ? ", as " + other.object().address()
                                : "") + ".",
                fails);
    }

    private static String name(StackEntry other, StackEntry self) {
        return other.inRepoOf(self) ? other.key() : ELSEWHERE;
    }

    private static Check passed(String name, String summary) {
        return new Check(name, Check.Verdict.PASS, summary, "", "", Instant.now());
    }

    private static Check check(String name, String summary, List<Finding> findings, String advice) {
        boolean fails = findings.stream().anyMatch(Finding::fails);
        List<String> stacks = findings.stream()
                .filter(finding -> finding.fails() == fails)
                .map(Finding::stack)
                .distinct()
                .sorted()
                .toList();
        List<String> lines = findings.stream()
                .sorted(Comparator.comparing((Finding finding) -> !finding.fails())
                        .thenComparing(Finding::line))
                .map(Finding::line)
                .distinct()
                .toList();
        String details = lines.stream().limit(MOST_LINES).collect(Collectors.joining("\n", "", "\n"))
                + (lines.size() > MOST_LINES ? "And " + (lines.size() - MOST_LINES) + " more.\n" : "")
                + (stacks.contains(ELSEWHERE)
                        ? "\"stackorder find\" with the object's id names the stacks of the repositories that you may see.\n"
                        : "")
                + advice;
        return new Check(
                name,
                fails ? Check.Verdict.FAIL : Check.Verdict.WARN,
                summary + Words.firstFew(stacks, MOST_NAMES),
                details,
                "",
                Instant.now());
    }
}
