package io.jenkins.plugins.stackorder.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import edu.umd.cs.findbugs.annotations.SuppressFBWarnings;
import io.jenkins.plugins.stackorder.deployment.Declared;
import io.jenkins.plugins.stackorder.deployment.Settings;
import io.jenkins.plugins.stackorder.deployment.values.Lookup;
import io.jenkins.plugins.stackorder.deployment.values.Values;
import io.jenkins.plugins.stackorder.diagnostic.Location;
import io.jenkins.plugins.stackorder.engine.Table;
import io.jenkins.plugins.stackorder.tool.Json;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "values", description = "Show a deployment's merged values. Never shows a secret or writes to a store.")
final class ValuesCommand extends Subcommand {
    private enum Verb {
        LIST
    }

    @Mixin
    private final DeploymentFile file = new DeploymentFile();

    @Parameters(arity = "0..1", hidden = true)
    @SuppressFBWarnings(value = "URF_UNREAD_FIELD", justification = "\"values list\" is accepted as \"values\"")
    private Verb verb = Verb.LIST;

    @Option(names = "--trace", description = "Also show where each value is set, and which entries it replaced.")
    private boolean trace;

    @Option(names = "--check-secrets", description = "Also read each secret, to see that it can be had.")
    private boolean checkSecrets;

    @Override
    int run(Session session) throws IOException {
        Settings settings = file.load(session).settings();
        Values values = new Lookup(
                        session.terminal().environment(),
                        Map.of(),
                        session.checkout().root())
                .resolve(settings, key -> checkSecrets, false);
        session.warn(values.warnings());
        Report report = new Report(trace);
        report.add(
                "variables", settings.variables(), entry -> values.variables().get(entry.key()));
        report.add("secrets", settings.secrets(), entry -> MissingNode.getInstance());
        report.add("features", settings.features(), entry -> values.features().get(entry.key()));
        report.add("properties", settings.properties(), Declared::value);
        report.add("custom", settings.custom(), Declared::value);
        session.print(() -> report.json, report.table::toString);
        return Exit.OK;
    }

    private static final class Report {
        private final ObjectNode json = Json.MAPPER.createObjectNode();
        private final Table table;
        private final boolean trace;

        Report(boolean trace) {
            this.trace = trace;
            table = trace
                    ? new Table("SECTION", "KEY", "VALUE", "STORE", "SOURCE", "REPLACES")
                    : new Table("SECTION", "KEY", "VALUE");
        }

        void add(String section, Map<String, Declared> entries, Function<Declared, JsonNode> values) {
            ObjectNode all = json.putObject(section);
            new TreeMap<>(entries).forEach((key, entry) -> {
                JsonNode value = values.apply(entry);
                ObjectNode one = all.putObject(key);
                if (!value.isMissingNode()) {
                    one.set("value", value);
                }
                one.put("source", entry.location().file());
                String shown = value.isMissingNode() ? "(secret)" : Values.text(value);
                if (trace) {
                    String losers =
                            entry.overridden().stream().map(Report::line).collect(Collectors.joining(", "));
                    table.add(section, key, shown, entry.store().toString(), line(entry.location()), losers);
                } else {
                    table.add(section, key, shown);
                }
            });
        }

        private static String line(Location location) {
            return location.file() + ":" + location.line();
        }
    }
}
