package io.jenkins.plugins.stackorder.scan.terraform;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.lang.hcl.Body;
import io.jenkins.plugins.stackorder.lang.hcl.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A call of {@code file()} or a similar function.
 *
 * @param loops the {@code for} expressions around it, innermost first
 * @param block the block whose {@code count} or {@code for_each} repeats it
 */
@Restricted(NoExternalUse.class)
public record FileUse(
        Expression.Call call,
        List<Expression.For> loops,
        @CheckForNull Declaration block) {
    public static final Set<String> FUNCTIONS = Set.of(
            "file",
            "filebase64",
            "filebase64sha256",
            "filebase64sha512",
            "fileexists",
            "filemd5",
            "fileset",
            "filesha1",
            "filesha256",
            "filesha512",
            "templatefile");

    /** A block, and the offset at which it ends. */
    record Owner(int end, Declaration block) {}

    /** @param owners by the offset at which they start */
    static List<FileUse> in(Body file, NavigableMap<Integer, Owner> owners) {
        List<FileUse> uses = new ArrayList<>();
        file.allAttributes().forEach(attribute -> uses.addAll(in(attribute.expression(), owners)));
        return uses;
    }

    static List<FileUse> in(Expression whole, NavigableMap<Integer, Owner> owners) {
        List<FileUse> uses = new ArrayList<>();
        List<Expression.For> loops = new ArrayList<>();
        whole.walk((expression, bound) -> {
            int start = expression.range().start();
            if (expression instanceof Expression.For loop) {
                loops.removeIf(earlier -> !containsOffset(earlier, start));
                loops.add(0, loop);
            } else if (expression instanceof Expression.Call call
                    && FUNCTIONS.contains(function(call))
                    && !call.arguments().isEmpty()) {
                Map.Entry<Integer, Owner> owner = owners.floorEntry(start);
                uses.add(new FileUse(
                        call,
                        loops.stream()
                                .filter(loop ->
                                        containsOffset(loop, start) && !containsOffset(loop.collection(), start))
                                .toList(),
                        owner != null && start < owner.getValue().end()
                                ? owner.getValue().block()
                                : null));
            }
        });
        return uses;
    }

    private static boolean containsOffset(Expression expression, int offset) {
        return expression.range().start() <= offset
                && offset < expression.range().end();
    }

    private static String function(Expression.Call call) {
        return call.name().replace("core::", "");
    }

    String function() {
        return function(call);
    }

    /** A tuple of the path and, for {@code fileset}, the pattern. */
    Expression arguments() {
        int count = Math.min(call.arguments().size(), function().equals("fileset") ? 2 : 1);
        return new Expression.TupleOf(call.range(), call.arguments().subList(0, count));
    }

    /** The arguments of every turn of the loops, as tuples nested once for each loop. */
    Expression argumentsInLoops() {
        Expression value = arguments();
        for (Expression.For loop : loops) {
            Expression condition = loop.condition();
            value = new Expression.For(
                    loop.range(),
                    loop.names(),
                    loop.collection(),
                    null,
                    value,
                    condition == null || containsOffset(condition, call.range().start()) ? null : condition,
                    Expression.For.Result.TUPLE);
        }
        return value;
    }
}
