package io.jenkins.plugins.stackorder.scan.terraform;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.lang.hcl.Body;
import io.jenkins.plugins.stackorder.lang.hcl.Expression;
import io.jenkins.plugins.stackorder.lang.hcl.Range;
import io.jenkins.plugins.stackorder.lang.hcl.Step;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Finds which outputs a module takes from each block that reads another stack. A stack is not planned when none
 * of these changes, so any use that is not understood counts as a use of all.
 */
final class OutputUses {
    private static final Set<String> ARGUMENTS =
            Set.of("backend", "config", "workspace", "defaults", "stack", "id", "organization");
    private static final Set<String> OUTPUTS = Set.of("outputs", "values", "nonsensitive_values");
    private static final Set<String> READER_ROOTS = Set.of("data", "ephemeral");
    private static final Pattern READER =
            Pattern.compile("data\\.terraform_remote_state\\.|(data|ephemeral)\\.(stackorder|tfe)_outputs\\.");

    private static final Comparator<Range> BY_PLACE = Comparator.comparingInt(Range::start)
            .thenComparingInt(Range::end)
            .thenComparing(range -> range.source().file());

    /** What a reference has reached. */
    private enum Depth {
        INSTANCES,
        BLOCK,
        OUTPUTS
    }

    /** @param steps those after the name of the block or local */
    private record Use(List<Step> steps, Range range) {}

    private record Name(String address, Depth depth) {}

    private final Map<String, List<Use>> uses = new HashMap<>();
    private final Map<Range, String> localsByValue = new TreeMap<>(BY_PLACE);
    private final Map<Range, String> lookupKeys = new TreeMap<>(BY_PLACE);
    private boolean opaque;
    private boolean anySelf;

    /** The root of the last reference that was understood. A walk comes to it next. */
    @CheckForNull
    private Expression understoodRoot;

    OutputUses(List<Body> files) {
        for (Body file : files) {
            file.blocks("locals", 0)
                    .forEach(block -> block.body()
                            .attributes()
                            .forEach(local ->
                                    localsByValue.put(unwrap(local.expression()).range(), "local." + local.name())));
            file.allAttributes().forEach(attribute -> attribute.expression().walk(this::visit));
        }
    }

    private void visit(Expression expression, Predicate<String> bound) {
        if (expression instanceof Expression.Call call) {
            noteLookup(call);
        } else if (expression instanceof Expression.Traversal traversal
                && traversal.target() instanceof Expression.Variable root) {
            noteReference(root, traversal);
        } else if (expression instanceof Expression.Variable root) {
            opaque |= (READER_ROOTS.contains(root.name()) || root.name().equals("local"))
                    && !bound.test(root.name())
                    && root != understoodRoot;
            anySelf |= root.name().equals("self");
        } else if (expression instanceof Expression.Literal literal
                && literal.value() instanceof Value.Str text
                && (text.value().startsWith("data.") || text.value().startsWith("ephemeral."))
                && READER.matcher(text.value()).lookingAt()) {
            // JSON writes depends_on as plain strings.
            add(text.value().split("\\[", 2)[0], new Use(List.of(), literal.range()));
        }
    }

    private void noteLookup(Expression.Call call) {
        if ((call.name().equals("lookup") || call.name().equals("core::lookup"))
                && call.arguments().size() > 1
                && !call.expand()
                && call.arguments().get(1) instanceof Expression.Literal key) {
            key.value()
                    .asString()
                    .ifPresent(name ->
                            lookupKeys.put(unwrap(call.arguments().get(0)).range(), name));
        }
    }

    private void noteReference(Expression.Variable root, Expression.Traversal traversal) {
        int length = READER_ROOTS.contains(root.name()) ? 2 : root.name().equals("local") ? 1 : -1;
        List<Step> steps = traversal.steps();
        if (length < 0 || steps.size() < length) {
            return;
        }
        StringBuilder address = new StringBuilder(root.name());
        for (int i = 0; i < length; i++) {
            Optional<String> name = steps.get(i).staticName();
            if (name.isEmpty()) {
                return;
            }
            address.append('.').append(name.get());
        }
        understoodRoot = root;
        add(address.toString(), new Use(steps.subList(length, steps.size()), traversal.range()));
    }

    private void add(String address, Use use) {
        uses.computeIfAbsent(address, absent -> new ArrayList<>()).add(use);
    }

    private static Expression unwrap(Expression expression) {
        Expression inner = expression;
        while (inner instanceof Expression.Wrapped || inner instanceof Expression.JsonString) {
            inner = inner.children().get(0);
        }
        return inner;
    }

    /** Empty when the code may take any output. */
    Optional<Set<String>> of(Declaration block) {
        if (opaque || anySelf && mentionsSelf(block)) {
            return Optional.empty();
        }
        SortedSet<String> outputs = new TreeSet<>();
        Deque<Name> pending = new ArrayDeque<>(
                List.of(new Name(block.address(), block.isRepeated() ? Depth.INSTANCES : Depth.BLOCK)));
        Set<String> seen = new HashSet<>();
        while (!pending.isEmpty()) {
            Name name = pending.remove();
            if (seen.add(name.address() + " " + name.depth())) {
                for (Use use : uses.getOrDefault(name.address(), List.of())) {
                    if (!follow(use, name.depth(), outputs, pending)) {
                        return Optional.empty();
                    }
                }
            }
        }
        return Optional.of(Collections.unmodifiableSortedSet(outputs));
    }

    /** A postcondition reads the block as {@code self}. */
    private static boolean mentionsSelf(Declaration block) {
        AtomicBoolean found = new AtomicBoolean();
        block.bodies().stream()
                .flatMap(body -> body.allAttributes().stream())
                .forEach(attribute -> attribute.expression().walk((part, bound) -> {
                    if (part instanceof Expression.Variable root && root.name().equals("self")) {
                        found.set(true);
                    }
                }));
        return found.get();
    }

    /** Adds the output that a use names, or the local that it is the value of. False if it is neither. */
    private boolean follow(Use use, Depth start, Set<String> outputs, Deque<Name> aliases) {
        Depth depth = start;
        boolean splatted = false;
        for (Step step : use.steps()) {
            Optional<String> name = splatted && step instanceof Step.Index ? Optional.empty() : step.staticName();
            if (depth == Depth.OUTPUTS) {
                name.ifPresent(outputs::add);
                return name.isPresent();
            } else if (depth == Depth.INSTANCES || step instanceof Step.Splat) {
                splatted |= step instanceof Step.Splat;
                depth = Depth.BLOCK;
            } else if (name.filter(OUTPUTS::contains).isPresent()) {
                depth = Depth.OUTPUTS;
            } else {
                return name.filter(ARGUMENTS::contains).isPresent();
            }
        }
        if (!splatted && depth == Depth.OUTPUTS && lookupKeys.containsKey(use.range())) {
            outputs.add(lookupKeys.get(use.range()));
            return true;
        }
        return !splatted
                && localsByValue.containsKey(use.range())
                && aliases.add(new Name(localsByValue.get(use.range()), depth));
    }
}
