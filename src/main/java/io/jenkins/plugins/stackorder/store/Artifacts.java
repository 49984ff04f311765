package io.jenkins.plugins.stackorder.store;

import io.jenkins.plugins.stackorder.plan.Outputs;
import io.jenkins.plugins.stackorder.plan.StateResources;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Slug;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The files that jobs leave, by run and stack. Those that can hold secrets are encrypted. */
@Restricted(NoExternalUse.class)
public final class Artifacts {
    private static final Duration RETENTION = Duration.ofDays(30);

    private final Path directory;
    private final EncryptedFiles encrypted;

    public enum ArtifactKind {
        PLAN("plans"),
        /** What the apply of a plan depends on, beside the commit. */
        SEAL("plans"),
        /** The content of the files that a seal lists. */
        FILES("plans"),
        /** The values of a plan, for comparison with a later plan. */
        CHANGES("plans"),
        /** The secrets that were found in a plan, which the log of its apply must not show. */
        MASKS("plans"),
        /** The values that a plan's apply gives to the secrets that it rotates, and their former ones. */
        NEW_SECRETS("plans"),
        /** Digests of what a plan was made from, by which a later commit can keep it. */
        INPUTS("plans"),
        /** For the policy checks of a commit that keeps the plan. */
        PLAN_JSON("plans"),
        PLANNED_OUTPUTS("plans"),
        APPLIED_OUTPUTS("plans"),
        /** What a plan, or the state after an apply, says that the stack manages and uses. */
        INVENTORY("plans"),
        /** The backend that a plan was made with. */
        BACKEND("plans"),
        /** The state of a stack that takes part in a move, as it was last read. */
        STATE("plans"),
        /** That state before an apply wrote to it. It never expires. */
        STATE_BEFORE_MOVE("moved"),
        /** A state that the backend refused. It may be the only copy, so it never expires. */
        RESCUED_STATE("rescued");

        private final String folder;

        ArtifactKind(String folder) {
            this.folder = folder;
        }
    }

    private record Text(String text) {}

    private record Overdue(Set<String> keys) {}

    Artifacts(Path directory, EncryptedFiles encrypted) {
        this.directory = directory;
        this.encrypted = encrypted;
    }

    public void put(String run, String key, ArtifactKind kind, InputStream content) throws IOException {
        encrypted.put(file(run, key, kind), label(run, key, kind), content);
    }

    public boolean has(String run, String key, ArtifactKind kind) {
        return RunIds.isId(run) && Files.exists(file(run, key, kind));
    }

    public void copy(String run, String key, ArtifactKind kind, OutputStream out) throws IOException {
        if (!has(run, key, kind)) {
            throw new DiagnosticException("The store no longer has the file " + label(run, key, kind) + ".");
        }
        encrypted.get(file(run, key, kind), label(run, key, kind), out);
    }

    public Optional<Outputs> outputs(String run, String key, ArtifactKind kind) throws IOException {
        return read(run, key, kind, Outputs.class);
    }

    /** Empty if the stack has no plan, or none was found in it. */
    public List<String> masks(StackRecord stack) throws IOException {
        SavedPlan plan = stack.plan();
        return plan == null
                ? List.of()
                : read(plan.run(), stack.key(), ArtifactKind.MASKS, String[].class)
                        .map(List::of)
                        .orElse(List.of());
    }

    /** A file that holds JSON, if the store has it. */
    public <T> Optional<T> read(String run, String key, ArtifactKind kind, Class<T> type) throws IOException {
        if (!has(run, key, kind)) {
            return Optional.empty();
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        copy(run, key, kind, bytes);
        return Optional.of(Json.MAPPER.readValue(bytes.toByteArray(), type));
    }

    /** What a stage's last apply output. Later stages need it for as long as they exist, so it never expires. */
    public Optional<Outputs> latestOutputs(String key) throws IOException {
        if (!Files.exists(latest(key))) {
            return Optional.empty();
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        encrypted.get(latest(key), "outputs/" + key, bytes);
        return Optional.of(Json.MAPPER.readValue(bytes.toByteArray(), Outputs.class));
    }

    public void putLatestOutputs(String key, Outputs outputs) throws IOException {
        encrypted.put(latest(key), "outputs/" + key, new ByteArrayInputStream(Json.MAPPER.writeValueAsBytes(outputs)));
    }

    public void deleteLatestOutputs(String key) throws IOException {
        Files.deleteIfExists(latest(key));
    }

    /** The backend of a stack's last apply. It is needed whenever that state is to be mended, so it never expires. */
    public <T> Optional<T> lastBackend(String key, Class<T> type) throws IOException {
        if (!Files.exists(backend(key))) {
            return Optional.empty();
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        encrypted.get(backend(key), "backend/" + key, bytes);
        return Optional.of(Json.MAPPER.readValue(bytes.toByteArray(), type));
    }

    public void putLastBackend(String key, Object value) throws IOException {
        encrypted.put(backend(key), "backend/" + key, new ByteArrayInputStream(Json.MAPPER.writeValueAsBytes(value)));
    }

    private Path backend(String key) {
        return directory.resolve("backends").resolve(Slug.of(key) + ".enc");
    }

    /** The keys of a deployment's secrets that are to be rotated, whatever age their secret store reports. */
    public Set<String> overdueSecrets(String deployment) throws IOException {
        return VersionedJson.read(overdue(deployment), Overdue.class)
                .map(Overdue::keys)
                .orElse(Set.of());
    }

    /** @param change says whether it changed the keys */
    public void changeOverdueSecrets(String deployment, Predicate<Set<String>> change) throws IOException {
        Set<String> keys = new TreeSet<>(overdueSecrets(deployment));
        if (change.test(keys)) {
            VersionedJson.write(overdue(deployment), new Overdue(keys));
        }
    }

    private Path overdue(String deployment) {
        return directory.resolve("overdue-secrets").resolve(Slug.of(deployment) + ".json");
    }

    private Path latest(String key) {
        return directory.resolve("stage-outputs").resolve(Slug.of(key) + ".enc");
    }

    public void delete(String run, String key, ArtifactKind kind) throws IOException {
        Files.deleteIfExists(file(run, key, kind));
    }

    public void putText(String run, String key, String text) throws IOException {
        VersionedJson.write(file("plans", run, key, "text.json"), new Text(text));
    }

    /** The redacted text of a stack's plan, unless it has expired or {@code plan_output} is {@code summary}. */
    public Optional<String> text(StackRecord stack) throws IOException {
        SavedPlan plan = stack.plan();
        return plan == null
                ? Optional.empty()
                : VersionedJson.read(file("plans", plan.run(), stack.key(), "text.json"), Text.class)
                        .map(Text::text);
    }

    public void putResources(String run, String key, StateResources resources) throws IOException {
        VersionedJson.write(file("resources", run, key, "json"), resources);
    }

    boolean hasResources(String run, String key) {
        return Files.exists(file("resources", run, key, "json"));
    }

    public Optional<StateResources> resources(String run, String key) throws IOException {
        return VersionedJson.read(file("resources", run, key, "json"), StateResources.class);
    }

    /** The runs that rescued a state, oldest first. */
    public List<String> runsWithRescuedState() throws IOException {
        return Folders.names(directory.resolve(ArtifactKind.RESCUED_STATE.folder));
    }

    /** The runs that copied states before a move, oldest first. */
    public List<String> runsWithMove() throws IOException {
        return Folders.names(directory.resolve(ArtifactKind.STATE_BEFORE_MOVE.folder));
    }

    /** Whether a plan is too old to be applied, though its files may still be here. */
    public static boolean isExpired(Instant plannedAt, Instant now) {
        return !plannedAt.plus(RETENTION).isAfter(now);
    }

    /** Deletes the plans and plan text of runs that began more than 30 days ago. */
    public void expire(Instant now) throws IOException {
        for (String run : Folders.names(directory.resolve("plans"))) {
            if (RunIds.isId(run) && RunIds.time(run).plus(RETENTION).isBefore(now)) {
                Folders.delete(directory.resolve("plans").resolve(run));
            }
        }
    }

    private static String label(String run, String key, ArtifactKind kind) {
        return run + "/" + key + "/" + kind.name().toLowerCase(Locale.ROOT);
    }

    private Path file(String run, String key, ArtifactKind kind) {
        return file(kind.folder, run, key, kind.name().toLowerCase(Locale.ROOT) + ".enc");
    }

    private Path file(String folder, String run, String key, String extension) {
        if (!RunIds.isId(run)) {
            throw new IllegalArgumentException("Not a run id: " + run);
        }
        return directory.resolve(folder).resolve(run).resolve(Slug.of(key) + "." + extension);
    }
}
