package io.jenkins.plugins.stackorder.scan.lookup;

import io.jenkins.plugins.stackorder.config.StackInstance;
import io.jenkins.plugins.stackorder.graph.LookUp;
import io.jenkins.plugins.stackorder.scan.lookup.Candidates.Candidate;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import io.jenkins.plugins.stackorder.support.diagnostic.MemoryBudget;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Finds the stacks that data sources look into. Add all data sources, then the resources that they want, then ask. */
@Restricted(NoExternalUse.class)
public final class LookUpMatcher {
    private record Question(StackInstance stack, EvaluatedBlock block, List<Query> queries) {}

    /**
     * One data source, with the stacks that manage what it names.
     *
     * @param stacks sorted; more than one leave it open which is meant, unless {@code all} is set
     * @param all whether it finds the resources of each of them
     * @param lookUp gives its record for one of the stacks
     */
    public record Match(
            String address, Location location, Set<String> stacks, boolean all, Function<String, LookUp> lookUp) {}

    private final MemoryBudget memory;
    private final ResourceIndex index;
    private final Map<String, List<Question>> questions = new HashMap<>();
    private final Map<String, Set<String>> wanted = new HashMap<>();

    public LookUpMatcher(MemoryBudget memory) {
        this.memory = memory;
        index = new ResourceIndex(memory);
    }

    public void addDataSource(StackInstance stack, EvaluatedBlock block) {
        List<Query> queries = Rules.of(block.type()).stream()
                .flatMap(rule -> Query.of(block, rule).stream())
                .toList();
        if (!queries.isEmpty()) {
            memory.hold(block.location(), (1 + queries.size()) * block.bytes());
            questions
                    .computeIfAbsent(stack.key(), absent -> new ArrayList<>())
                    .add(new Question(stack, block, queries));
        }
        for (Query query : queries) {
            Set<String> names = wanted.computeIfAbsent(query.rule().resource(), absent -> new HashSet<>());
            Stream.of(query.identity(), query.context())
                    .flatMap(arguments -> arguments.keySet().stream())
                    .forEach(name -> names.add(name.startsWith(Argument.TAG) ? "tags" : name));
        }
    }

    /** By type of resource, the arguments that a data source asks for. */
    public Map<String, Set<String>> wanted() {
        return wanted;
    }

    public void addResource(StackInstance stack, EvaluatedBlock block) {
        index.add(stack, block);
    }

    /** Whether the limit on comparisons was reached, so that matches may be missing. */
    public boolean isIncomplete() {
        return index.isExhausted();
    }

    /** Without the data sources that find nothing, or something of the stack itself. */
    public List<Match> matches(String key) {
        List<Match> matches = new ArrayList<>();
        questions.getOrDefault(key, List.of()).forEach(question -> matches.addAll(answer(question)));
        return matches;
    }

    private List<Match> answer(Question question) {
        List<Match> matches = new ArrayList<>();
        String key = question.stack().key();
        for (Query query : question.queries()) {
            Candidates possible = inPlace(question, query);
            boolean all = query.rule().has(Rule.Option.MANY)
                    && query.whollyKnown()
                    && isInKnownAccount(question, query, possible);
            if (!all && possible.byStack().containsKey(key)) {
                return List.of();
            }
            Map<String, Candidates> byStack = (all ? possible : nearest(question, possible)).byStack();
            if (!byStack.isEmpty()) {
                matches.add(new Match(
                        question.block().address(),
                        question.block().location(),
                        byStack.keySet(),
                        all,
                        target -> lookUp(
                                question.block(),
                                query,
                                target,
                                byStack.get(target).all())));
            }
        }
        return matches;
    }

    private Candidates inPlace(Question question, Query query) {
        EvaluatedBlock.Place place = question.block().place();
        String type = query.rule().resource();
        return index.find(query, question.block().location())
                .require(
                        "account",
                        Rules.hasAccount(type) ? place.account() : "",
                        other -> other.block().place().account())
                .require(
                        "region",
                        Rules.hasRegion(type) ? place.region() : "",
                        other -> other.block().place().region());
    }

    private static boolean isInKnownAccount(Question question, Query query, Candidates found) {
        String account = question.block().place().account();
        return !account.isEmpty()
                && Rules.hasAccount(query.rule().resource())
                && !found.all().isEmpty()
                && found.all().get(0).block().place().account().equals(account);
    }

    private static Candidates nearest(Question question, Candidates found) {
        StackInstance own = question.stack();
        return found.prefer(
                        "profile",
                        question.block().place().profile(),
                        other -> other.block().place().profile())
                .prefer(
                        "instance",
                        own.settings().instance(),
                        other -> other.stack().settings().instance())
                .prefer("environment", environment(own), other -> environment(other.stack()))
                .prefer(
                        "role",
                        question.block().place().role() == EvaluatedBlock.Role.NONE ? "true" : "",
                        other ->
                                String.valueOf(other.block().place().role() != EvaluatedBlock.Role.IN_UNKNOWN_ACCOUNT));
    }

    private static String environment(StackInstance stack) {
        return stack.environmentDefaulted() ? "" : stack.settings().environment();
    }

    private LookUp lookUp(EvaluatedBlock data, Query query, String target, List<Candidate> found) {
        EvaluatedBlock first = found.get(0).block();
        memory.hold(data.location(), 400 + 60L * found.size());
        return new LookUp(
                target,
                data.location(),
                data.directory(),
                data.address(),
                found.stream()
                        .map(other -> other.block().address())
                        .distinct()
                        .sorted()
                        .toList(),
                "same " + query.describe(first) + " as " + first.location().file() + ":"
                        + first.location().line(),
                LookUp.Source.CODE);
    }
}
