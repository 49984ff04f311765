package io.jenkins.plugins.stackorder.deployment;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Where a value is kept, and for which sections it may be used. */
public enum ValueStore {
    CONSTANT(Section.values()),
    ENVIRONMENT(Section.values()),
    GITHUB(Section.SECRETS),
    JENKINS(Section.SECRETS),
    VAULT(Section.VARIABLES, Section.SECRETS),
    INFISICAL(Section.VARIABLES, Section.SECRETS),
    AZURE_KEYVAULT(Section.SECRETS),
    BITWARDEN(Section.SECRETS),
    CONSUL(Section.VARIABLES),
    ETCD(Section.VARIABLES),
    FLAGSMITH(Section.FEATURES),
    AZURE_APPCONFIG(Section.VARIABLES, Section.FEATURES);

    private final List<Section> sections;

    ValueStore(Section... sections) {
        this.sections = List.of(sections);
    }

    public static List<ValueStore> of(Section section) {
        return Stream.of(values())
                .filter(store -> store.sections.contains(section))
                .toList();
    }

    /** Whether it is a service, in which a missing key can be seeded. */
    public boolean external() {
        return compareTo(JENKINS) > 0;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
