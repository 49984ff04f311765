package io.jenkins.plugins.stackorder.jenkins.pages;

import hudson.Extension;
import hudson.model.Item;
import hudson.model.Run;
import hudson.model.listeners.ItemListener;
import io.jenkins.plugins.stackorder.control.Chronicle;
import io.jenkins.plugins.stackorder.jenkins.Forge;
import io.jenkins.plugins.stackorder.jenkins.StackorderConfiguration;
import io.jenkins.plugins.stackorder.jenkins.trust.TrustConfiguration;
import io.jenkins.plugins.stackorder.store.RepoStore;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import jenkins.scm.api.SCMSourceOwner;

/**
 * The jobs that have run a repository, which decide who sees it. A multibranch project stands for its jobs, as it
 * outlives them.
 *
 * @param jobs by the name that runs know them under. One whose name another job has taken is under that name, {@code #}
 *     and the id of the other's first run.
 */
public record Owners(NavigableMap<String, Owner> jobs) {
    static final Owners NONE = new Owners(Collections.emptyNavigableMap());

    private static final String SHELF = "jobs";

    /**
     * @param item its full name now, or empty once it is deleted
     * @param bound whether it is the one project that plans the repository's pull requests
     */
    public record Owner(String item, boolean bound) {}

    static Owners of(RepoStore repo) throws IOException {
        return repo.shelf(SHELF).read(SHELF, Owners.class).orElse(NONE);
    }

    public static void note(RepoStore repo, Run<?, ?> build, String run) throws IOException {
        Item item = build.getParent().getParent() instanceof SCMSourceOwner project ? project : build.getParent();
        note(
                repo,
                run,
                new Owner(
                        item.getFullName(),
                        Forge.of(build)
                                .filter(binding -> binding.forge().serves(build))
                                .isPresent()));
    }

    static void note(RepoStore repo, String run, Owner owner) throws IOException {
        change(repo, jobs -> {
            Owner former = jobs.put(owner.item(), owner);
            if (former != null && !former.item().equals(owner.item())) {
                jobs.put(owner.item() + "#" + run, former);
            }
        });
    }

    private static void change(RepoStore repo, Consumer<Map<String, Owner>> change) throws IOException {
        repo.exclusively(() -> {
            Map<String, Owner> old = of(repo).jobs();
            NavigableMap<String, Owner> jobs = new TreeMap<>(old);
            change.accept(jobs);
            if (!jobs.equals(old)) {
                repo.shelf(SHELF).write(SHELF, new Owners(jobs));
            }
            return jobs;
        });
    }

    /** Any script can name a repository. So where Jenkins knows which jobs are really its own, those alone count. */
    List<String> deciding(String repo) {
        List<Owner> living =
                jobs.values().stream().filter(owner -> !owner.item().isEmpty()).toList();
        List<Owner> vouched = living.stream()
                .filter(owner -> owner.bound() || TrustConfiguration.get().names(repo, owner.item()))
                .toList();
        return (vouched.isEmpty() ? living : vouched).stream().map(Owner::item).toList();
    }

    /** The present name of a build's job or project, or empty. */
    String itemOf(String build, String run) {
        return nameOf(build).map(name -> owner(name, run).item()).orElse("");
    }

    /** The build's job and number, as they are named now. */
    Optional<String> renamed(String build, String run) {
        String item = itemOf(build, run);
        return nameOf(build).filter(name -> !item.isEmpty()).map(name -> item + build.substring(name.length()));
    }

    /** Who had the name at the time. The ids of runs sort by time. */
    private Owner owner(String name, String run) {
        String next = jobs.higherKey(name + "#" + run);
        return jobs.get(next != null && next.startsWith(name + "#") ? next : name);
    }

    private Optional<String> nameOf(String build) {
        String job = build.substring(0, Math.max(0, build.lastIndexOf('#')));
        return Stream.of(job, job.substring(0, Math.max(0, job.lastIndexOf('/'))))
                .filter(jobs::containsKey)
                .findFirst();
    }

    /** A new job that takes an old one's name must not inherit its readers' rights. */
    @Extension
    public static final class OnItems extends ItemListener {
        @Override
        public void onLocationChanged(Item item, String oldName, String newName) {
            move(oldName, rest -> newName + rest);
        }

        @Override
        public void onDeleted(Item item) {
            if (!(item.getParent() instanceof SCMSourceOwner)) {
                move(item.getFullName(), rest -> "");
            }
        }

        private static void move(String from, UnaryOperator<String> to) {
            Chronicle.keep(() -> {
                for (RepoStore repo : StackorderConfiguration.get().store().repos()) {
                    Chronicle.keep(() -> change(
                            repo,
                            jobs -> jobs.replaceAll((name, owner) -> (owner.item() + "/").startsWith(from + "/")
                                    ? new Owner(to.apply(owner.item().substring(from.length())), owner.bound())
                                    : owner)));
                }
            });
        }
    }
}
