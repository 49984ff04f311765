package io.jenkins.plugins.stackorder.provision;

import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.deployment.Script;
import io.jenkins.plugins.stackorder.deployment.Stage;
import io.jenkins.plugins.stackorder.diagnostic.Utf8Path;
import io.jenkins.plugins.stackorder.tool.Folders;
import io.jenkins.plugins.stackorder.tool.Phase;
import io.jenkins.plugins.stackorder.tool.Printed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs the scripts of the provisioner's source, and those of the lifecycle phase that is named after the step. */
final class ScriptTooling implements Tooling {
    private static final Set<String> STEPS =
            Stream.of(Stage.Step.values()).map(Object::toString).collect(Collectors.toSet());

    @Override
    public String furnish(Bench bench) throws IOException {
        Stage.Step step = bench.destroy ? Stage.Step.DESTROY : Stage.Step.APPLY;
        for (Path file : own(bench, step)) {
            Steps.command(file, name(bench, file), bench.provisioner.location());
            bench.notes.add(name(bench, file));
        }
        Stream.concat(
                        bench.deployment.scripts("deploy_" + step).stream(),
                        bench.destroy ? Stream.empty() : bench.stage.scripts().stream())
                .forEach(script -> bench.notes.add(script.file().toString()));
        if (bench.notes.isEmpty() && !bench.destroy) {
            throw bench.problem("It has no script to apply. Add apply.sh to its source, or scripts to the stage.");
        }
        if (bench.job.phase() == Phase.DRIFT) {
            return "A script cannot tell whether anything has drifted.";
        }
        return bench.notes.isEmpty() ? "It has no destroy script." : "";
    }

    private static String name(Bench bench, Path file) throws IOException {
        String source = String.valueOf(bench.provisioner.source());
        return Files.isDirectory(bench.source()) ? source + "/" + Utf8Path.name(file) : source;
    }

    /** The files that are named after the step. A lone script under any other name is for the apply. */
    private static List<Path> own(Bench bench, Stage.Step step) throws IOException {
        if (Stages.source(bench.deployment, bench.provisioner).isEmpty()) {
            return List.of();
        }
        Path source = bench.source();
        if (!Files.isDirectory(source)) {
            return step == Stage.Step.APPLY ? List.of(source) : List.of();
        }
        Map<String, List<Path>> byStem = Folders.names(source).stream()
                .filter(name -> !Script.interpreter(name).isEmpty() && name.contains("."))
                .collect(Collectors.groupingBy(
                        name -> name.substring(0, name.lastIndexOf('.')),
                        Collectors.mapping(name -> source.resolve(Utf8Path.of(name)), Collectors.toList())));
        if (step != Stage.Step.APPLY || byStem.containsKey("apply")) {
            return byStem.getOrDefault(step.toString(), List.of());
        }
        List<Path> others = byStem.entrySet().stream()
                .filter(each -> !STEPS.contains(each.getKey()))
                .flatMap(each -> each.getValue().stream())
                .toList();
        boolean unlisted =
                bench.stage.scripts().isEmpty() && bench.deployment.lifecycle().isEmpty();
        return unlisted && others.size() == 1 ? others : List.of();
    }

    @Override
    public void write(Bench bench, Stage.Step step, Steps steps) throws IOException {
        Stage.Step named = step == Stage.Step.PLAN && bench.destroy ? Stage.Step.PLAN_DESTROY : step;
        String into = step == Stage.Step.PLAN ? Printed.PREVIEW : "";
        for (Path file : own(bench, named)) {
            steps.script(file, name(bench, file), bench.provisioner.location(), bench.sourceDirectory(), into);
        }
        steps.scripts(bench.deployment.scripts("deploy_" + named), into);
    }

    @Override
    public Preview preview(Path job, WorkOrder order) throws IOException {
        return new Preview(
                order.notes().stream()
                        .distinct()
                        .map(name -> Preview.Item.named(name, true))
                        .toList(),
                order.notes().stream().map(name -> "Runs " + name + "\n").collect(Collectors.joining()) + "\n"
                        + Printed.text(job, Printed.PREVIEW));
    }

    @Override
    public Map<String, JsonNode> outputs(Path job) throws IOException {
        return Printed.outputs(Printed.text(job, Printed.OUTPUTS));
    }
}
