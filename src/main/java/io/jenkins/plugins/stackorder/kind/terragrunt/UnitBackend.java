package io.jenkins.plugins.stackorder.kind.terragrunt;

import io.jenkins.plugins.stackorder.config.StackInstance;
import io.jenkins.plugins.stackorder.lang.hcl.Hcl;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import io.jenkins.plugins.stackorder.scan.terraform.GivenBackend;
import io.jenkins.plugins.stackorder.scan.terraform.RootModule;
import io.jenkins.plugins.stackorder.scan.terraform.ScannedCode;
import io.jenkins.plugins.stackorder.scan.tree.FileNames;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a unit keeps its state: by {@code remote_state}, else by a generated file, else by its code. */
final class UnitBackend {
    private static final Pattern BACKEND_BLOCK = Pattern.compile("\\bbackend\\s+\\\\?\"(\\w+)");
    private static final String UNKNOWN = "unknown";

    private final UnitEvaluation evaluation;
    private final UnitConfiguration configuration;
    private final StackInstance stack;
    private final RootModule root;
    private final Location file;

    UnitBackend(UnitEvaluation evaluation, UnitConfiguration configuration, StackInstance stack) {
        this.evaluation = evaluation;
        this.configuration = configuration;
        this.stack = stack;
        root = evaluation.filesFrom(configuration.directory());
        file = Location.of(evaluation.relative(evaluation.configurationFile(configuration.directory())));
    }

    /** @param allCodeScanned whether {@code code} is all of its Terraform code */
    GivenBackend find(List<ScannedCode> code, boolean allCodeScanned) {
        Optional<GivenBackend> found = configuration
                .lastBlock("remote_state")
                .map(this::remoteState)
                .or(() -> configuration.generateBlocks().stream()
                        .filter(block -> !block.is("disable", true))
                        .flatMap(block -> generated(block).stream())
                        .findFirst())
                .or(() -> code.stream()
                        .filter(scanned -> scanned.backendLocation().line() > 0)
                        .map(scanned ->
                                new GivenBackend(scanned.backend(), scanned.address(), scanned.backendLocation()))
                        .findFirst());
        if (found.isEmpty() && (!allCodeScanned || evaluation.walkResult().isIncomplete() || mayGenerateBackend())) {
            return GivenBackend.unknown(UNKNOWN, file);
        }
        return found.filter(given -> !isInCache(given)).orElseGet(() -> {
            Location location = found.map(GivenBackend::location).orElse(file);
            evaluation.walkResult().warn(location, UnitDriver.STATE_IN_CACHE);
            return GivenBackend.unknown("local", location);
        });
    }

    private boolean mayGenerateBackend() {
        return configuration.unitFiles().stream().anyMatch(UnitFile::hasSyntaxErrors)
                || configuration.generateBlocks().stream()
                        .anyMatch(block -> block.get("contents") instanceof Value.Unknown);
    }

    private static boolean isInCache(GivenBackend given) {
        return given.backend().type().equals("local")
                && given.address().id() != null
                && !Tree.isAbsolute(given.backend().settings().getOrDefault("path", ""));
    }

    private GivenBackend remoteState(UnitBlock block) {
        Value settings = block.get("config");
        GivenBackend given = GivenBackend.of(
                block.get("backend").asString().orElse(UNKNOWN), settings, stack, root, block.location());
        if (given.address().id() == null) {
            block.get("backend")
                    .firstUnknown()
                    .or(settings::firstUnknown)
                    .ifPresent(cause -> warnStateUnknown(block, cause));
        }
        return given;
    }

    private Optional<GivenBackend> generated(UnitBlock block) {
        Value contents = block.get("contents");
        Matcher written = BACKEND_BLOCK.matcher(block.sourceText("contents"));
        if (contents instanceof Value.Unknown cause && written.find()) {
            warnStateUnknown(block, cause);
            return Optional.of(GivenBackend.unknown(written.group(1), block.location()));
        }
        String name = block.get("path").asString().orElse("");
        return contents.asString()
                .filter(text -> FileNames.isCode(name))
                .flatMap(text -> GivenBackend.in(Hcl.parse(name, text), stack, root, block.location()));
    }

    private void warnStateUnknown(UnitBlock block, Value.Unknown cause) {
        evaluation
                .walkResult()
                .warn(
                        block.location(),
                        "The state object is not known",
                        cause,
                        "So only the unit's key is locked, and no terraform_remote_state of it gives an edge.");
    }
}
