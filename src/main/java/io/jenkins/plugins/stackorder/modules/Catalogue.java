package io.jenkins.plugins.stackorder.modules;

import io.jenkins.plugins.stackorder.store.RepoStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** Joins what repositories use into one list of modules. */
public final class Catalogue {
    private record Consumption(String repo, Use use) {}

    private Catalogue() {}

    /** The modules that the default branches of these repositories use, by key. It holds nothing of any other repository's. */
    public static List<ModuleEntry> read(Collection<RepoStore> repos) throws IOException {
        List<Usage> usages = new ArrayList<>();
        for (RepoStore repo : repos) {
            Usage.read(repo).ifPresent(usages::add);
        }
        return of(usages);
    }

    public static List<ModuleEntry> of(List<Usage> usages) {
        Map<String, Usage.Tags> tags = new HashMap<>();
        Map<String, List<Consumption>> byModule = new TreeMap<>();
        for (Usage usage : usages) {
            usage.tags()
                    .forEach((source, found) ->
                            tags.merge(source, found, (a, b) -> a.readAt().isAfter(b.readAt()) ? a : b));
            usage.uses()
                    .forEach(use -> byModule.computeIfAbsent(use.module(), key -> new ArrayList<>())
                            .add(new Consumption(usage.repo(), use)));
        }
        return byModule.values().stream()
                .map(consumptions -> entry(consumptions, tags))
                .toList();
    }

    private static ModuleEntry entry(List<Consumption> consumptions, Map<String, Usage.Tags> tags) {
        // One repository's local module can be another's git module, under the same key.
        Use module = consumptions.stream()
                .map(Consumption::use)
                .max(Comparator.comparing(Use::kind))
                .orElseThrow();
        Map<String, String> commits =
                module.repository().map(tags::get).map(Usage.Tags::versions).orElse(Map.of());
        List<Version> versions = commits.keySet().stream()
                .flatMap(tag -> Version.parse(tag).stream())
                .sorted(Version.ORDER.thenComparing(Version::tag).reversed())
                .toList();
        NavigableSet<Version> stable = new TreeSet<>(Version.ORDER);
        versions.stream().filter(Version::stable).forEach(stable::add);
        return new ModuleEntry(
                module.module(),
                module.kind(),
                versions.isEmpty() ? null : (stable.isEmpty() ? versions.get(0) : stable.last()).tag(),
                versions.stream()
                        .map(version -> new ModuleEntry.Release(version.tag(), commits.get(version.tag())))
                        .toList(),
                consumptions.stream()
                        .map(each -> new ModuleEntry.Consumer(
                                each.repo(),
                                each.use().stack(),
                                each.use().ref(),
                                Version.parse(each.use()
                                                .ref()
                                                .replaceFirst("^(refs/)?tags/", "")
                                                .replaceAll("%2[bB]", "+"))
                                        .filter(pinned -> !versions.isEmpty())
                                        .map(pinned ->
                                                stable.tailSet(pinned, false).size())
                                        .orElse(null)))
                        .sorted(Comparator.comparing(ModuleEntry.Consumer::repo)
                                .thenComparing(ModuleEntry.Consumer::stackKey))
                        .toList());
    }
}
