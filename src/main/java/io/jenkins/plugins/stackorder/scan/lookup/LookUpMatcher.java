package io.jenkins.plugins.stackorder.scan.lookup;

import io.jenkins.plugins.stackorder.config.StackInstance;
import io.jenkins.plugins.stackorder.graph.LookUp;
import io.jenkins.plugins.stackorder.scan.lookup.Candidates.Candidate;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import io.jenkins.plugins.stackorder.support.diagnostic.MemoryBudget;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Finds the stacks that data sources look into. Add all data sources, then the resources that they want, then ask. */
@Restricted(NoExternalUse.class)
public final class LookUpMatcher {
    private record Question(StackInstance stack, EvaluatedBlock block, List<Query> queries) {}

    private record Answer(Question question, Query query, Candidates found, boolean all) {
        EvaluatedBlock.Place place() {
            return question.block().place();
        }

        boolean isInAccountOfJob() {
            return place().role() == EvaluatedBlock.Role.NONE
                    && Rules.hasAccount(query.rule().resource())
                    && found.grouped(
                                    "kind of role",
                                    other -> other.block().place().role().name())
                            .keySet()
                            .equals(Set.of(EvaluatedBlock.Role.NONE.name()));
        }
    }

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

    private final UnmatchedDataSources unmatched = new UnmatchedDataSources(new HashMap<>(), new HashMap<>());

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

    /** Notes a type of data source for which no stack has a resource. */
    public void addUnmatchedType(StackInstance stack, String type) {
        unmatched
                .types()
                .computeIfAbsent(stack.key(), absent -> new HashSet<>())
                .add(type);
    }

    /** Complete for the stacks whose {@link #matches} were asked for. */
    public UnmatchedDataSources unmatched() {
        return unmatched;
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
        List<Answer> answers = questions.getOrDefault(key, List.of()).stream()
                .flatMap(question -> answerAndNote(question).stream())
                .filter(answer -> !answer.found().all().isEmpty())
                .toList();
        Map<EvaluatedBlock.Place, Set<String>> reached = new HashMap<>();
        for (Answer answer : answers) {
            if (answer.found().byStack().size() == 1 && answer.isInAccountOfJob()) {
                reached.computeIfAbsent(answer.place(), absent -> new HashSet<>())
                        .add(instance(answer.found().all().get(0)));
            }
        }
        return answers.stream()
                .map(answer -> match(answer, withinReach(answer, reached.getOrDefault(answer.place(), Set.of()))))
                .toList();
    }

    /** One provider works in one account, so the instance that its other look-ups lead to settles an open one. */
    private static Candidates withinReach(Answer answer, Set<String> reached) {
        if (answer.all() || !answer.isInAccountOfJob()) {
            return answer.found();
        }
        Map<String, Candidates> byInstance = answer.found().grouped("instance", LookUpMatcher::instance);
        List<String> both = reached.stream()
                .filter(name -> !name.isEmpty() && byInstance.containsKey(name))
                .toList();
        return both.size() == 1 ? byInstance.get(both.get(0)) : answer.found();
    }

    private Match match(Answer answer, Candidates found) {
        EvaluatedBlock block = answer.question().block();
        Map<String, Candidates> byStack = found.byStack();
        return new Match(
                block.address(),
                block.location(),
                byStack.keySet(),
                answer.all(),
                target -> lookUp(answer, target, byStack.get(target).all()));
    }

    private List<Answer> answerAndNote(Question question) {
        List<Answer> answers = answer(question);
        if (!answers.isEmpty()
                && answers.stream().allMatch(answer -> answer.found().all().isEmpty())) {
            unmatched
                    .addresses()
                    .computeIfAbsent(question.stack().key(), absent -> new HashSet<>())
                    .add(question.block().address());
        }
        return answers;
    }

    private List<Answer> answer(Question question) {
        List<Answer> answers = new ArrayList<>();
        for (Query query : question.queries()) {
            Candidates possible = inPlace(question, query);
            if (query.rule().has(Rule.Option.MANY)
                    && query.whollyKnown()
                    && isInKnownAccount(question, query, possible)) {
                answers.add(new Answer(question, query, possible, true));
            } else if (query.rule().has(Rule.Option.BELOW)) {
                answers.addAll(answerEachName(question, query, possible));
            } else if (possible.byStack().containsKey(question.stack().key())) {
                return List.of();
            } else {
                answers.add(new Answer(question, query, nearest(question, possible), false));
            }
        }
        return answers;
    }

    /** What lies below a path may come from many stacks. Only those that have the same name exclude each other. */
    private static List<Answer> answerEachName(Question question, Query query, Candidates possible) {
        StackInstance own = question.stack();
        Map<Set<String>, List<Candidate>> byStacks = new LinkedHashMap<>();
        possible
                .withoutOthers("instance", own.settings().instance(), LookUpMatcher::instance)
                .withoutOthers("environment", environment(own), other -> environment(other.stack()))
                .grouped(
                        "whole name",
                        other -> String.valueOf(other.block().arguments().get("name")))
                .values()
                .stream()
                .filter(named -> !named.byStack().containsKey(own.key()))
                .map(named -> nearest(question, named))
                .forEach(named -> byStacks.computeIfAbsent(named.byStack().keySet(), absent -> new ArrayList<>())
                        .addAll(named.all()));
        return byStacks.values().stream()
                .map(found -> new Answer(question, query, new Candidates(found), false))
                .toList();
    }

    private Candidates inPlace(Question question, Query query) {
        EvaluatedBlock.Place place = question.block().place();
        String type = query.rule().resource();
        Candidates found = index.find(query, question.block().location());
        return found.require(
                        "account",
                        Rules.hasAccount(type) && !isInUniqueResource(query, found) ? place.account() : "",
                        other -> other.block().place().account())
                .require(
                        "region",
                        Rules.hasRegion(type) ? place.region() : "",
                        other -> other.block().place().region());
    }

    /** A secret is found by its key vault, whatever the provider's subscription. */
    private static boolean isInUniqueResource(Query query, Candidates found) {
        return !found.all().isEmpty()
                && query.context().entrySet().stream()
                        .anyMatch(wanted -> !Rules.hasAccount(wanted.getKey())
                                && wanted.getValue()
                                        .equals(found.all()
                                                .get(0)
                                                .block()
                                                .arguments()
                                                .get(wanted.getKey())));
    }

    private static String instance(Candidate candidate) {
        return candidate.stack().settings().instance();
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
                .prefer("instance", own.settings().instance(), LookUpMatcher::instance)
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

    private LookUp lookUp(Answer answer, String target, List<Candidate> found) {
        EvaluatedBlock data = answer.question().block();
        EvaluatedBlock first = found.get(0).block();
        SortedSet<String> resources = new TreeSet<>();
        found.forEach(other -> resources.add(other.block().address()));
        // A list may have more members, and a secret a version, than the code shows. Their changes must not be pruned.
        answer.question().queries().stream()
                .filter(query -> query.rule().has(Rule.Option.MANY)
                        || !inPlace(answer.question(), query).byStack().containsKey(target))
                .forEach(query -> resources.addAll(index.undecided(query, target)));
        memory.hold(data.location(), 400 + 60L * resources.size());
        return new LookUp(
                target,
                data.location(),
                data.directory(),
                data.address(),
                List.copyOf(resources),
                "same " + answer.query().describe(first) + " as "
                        + first.location().file() + ":" + first.location().line(),
                LookUp.Source.CODE);
    }
}
