package io.jenkins.plugins.stackorder.scan.terraform;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.StackInstance;
import io.jenkins.plugins.stackorder.lang.hcl.Scope;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.scan.lookup.EvaluatedBlock;
import io.jenkins.plugins.stackorder.scan.lookup.LookUpMatcher;
import io.jenkins.plugins.stackorder.scan.lookup.Rules;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.diagnostic.MemoryBudget;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Evaluates the data sources of all stacks, and then the resources that those could mean. It reads the code again, as
 * a scan drops resources at once and most repositories need few of them.
 */
@Restricted(NoExternalUse.class)
public final class LookUpSearch {
    /** Code that was read is kept for later stacks until it takes this much. */
    private static final long KEPT_BYTES = 24 << 20;

    private static final Pattern PLAIN_KEY = Pattern.compile("[ !#&-\\[\\]-~]*");

    /**
     * A directory that a stack runs. A stack may have more than one.
     *
     * @param types of its own blocks
     */
    record Root(
            StackInstance stack,
            String directory,
            Value inputs,
            List<String> generated,
            Value role,
            BlockTypes types,
            Set<String> modules) {
        long bytes() {
            return 120
                    + 16L * (types.dataSources().size() + types.resources().size())
                    + (inputs instanceof Value.Mapping given
                            ? 200L * given.entries().size()
                            : 0);
        }
    }

    /** @param address null below an instance whose key is not known, or cannot be shown */
    private record Visit(
            ModuleInstance module, @CheckForNull String address, String keyless) {
        Visit then(ModuleInstance inner, Declaration block, @CheckForNull String key) {
            return new Visit(
                    inner,
                    address == null || key == null ? null : address + block.address() + key + ".",
                    keyless + block.address() + ".");
        }
    }

    private final TerraformCode scanned;
    private final List<Root> roots;
    private final TerraformCode code;
    private final List<String> callerSecrets;
    private final LookUpMatcher matcher;
    private long heldAtRelease;

    public LookUpSearch(TerraformCode scanned, List<ScannedCode> stacks) {
        Set<String> keys = stacks.stream().map(stack -> stack.instance().key()).collect(Collectors.toSet());
        this.scanned = scanned;
        roots = scanned.roots().stream()
                .filter(root -> keys.contains(root.stack().key()))
                .toList();
        code = scanned.keepingBlocks();
        callerSecrets = Redactor.secretsOf(scanned.callerVariables());
        matcher = new LookUpMatcher(scanned.tree().memory());
    }

    public boolean sawDataSources() {
        return roots.stream()
                .flatMap(this::types)
                .anyMatch(types -> !types.dataSources().isEmpty());
    }

    public LookUpMatcher run() {
        if (!sawDataSources()) {
            return matcher;
        }
        heldAtRelease = scanned.tree().memory().held();
        Set<String> managed = new HashSet<>();
        roots.forEach(root -> types(root).forEach(types -> managed.addAll(types.resources())));
        Predicate<String> mayFind = type -> Rules.of(type).stream().anyMatch(rule -> managed.contains(rule.resource()));
        roots.forEach(root -> types(root)
                .flatMap(types -> types.dataSources().stream())
                .distinct()
                .filter(mayFind.negate())
                .forEach(type -> matcher.addUnmatchedType(root.stack(), type)));
        roots.forEach(root -> search(root, true, mayFind));
        roots.forEach(root -> search(root, false, matcher.wanted()::containsKey));
        code.releaseAll();
        return matcher;
    }

    private Stream<BlockTypes> types(Root root) {
        return Stream.concat(Stream.of(root.types()), types(root, root.modules()));
    }

    private Stream<BlockTypes> types(Root root, Set<String> modules) {
        return modules.stream()
                .map(module ->
                        scanned.module(module, root.stack().settings().tool()).types());
    }

    private void search(Root root, boolean reading, Predicate<String> wanted) {
        Predicate<BlockTypes> relevant = types ->
                (reading ? types.dataSources() : types.resources()).stream().anyMatch(wanted);
        if (types(root).noneMatch(relevant)) {
            return;
        }
        StackInstance stack = root.stack();

        Redactor secrets =
                new Redactor(Lists.concat(Redactor.secretsOf(ExtraArguments.environment(stack)), callerSecrets));
        Map<String, Boolean> leadsToAny = new HashMap<>();
        Deque<Visit> pending = new ArrayDeque<>();
        pending.add(new Visit(code.instantiate(root), "", ""));
        while (!pending.isEmpty()) {
            Visit visit = pending.remove();
            for (Declaration block : visit.module().code().blocks().all()) {
                if (ModuleBlocks.reads(block) == reading && wanted.test(ModuleBlocks.type(block))) {
                    evaluate(visit, block, secrets);
                }
            }
            for (Declaration block : visit.module().code().calls()) {
                visit.module()
                        .call(block)
                        .code()
                        .filter(callee -> leadsToAny.computeIfAbsent(
                                callee.directory(),
                                directory -> types(
                                                root,
                                                scanned.reachedFrom(
                                                        directory,
                                                        stack.settings().tool()))
                                        .anyMatch(relevant)))
                        .ifPresent(callee -> descend(visit, block, callee, secrets, pending));
            }
        }
        code.files().endStack();
        MemoryBudget memory = scanned.tree().memory();
        if (memory.held() - heldAtRelease > Math.min(KEPT_BYTES, (memory.limit() - heldAtRelease) / 4)) {
            code.releaseAll();
            heldAtRelease = memory.held();
        }
    }

    private static void descend(
            Visit visit, Declaration block, ModuleCode callee, Redactor secrets, Deque<Visit> pending) {
        ModuleCall call = visit.module().call(block);
        BlockInstances instances = call.blockInstances();
        instances
                .scopes()
                .keySet()
                .forEach(key -> pending.add(visit.then(call.instance(callee, key), block, index(block, key, secrets))));
        if (instances.unknownCause() != null && visit.module().evaluation().tryCountInstances(1)) {
            pending.add(visit.then(call.anyInstance(callee), block, null));
        }
    }

    private void evaluate(Visit visit, Declaration block, Redactor secrets) {
        ModuleInstance module = visit.module();
        BlockInstances instances = module.references().instances(block);
        instances
                .scopes()
                .forEach((key, scope) -> add(visit.then(module, block, index(block, key, secrets)), block, scope));
        if (instances.unknownCause() != null) {
            add(visit.then(module, block, null), block, instances.anyInstance(module));
        }
    }

    private void add(Visit instance, Declaration block, Scope scope) {
        ModuleInstance module = instance.module();
        String type = ModuleBlocks.type(block);
        String address = Objects.requireNonNullElse(instance.address(), instance.keyless());
        BlockArguments arguments = new BlockArguments(module, block, scope);
        boolean reading = ModuleBlocks.reads(block);
        EvaluatedBlock evaluated = new EvaluatedBlock(
                type,
                address.substring(0, address.length() - 1),
                scanned.tree().sourceLocation(block.location()),
                module.code().directory(),
                reading
                        ? arguments.ofDataSource()
                        : arguments.ofResource(matcher.wanted().get(type)),
                arguments.place());
        if (reading) {
            matcher.addDataSource(module.evaluation().stack(), evaluated);
        } else {
            matcher.addResource(module.evaluation().stack(), evaluated);
        }
    }

    /** As an address spells it. Null for a key that the tool would escape, or that holds a secret. */
    @CheckForNull
    private static String index(Declaration block, String key, Redactor secrets) {
        if (block.attribute("count").isPresent()) {
            return "[" + key + "]";
        }
        if (!block.isRepeated()) {
            return "";
        }
        return PLAIN_KEY.matcher(key).matches() && !secrets.containsSecret(key) ? "[\"" + key + "\"]" : null;
    }
}
