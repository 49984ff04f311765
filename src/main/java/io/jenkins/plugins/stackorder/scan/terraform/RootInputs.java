package io.jenkins.plugins.stackorder.scan.terraform;

import io.jenkins.plugins.stackorder.config.RenderedValue;
import io.jenkins.plugins.stackorder.config.StackInstance;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.lang.hcl.Body;
import io.jenkins.plugins.stackorder.lang.hcl.Budget;
import io.jenkins.plugins.stackorder.lang.hcl.Evaluator;
import io.jenkins.plugins.stackorder.lang.hcl.FileAccess;
import io.jenkins.plugins.stackorder.lang.hcl.Hcl;
import io.jenkins.plugins.stackorder.lang.hcl.HclFile;
import io.jenkins.plugins.stackorder.lang.hcl.Scope;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import io.jenkins.plugins.stackorder.redact.SecretNames;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The values given for the variables of a root module. From weakest to strongest: {@code TF_VAR_} variables of the
 * caller and of {@code env}, {@code terraform.tfvars}, {@code *.auto.tfvars} by name, extra arguments, then the var files.
 */
final class RootInputs {
    private interface Layer {
        /** @param plainText whether text from outside a file is the value itself, and no expression */
        Optional<Value> value(String variable, boolean plainText);
    }

    private final Deque<Layer> strongestFirst = new ArrayDeque<>();
    private final Evaluator constants;
    private final CodeFiles files;
    private final List<String> secretVariables;

    RootInputs(StackInstance stack, RootModule root, TerraformCode code, Budget budget, WalkResult result) {
        constants = new Evaluator(Scope.EMPTY, FileAccess.NONE, budget);
        files = code.files();
        secretVariables = List.of(code.callerVariables()
                .getOrDefault(TerraformCode.SECRET_VARIABLES, "")
                .split(","));
        strongestFirst.push((variable, plainText) -> Optional.ofNullable(
                        code.callerVariables().get("TF_VAR_" + variable))
                .map(text -> fromCaller(
                        code.module(root.directory(), stack.settings().tool()), variable, text, plainText)));
        strongestFirst.push((variable, plainText) -> Optional.ofNullable(
                        ExtraArguments.environment(stack).get("TF_VAR_" + variable))
                .map(text -> plainText
                        ? Value.of(text)
                        : parse(text, false, ExtraArguments.location(stack, "TF_VAR_" + variable))));
        Set<String> names = code.tree().list(root.directory()).keySet();
        for (String name : List.of("terraform.tfvars", "terraform.tfvars.json")) {
            if (names.contains(name)) {
                addFile(TreePath.child(root.directory(), name));
            }
        }
        for (String name : names) {
            if (name.endsWith(".auto.tfvars") || name.endsWith(".auto.tfvars.json")) {
                addFile(TreePath.child(root.directory(), name));
            }
        }
        for (ExtraArguments.Argument argument : ExtraArguments.of(stack, "plan")) {
            String[] pair = argument.entry().value().split("=", 2);
            if (argument.name().equals("var-file")) {
                addListed(argument.entry(), root, result);
            } else if (argument.name().equals("var") && pair.length == 2) {
                strongestFirst.push((variable, plainText) -> Optional.of(pair[1])
                        .filter(text -> pair[0].equals(variable))
                        .map(text -> parse(text, plainText, argument.entry().location())));
            }
        }
        stack.varFiles().forEach(entry -> addListed(entry, root, result));
    }

    /** What a value decides, such as the name of a state, is recorded, so a secret must decide nothing. */
    private Value fromCaller(ModuleCode module, String variable, String text, boolean plainText) {
        Optional<Declaration> declared = module.declaration("var." + variable);
        Location location = declared.map(Declaration::location).orElse(Location.of(module.directory()));
        boolean secret = secretVariables.contains("TF_VAR_" + variable)
                || SecretNames.match(variable)
                || declared.filter(block -> Stream.of("sensitive", "ephemeral")
                                .anyMatch(flag -> block.attribute(flag).isPresent()
                                        && !block.literal(flag).equals(Optional.of("false"))))
                        .isPresent();
        return secret
                ? new Value.Unknown("TF_VAR_" + variable + " holds a secret", location)
                : parse(text, plainText, location);
    }

    void fallBackOn(Value object) {
        strongestFirst.addLast((variable, plainText) -> object instanceof Value.Mapping given
                ? Optional.ofNullable(given.entries().get(variable))
                : object.firstUnknown().map(Value.class::cast));
    }

    private void addListed(RenderedValue entry, RootModule root, WalkResult result) {
        Tree.Target target = root.resolve(entry.value());
        result.watch(target, "var_files", entry.location());
        if (target.status() == Tree.Status.FILE) {
            addFile(root.fromRoot(entry.value()));
        } else {
            result.warn(
                    entry.location(),
                    "var_files: " + entry.value() + " " + target.problem()
                            + ". Add the file, or correct the path, which starts at the stack's directory.");
        }
    }

    private void addFile(String path) {
        HclFile file = files.varFile(path);
        Body values = file.body().literal();
        strongestFirst.push((variable, plainText) -> values.attribute(variable)
                .map(attribute -> constants.evaluate(attribute.expression()))
                .or(() -> file.diagnostics().stream()
                        .findFirst()
                        .map(problem -> new Value.Unknown(
                                "var." + variable + " may be set in a file that cannot be read",
                                Objects.requireNonNullElse(problem.location(), Location.of(path))))));
    }

    private Value parse(String text, boolean plainText, Location location) {
        try {
            return plainText ? Value.of(text) : constants.evaluate(Hcl.parseExpression(location.file(), text));
        } catch (DiagnosticException e) {
            return new Value.Unknown("a value in env is not a valid expression", location);
        }
    }

    Optional<Value> value(String variable, boolean plainText) {
        for (Layer layer : strongestFirst) {
            Optional<Value> value = layer.value(variable, plainText);
            if (value.isPresent()) {
                return value;
            }
        }
        return Optional.empty();
    }
}
