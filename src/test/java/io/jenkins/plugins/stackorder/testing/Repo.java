package io.jenkins.plugins.stackorder.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Tool;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A git repository of stacks that real tools can apply: local state, and no provider to download. */
public final class Repo {
    private static final String LOCAL_BACKEND = "terraform {\n  backend \"local\" {}\n}\n";

    private final Path root;

    /** @param config further lines of {@code stackorder.yaml} */
    public Repo(Path root, Tool tool, String... config) {
        this.root = root;
        write(".gitignore", ".terraform/\n*.tfstate\n*.tfstate.*\n");
        write(
                "stackorder.yaml",
                "tool: " + tool + "\nstacks:\n  backends: [local, s3]\n",
                String.join("\n", config),
                "\n");
        git("init", "-q", "-b", "main");
    }

    /** A block named after the stack that it reads. */
    public static String reads(String name) {
        return "data \"terraform_remote_state\" \"%s\" {\n  backend = \"local\"\n  config  = { path = \"../%s/terraform.tfstate\" }\n}\n"
                .formatted(name, name);
    }

    /** The reference to an output of a stack that is {@linkplain #reads read}. */
    public static String from(String name, String output) {
        return "data.terraform_remote_state." + name + ".outputs." + output;
    }

    /** A resource that is replaced, and gets a new id, when the expression changes. */
    public static String resource(String name, String trigger) {
        return "resource \"terraform_data\" \"%s\" {\n  triggers_replace = %s\n}\n".formatted(name, trigger);
    }

    /** A resource whose creation runs a shell command in the stack's directory. */
    public static String running(String name, String command) {
        return "resource \"terraform_data\" \"%s\" {\n  provisioner \"local-exec\" {\n    command = <<-SH\n%s\nSH\n  }\n}\n"
                .formatted(name, command);
    }

    public static String output(String name, String value) {
        return "output \"%s\" {\n  value = %s\n}\n".formatted(name, value);
    }

    public Path root() {
        return root;
    }

    /** Writes {@code stacks/<name>}, with the code in {@code main.tf}. */
    public Repo stack(String name, String... code) {
        return write("stacks/" + name + "/backend.tf", LOCAL_BACKEND).write("stacks/" + name + "/main.tf", code);
    }

    public Repo dependsOn(String name, String upstream) {
        return write("stacks/" + name + "/.stackorder.yaml", "depends_on: [stacks/" + upstream + "]\n");
    }

    public Repo hook(String name, String script) {
        return executable(".stackorder/hooks/" + name + ".sh", script + "\n");
    }

    public Repo executable(String path, String script) {
        write(path, script);
        assertThat(root.resolve(path).toFile().setExecutable(true)).isTrue();
        return this;
    }

    public Repo write(String path, String... parts) {
        try {
            Files.createDirectories(root.resolve(path).getParent());
            Files.writeString(root.resolve(path), String.join("", parts));
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Writes the files of a directory, such as an example, over its own. */
    public Repo copy(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                write(directory.relativize(file).toString(), Files.readString(file));
            }
        }
        return this;
    }

    /** Empty if there is no such file. */
    public String read(String path) {
        try {
            return Files.exists(root.resolve(path)) ? Files.readString(root.resolve(path)) : "";
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String state(String name) {
        return read("stacks/" + name + "/terraform.tfstate");
    }

    public Repo commit() {
        git("add", "-A");
        git("commit", "-q", "--allow-empty", "-m", "Change");
        return this;
    }

    public String git(String... arguments) {
        return Shell.run(
                root,
                Shell.environment(root),
                Stream.concat(
                                Stream.of("git", "-c", "user.name=Test", "-c", "user.email=test@localhost"),
                                Stream.of(arguments))
                        .toList());
    }
}
