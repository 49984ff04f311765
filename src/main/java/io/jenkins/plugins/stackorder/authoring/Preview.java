package io.jenkins.plugins.stackorder.authoring;

import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.authoring.files.Address;
import io.jenkins.plugins.stackorder.authoring.files.Reference;
import io.jenkins.plugins.stackorder.authoring.generate.Generator;
import io.jenkins.plugins.stackorder.authoring.model.Runfile;
import io.jenkins.plugins.stackorder.config.Instances;
import io.jenkins.plugins.stackorder.config.RepoPath;
import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.diagnostic.Location;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.scan.Checkout;
import io.jenkins.plugins.stackorder.scan.Terrain;
import io.jenkins.plugins.stackorder.scan.terraform.Warnings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Generates the code of one stack for a person to read, with paths as from the stack's directory. */
public final class Preview implements AutoCloseable {
    private static final Location COMMAND_LINE = Location.of("the command line");

    private final Terrain terrain;
    private final Workshop workshop;
    private final Seeds seeds;
    private final List<Runfile.Vars> vars = new ArrayList<>();
    private final List<Reference> configs = new ArrayList<>();
    private final Path here;

    /** @param here what typed paths are relative to */
    public Preview(Checkout checkout, Path here) {
        this.terrain = checkout.terrain();
        this.here = here;
        workshop = new Workshop(terrain);
        seeds = new Seeds(terrain, workshop);
    }

    /** Adds a layer of the managed config, in place of the stack's own. */
    public void config(String typed) {
        configs.add(reference(typed));
    }

    public void vars(String typed) {
        vars.add(Runfile.Vars.of(reference(typed)));
    }

    /** @param assignment {@code name=value} */
    public void variable(String assignment) {
        String[] pair = assignment.split("=", 2);
        if (pair.length < 2 || pair[0].isBlank()) {
            throw new DiagnosticException("--var takes name=value.");
        }
        vars.add(Runfile.Vars.of(pair[0].strip(), pair[1], Location.of("--var " + pair[0].strip())));
    }

    private Reference reference(String typed) {
        Address address = Reference.typed(typed, COMMAND_LINE).address();
        return new Reference(
                address instanceof Address.Local
                        ? workshop.library()
                                .normal(new Address.Local(
                                        RepoPath.clean(here.resolve(typed).toString())))
                        : address,
                COMMAND_LINE);
    }

    /** A stack of the graph, or its operations. */
    public String stack(String typed) {
        String key = StackKey.normalize(typed);
        List<Member> members = seeds.all().stream()
                .flatMap(seed -> Member.of(seed, terrain).stream())
                .toList();
        return generate(members.stream()
                .flatMap(member -> member.key().equals(key) ? Stream.of(member) : member.operationsNamed(key).stream())
                .findFirst()
                .orElseThrow(() -> new DiagnosticException("\"" + typed + "\" is no authored stack. "
                        + (members.isEmpty()
                                ? "This repository has none."
                                : "There are "
                                        + Warnings.some(members.stream()
                                                .map(Member::key)
                                                .toList()) + "."))));
    }

    /** A standalone stack: these files merged, or else those that the runfiles name. */
    public String files(List<String> typedStacks, List<String> typedRunfiles) {
        List<Reference> stacks = typedStacks.stream().map(this::reference).toList();
        List<Reference> runfiles = typedRunfiles.stream().map(this::reference).toList();
        String current = workshop.library().path(reference(".").address()).orElse(TreePath.ROOT);
        String directory = workshop.library()
                .path((stacks.isEmpty() ? runfiles : stacks).get(0).address())
                .map(TreePath::parent)
                .orElse(current);
        if (stacks.isEmpty() && workshop.runfile(runfiles).stacks().isEmpty()) {
            throw new DiagnosticException("These runfiles name no stack file. List one under stacks, or give --file.");
        }
        List<Reference> nearest = seeds.nearestConfig(directory);
        Seed seed = new Seed(
                "stack",
                directory,
                stacks,
                runfiles.isEmpty() ? seeds.runfilesAbove(directory) : runfiles,
                nearest.isEmpty() ? seeds.nearestConfig(current) : nearest,
                true);
        return generate(new Member(
                seed,
                Instances.expand(RootConfig.DEFAULT, seed.path(), null, List.of())
                        .all()
                        .get(0),
                Optional.empty()));
    }

    private String generate(Member member) {
        return Assembly.readable(() -> {
            Assembly assembly = member.assembly(workshop, configs, vars);
            String root = member.seed().directory();
            Generator generator = new Generator(assembly.read(), workshop.modules(), root);
            String asked = member.operation().orElse("");
            generator.operations().require(asked, member.seed().location());
            JsonNode code = member.operation().isEmpty()
                    ? generator.code()
                    : generator
                            .operations()
                            .masked(generator
                                    .operations()
                                    .code(asked, root, member.owner().settings()));
            generator.warnings().forEach(terrain.warnings()::add);
            return Generator.text(code, member.seed().location());
        });
    }

    public List<Diagnostic> warnings() {
        return terrain.warnings().all();
    }

    @Override
    public void close() {
        workshop.close();
    }
}
