package io.jenkins.plugins.stackorder.deployment;

import java.util.Locale;
import java.util.Map;

/** The three lists whose entries can come from a store. */
public enum Section {
    VARIABLES("var"),
    SECRETS("secret"),
    FEATURES("feature");

    private final String prefix;

    Section(String prefix) {
        this.prefix = prefix;
    }

    /** As in {@code ${var:KEY}}. */
    public String prefix() {
        return prefix;
    }

    public Map<String, Declared> of(Settings settings) {
        return switch (this) {
            case VARIABLES -> settings.variables();
            case SECRETS -> settings.secrets();
            case FEATURES -> settings.features();
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
