package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.seal.CallerSettings;
import io.jenkins.plugins.stackorder.seal.Seal;
import io.jenkins.plugins.stackorder.store.Artifacts;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The {@code TF_VAR_} variables and the {@code TF_WORKSPACE} of the caller that made some plans. Their applies get them
 * back from the seals, so the scan for an apply has to see them too.
 */
final class PlannedVariables {
    private final Map<String, String> values = new HashMap<>();
    /** Those of which the seals say nothing: secrets, and the ones that every stack's {@code env} sets. */
    private final Set<String> open = new HashSet<>();

    private boolean sealed;

    PlannedVariables(Artifacts artifacts, List<StackRecord> stacks, List<ScannedStack> scanned) throws IOException {
        Map<String, Set<String>> configured = new HashMap<>();
        scanned.forEach(stack -> configured.put(
                stack.key(),
                stack.settings().env().getOrDefault(Mode.PLAN, Map.of()).keySet()));
        for (StackRecord stack : stacks) {
            SavedPlan plan = stack.plan();
            if (plan != null) {
                artifacts
                        .read(plan.run(), stack.key(), Artifacts.ArtifactKind.SEAL, Seal.class)
                        .ifPresent(seal -> add(seal.caller(), configured.getOrDefault(stack.key(), Set.of())));
            }
        }
    }

    private void add(CallerSettings caller, Set<String> configured) {
        sealed = true;
        open.addAll(caller.open());
        caller.environment().forEach((name, value) -> {
            if (isScanned(name) && !configured.contains(name)) {
                values.putIfAbsent(name, value);
            }
        });
    }

    private static boolean isScanned(String name) {
        return name.equals("TF_WORKSPACE") || name.startsWith("TF_VAR_");
    }

    /** The environment with the plans' variables in place of its own. */
    Map<String, String> replaceIn(Map<String, String> environment) {
        Map<String, String> planned = new HashMap<>(environment);
        planned.keySet().removeIf(name -> sealed && isScanned(name) && !open.contains(name));
        planned.putAll(values);
        return planned;
    }
}
