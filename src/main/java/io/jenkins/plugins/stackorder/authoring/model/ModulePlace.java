package io.jenkins.plugins.stackorder.authoring.model;

import io.jenkins.plugins.stackorder.authoring.files.Address;
import io.jenkins.plugins.stackorder.authoring.files.Fields;
import io.jenkins.plugins.stackorder.authoring.files.Reference;
import io.jenkins.plugins.stackorder.config.Field;
import io.jenkins.plugins.stackorder.diagnostic.Location;
import java.util.List;
import java.util.Optional;

/**
 * Where a mapping's module is: at an address, or else in a registry.
 *
 * @param registry the registry address, or empty
 */
public record ModulePlace(Optional<Address> address, String registry, String version, Location location) {
    /** @param kinds the kinds of source that are allowed here */
    static ModulePlace read(Field source, String... kinds) {
        Field data = Fields.required(Fields.object(source, "source", "data"), "data");
        String kind = Fields.required(source, "source").choice(List.of(kinds)).orElse("");
        if (kind.equals("registry")) {
            Fields.object(data, "address", "version");
            return new ModulePlace(
                    Optional.empty(),
                    Fields.text(Fields.required(data, "address"), ""),
                    Fields.text(Fields.required(data, "version"), ""),
                    source.location());
        }
        Optional<Address> address =
                switch (kind) {
                    case "git" -> Reference.git(data, "ref");
                    case "local" -> Reference.read(source).map(Reference::address);
                    default -> Optional.empty();
                };
        if (address.orElse(null) instanceof Address.Http) {
            source.fail("A file that is read over HTTP has no local modules. Use a git or registry source.");
        }
        return new ModulePlace(address, "", "", source.location());
    }

    public static ModulePlace read(Field source) {
        return read(source, "local", "git", "registry");
    }
}
