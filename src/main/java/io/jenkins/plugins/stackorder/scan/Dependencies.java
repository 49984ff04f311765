package io.jenkins.plugins.stackorder.scan;

import io.jenkins.plugins.stackorder.config.RenderedValue;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.graph.Edge;
import io.jenkins.plugins.stackorder.graph.LookUp;
import io.jenkins.plugins.stackorder.graph.Node;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.graph.StateRead;
import io.jenkins.plugins.stackorder.graph.WatchPath;
import io.jenkins.plugins.stackorder.scan.lookup.LookUpMatcher;
import io.jenkins.plugins.stackorder.scan.terraform.ScanWarnings;
import io.jenkins.plugins.stackorder.scan.terraform.ScannedCode;
import io.jenkins.plugins.stackorder.scan.terraform.StateAddress;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import io.jenkins.plugins.stackorder.support.diagnostic.Suggestions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** Matches what each stack declares and reads against the other stacks. */
final class Dependencies {
    private static final int EDGE_BYTES = 220;

    private final String repo;
    private final ScanWarnings warnings;
    private final StateOwners owners;
    private final LookUpLinker lookUps;
    private final SecretOutputs secrets;
    private final Set<String> keys = new HashSet<>();
    private final Map<String, SortedSet<String>> keysByDirectory = new HashMap<>();
    private final Map<String, String> suggestions = new HashMap<>();
    private final List<Edge> edges = new ArrayList<>();

    Dependencies(
            String repo, String absoluteRoot, List<ScannedCode> stacks, LookUpMatcher matcher, ScanWarnings warnings) {
        lookUps = new LookUpLinker(matcher, warnings);
        this.repo = repo;
        this.warnings = warnings;
        owners = new StateOwners(stacks, absoluteRoot, warnings);
        secrets = new SecretOutputs(repo, stacks, owners);
        for (ScannedCode stack : stacks) {
            StackSettings settings = stack.instance().settings();
            keys.add(settings.key());
            keysByDirectory
                    .computeIfAbsent(settings.path(), path -> new TreeSet<>())
                    .add(settings.key());
        }
    }

    /** The edges of the stacks linked so far. */
    List<Edge> edges() {
        return edges;
    }

    private void add(Edge edge) {
        warnings.memory().hold(edge.location(), EDGE_BYTES);
        edges.add(edge);
    }

    Stack link(ScannedCode scanned, List<WatchPath> watches) {
        StackLinker stackLinker = new StackLinker(scanned);
        scanned.instance().dependsOn().forEach(stackLinker::dependOn);
        scanned.instance().ignoreInferred().forEach(stackLinker::ignore);
        scanned.remoteStates().forEach(stackLinker::readState);
        scanned.sharedOutputs().forEach(stackLinker::readOutputs);
        List<LookUp> found = stackLinker.linkLookUps();
        stackLinker.addDeclared();
        return new Stack(
                scanned.instance(),
                scanned.backend(),
                List.copyOf(stackLinker.reads),
                List.copyOf(stackLinker.outside),
                stackLinker.unresolved,
                watches,
                scanned.moduleDirectories(),
                scanned.kindData(),
                secrets.readBy(scanned, stackLinker.unresolved),
                found);
    }

    /** Why a key names no stack. Looking for a close key reads them all, so only the first few get one. */
    private String unknownStackMessage(String target) {
        SortedSet<String> instances = keysByDirectory.get(StackKey.withoutInstance(target));
        if (instances != null) {
            return "\"" + target + "\" names no stack. Name one of " + ScanWarnings.abbreviate(instances) + ".";
        }
        if (suggestions.size() < 20) {
            suggestions.computeIfAbsent(target, typed -> Suggestions.didYouMean(typed, keys));
        }
        String suggestion = suggestions.getOrDefault(target, "");
        return "\"" + target + "\" names no stack."
                + (suggestion.isEmpty() ? " Write the stack's path from the root of the repository." : suggestion);
    }

    private final class StackLinker {
        private final ScannedCode scanned;
        private final String key;
        private final Map<String, Location> declared = new LinkedHashMap<>();
        private final Map<String, Map<String, String>> replaced = new HashMap<>();
        private final Map<String, Location> ignored = new HashMap<>();
        private final List<StateRead> reads = new ArrayList<>();
        private final Set<RenderedValue> outside = new LinkedHashSet<>();
        private boolean unresolved;

        StackLinker(ScannedCode scanned) {
            this.scanned = scanned;
            key = scanned.instance().key();
            unresolved = scanned.incomplete();
        }

        void dependOn(RenderedValue entry) {
            String target = target("depends_on", entry);
            if (target.equals(key)) {
                warnings.add(
                        key,
                        entry.location(),
                        "depends_on: A stack cannot depend on itself, so this entry is dropped.");
            } else {
                declared.putIfAbsent(target, entry.location());
            }
        }

        void addDeclared() {
            declared.forEach((target, location) -> add(new Edge(
                    Node.stack(key),
                    Node.stack(target),
                    Edge.Type.DEPENDS_ON,
                    location,
                    replaced.getOrDefault(target, Map.of()))));
        }

        void ignore(RenderedValue entry) {
            ignored.putIfAbsent(target("ignore_inferred", entry), entry.location());
        }

        /** A directory with instances stands for the one of the same name, or else for its only one. */
        private String target(String setting, RenderedValue entry) {
            StackKey written;
            try {
                written = StackKey.parse(entry.value()).relativeTo(repo);
            } catch (IllegalArgumentException e) {
                warnings.add(key, entry.location(), setting + ": " + e.getMessage());
                return entry.value();
            }
            String target = written.toString();
            if (written.isExternal() || keys.contains(target)) {
                return target;
            }
            SortedSet<String> instances = keysByDirectory.getOrDefault(target, Collections.emptySortedSet());
            String sameName = target + ":" + scanned.instance().settings().instance();
            if (instances.contains(sameName) || instances.size() == 1) {
                return instances.contains(sameName) ? sameName : instances.first();
            }
            warnings.add(key, entry.location(), setting + ": " + unknownStackMessage(target));
            return target;
        }

        void readState(ScannedCode.RemoteState state) {
            StateAddress address = state.address();
            SortedSet<String> targets = owners.of(address);
            if (targets.contains(key)) {
                return;
            }
            if (targets.isEmpty()) {
                outside.add(new RenderedValue(String.valueOf(address.id()), state.location()));
                unresolved |= owners.mayBeOwned(address, key, state.location());
            }
            Map<String, String> meta = address.type().equals("s3")
                    ? Map.of("bucket", String.valueOf(address.store()), "key", String.valueOf(address.object()))
                    : address.type().equals(StateAddress.STACK)
                            ? Map.of("source", "dependency")
                            : Map.of("state", String.valueOf(address.id()));
            for (String target : targets) {
                if (infer(target, Edge.Type.READS_STATE, state.location(), meta)) {
                    warnings.memory().hold(state.location(), 50);
                    reads.add(state.of(target));
                }
            }
        }

        List<LookUp> linkLookUps() {
            List<LookUp> counting = new ArrayList<>();
            for (LookUp lookUp : lookUps.of(key, declared.keySet(), ignored.keySet())) {
                if (infer(
                        lookUp.target(),
                        Edge.Type.LOOKS_UP,
                        lookUp.location(),
                        Map.of(
                                "data_source",
                                lookUp.address(),
                                "resource",
                                lookUp.resources().get(0)))) {
                    counting.add(lookUp);
                }
            }
            return List.copyOf(counting);
        }

        void readOutputs(ScannedCode.SharedOutputs entry) {
            StackKey producer;
            try {
                producer = StackKey.parse(entry.stack()).relativeTo(repo);
            } catch (IllegalArgumentException e) {
                unresolved = true;
                warnings.add(key, entry.location(), "stackorder_outputs: " + e.getMessage());
                return;
            }
            String target = producer.toString();
            if (target.equals(key)) {
                warnings.add(
                        key,
                        entry.location(),
                        "stackorder_outputs: A stack cannot read its own outputs, so this gives no edge.");
            } else if (producer.isExternal() || keys.contains(target)) {
                if (infer(target, Edge.Type.READS_STATE, entry.location(), Map.of("source", StateRead.SHARED))
                        && !producer.isExternal()) {
                    reads.add(entry.of(target));
                }
            } else {
                unresolved = true;
                warnings.add(key, entry.location(), "stackorder_outputs: " + unknownStackMessage(target));
            }
        }

        /** Adds the edge unless an entry replaces or removes it, and says whether the read still counts. */
        private boolean infer(String target, Edge.Type type, Location location, Map<String, String> meta) {
            if (declared.containsKey(target)) {
                replaced.computeIfAbsent(target, absent -> new TreeMap<>())
                        .put(type == Edge.Type.LOOKS_UP ? Edge.ALSO_LOOKS_UP : Edge.ALSO_READS, "true");
                return true;
            }
            if (ignored.containsKey(target)) {
                warnings.add(
                        key,
                        ignored.get(target),
                        "ignore_inferred: The " + (type == Edge.Type.LOOKS_UP ? "look-up in " : "read of ") + target
                                + " at " + location + " neither orders nor affects the stack.");
                return false;
            }
            add(new Edge(Node.stack(key), Node.stack(target), type, location, meta));
            return true;
        }
    }
}
