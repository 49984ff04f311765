package io.jenkins.plugins.stackorder.scan.terraform;

import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.lang.hcl.Attribute;
import io.jenkins.plugins.stackorder.lang.hcl.Block;
import io.jenkins.plugins.stackorder.lang.hcl.Body;
import io.jenkins.plugins.stackorder.lang.hcl.Expression;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.RepoPath;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The arguments that name files without a file function: those of providers, remote modules and provisioners. */
final class PathArguments {
    static final String ARCHIVE = "archive_file";
    static final String EXTERNAL = "external";
    static final String PROVISIONER = "provisioner";
    static final String COMMAND = "local-exec";
    private static final String ARGUMENT = "a path argument";

    /** How providers and modules name an argument that is a path to read. The scan has no schema to ask. */
    private static final Pattern PATH_NAME = Pattern.compile("source|chart|context|dockerfile|repository"
            + "|(?!output_|working_|destination_|target_)(?:\\w*_)?(?:filename|file|path|dir|directory|folder)s?");

    /** These write the file that they name, or name no file of the code. */
    private static final Set<String> NOT_READING =
            Set.of("resource.local_file", "resource.local_sensitive_file", "data.terraform_remote_state");

    private static final Pattern WORD = Pattern.compile("\"([^\"\\n]*+)\"|'([^'\\n]*+)'|[^\\s\"'`;&|<>()=,]++");
    private static final Pattern BARE_WORD = Pattern.compile("[^\\s\"'`;&|<>()=,@]++");
    private static final String UNKNOWN = "$";

    private PathArguments() {}

    /** Each as a call that is named after its cause. A command's second argument is the directory that it runs in. */
    static List<FileUse> in(Block block, Declaration owner) {
        List<FileUse> uses = new ArrayList<>();
        String type = block.type().equals("module") ? "" : block.labels().get(0);
        if (type.equals(ARCHIVE)) {
            add(uses, ARCHIVE, block.body(), owner, "source_dir", "source_file");
        } else if (type.equals(EXTERNAL)) {
            add(uses, EXTERNAL, block.body(), owner, "program");
        }
        for (Block provisioner : block.body().blocks(PROVISIONER, 1)) {
            if (provisioner.labels().get(0).equals(COMMAND)) {
                add(uses, COMMAND, provisioner.body(), owner, "command", "interpreter");
            } else {
                add(uses, PROVISIONER, provisioner.body(), owner, "source", "script", "scripts");
            }
        }
        if (!type.equals(ARCHIVE) && !NOT_READING.contains(block.type() + "." + type)) {
            addNamedLikePaths(uses, block, owner);
        }
        return uses;
    }

    private static void addNamedLikePaths(List<FileUse> uses, Block block, Declaration owner) {
        boolean module = block.type().equals("module");
        // A local module's own code shows what it reads.
        if (module && block.body().text("source").orElse(".").startsWith(".")) {
            return;
        }
        for (Attribute attribute : block.body().allAttributes()) {
            if (PATH_NAME.matcher(attribute.name()).matches()
                    && !(module && attribute.name().equals("source"))
                    && attribute.expression().literalText().orElse("/").contains("/")) {
                uses.add(new FileUse(
                        new Expression.Call(attribute.range(), ARGUMENT, List.of(attribute.expression()), false),
                        List.of(),
                        owner));
            }
        }
    }

    private static void add(List<FileUse> uses, String cause, Body body, Declaration owner, String... names) {
        for (String name : names) {
            body.attribute(name).ifPresent(attribute -> {
                List<Expression> arguments = new ArrayList<>(List.of(attribute.expression()));
                body.attribute("working_dir").ifPresent(directory -> arguments.add(directory.expression()));
                uses.add(
                        new FileUse(new Expression.Call(attribute.range(), cause, arguments, false), List.of(), owner));
            });
        }
    }

    static boolean isArgument(FileUse use) {
        return !FileUse.FUNCTIONS.contains(use.function());
    }

    /** What the argument names in the repository. A part that is known only when the tool runs names nothing. */
    static List<Tree.Target> targets(FileUse use, RootModule root, Function<Expression, Value> evaluate) {
        List<Expression> arguments = use.call().arguments();
        List<String> texts = texts(arguments.get(0), evaluate);
        if (use.function().equals(ARGUMENT)) {
            return texts.stream().flatMap(text -> pathIn(text, root).stream()).toList();
        }
        if (use.function().equals(ARCHIVE) || use.function().equals(PROVISIONER)) {
            return texts.stream()
                    .map(text ->
                            text.contains(UNKNOWN) ? RepoPath.parent(text.substring(0, text.indexOf(UNKNOWN))) : text)
                    .filter(path -> !path.isEmpty())
                    .map(root::resolve)
                    .toList();
        }
        String from = arguments.stream()
                .skip(1)
                .flatMap(given -> evaluate.apply(given).asString().stream())
                .findFirst()
                .orElse(".");
        Set<String> above = Set.copyOf(TreePath.selfAndAncestors(root.directory()));
        List<Tree.Target> targets = new ArrayList<>();
        for (String word : Stream.concat(Stream.of("."), texts.stream().flatMap(PathArguments::words))
                .distinct()
                .toList()) {
            Tree.Target target = root.resolve(Tree.isAbsolute(word) ? word : from + "/" + word);
            boolean named =
                    switch (target.status()) {
                        case FILE -> true;
                        case DIRECTORY -> (word.contains("/") || word.equals(".")) && !above.contains(target.path());
                        // The change may have deleted the script.
                        case MISSING -> word.matches("\\.\\.?/.*\\.(sh|bash|py|js|rb|pl|ps1)");
                        default -> false;
                    };
            if (named && !word.contains(UNKNOWN)) {
                targets.add(target);
            }
        }
        return targets;
    }

    /** The name alone does not make it a path: it must also lead up, or to something that exists. */
    private static Optional<Tree.Target> pathIn(String text, RootModule root) {
        boolean whole = !text.contains(UNKNOWN);
        String path = whole ? text : text.substring(0, text.lastIndexOf('/', text.indexOf(UNKNOWN)) + 1);
        return Optional.of(path)
                .filter(known -> known.contains("/"))
                .map(root::resolve)
                .filter(target -> target.status() != Tree.Status.MISSING || path.contains("../"))
                .filter(target ->
                        whole || !TreePath.selfAndAncestors(root.directory()).contains(target.path()));
    }

    /** Quotes may hold one path with spaces, or a further command. */
    private static Stream<String> words(String command) {
        return Stream.of(
                        Stream.of(command),
                        WORD.matcher(command).results().map(word -> word.group().replaceAll("^[\"']|[\"']$", "")),
                        BARE_WORD.matcher(command).results().map(MatchResult::group))
                .flatMap(Function.identity())
                .filter(word -> !word.isEmpty() && word.length() <= 1024);
    }

    private static List<String> texts(Expression written, Function<Expression, Value> evaluate) {
        Value value = evaluate.apply(written);
        if (value.firstUnknown().isEmpty()) {
            return (value instanceof Value.Sequence list ? list.values() : List.of(value))
                    .stream().flatMap(each -> each.asString().stream()).toList();
        }
        if (written instanceof Expression.Template template) {
            return List.of(template.parts().stream()
                    .map(part -> evaluate.apply(part).asString().orElse(UNKNOWN))
                    .collect(Collectors.joining()));
        }
        if (written instanceof Expression.TupleOf
                || written instanceof Expression.JsonString
                || written instanceof Expression.Wrapped) {
            return written.children().stream()
                    .flatMap(child -> texts(child, evaluate).stream())
                    .toList();
        }
        return value instanceof Value.Sequence list
                ? list.values().stream()
                        .flatMap(each -> each.asString().stream())
                        .toList()
                : List.of();
    }
}
