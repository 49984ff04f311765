package io.jenkins.plugins.stackorder.kind.terragrunt;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.lang.hcl.Attribute;
import io.jenkins.plugins.stackorder.lang.hcl.Binding;
import io.jenkins.plugins.stackorder.lang.hcl.Block;
import io.jenkins.plugins.stackorder.lang.hcl.Body;
import io.jenkins.plugins.stackorder.lang.hcl.EvaluationException;
import io.jenkins.plugins.stackorder.lang.hcl.Evaluator;
import io.jenkins.plugins.stackorder.lang.hcl.Expression;
import io.jenkins.plugins.stackorder.lang.hcl.HclFile;
import io.jenkins.plugins.stackorder.lang.hcl.Range;
import io.jenkins.plugins.stackorder.lang.hcl.Scope;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import io.jenkins.plugins.stackorder.scan.terraform.FileReads;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** One Terragrunt file, evaluated for the configuration that it defines or that includes it. */
final class UnitFile implements Scope {
    static final String VALUES_FILE = "terragrunt.values.hcl";
    static final String AUTOINCLUDE_FILE = "terragrunt.autoinclude.hcl";

    /** @param name empty for a block without a label */
    record Include(String name, UnitFile unitFile, boolean merged, boolean deep, boolean exposed) {}

    private final UnitEvaluation evaluation;
    private final String path;
    private final String directory;
    private final boolean included;
    private final HclFile file;
    private final Body body;
    private final String text;
    private final Map<String, Value> defined = new HashMap<>();

    @CheckForNull
    private final UnitFile outer;

    private final UnitFunctions functions;
    private final Evaluator evaluator;
    private final Map<String, Expression> locals = new HashMap<>();
    private final Map<Object, Value> values = new IdentityHashMap<>();
    private final Map<String, List<UnitBlock>> blocks = new HashMap<>();
    private final List<Include> includes = new ArrayList<>();
    private final List<Attribute> attributes;

    /** @param directory that of the including file, if there is one; most relative paths start there */
    UnitFile(UnitEvaluation evaluation, String path, String directory, boolean included) {
        this.evaluation = evaluation;
        this.path = path;
        this.directory = directory;
        this.included = included;
        file = evaluation.parse(path);
        attributes = file.body().attributes();
        body = file.body();
        text = file.source().text();
        outer = null;
        functions = new UnitFunctions(evaluation, this);
        evaluator = new Evaluator(this, evaluation.filesFrom(ownDirectory()), evaluation.budget(), functions);
        file.body()
                .blocks("locals", 0)
                .forEach(block ->
                        block.body().attributes().forEach(local -> locals.put(local.name(), local.expression())));
    }

    /** An {@code autoinclude} block, which is a file of its own but is evaluated in the stack file. */
    UnitFile(UnitFile outer, Block block) {
        this.outer = outer;
        evaluation = outer.evaluation;
        path = outer.path;
        directory = outer.directory;
        included = false;
        file = outer.file;
        functions = outer.functions;
        evaluator = outer.evaluator;
        body = block.body();
        text = block.range().text();
        attributes = body.attributes();
    }

    String text() {
        return text;
    }

    /** Of an {@code autoinclude} block, all that it can refer to in its stack file. */
    Value surroundings() {
        UnitFile around = Objects.requireNonNull(outer);
        if (around.outer != null) {
            return around.surroundings();
        }
        return Value.tuple(List.of(
                text.contains("local") ? around.locals() : Value.NULL,
                Value.tuple(around.defined.values().stream()
                        .flatMap(paths -> ((Value.Mapping) paths).entries().entrySet().stream())
                        .filter(path -> text.contains(path.getKey()))
                        .map(Map.Entry::getValue)
                        .toList()),
                text.contains("values")
                        ? evaluation
                                .generatedValues(UnitEvaluation.join(ownDirectory(), VALUES_FILE))
                                .orElseGet(this::unreadableValue)
                        : Value.NULL));
    }

    /** Adds a variable, such as {@code unit} in a stack file. */
    void define(String name, Value value) {
        defined.put(name, value);
    }

    /** Terragrunt allows one level of includes. */
    void readIncludes() {
        List<Include> found = new ArrayList<>();
        for (UnitBlock block : Stream.concat(blocks("include", 0).stream(), blocks("include", 1).stream())
                .toList()) {
            Value target = block.get("path");
            if (target instanceof Value.Unknown unknown) {
                evaluation.walkResult().markIncomplete();
                evaluation.watchUnknownPath("include", directory, block.knownPrefix("path"), unknown, block.location());
            }
            target.asString().map(text -> UnitEvaluation.join(directory, text)).ifPresent(other -> {
                evaluation.watch(other, "include", block.location());
                Tree.Target place = evaluation.resolve(other);
                if (place.status() == Tree.Status.FILE) {
                    String strategy = block.get("merge_strategy").asString().orElse("shallow");
                    found.add(new Include(
                            block.name(),
                            new UnitFile(evaluation, other, directory, true),
                            !strategy.equals("no_merge"),
                            strategy.equals("deep"),
                            block.is("expose", true)));
                } else {
                    evaluation.walkResult().markIncomplete();
                    evaluation
                            .walkResult()
                            .warn(block.location(), "The included file " + place.problem() + ". Correct the path.");
                }
            });
        }
        includes.addAll(found);
    }

    String path() {
        return path;
    }

    String directory() {
        return directory;
    }

    /** Terraform's file functions start here, even in an included file. */
    String ownDirectory() {
        return UnitEvaluation.join(path, "..");
    }

    boolean isIncluded() {
        return included;
    }

    boolean hasSyntaxErrors() {
        return !file.diagnostics().isEmpty();
    }

    Body body() {
        return body;
    }

    List<Include> includes() {
        return includes;
    }

    /** The blocks of a type. Some can also be written as an attribute, which then holds them as an object. */
    List<UnitBlock> blocks(String type, int labels) {
        List<UnitBlock> known = blocks.get(type + labels);
        if (known == null) {
            known = body().blocks(type, labels).stream()
                    .map(block -> UnitBlock.of(this, block))
                    .toList();
            if (known.isEmpty() && !path.endsWith(".json")) {
                known = body().attribute(type)
                        .map(attribute -> UnitBlock.of(this, attribute, labels))
                        .orElse(List.of());
            }
            blocks.put(type + labels, known);
        }
        return known;
    }

    /** Null if it is not set. */
    Value attribute(String name) {
        return attributes.stream()
                .filter(attribute -> attribute.name().equals(name))
                .findFirst()
                .map(attribute -> evaluate(attribute.expression()))
                .orElse(Value.NULL);
    }

    /** An error counts as unknown: Terragrunt will report it, and it must not stop the scan. */
    Value evaluate(Expression expression) {
        Value value = values.get(expression);
        if (value == null) {
            values.put(expression, new Value.Unknown("it depends on itself", expression.location()));
            try {
                value = evaluator.evaluate(expression);
            } catch (EvaluationException e) {
                value = e.asUnknown();
            }
            values.put(expression, value);
        }
        return value;
    }

    /** The text of a template up to its first part that is unknown. */
    String knownPrefix(Expression expression) {
        return FileReads.knownStart(expression, this::evaluate);
    }

    /** Evaluates what may read a file, so that the file is watched. */
    void watchReads() {
        for (Attribute attribute : body().allAttributes()) {
            List<Expression.Call> calls = new ArrayList<>();
            attribute.expression().walk((part, bound) -> {
                if (part instanceof Expression.Call call && UnitFunctions.readsFiles(call.name())) {
                    calls.add(call);
                }
            });
            if (!calls.isEmpty()) {
                evaluate(attribute.expression());
                calls.forEach(functions::watchIfNotEvaluated);
            }
        }
    }

    Value locals() {
        Map<String, Value> all = new HashMap<>();
        locals.forEach((name, expression) -> all.put(name, evaluate(expression)));
        return hasSyntaxErrors() ? unreadableValue() : Value.object(all);
    }

    static Value dependencyOutputs(Location location) {
        return new Value.Unknown("a dependency's outputs are known only when it runs", location);
    }

    Value.Unknown unreadableValue() {
        return new Value.Unknown(evaluation.relative(path) + " cannot be read", Location.of(evaluation.relative(path)));
    }

    @Override
    public Binding lookup(String name, Range at) {
        return switch (name) {
            case "local" -> (Scope) this::local;
            case "include" -> exposedIncludes(at);
            case "feature" -> (Scope) this::feature;
            case "values" -> unitValues(at);
            case "dependency" -> dependencyOutputs(at.location());
            default ->
                Optional.ofNullable(defined.get(name))
                        .orElseThrow(() -> new EvaluationException(at, "There is no variable \"" + name + "\"."));
        };
    }

    private Value local(String name, Range at) {
        if (!locals.containsKey(name) && !hasSyntaxErrors()) {
            throw new EvaluationException(at, "local." + name + " is not declared.");
        }
        return locals.containsKey(name) ? evaluate(locals.get(name)) : unreadableValue();
    }

    private Value exposedIncludes(Range at) {
        Map<String, Value> byName = new HashMap<>();
        for (Include include : includes) {
            if (include.exposed()) {
                Value value = values.get(include);
                if (value == null) {
                    value = new UnitConfiguration(include.unitFile()).value();
                    values.put(include, value);
                }
                byName.put(include.name(), value);
            }
        }
        return byName.isEmpty()
                ? new Value.Unknown("no include is exposed", at.location())
                : byName.getOrDefault("", Value.object(byName));
    }

    /** A flag has its default, unless {@code TG_FEATURE} in {@code env} sets it. */
    private Value feature(String name, Range at) {
        Value fallback = Stream.concat(Stream.of(this), includes.stream().map(Include::unitFile))
                .flatMap(unitFile -> unitFile.blocks("feature", 1).stream())
                .filter(block -> block.name().equals(name))
                .findFirst()
                .map(block -> block.get("default"))
                .orElse(new Value.Unknown("feature." + name + " is not declared in this file", at.location()));
        Value value = evaluation.variable("TG_FEATURE").stream()
                .flatMap(flags -> Stream.of(flags.split(",")))
                .filter(flag -> flag.startsWith(name + "="))
                .map(flag -> flag.substring(name.length() + 1))
                .map(text -> fallback instanceof Value.Bool ? Value.of(Boolean.parseBoolean(text)) : Value.of(text))
                .findFirst()
                .orElse(fallback);
        return Value.object(Map.of("value", value));
    }

    private Value unitValues(Range at) {
        String other = UnitEvaluation.join(ownDirectory(), VALUES_FILE);
        evaluation.watch(other, "values", at.location());
        if (evaluation.resolve(other).status() != Tree.Status.FILE) {
            throw new EvaluationException(at, "There is no " + VALUES_FILE + ".");
        }
        return constants(other);
    }

    /** The attributes of a file that holds nothing but values. */
    Value constants(String other) {
        Optional<Value> generated = evaluation.generatedValues(other);
        if (generated.isPresent()) {
            return generated.get();
        }
        HclFile parsed = evaluation.parse(other);
        Map<String, Value> all = new HashMap<>();
        parsed.body().literal().attributes().forEach(each -> all.put(each.name(), evaluate(each.expression())));
        return parsed.diagnostics().isEmpty()
                ? Value.object(all)
                : new Value.Unknown("the file cannot be read", Location.of(evaluation.relative(other)));
    }
}
