package io.jenkins.plugins.stackorder.provider;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;

/** The calls of plugin protocol 6 that a provider with no managed resource answers, for one launch. */
final class Protocol {
    private static final String SERVICE = "/tfplugin6.Provider/";
    private static final int ERROR = 1;
    private static final int WARNING = 2;

    private final Map<String, String> environment;
    private final Path kit;
    private final CountDownLatch stop = new CountDownLatch(1);
    private volatile Arguments settings = new Arguments(Map.of(), Set.of());

    private interface Work {
        void fill(byte[] request, Message response) throws IOException, Fault;
    }

    Protocol(Map<String, String> environment, Path kit) {
        this.environment = environment;
        this.kit = kit;
    }

    /** By path. The numbers are those of the fields in each call's messages. */
    Map<String, GrpcConnection.Method> methods() {
        Map<String, GrpcConnection.Method> methods = new HashMap<>();
        methods.put(SERVICE + "GetProviderSchema", request -> Schemas.all());
        for (String nothingToSay : List.of(
                "GetFunctions", "GetResourceIdentitySchemas", "RenewEphemeralResource", "CloseEphemeralResource")) {
            methods.put(SERVICE + nothingToSay, request -> new Message());
        }
        methods.put(
                SERVICE + "ValidateProviderConfig",
                diagnosed(2, (request, response) -> Settings.validate(arguments(request, 1))));
        methods.put(
                SERVICE + "ConfigureProvider", diagnosed(1, (request, response) -> settings = arguments(request, 2)));
        GrpcConnection.Method validate = diagnosed(1, (request, response) -> {
            String stack = arguments(request, 2).known().get("stack");
            if (stack != null) {
                Producer.parse(stack);
            }
        });
        methods.put(SERVICE + "ValidateDataResourceConfig", validate);
        methods.put(SERVICE + "ValidateEphemeralResourceConfig", validate);
        methods.put(SERVICE + "ReadDataSource", reading(1, 2, true));
        methods.put(SERVICE + "OpenEphemeralResource", reading(3, 1, false));
        methods.put(SERVICE + "StopProvider", request -> {
            stop.countDown();
            return new Message();
        });
        return methods;
    }

    private static Arguments arguments(byte[] request, int field) throws IOException {
        return Arguments.of(Message.field(request, field));
    }

    private static GrpcConnection.Method diagnosed(int diagnostics, Work work) {
        return request -> {
            Message response = new Message();
            try {
                work.fill(request, response);
            } catch (Fault e) {
                response.message(diagnostics, diagnostic(ERROR, e.getMessage(), e.detail()));
            }
            return response;
        };
    }

    private static Message diagnostic(int severity, String summary, String detail) {
        return new Message().number(1, severity).text(2, summary).text(3, detail);
    }

    private GrpcConnection.Method reading(int result, int diagnostics, boolean withId) {
        return diagnosed(diagnostics, (request, response) -> {
            String stack = arguments(request, 2).known().get("stack");
            if (stack == null) {
                throw new Fault("The stack is not known", "Give stack a value that is known at plan time.");
            }
            Served served = read(Producer.parse(stack));
            response.message(result, new Message().text(2, served.state(stack, withId)));
            if (!served.withheld().isEmpty()) {
                response.message(
                        diagnostics,
                        diagnostic(
                                WARNING,
                                "Sensitive outputs are withheld",
                                served.id() + " withholds " + String.join(", ", served.withheld())
                                        + ". To serve them, set outputs.sensitive: share on its default branch."));
            }
        });
    }

    private Served read(Producer producer) throws IOException, Fault {
        Settings effective = new Settings(settings, environment);
        String repo = producer.repo().isEmpty() ? effective.repository() : producer.repo();
        Path planned = Kit.planned(kit, producer.key());
        if (repo.equalsIgnoreCase(environment.get("STACKORDER_REPOSITORY")) && Files.exists(planned)) {
            return Served.parse(Files.readString(planned));
        }
        return Served.parse(new Fetch(effective, Files.readString(Kit.token(kit)), stop)
                .outputs(new Producer(repo, producer.key())));
    }
}
