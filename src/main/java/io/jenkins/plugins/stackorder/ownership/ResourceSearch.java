package io.jenkins.plugins.stackorder.ownership;

import io.jenkins.plugins.stackorder.ownership.inventory.Digests;
import io.jenkins.plugins.stackorder.ownership.inventory.Inventory;
import io.jenkins.plugins.stackorder.ownership.inventory.ManagedObject;
import io.jenkins.plugins.stackorder.store.OwnershipFiles;
import io.jenkins.plugins.stackorder.store.OwnershipFiles.Document;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.ResultPage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Finds the stacks that manage an address or an id. */
@Restricted(NoExternalUse.class)
public final class ResourceSearch {
    private final Map<String, RepoStore> repos = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Rights rights;

    /** What the person who asks may learn from the run that an entry comes from. */
    public interface Rights {
        /** For whoever has the store's own files. */
        Rights ALL = new Rights() {
            @Override
            public boolean maySee(RepoStore repo, String build, String run) {
                return true;
            }

            @Override
            public boolean maySeeValues(RepoStore repo, String build, String run) {
                return true;
            }
        };

        boolean maySee(RepoStore repo, String build, String run);

        /** A match by id confirms a value. */
        boolean maySeeValues(RepoStore repo, String build, String run);
    }

    /** @param matchedBy {@code id} or {@code address} */
    public record Match(
            String repo, String stackKey, String address, String type, String matchedBy, List<Related> related) {
        public String cursor() {
            return repo + "//" + stackKey + " " + address;
        }
    }

    /** @param relation {@code looks_up}, {@code holds} or {@code manages} */
    public record Related(String repo, String stackKey, String address, String relation) {
        public String words() {
            return relation.equals("manages") ? "also manages" : relation.replace('_', ' ');
        }
    }

    /** @param visible all the repositories that an answer may name, of one store */
    public ResourceSearch(List<RepoStore> visible, Rights rights) {
        visible.forEach(repo -> repos.put(repo.name(), repo));
        this.rights = rights;
    }

    /**
     * @param text a whole id, or a part of an address in any case
     * @param choose picks the matches to return, which alone get their {@code related}
     */
    public ResultPage<Match> find(List<RepoStore> among, String text, Function<List<Match>, ResultPage<Match>> choose)
            throws IOException {
        if (among.isEmpty() || text.isBlank()) {
            return choose.apply(List.of());
        }
        OwnershipFiles files = among.get(0).ownership();
        IndexView view = IndexView.latest(files);
        String part = text.toLowerCase(Locale.ROOT);
        Map<Match, IndexView.Owner> found = new HashMap<>();
        for (RepoStore repo : among) {
            for (String name : files.stacks(Document.ENTRIES, repo.name())) {
                // Not through the view, which would keep them all.
                files.read(Document.ENTRIES, name, StackEntry.class)
                        .filter(this::isVisible)
                        .ifPresent(entry -> entry.latest().objects().stream()
                                .filter(object -> object.address()
                                        .toLowerCase(Locale.ROOT)
                                        .contains(part))
                                .forEach(object -> found.put(
                                        match(entry, object, "address"),
                                        new IndexView.Owner(entry.with(Inventory.EMPTY, null), object))));
            }
        }
        String id = new Digests(files.key()).ofId(text);
        for (IndexView.Owner owner : view.owners(Stream.of(id))) {
            StackEntry entry = owner.stack();
            if (isVisible(entry)
                    && among.stream().anyMatch(repo -> repo.name().equalsIgnoreCase(entry.repo()))
                    && rights.maySeeValues(repos.get(entry.repo()), entry.build(), entry.run())) {
                found.remove(match(entry, owner.object(), "address"));
                found.put(match(entry, owner.object(), "id"), owner);
            }
        }
        ResultPage<Match> page = choose.apply(found.keySet().stream()
                .sorted(Comparator.comparing(Match::cursor))
                .toList());
        List<Match> whole = new ArrayList<>();
        for (Match match : page.items()) {
            whole.add(new Match(
                    match.repo(),
                    match.stackKey(),
                    match.address(),
                    match.type(),
                    match.matchedBy(),
                    related(view, found.get(match))));
        }
        return new ResultPage<>(whole, page.next());
    }

    private static Match match(StackEntry entry, ManagedObject object, String by) {
        return new Match(entry.repo(), entry.key(), object.address(), object.type(), by, List.of());
    }

    private List<Related> related(IndexView view, IndexView.Owner owner) throws IOException {
        Predicate<StackEntry> shown = other -> isVisible(other) && !other.sharesStateWith(owner.stack());
        return Stream.concat(
                        view.owners(owner.object().matchKeys()).stream()
                                .filter(other -> shown.test(other.stack())
                                        && owner.object().sameAs(other.object()))
                                .map(other -> new Related(
                                        other.stack().repo(),
                                        other.stack().key(),
                                        other.object().address(),
                                        "manages")),
                        view.users(owner.object()).stream()
                                .filter(user -> shown.test(user.stack()))
                                .map(user -> new Related(
                                        user.stack().repo(),
                                        user.stack().key(),
                                        user.use().address(),
                                        user.use().kind().toString())))
                .distinct()
                .toList();
    }

    private boolean isVisible(StackEntry entry) {
        return repos.containsKey(entry.repo()) && rights.maySee(repos.get(entry.repo()), entry.build(), entry.run());
    }
}
