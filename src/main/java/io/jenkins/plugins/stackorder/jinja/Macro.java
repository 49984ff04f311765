package io.jenkins.plugins.stackorder.jinja;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** @param parameters each with its default */
record Macro(String name, Map<String, Expression> parameters, Statement body) {
    static final String CALLER = "caller";

    /** The macro as a value, which sees the variables around its definition. */
    JsonNode in(Frame home) {
        List<String> names =
                Stream.concat(parameters.keySet().stream(), Stream.of(CALLER)).toList();
        home.budget().items(4L + names.size());
        return new Special.Callable(given -> {
                    if (given.positional().size() > parameters.size()) {
                        throw new Fault(name + " takes at most " + parameters.size() + " arguments.");
                    }
                    Call call = given.takes(name, names);
                    Frame frame = home.inner();
                    call.named().forEach(frame::set);
                    return home.rendering().capture(() -> {
                        parameters.forEach((parameter, fallback) -> {
                            if (!call.named().containsKey(parameter)) {
                                frame.set(parameter, fallback.value(frame));
                            }
                        });
                        body.run(frame);
                    });
                })
                .node();
    }
}
