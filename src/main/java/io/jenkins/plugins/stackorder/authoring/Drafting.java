package io.jenkins.plugins.stackorder.authoring;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.authoring.files.Address;
import io.jenkins.plugins.stackorder.authoring.files.Login;
import io.jenkins.plugins.stackorder.authoring.files.Unknowable;
import io.jenkins.plugins.stackorder.authoring.generate.Blueprint;
import io.jenkins.plugins.stackorder.authoring.generate.Generator;
import io.jenkins.plugins.stackorder.authoring.generate.Hooks;
import io.jenkins.plugins.stackorder.authoring.generate.Operations;
import io.jenkins.plugins.stackorder.authoring.model.Outline;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.diagnostic.Location;
import io.jenkins.plugins.stackorder.diagnostic.Sha256;
import io.jenkins.plugins.stackorder.scan.Terrain;
import io.jenkins.plugins.stackorder.tool.Json;
import io.jenkins.plugins.stackorder.tool.Outputs;
import io.jenkins.plugins.stackorder.tool.Slug;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Generates the code of one instance of an authored stack, and that of its operations. */
final class Drafting {
    private final Terrain terrain;
    private final Workshop workshop;
    private final Member member;
    private final Assembly assembly;
    private final List<Member> asked;

    Drafting(Terrain terrain, Workshop workshop, Member member) {
        this.terrain = terrain;
        this.workshop = workshop;
        this.member = member;
        assembly = member.assembly(workshop, List.of(), List.of());
        asked = terrain.requested().stream()
                .flatMap(key -> member.operationsNamed(key.toString()).stream())
                .distinct()
                .toList();
    }

    /** An agent may have inputs that the controller lacks, so there the stack's own errors are the agent's to report. */
    List<Draft> drafts() {
        try {
            return Assembly.readable(this::generate);
        } catch (Unknowable e) {
            return sketches();
        } catch (DiagnosticException e) {
            if (!workshop.confined() || assembly.exceededLimit()) {
                throw e;
            }
            e.diagnostics().forEach(terrain.warnings()::add);
            return sketches();
        }
    }

    private List<Draft> generate() {
        Blueprint blueprint = assembly.read();
        Generator generator = new Generator(blueprint, workshop.modules(), member.place());
        Operations operations = generator.operations();
        Set<Member> members = new LinkedHashSet<>(asked);
        if (!operations.selection("").isEmpty()) {
            members.add(member.operations(""));
        }
        List<Draft> drafts = new ArrayList<>(List.of(draft(member, blueprint, generator, generator.code(), List.of())));
        for (Member other : members) {
            String name = other.operation().orElseThrow();
            operations.require(name, member.seed().location());
            drafts.add(draft(
                    other,
                    blueprint,
                    generator,
                    operations.code(name, other.place(), member.owner().settings()),
                    operations.arguments(name)));
        }
        generator.warnings().forEach(terrain.warnings()::add);
        return drafts;
    }

    private Draft draft(Member of, Blueprint blueprint, Generator generator, ObjectNode code, List<String> arguments) {
        boolean itself = of.operation().isEmpty();
        String text = Generator.text(code, member.seed().location());
        List<Details.Part> parts = new ArrayList<>();
        Map<String, Location> places = new HashMap<>();
        if (itself) {
            blueprint.stack().components().forEach((name, component) -> {
                parts.add(new Details.Part(
                        name,
                        component.type().value(),
                        Stream.concat(component.tags().stream(), blueprint.mapping(component).tags().stream())
                                .distinct()
                                .toList()));
                places.put(name, component.location());
            });
        }
        Details.Work work = workshop.confined()
                ? null
                : new Details.Work(
                        text,
                        terrain.absoluteRoot(),
                        arguments,
                        itself ? validations(blueprint) : Map.of(),
                        Login.forGit(blueprint.config().logins(), workshop.environment()),
                        generator.operations().secrets(),
                        itself ? Mocks.of(generator.mocks(), code.path("output")) : new Outputs(Map.of(), List.of()));
        Outline outline = blueprint.stack().outline();
        return new Draft(
                of,
                outline,
                blueprint.config().toolVersion(),
                text,
                Sha256.of(text.getBytes(UTF_8)),
                assembly.files(),
                details(of, outline, parts, work),
                generator.knowsBackend() ? Optional.empty() : Optional.of(stateKey(of, blueprint.statePath())),
                true,
                itself ? generator.watches() : List.of(),
                places);
    }

    private static String stateKey(Member of, String statePath) {
        return statePath + (of.operation().isPresent() ? "/operations" : "") + "/terraform.tfstate";
    }

    private static Map<String, ObjectNode> validations(Blueprint blueprint) {
        Map<String, ObjectNode> requests = new LinkedHashMap<>();
        blueprint
                .config()
                .planValidations()
                .forEach((name, code) -> requests.put(
                        "validation."
                                + (name.matches("[\\w.-]{1,53}")
                                        ? name
                                        : Slug.of(name).replaceFirst("^(.{44}).+(-.{8})$", "$1$2")),
                        blueprint
                                .hooks()
                                .planRequest(
                                        code,
                                        blueprint.context().put("name", name).put("kind", "plan"))));
        return requests;
    }

    private Details details(Member of, Outline outline, List<Details.Part> parts, @CheckForNull Details.Work work) {
        Management management = assembly.management();
        return new Details(
                outline.name().value(),
                outline.tags(),
                parts,
                of.operation().isPresent() ? member.key() : "",
                assembly.paths(management.files().stream()),
                management.recipe(),
                work);
    }

    /** Stand-ins that use every module which the stack could, and that any change of an input affects. */
    private List<Draft> sketches() {
        Assembly.Sketch sketch = assembly.sketch();
        ObjectNode code = Json.MAPPER.createObjectNode();
        ObjectNode calls = code.putObject("module");
        assembly.management().moduleDirectories().forEach((directory, whole) -> {
            String way = workshop.library().way(member.place(), new Address.Local(directory));
            calls.putObject("component" + calls.size())
                    .put("source", whole ? way : way + "/" + Hooks.unknown(directory));
        });

        return (sketch.operates() ? Stream.of(member, member.operations("")) : Stream.of(member))
                .map(of -> new Draft(
                        of,
                        sketch.outline(),
                        "",
                        of.operation().isEmpty() ? code.toString() : "{}",
                        "",
                        assembly.files(),
                        details(of, sketch.outline(), List.of(), null),
                        Optional.of(stateKey(of, assembly.statePath(sketch.outline()))),
                        sketch.certain(),
                        List.of(),
                        Map.of()))
                .toList();
    }
}
