package io.jenkins.plugins.stackorder.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.graph.StackState;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.lifecycle.DriftLog;
import io.jenkins.plugins.stackorder.lifecycle.RunLifecycle;
import io.jenkins.plugins.stackorder.plan.Diff;
import io.jenkins.plugins.stackorder.plan.OtherCauses;
import io.jenkins.plugins.stackorder.plan.StateResources;
import io.jenkins.plugins.stackorder.plan.Summaries;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.run.ApprovalCheckpoint;
import io.jenkins.plugins.stackorder.run.Check;
import io.jenkins.plugins.stackorder.run.Drift;
import io.jenkins.plugins.stackorder.run.JobAttempt;
import io.jenkins.plugins.stackorder.run.JobOutcome;
import io.jenkins.plugins.stackorder.run.ReadyJob;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunSamples;
import io.jenkins.plugins.stackorder.run.RunSpec;
import io.jenkins.plugins.stackorder.run.Scheduler;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.run.Transitions;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.run.UpstreamRead;
import io.jenkins.plugins.stackorder.store.Graphs;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.RunDetails;
import io.jenkins.plugins.stackorder.store.StackLock;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.support.Json;
import java.io.IOException;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Fills a store with runs that the real scheduler has ordered, on a clock of its own and with no tool. */
public final class SampleStore {
    private final RepoStore repo;
    private final String job;
    private final Map<String, List<String>> upstreamsByKey = new LinkedHashMap<>();
    private final Map<String, List<Diff.Resource>> diffs = new HashMap<>();
    private final Map<String, String> errors = new HashMap<>();
    private final Map<String, List<Check>> checks = new HashMap<>();
    private final Map<String, Drift> driftResults = new HashMap<>();
    private final Random random = new Random(1);
    private int builds;

    public SampleStore(Store store, String name, String job) {
        this.repo = store.repo(name);
        this.job = job;
    }

    public RepoStore repo() {
        return repo;
    }

    /** @param lines a path, the value before and the value after, in turn; a path that ends in "!" forces replacement */
    public static Diff.Resource resource(String action, String address, String... lines) {
        return new Diff.Resource(
                address,
                action,
                action.equals("destroy") ? "it is no longer in the code" : "",
                IntStream.range(0, lines.length / 3)
                        .mapToObj(i -> new Diff.Line(
                                lines[3 * i].replaceFirst("!$", ""),
                                lines[3 * i + 1],
                                lines[3 * i + 2],
                                lines[3 * i].endsWith("!"),
                                List.of()))
                        .toList(),
                0);
    }

    /** Upstreams come first. */
    public SampleStore stack(String key, String... upstreams) {
        upstreamsByKey.put(key, List.of(upstreams));
        return this;
    }

    /** What plans of the stack find from now on. */
    public SampleStore changes(String key, Diff.Resource... resources) {
        diffs.put(key, List.of(resources));
        return this;
    }

    /** What drift checks make of the stack's changes. */
    public SampleStore driftResult(String key, Drift drift) {
        driftResults.put(key, drift);
        return this;
    }

    public SampleStore checks(String key, Check... results) {
        checks.put(key, List.of(results));
        return this;
    }

    public SampleStore fails(String key, String error) {
        errors.put(key, error);
        return this;
    }

    public SampleStore clearChanges() {
        diffs.clear();
        errors.clear();
        checks.clear();
        return this;
    }

    private static String environment(String key) {
        return key.contains("prod") ? "production" : key.contains("staging") ? "staging" : "default";
    }

    public SampleStore graph(String sha, Graphs.Rank rank) throws IOException {
        ObjectNode graph = Json.MAPPER
                .createObjectNode()
                .put("repo", repo.name())
                .put("sha", sha)
                .put("tree_hash", sha);
        ArrayNode stacks = graph.putArray("stacks");
        ArrayNode edges = graph.putArray("edges");
        graph.putArray("modules");
        graph.putArray("warnings");
        upstreamsByKey.forEach((key, upstreams) -> {
            ObjectNode stack = stacks.addObject()
                    .put("key", key)
                    .put("path", key)
                    .put("environment", environment(key))
                    .put("tool", "terraform")
                    .put("state", "s3://states/" + key + ".tfstate");
            if (key.endsWith("/database")) {
                stack.withObject("/config/outputs").putArray("readers").add("acme/billing");
            }
            for (String upstream : upstreams) {
                ObjectNode edge = edges.addObject().put("type", usesDependsOn(key) ? "depends_on" : "reads_state");
                edge.putObject("from").put("kind", "stack").put("key", key);
                edge.putObject("to").put("kind", "stack").put("key", upstream);
            }
        });
        repo.graphs().put(sha, graph, rank);
        return this;
    }

    private static boolean usesDependsOn(String key) {
        return key.endsWith("monitoring");
    }

    /** Plans the stacks that have changes or errors, and all that come after them; a drift check takes all. */
    public RunRecord plan(Mode mode, int pull, String actor, Instant at) throws IOException {
        Map<String, StackSpec> specs = new LinkedHashMap<>();
        upstreamsByKey.forEach((key, all) -> {
            List<String> upstreams = all.stream().filter(specs::containsKey).toList();
            boolean own = diffs.containsKey(key) || errors.containsKey(key) || mode == Mode.DRIFT;
            if (own || !upstreams.isEmpty()) {
                specs.put(
                        key,
                        RunSamples.spec(
                                key,
                                upstreams.stream()
                                        .mapToInt(other -> specs.get(other).wave() + 1)
                                        .max()
                                        .orElse(0),
                                List.of(
                                        upstreams.isEmpty()
                                                ? Reason.CHANGED
                                                : usesDependsOn(key) ? Reason.DEPENDENT : Reason.READS_STATE),
                                environment(key),
                                Tool.TERRAFORM,
                                null,
                                upstreams,
                                usesDependsOn(key)
                                        ? List.of()
                                        : upstreams.stream()
                                                .map(other -> new UpstreamRead(other, Set.of(own ? "id" : "name")))
                                                .toList(),
                                !own && !usesDependsOn(key),
                                0,
                                PlanOutput.FULL,
                                ""));
            }
        });
        String id = repo.runs().newId(at);
        String sha = (UUID.nameUUIDFromBytes((job + builds).getBytes(UTF_8)) + "0123abcd").replace("-", "");
        RunSpec spec = new RunSpec(
                id,
                mode,
                new SourceCommit(repo.name(), sha, ""),
                origin(actor, pull),
                id,
                RunPolicy.DEFAULT,
                List.of(),
                at);
        repo.runDetails(id)
                .putVia(specs.values().stream()
                        .map(each -> new AffectedStack(
                                each.key(), each.wave(), each.reasons(), each.upstreams(), each.upstreams()))
                        .toList());
        return simulateRun(RunRecord.begin(
                spec,
                "seed",
                List.of(),
                specs.values().stream()
                        .sorted(Comparator.comparingInt(StackSpec::wave).thenComparing(StackSpec::key))
                        .map(StackRecord::pending)
                        .toList()));
    }

    private RunOrigin origin(String actor, int pull) {
        return new RunOrigin(
                actor,
                job + (pull > 0 ? "/PR-" + pull : "") + "#" + ++builds,
                pull > 0 ? Trigger.PULL_REQUEST : Trigger.MANUAL,
                pull);
    }

    /** With a checkpoint that waits, the run is left going. */
    public RunRecord apply(RunRecord plan, Instant at, ApprovalCheckpoint... checkpoints) throws IOException {
        RunOrigin planned = plan.spec().origin();
        RunSpec spec = new RunSpec(
                repo.runs().newId(at),
                Mode.APPLY,
                plan.spec().source(),
                origin(planned.actor(), planned.pull()),
                plan.id(),
                RunPolicy.DEFAULT,
                List.of(),
                at);
        return simulateRun(RunRecord.begin(
                        spec,
                        "seed",
                        List.of(),
                        plan.stacks().stream()
                                .map(stack -> stack.carriedOver(StackStatus.PENDING, ""))
                                .toList())
                .withCheckpoints(List.of(checkpoints)));
    }

    public void lock(RunRecord run, String key) throws IOException {
        RunOrigin origin = run.spec().origin();
        StackLock lock = new StackLock(
                repo.name() + "//" + key,
                key,
                null,
                run.id(),
                origin.toString(),
                run.spec().createdAt(),
                "applied, and not merged yet",
                origin.pull(),
                StackLock.HeldUntil.MERGE,
                StackState.NONE,
                false);
        repo.saveLocks(Stream.concat(repo.locks().stream(), Stream.of(lock)).toList());
    }

    private RunRecord simulateRun(RunRecord begun) throws IOException {
        Instant now = begun.spec().createdAt();
        RunRecord run = Scheduler.advance(begun, now);
        Map<String, Instant> ends = new HashMap<>();
        while (!run.status().isOver()) {
            for (ReadyJob job : Scheduler.next(run, 6 - ends.size())) {
                JobAttempt before = run.stack(job.key()).attempt();
                if (before != null) {
                    repo.runDetails(run.id()).add(new RunDetails.EarlierJob(job.key(), before));
                }
                run = Transitions.start(run, job, "seed", now);
                run = job.phase() == Phase.APPLY ? Transitions.recordLaunch(run, job.key()) : run;
                ends.put(job.key(), now.plusSeconds(8 + random.nextInt(job.phase() == Phase.APPLY ? 120 : 25)));
            }
            if (ends.isEmpty()) {
                break;
            }
            String key = Collections.min(ends.entrySet(), Map.Entry.comparingByValue())
                    .getKey();
            now = ends.remove(key);
            run = Scheduler.advance(Transitions.finish(run, key, outcome(run, key), now), now);
        }
        repo.runs().setActive(run.id(), true);
        if (run.mode() == Mode.DRIFT) {
            new DriftLog(repo).track(run);
        }
        repo.runs().save(run);
        return new RunLifecycle(repo).update(run.id(), UnaryOperator.identity());
    }

    private JobOutcome outcome(RunRecord run, String key) throws IOException {
        if (errors.containsKey(key)) {
            return new JobOutcome.Failed(errors.get(key));
        }
        List<Diff.Resource> diff = diffs.getOrDefault(key, List.of());
        if (run.stack(key).job().phase() == Phase.APPLY) {
            List<StateResources.Item> items = diff.stream()
                    .filter(each -> !each.action().equals("destroy"))
                    .map(each -> new StateResources.Item(
                            each.address(), each.address().split("\\.")[0], "", "aws", false, false))
                    .toList();
            repo.artifacts().putResources(run.id(), key, new StateResources(items.size(), false, items));
            repo.runDetails(run.id()).log(key, text(diff, ": Done after 4s"));
            return new JobOutcome.Applied();
        }
        if (!diff.isEmpty()) {
            repo.runDetails(run.id()).putDiff(key, new Diff(diff));
            repo.artifacts().putText(run.id(), key, text(diff, " will change"));
        }
        Function<String, List<String>> with = action -> diff.stream()
                .filter(each -> each.action().equals(action))
                .map(Diff.Resource::address)
                .toList();
        List<List<String>> lists =
                Stream.of("create", "update", "destroy", "replace").map(with).toList();
        Summary summary = Summaries.of(lists.get(0), lists.get(1), lists.get(2), lists.get(3));
        Drift drift = diff.isEmpty() ? Drift.of(Drift.Kind.CLEAN) : Drift.of(summary.changed(), List.of(), 0);
        return new JobOutcome.Planned(
                RunSamples.facts(
                        !diff.isEmpty(),
                        summary,
                        summary.replaces() > 0 ? List.of("id") : List.of(),
                        false,
                        "1.11.4",
                        false),
                List.of(),
                checks.getOrDefault(key, List.of()),
                run.mode() == Mode.DRIFT ? driftResults.getOrDefault(key, drift) : null,
                OtherCauses.NONE);
    }

    private static String text(List<Diff.Resource> diff, String words) {
        return diff.stream()
                .map(resource -> resource.address() + words + "\n"
                        + resource.lines().stream()
                                .map(line ->
                                        "  ~ " + line.path() + " = " + line.before() + " -> " + line.after() + "\n")
                                .collect(Collectors.joining()))
                .collect(Collectors.joining());
    }
}
