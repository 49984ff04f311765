package io.jenkins.plugins.stackorder.engine;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.OutputSharing;
import io.jenkins.plugins.stackorder.graph.StateRead;
import io.jenkins.plugins.stackorder.job.AgentTask;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.StateObject;
import io.jenkins.plugins.stackorder.outputs.provider.ProviderBundle;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.run.UpstreamRead;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Applies the producers' sharing settings to the stacks that read their outputs through the provider. */
final class SharedReads {
    private SharedReads() {}

    record InstallProvider(String directory, byte[] jar, String token) implements JobTasks.VoidTask {
        @Override
        public void perform(Path root) throws IOException {
            ProviderBundle.install(ProviderBundle.directoryIn(directory), jar, token);
        }

        @Override
        public String toString() {
            return "the provider for " + directory;
        }
    }

    record StateLocation(@CheckForNull StateObject state) {}

    record LocateState(Job job, String workspace) implements AgentTask<StateLocation> {
        @Override
        public StateLocation run(Path root) throws IOException {
            return new StateLocation(
                    StateObject.of(JobTasks.codeRoot(root, job), job, workspace).orElse(null));
        }

        @Override
        public Class<StateLocation> resultType() {
            return StateLocation.class;
        }
    }

    /** The stacks that it reads through the provider, and in no other way. */
    static Set<String> producers(ScannedStack scanned) {
        Set<String> producers = new HashSet<>();
        scanned.reads().stream().filter(StateRead::shared).forEach(read -> producers.add(read.target()));
        scanned.reads().stream().filter(read -> !read.shared()).forEach(read -> producers.remove(read.target()));
        return producers;
    }

    /** A change to an output that is withheld is no change to its reader. A reader that would be refused is never pruned. */
    static List<StackSpec> narrow(
            SharedOutputsAccess sharedOutputs, String repo, List<StackSpec> specs, List<ScannedStack> scannedStacks) {
        Map<String, Set<String>> producers =
                scannedStacks.stream().collect(Collectors.toMap(ScannedStack::key, SharedReads::producers));
        Map<String, OutputSharing> sharingByProducer = sharingByProducer(
                sharedOutputs,
                repo,
                producers.values().stream().flatMap(Set::stream).collect(Collectors.toSet()));
        List<StackSpec> narrowed = new ArrayList<>();
        for (StackSpec spec : specs) {
            boolean prunable = spec.prunable();
            List<UpstreamRead> reads = new ArrayList<>();
            for (UpstreamRead read : spec.reads()) {
                boolean shared = producers.get(spec.key()).contains(read.key());
                OutputSharing sharing = sharingByProducer.getOrDefault(read.key(), new OutputSharing(List.of(), false));
                boolean listed = shared && sharing.allowsReader(repo, repo, spec.key());
                prunable &= !shared || listed;
                UpstreamRead.Sensitive sensitive =
                        sharing.sensitive() ? UpstreamRead.Sensitive.SHARED : UpstreamRead.Sensitive.WITHHELD;
                reads.add(listed ? read.with(sensitive) : read);
            }
            narrowed.add(spec.withReads(reads, prunable));
        }
        return narrowed;
    }

    /** If the default branch cannot be read, no reader is pruned, and each reader's own plan reports the error. */
    private static Map<String, OutputSharing> sharingByProducer(
            SharedOutputsAccess sharedOutputs, String repo, Set<String> producers) {
        try {
            return producers.isEmpty() ? Map.of() : sharedOutputs.sharingByProducer(repo, producers);
        } catch (IOException e) {
            return Map.of();
        }
    }
}
