package io.jenkins.plugins.stackorder.portal;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.control.DriftEntry;
import io.jenkins.plugins.stackorder.control.DriftLog;
import io.jenkins.plugins.stackorder.diagnostic.Suggestions;
import io.jenkins.plugins.stackorder.run.Mark;
import io.jenkins.plugins.stackorder.store.Lock;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.Slice;
import io.jenkins.plugins.stackorder.store.Trails;
import io.jenkins.plugins.stackorder.tool.Inventory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The stacks of one repository. */
public final class Stacks {
    /** Stacks that one search looks at before it hands back a cursor. */
    private static final int SEARCH_BUDGET = 10_000;

    private final RepoStore repo;
    private final Visitor visitor;
    private final Atlas atlas;
    private final Map<String, Trails.Latest> latest;
    private final Map<String, DriftEntry> drift;
    private final Map<String, Lock> locks = new HashMap<>();

    public record Resource(
            String address,
            String type,
            String module,
            String provider,
            boolean tainted,
            boolean deposed,
            @CheckForNull Trails.Touch lastChange) {
        String id() {
            return deposed ? address + " deposed" : address;
        }
    }

    public Stacks(RepoStore repo, Visitor visitor) throws IOException {
        this(repo, visitor, Atlas.current(repo));
    }

    public Stacks(RepoStore repo, Visitor visitor, Atlas atlas) throws IOException {
        this.repo = repo;
        this.visitor = visitor;
        this.atlas = atlas;
        this.latest = repo.trails().latest();
        this.drift = new DriftLog(repo).latest();
        repo.locks().forEach(lock -> locks.put(lock.stackKey(), lock));
    }

    /** By id, and by {@code q} and {@code state}. Only as many repositories are read as the page needs. */
    public static Slice<StackSheet> search(Portal portal, List<RepoStore> repos, Query query) throws IOException {
        Predicate<StackSheet> inState =
                switch (query.choice("state", new String[] {"drifted", "locked", "failing"})
                        .orElse("")) {
                    case "drifted" -> StackSheet::drifted;
                    case "locked" -> stack -> stack.lock() != null;
                    case "failing" -> StackSheet::failing;
                    default -> stack -> true;
                };
        String after = query.cursor(id -> id.contains("//"));
        int limit = query.limit();
        List<StackSheet> found = new ArrayList<>();
        String last = after;
        int seen = 0;
        for (RepoStore repo : repos) {
            String prefix = repo.name() + "//";
            if ((prefix.compareTo(after) < 0 && !after.startsWith(prefix))
                    || !mayHave(portal, repo, query.text("state"))) {
                continue;
            }
            if (seen > SEARCH_BUDGET) {
                return new Slice<>(found, last);
            }
            Stacks stacks = new Stacks(repo, portal.visitor());
            for (String key : stacks.keys()) {
                String id = prefix + key;
                if (id.compareTo(after) > 0) {
                    if (query.finds(id) && inState.test(stacks.sheet(key))) {
                        if (found.size() == limit) {
                            return new Slice<>(found, last);
                        }
                        found.add(stacks.sheet(key));
                    }
                    last = id;
                    seen++;
                }
            }
        }
        return new Slice<>(found, "");
    }

    private static boolean mayHave(Portal portal, RepoStore repo, String state) throws IOException {
        if (state.isEmpty()) {
            return true;
        }
        Overview counts = Overview.of(portal, repo);
        return (state.equals("drifted") ? counts.drifted() : state.equals("locked") ? counts.locks() : counts.failing())
                > 0;
    }

    /** Those of the graph, and any other that needs somebody's attention. */
    private SortedSet<String> keys() {
        SortedSet<String> keys = new TreeSet<>(locks.keySet());
        atlas.keys().stream().filter(atlas::owns).forEach(keys::add);
        Stream.concat(latest.keySet().stream(), drift.keySet().stream())
                .filter(key -> !keys.contains(key))
                .map(this::sheet)
                .filter(stack -> stack.failing() || stack.drifted())
                .forEach(stack -> keys.add(stack.key()));
        return keys;
    }

    public Atlas atlas() {
        return atlas;
    }

    public StackSheet get(String key) {
        if (!atlas.owns(key) && !latest.containsKey(key) && !locks.containsKey(key) && !drift.containsKey(key)) {
            throw new Problem(
                    Problem.Code.NOT_FOUND,
                    repo.name() + " has no stack \"" + key + "\"." + Suggestions.didYouMean(key, keys()));
        }
        return sheet(key);
    }

    StackSheet sheet(String key) {
        Trails.Latest marks = latest.getOrDefault(key, Trails.Latest.NONE);
        return new StackSheet(
                repo.name() + "//" + key,
                repo.name(),
                key,
                atlas.owns(key),
                atlas.kind(key),
                atlas.field(key, "environment"),
                atlas.tool(key),
                atlas.field(key, "state"),
                visible(marks.plan()),
                visible(marks.apply()),
                drift.get(key),
                locks.get(key),
                atlas.needs(key),
                atlas.dependents(key),
                atlas.modules(key),
                atlas.readers(key));
    }

    @CheckForNull
    private Mark visible(@CheckForNull Mark mark) {
        return mark != null && visitor.sees(repo, mark.build(), mark.run()) ? mark : null;
    }

    /** Its finished runs, newest first. */
    public Slice<Mark> history(String key, Query query) throws IOException {
        String cursor = query.cursor(text -> text.matches("\\d{1,18}"));
        return repo.trails()
                .history(
                        get(key).key(),
                        mark -> visitor.sees(repo, mark.build(), mark.run()),
                        cursor.isEmpty() ? Long.MAX_VALUE : Long.parseLong(cursor),
                        query.limit());
    }

    /** What its state held after its last apply or drift check, by {@code q}. */
    public Slice<Resource> resources(String key, Query query) throws IOException {
        String run = latest.getOrDefault(get(key).key(), Trails.Latest.NONE).inventory();
        List<Inventory.Item> items = run.isEmpty()
                ? List.of()
                : repo.artifacts().resources(run, key).map(Inventory::items).orElse(List.of());
        Map<String, Trails.Touch> touches = repo.trails().touches(key);
        return query.page(
                items.stream()
                        .filter(item -> query.finds(item.address()))
                        .map(item -> new Resource(
                                item.address(),
                                item.type(),
                                item.module(),
                                item.provider(),
                                item.tainted(),
                                item.deposed(),
                                Optional.ofNullable(touches.get(item.address()))
                                        .filter(touch -> visitor.sees(repo, touch.build(), touch.run()))
                                        .orElse(null)))
                        .toList(),
                Resource::id);
    }
}
