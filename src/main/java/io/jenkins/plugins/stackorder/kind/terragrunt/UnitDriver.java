package io.jenkins.plugins.stackorder.kind.terragrunt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.JobDriver;
import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.job.JobReader;
import io.jenkins.plugins.stackorder.job.JobResult;
import io.jenkins.plugins.stackorder.job.JobScript;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.job.WorkingDirectory;
import io.jenkins.plugins.stackorder.lookahead.LookAhead;
import io.jenkins.plugins.stackorder.lookahead.PlannedOutputsConsumer;
import io.jenkins.plugins.stackorder.lookahead.PlannedUpstream;
import io.jenkins.plugins.stackorder.plan.Placeholders;
import io.jenkins.plugins.stackorder.scan.terraform.StateAddress;
import io.jenkins.plugins.stackorder.support.FileOutput;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.Resources;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs a unit through Terragrunt, with {@code unit.sh} on both sides of it: the job calls the script as its tool, and
 * so does Terragrunt. That is how the job learns which outputs Terragrunt fetched, and gives it planned ones.
 */
final class UnitDriver implements JobDriver, PlannedOutputsConsumer {
    static final String STATE_IN_CACHE = "The unit would keep its state in Terragrunt's cache, where it is lost, so it"
            + " is not planned. Give it a remote_state; a local one needs an absolute path.";

    private static final String SCRIPT = "unit.sh";
    private static final String REFUSAL_FILE = "unit.refusal";
    private static final Pattern VALUE_INDEPENDENT_ERROR = Pattern.compile(
            "Error: (Reference to undeclared|Unsupported (argument|block type)|Missing required argument|Invalid resource type|No value for required variable|Call to unknown function|Error acquiring the state lock)");
    private static final String PLACEHOLDERS_FILE = "unit.stand-ins";
    private static final String READS_STATE = "A unit is given planned outputs only through its dependency blocks.";

    @Override
    public List<String> requiredPrograms(String tool) {
        return List.of(tool, "terragrunt", "bash");
    }

    /** Terragrunt's hooks print there too. */
    @Override
    public boolean addsOwnOutput() {
        return true;
    }

    @Override
    public void prepare(Path root, Job job) throws IOException {
        Path place = job.toolDirectory(root).toRealPath();
        String head = "#!/usr/bin/env bash\n"
                + Stream.of(
                                "job=" + JobScript.quote(job.directory()),
                                "unit=" + JobScript.quote(place),
                                "data=" + JobScript.quote(place.resolve(job.dataDirectory())),
                                "program=" + JobScript.quote(job.program()),
                                "tool=" + job.stack().tool(),
                                "phase=" + job.phase(),
                                "cache_name=" + JobScript.quote(cacheName(Utf8Path.text(place))),
                                "linked_state=" + JobScript.quote(linkedState(root, job)),
                                "state_in_cache=" + JobScript.quote(STATE_IN_CACHE))
                        .collect(Collectors.joining("\n", "", "\n"));
        Path script = file(job, SCRIPT);
        FileOutput.writeString(script, head + JobScript.SEAL_FUNCTIONS + Resources.text(UnitDriver.class, SCRIPT));
        Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
    }

    /**
     * Terragrunt's name in its cache for a unit's directory, and below that for a source's URL. A reviewed source is put
     * there so that it downloads none.
     */
    private static String cacheName(String origin) {
        try {
            byte[] digest = MessageDigest.getInstance("SHA-1").digest(origin.getBytes(UTF_8));
            return Base64.getUrlEncoder().withoutPadding().encodeToString(digest);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java runtime has SHA-1", e);
        }
    }

    /**
     * Where the local state of a removed unit lies, if the job's code has a link to it; else empty. A saved plan names
     * its state, and the link is gone with the plan's job.
     */
    private static String linkedState(Path root, Job job) throws IOException {
        Optional<Path> link = job.backend()
                .localPath()
                .filter(path -> !job.destroyFrom().isEmpty())
                .map(path -> root.resolve(Utf8Path.of(path)))
                .filter(Files::isSymbolicLink);
        return link.isPresent() ? Utf8Path.text(link.get().toRealPath()) : "";
    }

    @Override
    public boolean initialisesItself() {
        return true;
    }

    @Override
    public String dataDirectory(Job job) {
        return ".terraform";
    }

    @Override
    public WorkingDirectory workingDirectory(Path root, Job job) throws IOException {
        Path note = file(job, "unit.directories");
        List<String> directoryAndCopy = Files.exists(note) ? Files.readAllLines(note) : List.of();
        if (directoryAndCopy.size() != 2) {
            return new WorkingDirectory(job.toolDirectory(root), dataDirectory(job), null, false);
        }
        Path copy = Utf8Path.of(directoryAndCopy.get(1));

        // The copy of a unit with no source holds no download, and has another name in each checkout.
        String own = job.toolDirectory(root).toRealPath().toUri().toString().replaceFirst("/$", "");
        boolean cached = !Utf8Path.name(copy).equals(cacheName(own));
        return new WorkingDirectory(Utf8Path.of(directoryAndCopy.get(0)), dataDirectory(job), copy, cached);
    }

    @Override
    public List<String> command(Job job, List<String> arguments) {
        return Lists.concat(List.of("bash", file(job, SCRIPT).toString(), "--job"), arguments);
    }

    @Override
    public List<String> userCommand(Job job, List<String> arguments) {
        return Lists.concat(
                List.of(
                        "env",
                        "-u",
                        "TF_DATA_DIR",
                        "TG_TF_PATH=" + job.program(),
                        "TG_TF_FORWARD_STDOUT=true",
                        "terragrunt",
                        "run",
                        "--"),
                arguments);
    }

    @Override
    public void writePlannedOutputs(LookAhead lookAhead, Path root, Job job) throws IOException {
        List<MockOutputs> mocks = UnitData.of(job).mocks();
        List<JsonNode> placeholderValues = new ArrayList<>();
        for (PlannedUpstream upstream : lookAhead.upstreams()) {
            // A look-up brings no outputs, and the unit's dependencies may still need the present ones.
            if (upstream.changed().isEmpty()
                    && upstream.outputs().values().isEmpty()
                    && lookAhead.missingWithoutTree().containsKey(upstream.key())) {
                continue;
            }
            if (lookAhead.reads().stream()
                    .anyMatch(read -> read.target().equals(upstream.key())
                            && !read.backend().equals(StateAddress.STACK))) {
                FileOutput.writeString(file(job, REFUSAL_FILE), READS_STATE);
            }
            PlannedOutputs outputs = new PlannedOutputs(
                    upstream,
                    mocks.stream()
                            .filter(own -> own.unit().equals(upstream.key()))
                            .map(MockOutputs::values)
                            .findFirst()
                            .orElse(NullNode.getInstance()));
            Path directory = Files.createDirectories(outputsDirectory(root, upstream.key(), job));
            FileOutput.write(directory.resolve("planned.json"), Json.MAPPER.writeValueAsBytes(outputs.json()));
            placeholderValues.addAll(outputs.placeholders());
        }
        Json.write(file(job, PLACEHOLDERS_FILE), placeholderValues);
    }

    /** A provider or a function may reject a placeholder with any message, so most errors defer the plan. */
    @Override
    public Optional<String> deferralReason(LookAhead lookAhead, String error, Job job) throws IOException {
        String ending = "It is planned after "
                + lookAhead.upstreams().stream().map(PlannedUpstream::key).collect(Collectors.joining(", "))
                + " is applied, and then waits for review.";
        if (Files.exists(file(job, REFUSAL_FILE))) {
            return Optional.of(READS_STATE + " " + ending);
        }
        boolean ownFault = VALUE_INDEPENDENT_ERROR.matcher(error).find()
                || Files.exists(JobFile.STOP.in(Path.of(job.directory())))
                || (Files.exists(file(job, "unit.errors")) && !Files.exists(file(job, "unit.env")));
        return readPlaceholders(job).isEmpty() || ownFault
                ? Optional.empty()
                : Optional.of("It cannot be planned with stand-ins for values that are known only after the apply. "
                        + ending + "\n" + error);
    }

    @Override
    public JobResult readResult(JobReader reader, Path root, Job job) throws IOException {
        if (job.phase() == Phase.APPLY) {
            return reader.read(root);
        }
        List<JsonNode> placeholders = new ArrayList<>(readPlaceholders(job));
        mocksInUse(root, job).values().forEach(values -> placeholders.addAll(values.values()));
        return reader.withPlaceholders(new Placeholders(placeholders)).read(root);
    }

    @Override
    public Map<String, List<String>> mockedOutputs(Path root, Job job) throws IOException {
        Map<String, List<String>> names = new TreeMap<>();
        mocksInUse(root, job).forEach((unit, values) -> names.put(unit, List.copyOf(values.keySet())));
        return names;
    }

    private static Map<String, Map<String, JsonNode>> mocksInUse(Path root, Job job) throws IOException {
        return new UsedMocks(root, job, fetched(root, job)).find();
    }

    @Override
    public Map<String, JsonNode> fetchedOutputs(Path root, Job job) throws IOException {
        return fetched(root, job);
    }

    private static Map<String, JsonNode> fetched(Path root, Job job) throws IOException {
        Path base = outputsDirectory(root, ".", job);
        Path all = file(job, "units");
        Map<String, JsonNode> fetched = new TreeMap<>();
        try (Stream<Path> files = Files.exists(all) ? Files.walk(all) : Stream.empty()) {
            for (Path file : files.filter(path -> path.endsWith("fetched.json")).toList()) {
                fetched.put(RepoPath.parent(Utf8Path.text(base.relativize(file))), outputs(file));
            }
        }
        return fetched;
    }

    /** What cannot be read counts as no outputs, so that a plan in doubt is not applied. */
    private static JsonNode outputs(Path fetched) throws IOException {
        String text = new String(Files.readAllBytes(fetched), UTF_8);
        try (JsonParser parser = Json.MAPPER.createParser(text.substring(Math.max(0, text.indexOf('{'))))) {
            return Objects.requireNonNullElse(parser.<JsonNode>readValueAsTree(), NullNode.getInstance());
        } catch (JsonProcessingException e) {
            return NullNode.getInstance();
        }
    }

    private static List<JsonNode> readPlaceholders(Job job) throws IOException {
        Path file = file(job, PLACEHOLDERS_FILE);
        return Files.exists(file)
                ? Json.MAPPER.readTree(Files.readAllBytes(file)).valueStream().toList()
                : List.of();
    }

    /** Where the script looks for an upstream's planned outputs, and leaves those that it gave to Terragrunt. */
    private static Path outputsDirectory(Path root, String unit, Job job) throws IOException {
        Path directory = root.resolve(Utf8Path.of(unit));
        Path real = Files.exists(directory) ? directory.toRealPath() : directory.normalize();
        return Utf8Path.of(job.directory() + "/units" + Utf8Path.text(real));
    }

    private static Path file(Job job, String name) {
        return Path.of(job.directory(), name);
    }
}
