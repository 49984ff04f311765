package io.jenkins.plugins.stackorder.portal;

import io.jenkins.plugins.stackorder.graph.Edge;
import io.jenkins.plugins.stackorder.portal.picture.Picture;
import io.jenkins.plugins.stackorder.run.Totals;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A repository's graph, or the part of it around some stacks.
 *
 * @param focus the stacks that were asked for; none for the whole graph
 */
public record GraphSheet(Atlas atlas, List<StackSheet> focus, Picture picture) {

    /**
     * @param search a stack's key or a part of keys; empty for the whole graph
     * @param link gives the URL of a key
     */
    public static GraphSheet of(Stacks stacks, String search, UnaryOperator<String> link) {
        Atlas atlas = stacks.atlas();
        Query query = Query.NONE.with("q", search);
        Set<String> focus = atlas.keys().contains(search)
                ? Set.of(search)
                : atlas.keys().stream()
                        .filter(key -> !search.isEmpty() && query.finds(key))
                        .collect(Collectors.toSet());
        return new GraphSheet(
                atlas,
                focus.stream().sorted().map(stacks::sheet).toList(),
                picture(stacks, search.isEmpty() ? atlas.keys() : atlas.lineage(focus), focus, link));
    }

    /** A stack and its direct neighbours. */
    public static Picture around(Stacks stacks, String key, UnaryOperator<String> link) {
        Set<String> keys = new TreeSet<>(Set.of(key));
        Stream.concat(stacks.atlas().needs(key).stream(), stacks.atlas().dependents(key).stream())
                .forEach(neighbour -> keys.add(neighbour.key()));
        return picture(stacks, keys, Set.of(key), link);
    }

    private static Picture picture(Stacks stacks, Set<String> keys, Set<String> focus, UnaryOperator<String> link) {
        Atlas atlas = stacks.atlas();
        List<Picture.Box> boxes = new ArrayList<>();
        List<Picture.Arrow> arrows = new ArrayList<>();
        for (String key : keys) {
            Badge badge =
                    !key.contains("//") ? stacks.sheet(key).badge() : new Badge("other repository", Badge.Tone.QUIET);
            boxes.add(new Picture.Box(
                    key, badge.text(), badge.tone().toString(), Totals.NONE, link.apply(key), focus.contains(key)));
            atlas.needs(key)
                    .forEach(need -> arrows.add(
                            new Picture.Arrow(need.key(), key, need.type().equals(Edge.Type.READS_STATE.toString()))));
        }
        return new Picture(boxes, arrows);
    }
}
