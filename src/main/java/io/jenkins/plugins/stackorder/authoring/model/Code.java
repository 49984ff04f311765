package io.jenkins.plugins.stackorder.authoring.model;

import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.authoring.files.Fields;
import io.jenkins.plugins.stackorder.authoring.files.Reference;
import io.jenkins.plugins.stackorder.config.Field;
import io.jenkins.plugins.stackorder.diagnostic.Location;
import io.jenkins.plugins.stackorder.jinja.Placeholders;
import io.jenkins.plugins.stackorder.jinja.Template;
import java.util.Optional;

/** A value, or the code of the platform team that gives or judges one. */
public sealed interface Code {
    Location location();

    record Data(JsonNode value, Location location) implements Code {}

    record Inline(String source, Location location) implements Code {}

    record Script(Reference file, Location location) implements Code {}

    record Jinja(Template template, Location location) implements Code {}

    /** @param forms the keys of which one must be set; nothing comes of an owner that is not set */
    static Optional<Code> read(Field owner, String... forms) {
        if (!owner.isSet()) {
            return Optional.empty();
        }
        return Fields.oneOf(Fields.object(owner, forms), forms).flatMap(form -> switch (form.name()) {
            case "data" -> {
                if (form.pairs().isEmpty() && form.isMap()) {
                    form.fail("This is empty. Give it settings, or remove it.");
                }
                yield Optional.of(new Data(form.json(), form.location()));
            }
            case "inline" -> form.text().map(source -> new Inline(source, form.location()));
            case "script" -> Reference.read(form).map(file -> new Script(file, form.location()));
            default ->
                form.text()
                        .map(text ->
                                new Jinja(Template.parse(Placeholders.resume(text), form.location()), form.location()));
        });
    }

    static Optional<Code> validation(Field owner) {
        return read(owner, "inline", "script");
    }

    static Optional<Code> transform(Field owner) {
        return read(owner, "inline", "script", "jinja");
    }
}
