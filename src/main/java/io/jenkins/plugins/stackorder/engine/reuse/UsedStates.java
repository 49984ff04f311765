package io.jenkins.plugins.stackorder.engine.reuse;

import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.job.SavedBackend;
import io.jenkins.plugins.stackorder.lookahead.PlannedUpstream;
import io.jenkins.plugins.stackorder.plan.SavedPlanFile;
import io.jenkins.plugins.stackorder.seal.UsedFiles;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * The states that a plan was made from: its own, and those that it really read, whether or not the graph knows them.
 *
 * @param local by path from the stack's directory, the digests of those that are files
 */
record UsedStates(Map<String, String> local, RemoteStates remote) {
    private static final String LOCAL = "local";

    /** Empty if it cannot be told what one of them held when the ended job read it. */
    static Optional<UsedStates> of(Path root, Job job, List<JsonNode> dataSources) throws IOException {
        List<String> paths = new ArrayList<>();
        List<RemoteStates.Read> reads = new ArrayList<>();
        for (JsonNode source : dataSources) {
            JsonNode values = source.path("values");
            // Planned outputs are compared with those of the upstream's plan.
            if (!source.path("type").asText().equals(DataSources.REMOTE_STATE)
                    || values.path("outputs").has(PlannedUpstream.MARKER)) {
                continue;
            }
            if (values.path("backend").asText().equals(LOCAL)) {
                paths.add(localPath(
                        values.path("config"), values.path("workspace").asText("")));
            } else {
                reads.add(RemoteStates.Read.of(values));
            }
        }
        Optional<SavedBackend> backend = SavedBackend.recorded(root, job);
        if (backend.isEmpty()) {
            return Optional.empty();
        }
        RemoteStates.Own own = null;
        if (backend.get().type().equals(LOCAL)) {
            paths.add(localPath(backend.get().config(), backend.get().workspace()));
        } else {
            Optional<String> version = plannedVersion(JobFile.PLAN.in(Path.of(job.directory())));
            if (version.isEmpty()) {
                return Optional.empty();
            }
            own = new RemoteStates.Own(backend.get(), version.get());
        }
        RemoteStates remote = new RemoteStates(own, reads);
        return digests(root, job, paths).map(local -> new UsedStates(local, remote));
    }

    private static String localPath(JsonNode config, String workspace) {
        return workspace.isEmpty() || workspace.equals("default")
                ? config.path("path").asText("terraform.tfstate")
                : config.path("workspace_dir").asText("terraform.tfstate.d") + "/" + workspace + "/terraform.tfstate";
    }

    /** Empty for an encrypted plan. */
    private static Optional<String> plannedVersion(Path plan) throws IOException {
        if (!SavedPlanFile.isZip(plan)) {
            return Optional.empty();
        }
        try (ZipFile zip = new ZipFile(plan.toFile())) {
            ZipEntry entry = zip.getEntry("tfstate");
            if (entry == null) {
                return Optional.empty();
            }
            try (InputStream state = zip.getInputStream(entry)) {
                return Optional.of(RemoteStates.versionOf(state));
            }
        }
    }

    /** Empty if one was written while the plan was made. */
    private static Optional<Map<String, String>> digests(Path root, Job job, List<String> paths) throws IOException {
        long started = JobFile.STARTED.in(Path.of(job.directory())).toFile().lastModified();
        Map<String, String> digests = new TreeMap<>();
        for (String path : paths) {
            Path file = job.toolDirectory(root).resolve(Utf8Path.of(path));
            String digest = digestOf(file);
            if (!digest.isEmpty() && Files.getLastModifiedTime(file).toMillis() > started) {
                return Optional.empty();
            }
            digests.put(path, digest);
        }
        return Optional.of(digests);
    }

    /** While the tool locks a state that does not exist, there is an empty file. */
    private static String digestOf(Path file) throws IOException {
        return file.toFile().length() == 0 ? "" : UsedFiles.contentOf(file);
    }

    /** @param directory the stack's */
    boolean hasOtherFiles(Path directory) throws IOException {
        for (Map.Entry<String, String> file : local.entrySet()) {
            if (!file.getValue().equals(digestOf(directory.resolve(Utf8Path.of(file.getKey()))))) {
                return true;
            }
        }
        return false;
    }
}
