package io.jenkins.plugins.stackorder.ownership;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.config.PolicyChecks;
import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.ownership.inventory.Inventory;
import io.jenkins.plugins.stackorder.ownership.inventory.InventoryReader;
import io.jenkins.plugins.stackorder.ownership.inventory.ReadStates;
import io.jenkins.plugins.stackorder.plan.OtherCauses;
import io.jenkins.plugins.stackorder.plan.PlanContext;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.run.Check;
import io.jenkins.plugins.stackorder.run.JobOutcome;
import io.jenkins.plugins.stackorder.run.ReadyJob;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunSamples;
import io.jenkins.plugins.stackorder.run.RunSpec;
import io.jenkins.plugins.stackorder.run.Scheduler;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.run.Transitions;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.store.ApplyHistory;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.RunIds;
import io.jenkins.plugins.stackorder.support.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Feeds one repository's index with plans and states in the tool's formats, as jobs do. */
public final class SampleIndex {
    static final String UNKNOWN = "?";

    private final RepoStore repo;
    private final Path file;
    private final String build;
    private int pull;
    private RunPolicy policy = RunPolicy.DEFAULT;
    private List<String> removed = List.of();

    /**
     * @param action as in a plan, or {@code import}
     * @param values names and values in turn
     */
    public record Resource(String action, String address, List<String> values) {
        public Resource planned(String other) {
            return new Resource(other, address, values);
        }

        private boolean data() {
            return address.contains("data.") && !address.startsWith("terraform_data");
        }

        private ObjectNode header() {
            String[] parts = address.split("\\.");
            return Json.MAPPER
                    .createObjectNode()
                    .put("address", address)
                    .put("mode", data() ? "data" : "managed")
                    .put("type", parts[parts.length - 2])
                    .put("name", parts[parts.length - 1]);
        }

        private ObjectNode attributes() {
            ObjectNode attributes = Json.MAPPER.createObjectNode();
            for (int i = 0; i < values.size(); i += 2) {
                if (!values.get(i + 1).equals(UNKNOWN)) {
                    attributes.put(values.get(i), values.get(i + 1));
                }
            }
            return attributes;
        }
    }

    public SampleIndex(RepoStore repo, String build, Path scratch) {
        this.repo = repo;
        this.build = build;
        this.file = scratch.resolve("tool.json");
    }

    public static Resource resource(String address, String... values) {
        return new Resource("no-op", address, List.of(values));
    }

    /** Two repositories with one subnet that both look up. */
    public static void shareSubnet(RepoStore infra, RepoStore vault, Path scratch) throws IOException {
        Resource found = resource("data.aws_subnet.shared", "id", "subnet-07d2aa01");
        new SampleIndex(infra, "infra#2", scratch).applied("prod/database", found);
        new SampleIndex(infra, "infra#2", scratch)
                .applied("prod/network", resource("aws_subnet.private", "id", "subnet-07d2aa01"));
        new SampleIndex(vault, "vault#1", scratch)
                .applied("keys", found, resource("aws_subnet.hidden", "id", "subnet-0000aa02"));
    }

    SampleIndex inPull(int number) {
        pull = number;
        return this;
    }

    SampleIndex with(PolicyChecks.SecondOwner settings) {
        PolicyChecks none = PolicyChecks.NONE;
        policy = policy.withPolicyChecks(new PolicyChecks(
                none.conftest(), none.checkov(), none.infracost(), none.protect(), List.of(), "", settings));
        return this;
    }

    SampleIndex removing(String key) {
        removed = List.of(key);
        return this;
    }

    OwnershipIndex index() {
        return new OwnershipIndex(repo);
    }

    /** Such as {@code app -> net}. */
    List<String> edges() throws IOException {
        return index().learntEdges().readers().entrySet().stream()
                .flatMap(reader ->
                        reader.getValue().lookUps().stream().map(found -> reader.getKey() + " -> " + found.target()))
                .distinct()
                .sorted()
                .toList();
    }

    /** The apply of a plan with these resources. */
    RunRecord applied(String key, Resource... resources) throws IOException {
        RunRecord run = begin(Mode.APPLY, List.of(key));
        run = planned(run, key, Phase.REPLAN, List.of(resources), false);
        run = Transitions.start(run, new ReadyJob(key, Phase.APPLY, List.of()), "worker", Instant.now());
        ObjectNode state = Json.MAPPER.createObjectNode();
        ArrayNode all = state.putArray("resources");
        for (Resource resource : resources) {
            all.add(resource.header()
                    .<ObjectNode>set(
                            "instances",
                            all.arrayNode().add(all.objectNode().set("attributes", resource.attributes()))));
        }
        Json.write(file, state);
        index().record(run, run.stack(key), reader().readState(file), true);
        repo.saveApplyHistories(
                Map.of(key, new ApplyHistory(run.id(), Instant.now(), Instant.EPOCH, Instant.now(), 0, null)));
        return run;
    }

    /** A whole plan run, whose jobs end in the order of the keys. */
    RunRecord plan(Map<String, List<Resource>> stacks) throws IOException {
        RunRecord run = begin(Mode.PLAN, List.copyOf(new TreeSet<>(stacks.keySet())));
        for (String key : new TreeSet<>(stacks.keySet())) {
            run = planned(run, key, Phase.PLAN, stacks.get(key), true);
        }
        return FinishedPlans.review(repo, Scheduler.advance(run, Instant.now()));
    }

    private RunRecord planned(RunRecord before, String key, Phase phase, List<Resource> resources, boolean real)
            throws IOException {
        RunRecord run = Transitions.start(before, new ReadyJob(key, phase, List.of()), "worker", Instant.now());
        ObjectNode plan = Json.MAPPER.createObjectNode();
        plan.withObject("/configuration/provider_config/any").put("name", "any");
        for (Resource resource : resources) {
            ObjectNode block = resource.header().put("provider_config_key", "any");
            for (int i = 0; i < resource.values().size(); i += 2) {
                block.withObject("/expressions").putObject(resource.values().get(i));
            }
            plan.withArray("/configuration/root_module/resources").add(block);
            boolean exists =
                    !resource.action().equals("create") && !resource.action().equals("read");
            if (exists) {
                plan.withArray("/prior_state/values/root_module/resources")
                        .add(resource.header().set("values", resource.attributes()));
            }
            ObjectNode entry = resource.header();
            ObjectNode change = entry.putObject("change").set(exists ? "before" : "after", resource.attributes());
            Stream.of(resource.action().replace("import", "no-op").split(",")).forEach(change.putArray("actions")::add);
            if (resource.action().equals("import")) {
                change.putObject("importing");
            }
            plan.withArray("/resource_changes").add(entry);
        }
        Json.write(file, plan);
        // Stacks in different directories log in differently.
        Inventory found = reader().readPlan(file, () -> PlanContext.NONE, repo.name() + key.replaceFirst("[^/]*$", ""));
        List<Check> checks =
                new OwnershipChecks(repo, run).of(run.stack(key), index().record(run, run.stack(key), found, real));
        return Transitions.finish(
                run,
                key,
                new JobOutcome.Planned(
                        RunSamples.facts(true, Summary.EMPTY, List.of(), false, "1.11.4", false),
                        List.of(),
                        checks,
                        null,
                        OtherCauses.NONE),
                Instant.now());
    }

    /** Makes an apply of these plans one that is under way, and returns its id. */
    String beginApply(RunRecord plans) throws IOException {
        RunRecord apply = begin(Mode.APPLY, List.of())
                .withStacks(plans.stacks().stream()
                        .map(stack -> stack.carriedOver(StackStatus.PENDING, ""))
                        .toList());
        repo.runs().save(apply);
        repo.runs().setActive(apply.id(), true);
        return apply.id();
    }

    private InventoryReader reader() {
        return new InventoryReader(UnaryOperator.identity(), new ReadStates(repo.name(), file, file, Map.of()));
    }

    private RunRecord begin(Mode mode, List<String> keys) throws IOException {
        String id = RunIds.after(Optional.empty(), Instant.now());
        RunRecord run = RunRecord.begin(
                new RunSpec(
                        id,
                        mode,
                        new SourceCommit(repo.name(), "c".repeat(40), ""),
                        new RunOrigin("ann", build, Trigger.MANUAL, pull),
                        id,
                        policy,
                        removed,
                        Instant.now()),
                "worker",
                List.of(),
                keys.stream()
                        .map(key -> StackRecord.pending(RunSamples.spec(
                                key,
                                0,
                                List.of(Reason.CHANGED),
                                "default",
                                Tool.TERRAFORM,
                                "s3://states/" + key.replace("renamed-", ""),
                                List.of(),
                                List.of(),
                                false,
                                0,
                                PlanOutput.FULL,
                                "")))
                        .toList());
        if (pull == 0) {
            index().accept(run);
        }
        return run;
    }
}
