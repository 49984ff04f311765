package io.jenkins.plugins.stackorder.environment;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.engine.EnvironmentGuard;
import io.jenkins.plugins.stackorder.environment.freeze.FreezeCheck;
import io.jenkins.plugins.stackorder.graph.Moves;
import io.jenkins.plugins.stackorder.job.JobCredentials;
import io.jenkins.plugins.stackorder.job.ScanCredentials;
import io.jenkins.plugins.stackorder.lifecycle.ApplyAuthorization;
import io.jenkins.plugins.stackorder.lifecycle.ApplyRequest;
import io.jenkins.plugins.stackorder.lifecycle.ApplyScope;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.lifecycle.StackLocks;
import io.jenkins.plugins.stackorder.run.ApprovalCheckpoint;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunSpec;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.store.Store;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Enforces a repository's rules on one build: its environments, approvals and agents. It is the only issuer of
 * credentials.
 */
@Restricted(NoExternalUse.class)
public final class RuleBasedEnvironmentGuard implements EnvironmentGuard {
    private final Store store;
    private final Function<String, Optional<RepositoryRules>> rulesByRepo;
    private final BuildIdentity buildIdentity;
    private final FreezeCheck freezes;

    /** @param rulesByRepo asked each time, so that a change to the configuration holds at once */
    public RuleBasedEnvironmentGuard(
            Store store,
            Function<String, Optional<RepositoryRules>> rulesByRepo,
            BuildIdentity buildIdentity,
            FreezeCheck freezes) {
        this.store = store;
        this.rulesByRepo = rulesByRepo;
        this.buildIdentity = buildIdentity;
        this.freezes = freezes;
    }

    @Override
    public boolean areRelated(String repo, String other) {
        return buildIdentity.areRelated(repo, other);
    }

    @Override
    public List<ApprovalCheckpoint> checkpointsFor(ApplyRequest request, ApplyScope scope) throws IOException {
        List<ApprovalCheckpoint> checkpoints = checkpointsByRules(request, scope);
        Optional<String> unapproved = FixApprovals.refusalReason(request, scope, checkpoints);
        if (unapproved.isPresent()) {
            throw auditRefusal(request, unapproved.get());
        }
        freezes.beforeRun(request, scope.selected(), checkpoints);
        return checkpoints;
    }

    private List<ApprovalCheckpoint> checkpointsByRules(ApplyRequest request, ApplyScope scope) throws IOException {
        Optional<String> settingsError =
                buildIdentity.settingsError(request.source().repo());
        if (settingsError.isPresent()) {
            throw auditRefusal(
                    request,
                    settingsError.get()
                            + " Ask an administrator to correct that under Manage Jenkins > System, and apply again.");
        }
        Optional<RepositoryRules> found = rulesByRepo.apply(request.source().repo());
        if (found.isEmpty()) {
            return List.of();
        }
        RepositoryRules rules = found.get();
        Optional<String> reason = whyUntrustedForApply(rules, request.source(), request.origin());
        if (reason.isPresent() && !rules.protectsAny()) {
            return List.of();
        }
        try {
            if (reason.isPresent()) {
                throw new Refusal(reason.get());
            }
            if (!request.origin().cameFromGitHub()) {
                requireOwnPlans(request.source().repo(), scope);
            }
            return checkpoints(rules, request, scope.selected());
        } catch (Refusal e) {
            throw auditRefusal(request, e.getMessage());
        }
    }

    private Refusal auditRefusal(ApplyRequest request, String reason) throws IOException {
        audit(
                request.origin(),
                "environment_refused",
                request.source().repo(),
                Map.of("sha", request.source().sha(), "reason", reason));
        return new Refusal("Nothing was applied: " + reason);
    }

    private List<ApprovalCheckpoint> checkpoints(RepositoryRules rules, ApplyRequest request, List<StackRecord> stacks)
            throws IOException {
        ApplyAuthorization authorization = requireAuthorization(request.origin(), request.source(), stacks);
        Map<String, List<String>> byEnvironment = new TreeMap<>();
        stacks.forEach(stack -> byEnvironment
                .computeIfAbsent(environmentFor(rules, authorization, stack), name -> new ArrayList<>())
                .add(stack.key()));
        List<String> interested = Stream.concat(Stream.of(request.origin().actor()), authorization.authors().stream())
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
        Instant now = Instant.now();
        List<ApprovalCheckpoint> checkpoints = new ArrayList<>();
        byEnvironment.forEach((name, keys) -> {
            Environment environment = environmentOrDefault(rules, name);
            requireBranch(environment);
            if (!environment.agent().isEmpty() && !buildIdentity.canSwitchAgent()) {
                throw new Refusal(name + " applies only on agents with the label " + environment.agent()
                        + ", and this step cannot move there. Give it a share, and call it in a loop, as in this Jenkinsfile: "
                        + Environment.JENKINSFILE);
            }
            checkpoints.add(new ApprovalCheckpoint(
                            name,
                            keys,
                            environment.isProtected(),
                            environment.requiredApprovals(),
                            now.plus(environment.delay()),
                            environment.agent(),
                            interested,
                            List.of(),
                            ApprovalCheckpoint.State.WAITING)
                    .withEligible(environment.eligible(interested, buildIdentity::user))
                    .expiringAfter(environment.approvalTimeout()));
        });
        return checkpoints;
    }

    private static Environment environmentOrDefault(RepositoryRules rules, String name) {
        return rules.environment(name)
                .orElseGet(() -> new Environment(
                        name, List.of(), 1, false, Duration.ZERO, Duration.ZERO, new NamePatterns(""), ""));
    }

    private static String environmentFor(RepositoryRules rules, ApplyAuthorization authorization, StackRecord stack) {
        return rules.environmentFor(
                stack.key(),
                authorization.environmentsByStack().get(stack.key()),
                stack.spec().environment());
    }

    /**
     * A trusted Jenkins job may apply only the plans of the same build, as any other build could store a false plan for
     * the commit.
     */
    private void requireOwnPlans(String repo, ApplyScope scope) throws IOException {
        Set<String> runs = new TreeSet<>(Set.of(scope.basis().id()));
        runs.add(scope.basis().spec().planRun());
        scope.selected().stream()
                .map(StackRecord::plan)
                .filter(Objects::nonNull)
                .forEach(plan -> runs.add(plan.run()));
        for (String id : runs) {
            if (!store.repo(repo).runs().get(id).spec().origin().build().equals(buildIdentity.build())) {
                throw new Refusal("Run " + id + " is of another build. Plan and apply in one build.");
            }
        }
    }

    private ApplyAuthorization requireAuthorization(RunOrigin origin, SourceCommit source, List<StackRecord> stacks) {
        if (!origin.cameFromGitHub()) {
            return new ApplyAuthorization(
                    List.of(),
                    stacks.stream()
                            .collect(Collectors.toMap(
                                    StackRecord::key,
                                    stack -> new ApplyAuthorization.StackEnvironments(
                                            List.of(stack.spec().environment()), false))),
                    List.of());
        }
        ApplyAuthorization authorization;
        try {
            authorization = buildIdentity.currentAuthorization(origin, source, stacks);
        } catch (IOException e) {
            throw new Refusal(
                    "GitHub could not be asked whether the apply may go on. Ask for it again. " + e.getMessage());
        }
        if (!authorization.refusalReasons().isEmpty()) {
            throw new Refusal(String.join(" ", authorization.refusalReasons()));
        }
        return authorization;
    }

    /** Why this build may have no credential of the repository at all. */
    private Optional<String> whyUntrusted(RepositoryRules rules, SourceCommit source, RunOrigin origin) {
        if (!rules.allowsJob(buildIdentity.job())) {
            return Optional.of("The job " + buildIdentity.job()
                    + " is not one of the jobs that an administrator named for " + source.repo() + ".");
        }
        if (buildIdentity
                .repository()
                .filter(own -> !own.equalsIgnoreCase(source.repo()))
                .isPresent()) {
            return Optional.of(
                    "The job " + buildIdentity.job() + " builds another repository than " + source.repo() + ".");
        }
        if (buildIdentity.isFromFork()) {
            return Optional.of("The code is from a fork.");
        }
        return origin.build().equals(buildIdentity.build())
                ? Optional.empty()
                : Optional.of("The run belongs to another build.");
    }

    private Optional<String> whyUntrustedForApply(RepositoryRules rules, SourceCommit source, RunOrigin origin) {
        if (buildIdentity.isReplayed()) {
            return Optional.of(
                    "This build is a replay or a restart, so its script may not be the reviewed one. Start a new apply.");
        }
        if (!origin.cameFromGitHub() && !rules.trustedJobs().matches(buildIdentity.job())) {
            return Optional.of(source.repo() + " is applied through pull requests, and " + buildIdentity.job()
                    + " is not one of its trusted jobs. Comment \"stackorder apply\" on a pull request.");
        }
        return whyUntrusted(rules, source, origin);
    }

    private void requireBranch(Environment environment) {
        if (!environment.allowsBranch(buildIdentity.branch())) {
            throw new Refusal(
                    environment.name() + " takes code only from " + environment.branches() + ", and this is from "
                            + (buildIdentity.branch().isEmpty() ? "no known branch" : buildIdentity.branch()) + ".");
        }
    }

    @Override
    public List<String> secretsAllowedInPlans(String repo, RunOrigin origin) {
        // In a GitHub project, the Jenkinsfile of any branch can begin a plan by itself.
        if (origin.pull() == 0
                && (origin.trigger() != Trigger.MANUAL
                        || buildIdentity.repository().isEmpty())) {
            return EnvironmentGuard.super.secretsAllowedInPlans(repo, origin);
        }
        return rulesByRepo
                .apply(repo)
                .filter(rules -> whyUntrusted(rules, new SourceCommit(repo, "", ""), origin)
                        .isEmpty())
                .map(rules -> NamePatterns.split(rules.planSecrets().toString()))
                .orElse(List.of());
    }

    @Override
    public boolean appliesOnlyOwnPlans(String repo) {
        return rulesByRepo
                .apply(repo)
                .filter(rules -> rules.trustedJobs().matches(buildIdentity.job()))
                .isPresent();
    }

    @Override
    public String planIdentity(SourceCommit source, RunOrigin origin, StackSpec stack) {
        return rulesByRepo
                .apply(source.repo())
                .flatMap(rules -> rules.identity(Mode.PLAN, rules.configuredName(stack.environment()), stack.key())
                        .map(identity -> whyUntrusted(rules, source, origin).orElse("")
                                + identity.credentials().stream()
                                        .map(Credential::identity)
                                        .toList()))
                .orElse("");
    }

    @Override
    public boolean mayRunOn(String agent) {
        return agent.isEmpty() ? !buildIdentity.isOnReservedAgent() : buildIdentity.isOnAgentWithLabel(agent);
    }

    @Override
    public Optional<Lease> issueCredentials(RunRecord run, StackRecord stack, String folder) throws IOException {
        freezes.beforeJob(run, stack);
        RunSpec spec = run.spec();
        Optional<RepositoryRules> found = rulesByRepo.apply(spec.source().repo());
        if (found.isEmpty()) {
            return Optional.empty();
        }
        RepositoryRules rules = found.get();
        String target = spec.source().repo() + "//" + stack.key();
        Optional<ApprovalCheckpoint> checkpoint = run.checkpoint(stack.key());
        String environment = checkpoint
                .map(ApprovalCheckpoint::environment)
                .orElse(rules.configuredName(stack.spec().environment()));
        Optional<Identity> identity = rules.identity(run.mode(), environment, Moves.stackOf(stack.key()));
        try {
            if (run.mode() != Mode.APPLY) {
                whyUntrusted(rules, spec.source(), spec.origin())
                        .filter(reason -> identity.isPresent())
                        .ifPresent(reason -> {
                            throw new Refusal(reason);
                        });
            } else if (identity.isPresent() || rules.protectsAny()) {
                whyUntrustedForApply(rules, spec.source(), spec.origin()).ifPresent(reason -> {
                    throw new Refusal(reason);
                });
                recheckBeforeApply(
                        rules,
                        run,
                        stack,
                        checkpoint.orElseThrow(() -> new Refusal(
                                "The environments were configured after this apply began. Ask for it again.")));
            }
        } catch (Refusal e) {
            audit(
                    spec.origin(),
                    "credentials_refused",
                    target,
                    Map.of("run", run.id(), "environment", environment, "reason", e.getMessage()));
            throw new Refusal("No credentials were issued. " + e.getMessage());
        }
        if (identity.isEmpty()) {
            return Optional.empty();
        }
        TokenSubject subject = new TokenSubject(
                spec.source().repo(),
                environment,
                run.mode(),
                Moves.stackOf(stack.key()),
                spec.source().sha(),
                run.id(),
                buildIdentity.build(),
                spec.origin().actor(),
                spec.origin().pull());
        return Optional.of(issue(identity.get(), subject, spec.origin(), folder));
    }

    /** Empty for a build that may have no credentials; it is refused when its first job starts. */
    @Override
    public Optional<JobCredentials> issueScanCredentials(
            SourceCommit source, RunOrigin origin, ScanCredentials.Request request, String folder) throws IOException {
        Optional<RepositoryRules> rules = rulesByRepo
                .apply(source.repo())
                .filter(found -> whyUntrusted(found, source, origin).isEmpty());
        Optional<Identity> identity =
                rules.flatMap(found -> found.identity(Mode.PLAN, request.environment(), request.stack()));
        if (identity.isEmpty()) {
            return Optional.empty();
        }
        TokenSubject subject = new TokenSubject(
                source.repo(),
                rules.orElseThrow().configuredName(request.environment()),
                Mode.PLAN,
                request.stack(),
                source.sha(),
                "",
                buildIdentity.build(),
                origin.actor(),
                origin.pull());
        return Optional.of(issue(identity.get(), subject, origin, folder).secrets());
    }

    private Lease issue(Identity identity, TokenSubject subject, RunOrigin origin, String folder) throws IOException {
        CredentialBundle bundle = new CredentialBundle(folder, Instant.now());
        for (Credential credential : identity.credentials()) {
            credential.issue(subject, bundle);
        }
        audit(
                origin,
                "credentials_issued",
                subject.repo() + "//" + subject.stack(),
                Map.of(
                        "run",
                        subject.run(),
                        "environment",
                        subject.environment(),
                        "mode",
                        subject.mode().toString(),
                        "sha",
                        subject.sha(),
                        "credentials",
                        identity.credentials().stream()
                                .map(Credential::describe)
                                .collect(Collectors.joining(", "))));
        return bundle.lease();
    }

    /**
     * The last check before an apply's job gets credentials. Hours may have passed since the preconditions were met.
     */
    private void recheckBeforeApply(
            RepositoryRules rules, RunRecord run, StackRecord stack, ApprovalCheckpoint checkpoint) throws IOException {
        if (!checkpoint.passed() || !stack.status().isRunning()) {
            throw new Refusal("The apply to " + checkpoint.environment() + " is not approved.");
        }
        // An apply that is under way keeps its credentials: cutting it off would lose its state.
        if (stack.job().launchRecorded()) {
            return;
        }
        Environment environment = environmentOrDefault(rules, checkpoint.environment());
        if (environment.isProtected() != checkpoint.guarded()
                || !environment.agent().equals(checkpoint.agent())) {
            throw new Refusal(
                    "The rules of " + environment.name() + " were changed after this apply began. Ask for it again.");
        }
        if (!mayRunOn(checkpoint.agent())) {
            throw new Refusal("This agent may not apply to " + environment.name() + ".");
        }
        requireBranch(environment);
        requireApprovals(environment, checkpoint, run.spec().origin());
        if (!new StackLocks(store.repo(run.spec().source().repo())).holds(run.id(), stack.key())) {
            throw new Refusal("Somebody released this run's lock on " + stack.key() + ".");
        }
        String now = environmentFor(
                rules, requireAuthorization(run.spec().origin(), run.spec().source(), List.of(stack)), stack);
        if (!now.equalsIgnoreCase(checkpoint.environment())) {
            throw new Refusal("The default branch has moved " + stack.key() + " to " + now
                    + " since this apply began. Ask for it again.");
        }
    }

    private void requireApprovals(Environment environment, ApprovalCheckpoint checkpoint, RunOrigin origin) {
        List<String> reasons = new ArrayList<>();
        int counted = 0;
        for (String id : checkpoint.approvers()) {
            if (buildIdentity
                    .approver(id)
                    .filter(user -> environment.acceptsApprovalBy(user, checkpoint))
                    .isPresent()) {
                Optional<String> unknown = environment.needsLogins(origin)
                        ? CheckpointApprovals.whyLoginIsUnknown(id, buildIdentity.logins())
                        : Optional.empty();
                unknown.ifPresent(reasons::add);
                counted += unknown.isEmpty() ? 1 : 0;
            }
        }
        if (counted < environment.requiredApprovals()) {
            reasons.add("Ask for the apply again.");
            throw new Refusal("The approvals of " + environment.name() + " no longer meet its rules. "
                    + String.join(" ", reasons));
        }
    }

    private void audit(RunOrigin origin, String action, String target, Map<String, String> details) throws IOException {
        Map<String, String> all = new TreeMap<>(details);
        all.put("build", buildIdentity.build());
        store.audit().append(origin.actor(), action, target, all);
    }
}
