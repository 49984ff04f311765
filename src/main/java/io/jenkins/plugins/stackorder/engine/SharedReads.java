package io.jenkins.plugins.stackorder.engine;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Offer;
import io.jenkins.plugins.stackorder.graph.StateRead;
import io.jenkins.plugins.stackorder.provider.Kit;
import io.jenkins.plugins.stackorder.run.Read;
import io.jenkins.plugins.stackorder.run.Subject;
import io.jenkins.plugins.stackorder.tool.Errand;
import io.jenkins.plugins.stackorder.tool.Job;
import io.jenkins.plugins.stackorder.tool.StateObject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Holds a run's stacks to what their producers share with them. */
final class SharedReads {
    private SharedReads() {}

    record Equip(String directory, byte[] jar, String token) implements JobErrands.Chore {
        @Override
        public void perform(Path root) throws IOException {
            Kit.install(Kit.in(directory), jar, token);
        }

        @Override
        public String toString() {
            return "the provider for " + directory;
        }
    }

    record Located(@CheckForNull StateObject state) {}

    record Locate(Job job, String workspace) implements Errand<Located> {
        @Override
        public Located run(Path root) throws IOException {
            return new Located(
                    StateObject.of(JobErrands.code(root, job), job, workspace).orElse(null));
        }

        @Override
        public Class<Located> resultType() {
            return Located.class;
        }
    }

    /** The stacks that it reads through the provider, and in no other way. */
    static Set<String> producers(Target target) {
        Set<String> producers = new HashSet<>();
        target.reads().stream().filter(StateRead::shared).forEach(read -> producers.add(read.target()));
        target.reads().stream().filter(read -> !read.shared()).forEach(read -> producers.remove(read.target()));
        return producers;
    }

    /** A change to an output that is withheld is no change to its reader. A reader that would be refused is never pruned. */
    static List<Subject> narrow(Sharing sharing, String repo, List<Subject> subjects, List<Target> targets) {
        Map<String, Set<String>> producers =
                targets.stream().collect(Collectors.toMap(Target::key, SharedReads::producers));
        Map<String, Offer> offers = offers(
                sharing, repo, producers.values().stream().flatMap(Set::stream).collect(Collectors.toSet()));
        List<Subject> narrowed = new ArrayList<>();
        for (Subject subject : subjects) {
            boolean prunable = subject.prunable();
            List<Read> reads = new ArrayList<>();
            for (Read read : subject.reads()) {
                boolean shared = producers.get(subject.key()).contains(read.key());
                Offer offer = offers.getOrDefault(read.key(), new Offer(List.of(), false));
                boolean listed = shared && offer.lists(repo, repo, subject.key());
                prunable &= !shared || listed;
                Read.Sensitive sensitive = offer.sensitive() ? Read.Sensitive.SHARED : Read.Sensitive.WITHHELD;
                reads.add(listed ? new Read(read.key(), read.outputs(), sensitive) : read);
            }
            narrowed.add(subject.reading(reads, prunable));
        }
        return narrowed;
    }

    /** When the default branch cannot be read, every reader is planned, and its own read says why. */
    private static Map<String, Offer> offers(Sharing sharing, String repo, Set<String> producers) {
        try {
            return producers.isEmpty() ? Map.of() : sharing.offers(repo, producers);
        } catch (IOException e) {
            return Map.of();
        }
    }
}
