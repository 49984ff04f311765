package io.jenkins.plugins.stackorder.engine;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.graph.LearntEdges;
import io.jenkins.plugins.stackorder.job.AgentTask;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.job.JobHost;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.job.PlanSecretsReader;
import io.jenkins.plugins.stackorder.ownership.OwnershipChecks;
import io.jenkins.plugins.stackorder.ownership.OwnershipIndex;
import io.jenkins.plugins.stackorder.ownership.inventory.Inventory;
import io.jenkins.plugins.stackorder.ownership.inventory.InventoryReader;
import io.jenkins.plugins.stackorder.ownership.inventory.ReadStates;
import io.jenkins.plugins.stackorder.plan.Placeholders;
import io.jenkins.plugins.stackorder.plan.PlanContext;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.run.JobOutcome;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.Sha256;
import io.jenkins.plugins.stackorder.support.diagnostic.Failures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Pattern;

/** Reads what an ended job's plan or state says that its stack manages and uses, and gives it to the ownership index. */
final class JobInventory {
    private static final Logger LOGGER = Logger.getLogger(JobInventory.class.getName());

    /** Variables of the job host that choose an account or a server. */
    private static final Pattern LOGIN = Pattern.compile(
            "AWS_(?:PROFILE|ACCESS_KEY_ID|ROLE_ARN|ENDPOINT_URL)|ARM_CLIENT_ID|GOOGLE_APPLICATION_CREDENTIALS|KUBECONFIG|KUBE_(?:CONFIG_PATH|CTX|HOST)|PG(?:HOST|PORT|DATABASE)|DOCKER_HOST|GITHUB_OWNER|TF_WORKSPACE|\\w+_ADDR");

    private final RepoStore repo;
    private final JobHost host;
    private final RunRecord run;
    private final StackRecord stack;
    private final ScannedStack scanned;

    JobInventory(RepoStore repo, JobHost host, RunRecord run, StackRecord stack, ScannedStack scanned) {
        this.repo = repo;
        this.host = host;
        this.run = run;
        this.stack = stack;
        this.scanned = scanned;
    }

    /** Safe to repeat. A plan's outcome gains the ownership checks; that of an apply never depends on the index. */
    JobOutcome record(Job job, List<String> masks, JobOutcome outcome) throws IOException, InterruptedException {
        if (job.phase() == Phase.APPLY) {
            try {
                record(job, masks, true);
            } catch (IOException | RuntimeException e) {
                if (host.connection() != JobHost.Connection.ONLINE) {
                    throw e;
                }
                LOGGER.log(
                        Level.WARNING,
                        () -> "The ownership index lacks the apply of " + stack.key() + ": " + Failures.describe(e));
            }
        } else if (outcome instanceof JobOutcome.Planned planned) {
            return checked(planned, record(job, masks, stack.job().lookAhead().isEmpty()));
        } else if (outcome instanceof JobOutcome.Mocked mocked) {
            return new JobOutcome.Mocked(checked(mocked.plan(), record(job, masks, false)), mocked.causes());
        }
        return outcome;
    }

    private JobOutcome.Planned checked(JobOutcome.Planned planned, Inventory inventory) {
        return new JobOutcome.Planned(
                planned.facts(),
                planned.differences(),
                Lists.concat(planned.checks(), new OwnershipChecks(repo, run).of(stack, inventory)),
                planned.drift(),
                planned.otherCauses(),
                planned.notLookedAhead());
    }

    private Inventory record(Job job, List<String> masks, boolean real) throws IOException, InterruptedException {
        Inventory found =
                host.run(new Read(job, repo.name(), masks, login(job))).inventory();
        return found == null
                ? Inventory.EMPTY
                : new OwnershipIndex(repo)
                        .record(
                                run,
                                stack,
                                found.withStates(found.states().stream()
                                        .filter(this::isUnknownToScan)
                                        .toList()),
                                real);
    }

    private boolean isUnknownToScan(LearntEdges.FoundState read) {
        String block = read.address().replaceFirst("\\[.*", "");
        return scanned.unresolvedReads()
                || !block.startsWith("data.")
                || scanned.reads().stream().noneMatch(known -> block.endsWith("." + known.name()));
    }

    /** The same for a stack's plans and applies, whose own variables can differ. */
    private String login(Job job) throws IOException, InterruptedException {
        Map<String, String> variables = new TreeMap<>(host.environment());
        variables.keySet().removeIf(name -> !LOGIN.matcher(name).matches());
        variables.putAll(job.stack().env().getOrDefault(Mode.PLAN, Map.of()));
        variables.keySet().removeIf(name -> name.startsWith("TF_VAR_"));
        StackKinds.of(job.kindData())
                .map(kind -> kind.assumedRole(job.kindData()))
                .filter(role -> !role.isEmpty())
                .ifPresent(role -> variables.put("AWS_ROLE_ARN", role.replaceFirst(":role/.*", "")));
        return Sha256.of(Json.MAPPER.writeValueAsBytes(List.of(
                repo.name(),
                stack.spec().environment(),
                job.stack().instance(),
                job.stack().workspace(),
                variables)));
    }

    record Read(Job job, String repo, List<String> masks, String login) implements AgentTask<Read.Result> {
        /** @param inventory null if the job left no plan or state */
        record Result(@CheckForNull Inventory inventory) {}

        @Override
        public Result run(Path checkout) throws IOException {
            Path file = (job.phase() == Phase.APPLY ? JobFile.STATE : JobFile.PLAN_JSON).in(Path.of(job.directory()));
            if (!Files.exists(file)) {
                return new Result(null);
            }
            Path root = JobTasks.codeRoot(checkout, job);
            Job resolved = StackKinds.driver(job.kindData()).resolveJob(job);
            Redactor redactor =
                    new Redactor(Lists.concat(masks, job.secrets(), PlanSecretsReader.masksIn(job.directory())));
            InventoryReader reader = new InventoryReader(
                    redactor::redactKeys, new ReadStates(repo, root, resolved.toolDirectory(root), job.env()));
            return new Result(
                    job.phase() == Phase.APPLY
                            ? reader.readState(file)
                            : reader.readPlan(
                                    file,
                                    () -> PlanContext.read(resolved.planFiles(root), root, Placeholders.NONE),
                                    login));
        }

        @Override
        public Class<Result> resultType() {
            return Result.class;
        }
    }
}
