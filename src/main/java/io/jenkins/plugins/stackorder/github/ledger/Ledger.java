package io.jenkins.plugins.stackorder.github.ledger;

import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.github.api.Pull;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.Shelf;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The dossiers of one repository, and the list of those that may still need attention. */
public final class Ledger {
    private static final Logger LOGGER = Logger.getLogger(Ledger.class.getName());
    private static final String INDEX = "index";

    /**
     * @param since when the repository's first build called Stackorder; nothing older is acted on
     * @param validCommit the newest commit of the default branch that was found to have a valid configuration, or empty
     */
    private record Index(Instant since, String validCommit, List<Integer> tracked) {}

    private final RepoStore repo;
    private final Shelf shelf;

    public Ledger(RepoStore repo, Shelf shelf, Instant now) throws IOException {
        this.repo = repo;
        this.shelf = shelf;
        repo.exclusively(() -> {
            if (shelf.read(INDEX, Index.class).isEmpty()) {
                shelf.write(INDEX, new Index(now.truncatedTo(ChronoUnit.SECONDS), "", List.of()));
            }
            return shelf;
        });
    }

    /** The pull requests that may still need attention, on whichever server. */
    public static Set<Integer> tracked(RepoStore repo) throws IOException {
        Set<Integer> numbers = new HashSet<>();
        for (Shelf shelf : repo.shelves()) {
            shelf.read(INDEX, Index.class).ifPresent(index -> numbers.addAll(index.tracked()));
        }
        return numbers;
    }

    public Instant since() throws IOException {
        return index().since();
    }

    public String validCommit() throws IOException {
        return index().validCommit();
    }

    public void setValidCommit(String commit) throws IOException {
        change(index -> new Index(index.since(), commit, index.tracked()));
    }

    public List<Integer> tracked() throws IOException {
        return index().tracked();
    }

    /** The dossiers of the tracked pull requests. One that is damaged is left out, so that it holds up no other. */
    public List<Dossier> readable() throws IOException {
        List<Dossier> dossiers = new ArrayList<>();
        for (int number : tracked()) {
            try {
                find(number).ifPresent(dossiers::add);
            } catch (DiagnosticException e) {
                LOGGER.log(Level.FINE, e, () -> "Cannot read " + repo.name() + "#" + number);
            }
        }
        return dossiers;
    }

    public void track(int number, boolean tracked) throws IOException {
        change(index -> {
            SortedSet<Integer> numbers = new TreeSet<>(index.tracked());
            return (tracked ? numbers.add(number) : numbers.remove(number))
                    ? new Index(index.since(), index.validCommit(), List.copyOf(numbers))
                    : index;
        });
    }

    public Optional<Dossier> find(int number) throws IOException {
        return shelf.read("pull-" + number, Dossier.class);
    }

    public Dossier get(int number) throws IOException {
        return find(number)
                .orElseThrow(() -> new DiagnosticException(
                        "Nothing is known of pull request " + number + " of " + repo.name() + "."));
    }

    /** Takes in what GitHub says of a pull request, unless something newer is known. */
    public Dossier observe(Pull pull) throws IOException {
        return repo.exclusively(() -> {
            if (find(pull.number()).isEmpty()) {
                save(Dossier.of(pull));
            }
            track(pull.number(), true);
            return update(
                    pull.number(),
                    known -> pull.updatedAt().isBefore(known.pull().updatedAt()) ? known : known.with(pull));
        });
    }

    public Dossier update(int number, UnaryOperator<Dossier> change) throws IOException {
        return repo.exclusively(() -> {
            Dossier before = get(number);
            Dossier after = change.apply(before);
            if (!after.equals(before)) {
                save(after);
            }
            return after;
        });
    }

    /** Takes an order out. Of all who try, one gets it. */
    public Optional<Order> take(int number, String id) throws IOException {
        return repo.exclusively(() -> {
            Optional<Order> order = find(number).flatMap(dossier -> dossier.order(id));
            if (order.isPresent()) {
                update(number, dossier -> dossier.without(order.get()));
            }
            return order;
        });
    }

    private void save(Dossier dossier) throws IOException {
        track(dossier.number(), true);
        shelf.write("pull-" + dossier.number(), dossier);
    }

    private Index index() throws IOException {
        return shelf.read(INDEX, Index.class)
                .orElseThrow(() -> new IOException("The index of the pull requests of " + repo.name() + " is gone"));
    }

    private void change(UnaryOperator<Index> change) throws IOException {
        repo.exclusively(() -> {
            Index before = index();
            Index after = change.apply(before);
            if (!after.equals(before)) {
                shelf.write(INDEX, after);
            }
            return after;
        });
    }
}
