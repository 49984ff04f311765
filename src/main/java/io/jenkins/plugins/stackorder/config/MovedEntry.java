package io.jenkins.plugins.stackorder.config;

import io.jenkins.plugins.stackorder.lang.yaml.Field;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * An entry of {@code moved}, rendered for one instance.
 *
 * @param stack the source's key in its normal spelling, not yet matched against the graph
 * @param from a valid {@link MoveAddress}, or empty for the whole state
 * @param to the address in this stack, of the same type; empty for the whole state
 */
@Restricted(NoExternalUse.class)
public record MovedEntry(String stack, String from, String to, Location location) {

    /**
     * A directory with instances stands for the one of the destination's name, or else for its only one.
     *
     * @param keys of the stacks in the directory that it names
     * @param instance the destination's
     */
    public Optional<String> sourceAmong(List<String> keys, String instance) {
        return Stream.of(stack, stack + ":" + instance)
                .filter(keys::contains)
                .findFirst()
                .or(() -> keys.size() == 1 && stack.equals(StackKey.withoutInstance(stack))
                        ? Optional.of(keys.get(0))
                        : Optional.empty());
    }

    /** An entry as it is written. */
    record Template(
            TemplatedValue stack, Optional<TemplatedValue> from, Optional<TemplatedValue> to, Location location) {}

    static List<Template> readAll(Field list) {
        List<Template> entries = new ArrayList<>();
        for (Field item : list.nonBlankItems()) {
            item.section("stack", "from", "to");
            Field stack = item.get("stack");
            if (item.isMap() && stack.isBlank()) {
                item.fail(
                        "This entry names no stack. Add stack, with the key of the stack that has the resources now.");
            }
            if (item.get("to").isWritten() && !item.get("from").isWritten()) {
                item.fail("This entry has to and no from. Add from, or remove to in order to move the whole state.");
            }
            Optional<TemplatedValue> from = address(item.get("from"));
            Optional<TemplatedValue> to = address(item.get("to"));
            TemplatedValue.read(stack, MovedEntry::source)
                    .ifPresent(source -> entries.add(new Template(source, from, to, item.location())));
        }
        return entries;
    }

    private static Optional<TemplatedValue> address(Field field) {
        if (field.isWritten() && field.isBlank()) {
            field.fail("This key has no value. Give it an address, or remove it.");
        }
        return TemplatedValue.read(field, text -> {
            MoveAddress.parse(text.strip());
            return text.strip();
        });
    }

    private static String source(String text) {
        StackKey key = StackKey.parse(text);
        if (key.isExternal()) {
            throw new IllegalArgumentException(
                    "Resources move only within one repository. Write the stack's path from its root.");
        }
        return key.toString();
    }

    /** An entry of which a template gives nothing is left out, so that an empty address never means the whole state. */
    static Optional<MovedEntry> render(
            Template entry, Function<TemplatedValue, String> renderer, Set<Diagnostic> errors) {
        String stack = renderer.apply(entry.stack());
        Optional<String> from = entry.from().map(renderer);
        Optional<String> to = entry.to().map(renderer).or(() -> from);
        if (stack.isEmpty()
                || from.filter(String::isEmpty).isPresent()
                || to.filter(String::isEmpty).isPresent()) {
            return Optional.empty();
        }
        if (from.isPresent()
                && !MoveAddress.parse(from.get())
                        .type()
                        .equals(MoveAddress.parse(to.orElseThrow()).type())) {
            errors.add(Diagnostic.error(
                    entry.location(),
                    "moved: " + from.get() + " cannot become " + to.orElseThrow()
                            + ". Give two modules, or two resources of one type."));
            return Optional.empty();
        }
        return Optional.of(new MovedEntry(stack, from.orElse(""), to.orElse(""), entry.location()));
    }
}
