package io.jenkins.plugins.stackorder.engine.review;

import io.jenkins.plugins.stackorder.lang.hcl.Attribute;
import io.jenkins.plugins.stackorder.lang.hcl.Block;
import io.jenkins.plugins.stackorder.lang.hcl.Body;
import io.jenkins.plugins.stackorder.lang.hcl.Hcl;
import io.jenkins.plugins.stackorder.lang.hcl.HclFile;
import io.jenkins.plugins.stackorder.plan.OutsideChanges;
import io.jenkins.plugins.stackorder.support.Lists;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The blocks of a root module that a change may affect: those whose text it changes, those that take something from
 * outside the code, and all that refer to one of them. It reads text, and so errs towards more.
 */
final class TouchedBlocks {
    /** Stands for the blocks that bear on every resource. */
    private static final String ALL = "*";

    private static final Map<String, Integer> FOR_ALL =
            Map.of("terraform", 0, "provider", 1, "moved", 0, "import", 0, "removed", 0, "action", 2);
    private static final Pattern REFERENCE = Pattern.compile("(?<![\\w-])([\\w-]++)\\s*+\\.\\s*+(?=([\\w-]++))");
    private static final Pattern OUTSIDE_INPUT =
            Pattern.compile("(?<![\\w-])(?:(?:data|ephemeral)(?:\\s*+\\.|\\s++\"?\\w)|(?:template)?file\\w*+\\s*+\\()");
    private static final Pattern LEAVES_DIRECTORY = Pattern.compile("(?m)^(?!\\s*+source\\s*+=).*\\.\\./");
    private static final Pattern REMOTE_MODULE = Pattern.compile("\\bsource\\s*+=\\s*+\"(?!\\.\\.?/)");

    private final Set<String> edited = new HashSet<>();
    private final Set<String> touched = new HashSet<>();
    private final Map<String, String> former;

    /**
     * @param before the texts of the root module's files at the base, by name
     * @param given the variables that the environment sets
     * @param modulesTouched whether the code of a local module is changed, or takes something from outside
     */
    TouchedBlocks(Map<String, String> before, Map<String, String> after, Set<String> given, boolean modulesTouched) {
        former = blocks(before);
        Map<String, String> present = blocks(after);
        Stream.concat(former.keySet().stream(), present.keySet().stream())
                .filter(name -> !Objects.equals(former.get(name), present.get(name)))
                .forEach(edited::add);
        Deque<String> pending = new ArrayDeque<>(edited);
        given.forEach(name -> pending.add("var." + name));
        Map<String, List<String>> users = new HashMap<>();
        present.forEach((name, text) -> {
            boolean module = name.startsWith("module.");
            if ((name.equals(ALL) ? OUTSIDE_INPUT.matcher(text).find() : takesOutsideInput(text))
                    || (module && (modulesTouched || REMOTE_MODULE.matcher(text).find()))) {
                pending.add(name);
            }
            for (Matcher found = REFERENCE.matcher(text); found.find(); ) {
                users.computeIfAbsent(found.group(1) + "." + found.group(2), absent -> new ArrayList<>())
                        .add(name);
            }
        });
        while (!pending.isEmpty()) {
            String name = pending.remove();
            if (touched.add(name)) {
                pending.addAll(users.getOrDefault(name, List.of()));
            }
        }
    }

    private static boolean takesOutsideInput(String text) {
        return OUTSIDE_INPUT.matcher(text).find()
                || LEAVES_DIRECTORY.matcher(text).find();
    }

    /** Whether a file of a local module takes something from outside the repository's code. */
    static boolean isOpenModule(String name, String text) {
        return takesOutsideInput(text)
                || Hcl.parse(name, text).body().blocks("module", 1).stream()
                        .anyMatch(call ->
                                REMOTE_MODULE.matcher(call.range().text()).find());
    }

    /** The text of each, by the name that other blocks refer to it by. */
    private static Map<String, String> blocks(Map<String, String> files) {
        Map<String, StringBuilder> texts = new HashMap<>();
        Function<String, StringBuilder> of = name -> texts.computeIfAbsent(name, absent -> new StringBuilder());
        new TreeMap<>(files).forEach((name, text) -> {
            HclFile file = Hcl.parse(name, text);
            if (!file.diagnostics().isEmpty()) {
                of.apply(ALL).append(text).append(" data.unreadable");
            }
            Body body = file.body();
            new TreeMap<>(FOR_ALL)
                    .forEach((type, labels) -> body.blocks(type, labels)
                            .forEach(block -> of.apply(ALL).append(block.range().text())));
            for (Block block : body.blocks("resource", 2)) {
                of.apply(String.join(".", block.labels())).append(block.range().text());
            }
            for (Block block : Lists.concat(body.blocks("module", 1), body.blocks("variable", 1))) {
                of.apply((block.type().equals("module") ? "module." : "var.")
                                + block.labels().get(0))
                        .append(block.range().text());
            }
            for (Block block : body.blocks("locals", 0)) {
                for (Attribute local : block.body().attributes()) {
                    of.apply("local." + local.name()).append(local.range().text());
                }
            }
        });
        return texts.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, each -> each.getValue().toString()));
    }

    boolean mayAffect(String address) {
        return touched.contains(ALL) || touched.contains(blockOf(address));
    }

    /** Whether the change may have taken an {@code ignore_changes} away, and so be why drift is undone. */
    boolean mayEndIgnoring(String address) {
        String name = blockOf(address);
        return edited.contains(name)
                && (name.startsWith("module.") || former.getOrDefault(name, "").contains("ignore_changes"));
    }

    private static String blockOf(String address) {
        return OutsideChanges.steps(address).stream().limit(2).collect(Collectors.joining("."));
    }
}
