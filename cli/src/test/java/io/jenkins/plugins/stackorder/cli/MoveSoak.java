package io.jenkins.plugins.stackorder.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.testing.Minio;
import io.jenkins.plugins.stackorder.testing.Repo;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The part of {@code bin/bench soak} that kills moves. Each lane moves 25 of 50 resources to and fro between two states on MinIO.
 */
final class MoveSoak {
    private static final int LANES = 4;

    /** The commands of the tool in a move: init and pull for each stack, then init, push and pull for each. */
    private static final int COMMANDS = 10;

    private static final Pattern ID = Pattern.compile("\"id\": ?\"([0-9a-f-]{36})\"");
    private static final String RESOURCES = "resource \"terraform_data\" \"%s\" {\n  count = 25\n}\n";

    private enum Victim {
        COMMAND,
        TOOL,
        EVERYTHING
    }

    private record Round(
            Tool tool, Victim victim, String during, String left, boolean stateLocked, List<String> violations) {}

    private final Path temp;
    private final Minio minio;
    private final String lane;
    private final Tool tool;
    private final Random random;
    private final Repo repo;
    private final Map<String, String> environment;

    private MoveSoak(Path temp, Minio minio, int number, long seed) {
        this.lane = "lane" + number;
        this.temp = temp.resolve(lane);
        this.minio = minio;
        this.tool = Tool.values()[number % 2];
        this.random = new Random(seed);
        this.repo = new Repo(this.temp.resolve("repo"), tool)
                .executable(
                        "../tool",
                        "#!/bin/sh\necho \"$$ $STACKORDER_STACK $1 $2\" >>'" + this.temp.resolve("trace") + "'\nexec "
                                + tool + " \"$@\"\n");
        this.environment = Shell.environment(this.temp);
        environment.putAll(minio.credentials());
        environment.put(
                "STACKORDER_" + tool.name() + "_BIN", this.temp.resolve("tool").toString());
    }

    public static void main(String[] arguments) throws Exception {
        int moves = Integer.parseInt(arguments[0]);
        Random seeds = new Random(Long.parseLong(arguments[1]));
        Path temp = Files.createTempDirectory("stackorder-soak");
        List<Round> rounds = new ArrayList<>();
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Minio minio = new Minio(temp.resolve("minio"))) {
            List<Callable<List<Round>>> lanes = new ArrayList<>();
            for (int i = 0; i < Math.min(LANES, moves); i++) {
                MoveSoak soak = new MoveSoak(temp, minio, i, seeds.nextLong());
                int share = (moves + LANES - 1 - i) / LANES;
                lanes.add(() -> soak.run(share));
            }
            for (Future<List<Round>> lane : threads.invokeAll(lanes)) {
                rounds.addAll(lane.get());
            }
        } finally {
            threads.shutdown();
        }
        System.out.println(
                "| Tool | Killed | During | The resources were then in | State lock left | Violations |\n|---|---|---|---|---|---|");
        rounds.forEach(round -> System.out.printf(
                "| %s | %s | %s | %s | %s | %s |%n",
                round.tool(),
                round.victim().name().toLowerCase(Locale.ROOT),
                round.during(),
                round.left(),
                round.stateLocked() ? "yes" : "no",
                round.violations().isEmpty() ? "none" : round.violations()));
        if (rounds.stream().anyMatch(round -> !round.violations().isEmpty())) {
            System.out.println("The logs are in " + temp + ".");
            System.exit(1);
        }
        Folders.delete(temp);
    }

    private List<Round> run(int moves) throws Exception {
        write("a", RESOURCES.formatted("kept") + RESOURCES.formatted("moving"), "");
        repo.commit();
        assertThat(finishes("plan", "--all") && finishes("apply", "--yes"))
                .as(repo.read("../log"))
                .isTrue();
        Set<String> all = ids("a");
        assertThat(all).hasSize(50);
        List<Round> rounds = new ArrayList<>();
        while (rounds.size() < moves
                && rounds.stream().allMatch(round -> round.violations().isEmpty())) {
            rounds.add(round(rounds.size() % 2 == 0, all));
        }
        return rounds;
    }

    private Round round(boolean out, Set<String> all) throws Exception {
        String entry = "moved: [{stack: stacks/%s, from: terraform_data.moving}]\n";
        write(
                "a",
                RESOURCES.formatted("kept") + (out ? "" : RESOURCES.formatted("moving")),
                out ? "" : entry.formatted("b"));
        write("b", out ? RESOURCES.formatted("moving") : "", out ? entry.formatted("a") : "");
        repo.commit();
        assertThat(finishes("plan", "--all")).as(repo.read("../log")).isTrue();

        Victim victim = Victim.values()[random.nextInt(Victim.values().length)];
        String during = applyAndKill(victim);
        List<String> violations = new ArrayList<>();
        Set<String> together = new HashSet<>(ids("a"));
        together.addAll(ids("b"));
        if (!together.equals(all)) {
            violations.add("a resource was in neither state");
        }
        String left = ids("a").size() + ids("b").size() > all.size()
                ? "both"
                : ids("b").isEmpty() == out ? "the source" : "the destination";
        boolean stateLocked = isStateLocked();

        if (!finishes("apply", "--yes")) {
            violations.add("the next apply failed");
        }
        List<String> found = Lists.concat(List.copyOf(ids("a")), List.copyOf(ids("b")));
        if (found.size() != all.size() || !all.equals(Set.copyOf(found)) || ids("b").size() != (out ? 25 : 0)) {
            violations.add("the move is not whole");
        }
        if (isStateLocked() || !new Cli(repo.root(), temp).locks().isEmpty()) {
            violations.add("a lock is left");
        }
        return new Round(tool, victim, during, left, stateLocked, violations);
    }

    /** @return the command of the tool that had last begun */
    private String applyAndKill(Victim victim) throws Exception {
        repo.write("../trace", "");
        // Half of the kills are aimed at the two writes.
        int wanted = random.nextBoolean() ? 1 + random.nextInt(COMMANDS) : 6 + 3 * random.nextInt(2);
        Process command = start("apply", "--yes");
        Shell.await("the first command", () -> !trace().isEmpty() || !command.isAlive());
        long begun = System.nanoTime();
        Shell.await("command " + wanted, () -> trace().size() >= wanted || !command.isAlive());
        long end = System.nanoTime() + (long) (random.nextDouble() * (System.nanoTime() - begun) / wanted);
        while (System.nanoTime() < end && trace().size() == wanted && !isStateLocked()) {
            Thread.sleep(2);
        }
        List<ProcessHandle> below = command.descendants().toList();
        String[] last = trace().get(trace().size() - 1).split(" ");
        if (victim != Victim.TOOL) {
            command.destroyForcibly();
        }
        List<ProcessHandle> killed = below.stream()
                .filter(process -> victim == Victim.EVERYTHING
                        || (victim == Victim.TOOL && process.pid() == Long.parseLong(last[0])))
                .toList();
        killed.forEach(ProcessHandle::destroyForcibly);
        if (victim == Victim.TOOL) {
            // The tool may have ended by itself just before, and the run must not go on to its end.
            command.waitFor(1, TimeUnit.SECONDS);
            command.destroyForcibly();
        }
        command.waitFor();
        return last[2] + (last[2].equals("state") ? " " + last[3] : "");
    }

    private List<String> trace() {
        return repo.read("../trace")
                .lines()
                .filter(line -> line.matches("\\d+ stacks/\\w (init|state|plan|apply|show) .+"))
                .toList();
    }

    private void write(String stack, String code, String config) {
        repo.write(
                        "stacks/" + stack + "/main.tf",
                        "terraform {\n  backend \"s3\" {\n",
                        minio.settings(),
                        "use_lockfile = true\nkey = \"" + lane + "/" + stack + "\"\n  }\n}\n",
                        code)
                .write("stacks/" + stack + "/.stackorder.yaml", config);
    }

    private boolean isStateLocked() {
        return minio.has(lane + "/a.tflock") || minio.has(lane + "/b.tflock");
    }

    private Set<String> ids(String stack) throws IOException {
        String object = lane + "/" + stack;
        return ID.matcher(minio.has(object) ? minio.stored(object) : "")
                .results()
                .map(id -> id.group(1))
                .collect(Collectors.toSet());
    }

    private boolean finishes(String... arguments) throws IOException, InterruptedException {
        return start(arguments).waitFor() == 0;
    }

    private Process start(String... arguments) throws IOException {
        String program = System.getenv("SOAK_PROGRAM");
        return Shell.builder(
                        repo.root(),
                        environment,
                        Lists.concat(program == null ? Cli.command() : List.of(program), List.of(arguments)))
                .redirectErrorStream(true)
                .redirectOutput(
                        ProcessBuilder.Redirect.appendTo(temp.resolve("log").toFile()))
                .start();
    }
}
