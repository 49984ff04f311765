package io.jenkins.plugins.stackorder.pullrequest.command;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

@Restricted(NoExternalUse.class)
public enum Verb {
    PLAN,
    APPLY,
    UNLOCK,
    DESTROY,
    ROLLBACK,
    CANCEL,
    HELP;

    static Optional<Verb> named(String word) {
        return Stream.of(values())
                .filter(verb -> verb.toString().equals(word.toLowerCase(Locale.ROOT)))
                .findFirst();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
