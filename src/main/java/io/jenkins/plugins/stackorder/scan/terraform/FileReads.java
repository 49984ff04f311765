package io.jenkins.plugins.stackorder.scan.terraform;

import io.jenkins.plugins.stackorder.config.StackConfig;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.graph.WatchPath;
import io.jenkins.plugins.stackorder.lang.hcl.Expression;
import io.jenkins.plugins.stackorder.lang.hcl.Scope;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.Glob;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Turns the calls of {@code file()} and similar functions in one instance of a module into watch paths. */
@Restricted(NoExternalUse.class)
public final class FileReads {
    private static final int MAX_NESTED_TEMPLATES = 16;

    private final ModuleInstance module;
    private final RootModule root;
    private final WalkResult result;
    /** The templates that are being followed. */
    private final Set<String> templates = new HashSet<>();

    FileReads(ModuleInstance module) {
        this.module = module;
        root = module.evaluation().root();
        result = module.evaluation().result();
    }

    void watchAll() {
        Map<Declaration, Collection<Scope>> instances = new HashMap<>();
        for (FileUse use : module.code().fileUses()) {
            Declaration block = use.block();
            Collection<Scope> scopes =
                    block == null ? List.of(module) : instances.computeIfAbsent(block, this::instances);
            scopes.forEach(scope -> watch(use, scope));
        }
    }

    private Collection<Scope> instances(Declaration block) {
        BlockInstances blockInstances = BlockInstances.of(block, module);
        return blockInstances.unknownCause() == null
                ? blockInstances.scopes().values()
                : List.of(blockInstances.anyInstance(module));
    }

    private void watch(FileUse use, Scope scope) {
        if (PathArguments.isArgument(use)) {
            PathArguments.targets(use, root, part -> module.evaluate(part, scope))
                    .forEach(target ->
                            result.watch(target, use.function(), use.call().location()));
            return;
        }
        List<Value> turns = List.of(module.evaluate(use.arguments(), scope));
        if (turns.get(0).firstUnknown().isPresent() && !use.loops().isEmpty()) {
            turns = List.of(module.evaluate(use.argumentsInLoops(), scope));
            for (int depth = 0; depth < use.loops().size(); depth++) {
                turns = turns.stream()
                        .flatMap(value ->
                                value instanceof Value.Sequence inner ? inner.values().stream() : Stream.of(value))
                        .toList();
            }
        }
        for (Value turn : turns) {
            List<Value> arguments = turn instanceof Value.Sequence tuple ? tuple.values() : List.of(turn);
            if (arguments.get(0) instanceof Value.Unknown unknown) {
                watchUnknown(use, scope, unknown);
            } else {
                Optional<String> pattern =
                        arguments.stream().skip(1).findFirst().flatMap(Value::asString);
                arguments.get(0).asString().filter(path -> !path.isEmpty()).ifPresent(path -> {
                    watch(use, path, pattern.orElse(""));
                    followTemplate(use, path, scope);
                });
            }
        }
    }

    private void followTemplate(FileUse use, String path, Scope scope) {
        List<Expression> arguments = use.call().arguments();
        if (!use.function().equals("templatefile") || arguments.size() < 2) {
            return;
        }
        Tree.Target template = root.resolve(path);
        List<FileUse> inner = module.evaluation().code().templates().usesIn(template);
        if (!inner.isEmpty()
                && templates.size() < MAX_NESTED_TEMPLATES
                && module.evaluation().tryCountInstances(inner.size())
                && templates.add(template.path())) {
            Value given = module.evaluate(arguments.get(1), scope);
            Scope variables = (name, at) -> given instanceof Value.Mapping mapping
                            && mapping.entries().containsKey(name)
                    ? mapping.entries().get(name)
                    : given.firstUnknown()
                            .orElseGet(() -> new Value.Unknown("the template is not given " + name, at.location()));
            inner.forEach(each -> watch(each, variables));
            templates.remove(template.path());
        }
    }

    private void watch(FileUse use, String path, String pattern) {
        String cause = use.function() + "()";
        Location location = use.call().location();
        // The pattern of fileset() may climb out of its directory before its first wildcard.
        int plain = pattern.split("[*?\\[{\\\\]", -1)[0].length();
        int split = plain == pattern.length() ? plain : pattern.lastIndexOf('/', plain) + 1;
        Tree.Target target = root.resolve(path + "/" + pattern.substring(0, split));
        Optional<Glob> glob = Optional.of(pattern.substring(split))
                .filter(rest -> !rest.isEmpty() && target.inside())
                .flatMap(rest -> compile(TreePath.child(Glob.escape(target.path()), rest)));
        if (glob.isPresent()) {
            result.watchLinks(target, cause, location);
            result.watch(new WatchPath(target.path(), glob.get(), cause, location));
        } else if (target.status() != Tree.Status.DIRECTORY || use.function().equals("fileset")) {
            result.watch(target, cause, location);
        }
    }

    private static Optional<Glob> compile(String pattern) {
        try {
            return Optional.of(Glob.compile(pattern));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** Watches the directory that the path surely starts with. */
    private void watchUnknown(FileUse use, Scope scope, Value.Unknown unknown) {
        String start = knownStart(use.call().arguments().get(0), module, scope);
        StackEvaluation evaluation = module.evaluation();
        if (!start.isEmpty()) {
            Tree.Target directory = root.resolve(start.substring(0, start.lastIndexOf('/') + 1));
            result.watch(directory, use.function() + "()", use.call().location());
            return;
        }
        result.watch(new WatchPath(
                root.directory(), null, WatchPath.UNKNOWN_FILE, use.call().location()));
        if (evaluation.stack().watch().isEmpty()) {
            result.warn(
                    use.call().location(),
                    "The path that " + use.function() + "() reads is not known",
                    unknown,
                    "List the files that it may read under watch in " + StackConfig.FILE_NAME + ".");
        }
    }

    /** The text of a template up to its first part that is unknown. */
    static String knownStart(Expression expression, ModuleInstance module, Scope scope) {
        return knownStart(expression, part -> module.evaluate(part, scope));
    }

    public static String knownStart(Expression expression, Function<Expression, Value> evaluate) {
        Expression inner = expression instanceof Expression.JsonString json ? json.template() : expression;
        if (!(inner instanceof Expression.Template template)) {
            return "";
        }
        return template.parts().stream()
                .map(part -> evaluate.apply(part).asString())
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .collect(Collectors.joining());
    }
}
