package io.jenkins.plugins.stackorder.store;

import java.util.List;
import java.util.function.Function;

/**
 * One page of a list.
 *
 * @param next where the list goes on, or empty at its end; a search that has looked far enough gives it with a short page
 */
public record Slice<T>(List<T> items, String next) {
    public <R> Slice<R> map(Function<T, R> change) {
        return new Slice<>(items.stream().map(change).toList(), next);
    }
}
