package io.jenkins.plugins.stackorder.bench;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.testing.Repo;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A generated repository, and the bare commands that Stackorder is held against on it. */
public final class Workload {
    private static final String LOCK_FILE = ".terraform.lock.hcl";

    private final Path directory;
    private final Repo repo;
    private final Map<String, String> environment;
    private final List<String> names = new ArrayList<>();

    /** What a small stack is made of. */
    public enum Kind {
        PROVIDER(
                "one `local_file`",
                "resource \"local_file\" \"this\" {\n  filename = \"${path.module}/.terraform/file\"\n  content  = %s\n}\n"),
        BUILT_IN("one `terraform_data`, no provider", "resource \"terraform_data\" \"this\" {\n  input = %s\n}\n");

        private final String label;
        private final String code;

        Kind(String label, String code) {
            this.label = label;
            this.code = code;
        }

        String code(String expression) {
            return code.formatted(expression);
        }

        @Override
        public String toString() {
            return label;
        }
    }

    /** @param mirror the directory that providers are installed from */
    public Workload(Path directory, String mirror) throws IOException {
        this.directory = Files.createDirectories(directory);
        this.repo = new Repo(directory.resolve("repo"), Tool.TERRAFORM);
        this.environment = Shell.environment(directory);
        environment.put("TF_CLI_CONFIG_FILE", directory + "/settings.tfrc");
        environment.put("STACKORDER_PROVIDER_CACHE", directory + "/cache");
        installFrom(mirror);
    }

    /** Stacks with no edges between them. */
    public static Workload small(Path directory, Kind kind, int stacks) throws IOException {
        Workload work = new Workload(directory, System.getenv("STACKORDER_TEST_PROVIDERS"));
        IntStream.range(0, stacks)
                .forEach(i -> work.stack("s" + i, kind.code("\"" + i + "\""), Repo.output("number", "" + i)));
        return work.commit();
    }

    void installFrom(String mirror) {
        repo.write(
                "../settings.tfrc",
                "provider_installation {\n  filesystem_mirror { path = \"%s\" }\n}\n".formatted(mirror));
    }

    public Repo repo() {
        return repo;
    }

    public Map<String, String> environment() {
        return environment;
    }

    void stack(String name, String... code) {
        repo.stack(name, code);
        if (!names.contains(name)) {
            names.add(name);
        }
    }

    /** Every stack gets the lock file of the first. */
    Workload commit() {
        run("terraform", "-chdir=stacks/" + names.get(0), "init", "-backend=false");
        return commitWithLockFiles();
    }

    Workload commitWithLockFiles() {
        String locks = repo.read("stacks/" + names.get(0) + "/" + LOCK_FILE);
        if (!locks.isEmpty()) {
            names.forEach(name -> repo.write("stacks/" + name + "/" + LOCK_FILE, locks));
        }
        repo.commit();
        return this;
    }

    String run(String... command) {
        return Shell.run(repo.root(), environment, List.of(command));
    }

    /** Makes it a fresh checkout again. States stay. */
    public void clean() {
        run("git", "clean", "-qfdx", "-e", "*.tfstate");
        run("sh", "-c", "rm -rf stacks/*/.terraform");
    }

    /** The seconds that a command takes on a fresh checkout. Its output is left for {@link #output}. */
    double time(String... command) throws IOException, InterruptedException {
        clean();
        long start = System.nanoTime();
        int code = Shell.builder(repo.root(), environment, List.of(command))
                .redirectOutput(directory.resolve("output").toFile())
                .redirectError(directory.resolve("errors").toFile())
                .start()
                .waitFor();
        if (code != 0) {
            throw new IOException(List.of(command) + " failed: " + repo.read("../errors"));
        }
        return (System.nanoTime() - start) / 1e9;
    }

    String output() {
        return repo.read("../output");
    }

    /** Plans every stack with the tool alone, two at a time. */
    public double planWithToolAlone() throws IOException, InterruptedException {
        return time(
                "sh",
                "-c",
                "ls -d stacks/* | xargs -P2 -n1 sh -c 'cd \"$0\" && terraform init -input=false && terraform plan -input=false -out=plan && terraform show -json plan >plan.json'");
    }
}
