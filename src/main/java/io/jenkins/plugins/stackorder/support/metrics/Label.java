package io.jenkins.plugins.stackorder.support.metrics;

import java.util.Set;

/** A label and the values that it may take, so that no input can make the number of series grow. */
record Label(String name, Set<String> values) {
    static final Label MODE = of("mode", "plan apply drift");
    static final Label TRIGGER = of("trigger", "manual pull_request comment push rerequest schedule fix");

    static Label of(String name, String values) {
        return new Label(name, Set.of(values.split(" ")));
    }

    String with(Object value) {
        return name + "=\"" + (values.contains(value.toString()) ? value : "other") + "\"";
    }
}
