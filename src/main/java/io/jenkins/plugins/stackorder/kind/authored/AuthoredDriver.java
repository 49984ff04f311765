package io.jenkins.plugins.stackorder.kind.authored;

import com.fasterxml.jackson.databind.JsonNode;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.JobCredentials;
import io.jenkins.plugins.stackorder.job.JobDriver;
import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.job.JobReader;
import io.jenkins.plugins.stackorder.job.JobResult;
import io.jenkins.plugins.stackorder.job.JobScript;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.job.PlanJsonRedactor;
import io.jenkins.plugins.stackorder.kind.authored.files.PythonProcess;
import io.jenkins.plugins.stackorder.kind.authored.generate.BackendCredentials;
import io.jenkins.plugins.stackorder.kind.authored.generate.BackendOverrides;
import io.jenkins.plugins.stackorder.kind.authored.generate.CodeGenerator;
import io.jenkins.plugins.stackorder.kind.authored.generate.Hooks;
import io.jenkins.plugins.stackorder.kind.authored.generate.Operations;
import io.jenkins.plugins.stackorder.plan.CheckFinding;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.support.FileOutput;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.Resources;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs generated code. The code may hold secrets, so it lies in the job's directory, and the checkout has a link. */
final class AuthoredDriver implements JobDriver {
    /** The variable of a job that lists the only components to plan, with commas. */
    static final String COMPONENTS = "STACKORDER_COMPONENTS";

    private static final String LOCK_FILE = ".terraform.lock.hcl";
    private static final String HOOKS = "hooks.py";
    private static final String REQUESTS = "validations.requests";
    private static final String ANSWERS = "validations.answers";
    private static final String VARIABLES = "git.sh";
    private static final String READ_VARIABLES = "backend.sh";
    private static final String READ_TOKEN = "backend.token";

    @CheckForNull
    private AuthoredStackData.JobData jobData;

    /** What keeps the state of operations apart from their stack's, where the job's caller moves that. */
    private List<String> backendConfig = List.of();

    /** With which operations read their stack's state. Only {@code plan} gets them, so no operation does. */
    private Map<String, String> readVariables = Map.of();

    /** The web identity token of that read; empty if it has none. */
    private String readToken = "";

    private AuthoredStackData.JobData jobData(Job job) {
        AuthoredStackData.JobData known = jobData == null ? AuthoredStackData.jobData(job) : jobData;
        jobData = known;
        return known;
    }

    @Override
    public void prepare(Path root, Job job) throws IOException {
        Path workingDirectory = cleanWorkingDirectory(root, job);
        Path own = Path.of(job.directory());
        Path ignore = workingDirectory.resolveSibling(".gitignore");
        if (Files.notExists(ignore, LinkOption.NOFOLLOW_LINKS)) {
            FileOutput.writeString(ignore, "*\n");
        }
        FileOutput.writeString(own.resolve(CodeGenerator.FILE_NAME), code(root, job));
        Path link = Files.createSymbolicLink(
                workingDirectory.resolve("." + UUID.randomUUID()), own.resolve(CodeGenerator.FILE_NAME));
        Files.move(link, workingDirectory.resolve(CodeGenerator.FILE_NAME), StandardCopyOption.ATOMIC_MOVE);
        // A lock file that an earlier job made must not hold back a version that the managed config has since changed.
        Path committed = workingDirectory.resolve("../../..").normalize().resolve(LOCK_FILE);
        Files.deleteIfExists(workingDirectory.resolve(LOCK_FILE));
        if (Files.isRegularFile(committed)) {
            Files.copy(committed, workingDirectory.resolve(LOCK_FILE));
        }
        if (runsOperations(job)) {
            FileOutput.writeString(
                    workingDirectory.resolve(Operations.RUNNER),
                    Resources.text(PythonProcess.class, Operations.RUNNER));
        }
        FileOutput.writeString(own.resolve(HOOKS), Resources.text(PythonProcess.class, HOOKS));
        FileOutput.writeString(
                own.resolve(REQUESTS),
                jobData(job).validations().values().stream()
                        .map(request -> request.put("file", JobFile.PLAN_JSON.in(job.directory())) + "\n")
                        .collect(Collectors.joining()));
        FileOutput.writeString(
                own.resolve(VARIABLES), JobScript.exports(jobData(job).variables()));
        FileOutput.writeString(own.resolve(READ_VARIABLES), JobScript.exports(readVariables));
        List<String> masks = new ArrayList<>(jobData(job).secrets());
        readVariables.values().stream().filter(value -> !value.isEmpty()).forEach(masks::add);
        if (!readToken.isEmpty()) {
            FileOutput.writeString(own.resolve(READ_TOKEN), readToken);
            masks.add(readToken);
        }
        jobData(job).variables().values().stream()
                .filter(value -> value.startsWith("Authorization: "))
                .forEach(value -> masks.add(value.substring(value.lastIndexOf(' ') + 1)));
        new JobCredentials(Map.of(), Set.of(), Map.of(), masks).install(job.directory());
    }

    private static boolean runsOperations(Job job) {
        return !AuthoredStackData.of(job.kindData()).orElseThrow().owner().isEmpty();
    }

    private String code(Path root, Job job) throws IOException {
        // A removed stack is planned in another directory than it was scanned in.
        String text = job.destroyFrom().isEmpty()
                ? jobData(job).code()
                : jobData(job).code().replace("\"" + jobData(job).root() + "/", "\"" + root + "/");
        if (!runsOperations(job)) {
            return text;
        }
        JsonNode code = Json.MAPPER.readTree(text);
        BackendOverrides overrides = BackendOverrides.ofCaller(job, root);
        overrides.applyTo(code);
        backendConfig = overrides.forOperations(job.backend().type());
        readVariables = BackendCredentials.extractFrom(code);
        readToken = BackendCredentials.extractWebIdentityToken(code, Path.of(job.directory(), READ_TOKEN))
                .orElse("");
        BackendCredentials.requireNone(code, Location.of(job.stack().path()));
        return overrides.settings().isEmpty() && readVariables.isEmpty() && readToken.isEmpty()
                ? text
                : CodeGenerator.toJson(code, Location.of(job.stack().path()));
    }

    /** No review and no scan sees a file that is committed below {@code .terraform}, so the tool must not read one. */
    private static Path cleanWorkingDirectory(Path root, Job job) throws IOException {
        Path workingDirectory = job.toolDirectory(root);
        for (Path way = workingDirectory;
                !way.equals(workingDirectory.resolve("../../..").normalize());
                way = way.resolve("..").normalize()) {
            if (Files.isSymbolicLink(way)) {
                throw new DiagnosticException(root.relativize(way)
                        + " is a link, and the generated code needs a directory there. Remove it.");
            }
        }
        try (DirectoryStream<Path> strays =
                Files.newDirectoryStream(Files.createDirectories(workingDirectory), "*.{tf,tofu,tfvars,py}{,.json}")) {
            for (Path stray : strays) {
                if (!stray.endsWith(CodeGenerator.FILE_NAME)) {
                    Files.deleteIfExists(stray);
                }
            }
        }
        return workingDirectory;
    }

    @Override
    public void writeSteps(JobScript script, Job job) {
        // Another job of this stack may have had the link in the meantime.
        script.line("ln -sf \"$job/" + CodeGenerator.FILE_NAME + "\" " + CodeGenerator.FILE_NAME);
        script.line(". \"$job/" + VARIABLES + "\"");
        script.writeTerraformSteps();
        if (hasPlanValidations(job)) {
            script.line("begin validate");
            script.line("attempt sh -c 'exec python3 -B \"$0/" + HOOKS + "\" <\"$0/" + REQUESTS + "\" >\"$0/" + ANSWERS
                    + "\" 2>/dev/null' \"$job\"");
        }
    }

    private boolean hasPlanValidations(Job job) {
        return job.phase() != Phase.APPLY && !jobData(job).validations().isEmpty();
    }

    @Override
    public List<String> command(Job job, List<String> arguments) {
        List<String> more = new ArrayList<>();
        String command = arguments.stream()
                .filter(word -> !word.startsWith("-"))
                .findFirst()
                .orElse("");
        if (command.equals("init")) {
            backendConfig.forEach(value -> more.add("-backend-config=" + value));
        } else if (command.equals("plan") && !job.destroys()) {
            more.addAll(jobData(job).arguments());
            Stream.of(job.variables().getOrDefault(COMPONENTS, "").split(","))
                    .filter(name -> !name.isEmpty())
                    .forEach(name -> more.add("-target=module." + name));
        }
        List<String> wrapper = command.equals("plan") && !readVariables.isEmpty()
                ? List.of("sh", "-c", ". \"$0\" && exec \"$@\"", job.directory() + "/" + READ_VARIABLES)
                : List.of();
        return Lists.concat(wrapper, List.of(job.program()), arguments, more);
    }

    @Override
    public JobResult readResult(JobReader reader, Path root, Job job) throws IOException {
        JobResult result = reader.read(root);
        if (result.plan() == null || !hasPlanValidations(job)) {
            return result;
        }
        Path file = Path.of(job.directory(), ANSWERS);
        Iterator<String> answers = (Files.exists(file) ? Files.readAllLines(file) : List.<String>of()).iterator();
        Redactor redactor = PlanJsonRedactor.redactor(JobFile.PLAN_JSON.in(Path.of(job.directory())), job);
        List<CheckFinding> findings = new ArrayList<>();
        for (String name : jobData(job).validations().keySet()) {
            Hooks.ValidationResult validation = answers.hasNext()
                    ? Hooks.validationResult(
                            Json.MAPPER.readValue(answers.next(), PythonProcess.Answer.class), redactor)
                    : new Hooks.ValidationResult(
                            CheckFinding.Result.BROKEN,
                            "It gave no answer: python3 is missing on this machine, or a validation ran past its time limit.");
            String message = validation.message().strip();
            String fallback = validation.result() == CheckFinding.Result.CLEAN
                    ? "passed"
                    : "the plan does not meet this rule of the managed config";
            findings.add(new CheckFinding(
                    name,
                    validation.result(),
                    message.lines().findFirst().orElse(fallback),
                    message.contains("\n") ? message : ""));
        }
        return result.withFindings(findings);
    }
}
