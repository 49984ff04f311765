package io.jenkins.plugins.stackorder.view;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.lifecycle.CrossRepoDependencies;
import io.jenkins.plugins.stackorder.lifecycle.ExternalDependents;
import io.jenkins.plugins.stackorder.modules.ModuleEntry;
import io.jenkins.plugins.stackorder.modules.ModuleList;
import io.jenkins.plugins.stackorder.ownership.ResourceSearch;
import io.jenkins.plugins.stackorder.run.ApprovalCheckpoint;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.RunSummary;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.Totals;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.ResultPage;
import io.jenkins.plugins.stackorder.store.RunIds;
import io.jenkins.plugins.stackorder.store.RunIndex;
import io.jenkins.plugins.stackorder.store.StackLock;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.store.StoreException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The part of the store that one viewer may see, for the length of one request. */
@Restricted(NoExternalUse.class)
public final class VisibleStore {
    private final Store store;
    private final Viewer viewer;

    @CheckForNull
    private List<RepoStore> visible;

    public record Run(RepoStore repo, RunRecord record) {
        public String build() {
            return record.spec().origin().build();
        }
    }

    /** A checkpoint that holds an apply up. */
    public record Approval(RunSummary run, ApprovalCheckpoint checkpoint, Totals totals) {
        public String id() {
            return run.id() + "/" + checkpoint.environment();
        }
    }

    public VisibleStore(Store store, Viewer viewer) {
        this.store = store;
        this.viewer = viewer;
    }

    public Viewer viewer() {
        return viewer;
    }

    /** In the order of their stacks' ids. */
    public List<RepoStore> repos() throws IOException {
        List<RepoStore> known = visible;
        if (known == null) {
            known = new ArrayList<>();
            for (RepoStore repo : store.repos()) {
                if (viewer.canSee(repo)) {
                    known.add(repo);
                }
            }
            known.sort(Comparator.comparing(repo -> repo.name() + "//"));
            visible = known;
        }
        return known;
    }

    public RepoStore repo(String name) throws IOException {
        Optional<RepoStore> repo = store.known(name);
        if (repo.isEmpty() || !viewer.canSee(repo.get())) {
            throw RequestError.notFound("repository " + name);
        }
        return repo.get();
    }

    public Run run(String id) throws IOException {
        for (RepoStore repo : repos()) {
            if (repo.runs().has(id)) {
                Run run = new Run(repo, repo.runs().get(id));
                if (viewer.canSee(repo, run.build(), run.record().id())) {
                    return run;
                }
            }
        }
        throw RequestError.notFound("run " + id);
    }

    /** A run's warnings, with the names of those dependents whose repositories the viewer may see. */
    public List<String> warnings(RunRecord run) throws IOException {
        List<String> warnings = new ArrayList<>();
        for (String warning : run.warnings()) {
            OptionalInt count = ExternalDependents.countIn(warning);
            warnings.add(count.isEmpty() ? warning : ExternalDependents.warning(count.getAsInt(), dependents(run)));
        }
        return warnings;
    }

    private List<String> dependents(RunRecord run) throws IOException {
        Set<String> seen = repos().stream().map(RepoStore::name).collect(Collectors.toSet());
        try {
            return CrossRepoDependencies.keys(CrossRepoDependencies.dependents(
                    store, run.spec().source().repo(), run.byKey().keySet(), seen::contains));
        } catch (StoreException damageElsewhere) {
            return List.of();
        }
    }

    /** Newest first, by {@code status}, {@code mode} and {@code pr}. */
    public ResultPage<RunSummary> runs(List<RepoStore> repos, Query query) throws IOException {
        boolean running = query.text("status").equals("running");
        Optional<RunStatus> status = running ? Optional.empty() : query.choice("status", RunStatus.values());
        Optional<Mode> mode = query.choice("mode", Mode.values());
        Optional<Integer> pull = query.number("pr");
        List<String> fields = new ArrayList<>();
        if (running) {
            fields.add("\"finished_at\":null");
        }
        status.ifPresent(value -> fields.add("\"status\":\"" + value + "\""));
        mode.ifPresent(value -> fields.add("\"mode\":\"" + value + "\""));
        pull.ifPresent(value -> fields.add("\"pull\":" + value + ","));
        Map<String, RepoStore> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        repos.forEach(repo -> byName.put(repo.name(), repo));
        Predicate<RunSummary> wanted = run -> status.orElse(run.status()) == run.status()
                && !(running && run.status().isOver())
                && mode.orElse(run.mode()) == run.mode()
                && pull.orElse(run.pull()) == run.pull()
                && byName.containsKey(run.repo())
                && viewer.canSee(byName.get(run.repo()), run.build(), run.id());
        return RunIndex.search(repos, new RunIndex.Search(fields, wanted), query.cursor(RunIds::isId), query.limit());
    }

    /** The runs that are not over. */
    public List<RunRecord> activeRuns(RepoStore repo) throws IOException {
        List<RunRecord> runs = new ArrayList<>();
        for (String id : repo.runs().active()) {
            repo.runs()
                    .find(id)
                    .filter(run -> !run.status().isOver()
                            && viewer.canSee(repo, run.spec().origin().build(), run.id()))
                    .ifPresent(runs::add);
        }
        return runs;
    }

    public List<Approval> approvals(List<RepoStore> repos) throws IOException {
        List<Approval> approvals = new ArrayList<>();
        for (RepoStore repo : repos) {
            activeRuns(repo).forEach(run -> approvals.addAll(approvals(run)));
        }
        return approvals;
    }

    static List<Approval> approvals(RunRecord run) {
        Map<String, StackRecord> stacks = run.byKey();
        return run.checkpoints().stream()
                .filter(point -> point.state() == ApprovalCheckpoint.State.WAITING
                        && point.approvers().size() < point.needed()
                        && !run.status().isOver()
                        && !run.interrupted())
                .map(point -> new Approval(
                        RunSummary.of(run),
                        point,
                        Totals.of(point.stacks().stream().map(stacks::get).filter(Objects::nonNull))))
                .toList();
    }

    public ResultPage<StackLock> locks(List<RepoStore> repos, Query query) throws IOException {
        List<StackLock> locks = new ArrayList<>();
        for (RepoStore repo : repos) {
            locks.addAll(repo.locks());
        }
        return query.page(locks, StackLock::stackId);
    }

    /** By {@code q}. */
    public ResultPage<ModuleEntry> modules(List<RepoStore> repos, Query query) throws IOException {
        return query.page(
                ModuleList.read(repos).stream()
                        .filter(module -> query.matchesSearch(module.key()))
                        .toList(),
                ModuleEntry::key);
    }

    public ModuleEntry module(String key) throws IOException {
        return ModuleList.read(repos()).stream()
                .filter(module -> module.matchesKey(key))
                .min(Comparator.comparing(module -> !module.key().equals(key)))
                .orElseThrow(() -> RequestError.notFound("module " + key));
    }

    /** The resources whose id is {@code q}, or whose address holds it. */
    public ResultPage<ResourceSearch.Match> resources(List<RepoStore> among, Query query) throws IOException {
        ResourceSearch.Rights rights = new ResourceSearch.Rights() {
            @Override
            public boolean maySee(RepoStore repo, String build, String run) {
                return viewer.canSee(repo, build, run);
            }

            @Override
            public boolean maySeeValues(RepoStore repo, String build, String run) {
                return viewer.canReadPlans(repo, build, run);
            }
        };
        return new ResourceSearch(repos(), rights)
                .find(among, query.text("q"), all -> query.page(all, ResourceSearch.Match::cursor));
    }

    public AuditView audit() throws IOException {
        return new AuditView(store.audit(), viewer, repos());
    }
}
