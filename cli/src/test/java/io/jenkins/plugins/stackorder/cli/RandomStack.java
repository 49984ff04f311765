package io.jenkins.plugins.stackorder.cli;

import static io.jenkins.plugins.stackorder.cli.Parameters.fetches;
import static io.jenkins.plugins.stackorder.cli.Parameters.parameter;
import static io.jenkins.plugins.stackorder.cli.Parameters.publishes;
import static io.jenkins.plugins.stackorder.testing.Repo.from;
import static io.jenkins.plugins.stackorder.testing.Repo.output;
import static io.jenkins.plugins.stackorder.testing.Repo.reads;
import static io.jenkins.plugins.stackorder.testing.Repo.resource;

import io.jenkins.plugins.stackorder.testing.Repo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The code of one stack of a random graph. It needs only stacks with lower numbers.
 *
 * @param pool whether it has a resource that cannot be destroyed while another stack holds it
 * @param holds the stack whose pool it holds, or empty
 */
record RandomStack(int number, int version, int label, int count, Wiring wiring, boolean pool, String holds) {
    private static final List<String> OUTPUTS = List.of("id", "label", "pair[0]", "pair[1]");

    /**
     * @param read the stacks whose state it reads
     * @param dependsOn those whose parameter it fetches
     * @param uses references to what it gets from both
     */
    record Wiring(List<String> read, List<String> dependsOn, List<String> uses) {
        /** The second stack always depends on the first, so that every graph has a dependent. */
        static Wiring draw(int number, Random random) {
            Wiring wiring = new Wiring(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
            for (int other = 0; other < number; other++) {
                String name = name(other);
                int kind = number == 1 ? 0 : random.nextInt(7);
                if (kind == 0) {
                    wiring.dependsOn.add(name);
                    wiring.uses.add(parameter(name));
                } else if (kind < 5) {
                    wiring.read.add(name);
                    wiring.uses.add(from(name, OUTPUTS.get(random.nextInt(OUTPUTS.size()))));
                }
            }
            Collections.shuffle(wiring.uses, random);
            return wiring;
        }
    }

    static String name(int number) {
        return "s" + number;
    }

    String name() {
        return name(number);
    }

    RandomStack nextVersion() {
        return new RandomStack(number, version + 1, label, count, wiring, pool, holds);
    }

    RandomStack edited(Random random) {
        return switch (random.nextInt(5)) {
            case 0, 1 -> nextVersion();
            case 2 -> new RandomStack(number, version, label + 1, count, wiring, pool, holds);
            case 3 -> new RandomStack(number, version, label, (count + 1) % 3, wiring, pool, holds);
            default -> new RandomStack(number, version, label, count, Wiring.draw(number, random), pool, holds);
        };
    }

    RandomStack withoutPools() {
        return new RandomStack(number, version, label, count, wiring, false, "");
    }

    void writeTo(Repo repo) {
        List<String> uses = wiring.uses();
        String inputs = "jsonencode([" + version + ", " + (uses.isEmpty() ? "0" : uses.get(0)) + "])";
        StringBuilder text = new StringBuilder(resource("own", String.valueOf(version)));
        Stream.concat(wiring.read().stream(), Stream.of(holds).filter(name -> !name.isEmpty()))
                .distinct()
                .forEach(upstream -> text.append(reads(upstream)));
        wiring.dependsOn().forEach(upstream -> text.append(fetches(upstream)));
        IntStream.range(0, uses.size()).forEach(i -> text.append(resource("use" + i, uses.get(i))));
        repo.stack(
                        name(),
                        text.toString(),
                        publishes(name(), "md5(" + inputs + ")"),
                        "resource \"terraform_data\" \"setting\" {\n  input = " + inputs + "\n}\n",
                        "resource \"terraform_data\" \"many\" {\n  count = " + count + "\n}\n",
                        pools(),
                        output("id", uses.isEmpty() ? "terraform_data.own.id" : "terraform_data.use0.id"),
                        output("label", "\"l" + label + (uses.size() > 1 ? "${" + uses.get(1) + "}" : "") + "\""),
                        output("pair", "[\"fixed\", terraform_data.own.id]"),
                        pool ? output("pool", "terraform_data.pool[0].id") : "")
                .write(
                        "stacks/" + name() + "/.stackorder.yaml",
                        "depends_on: "
                                + wiring.dependsOn().stream()
                                        .map(name -> "stacks/" + name)
                                        .toList());
    }

    /** The blocks stay when their count is 0, as the tool runs no provisioner of a block that is gone. */
    private String pools() {
        return """
                resource "terraform_data" "pool" {
                  count = %d
                  provisioner "local-exec" {
                    when    = destroy
                    command = "! ls ../../../${self.id}.*.held"
                  }
                }
                resource "terraform_data" "hold" {
                  count = %d
                  input = %s
                  provisioner "local-exec" {
                    command = "touch ../../../${self.input}.${self.id}.held"
                  }
                  provisioner "local-exec" {
                    when    = destroy
                    command = "rm ../../../${self.input}.${self.id}.held"
                  }
                }
                """.formatted(pool ? 1 : 0, holds.isEmpty() ? 0 : 1, holds.isEmpty() ? "null" : from(holds, "pool"));
    }
}
