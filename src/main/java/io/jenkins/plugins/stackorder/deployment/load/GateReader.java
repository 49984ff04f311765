package io.jenkins.plugins.stackorder.deployment.load;

import io.jenkins.plugins.stackorder.config.Field;
import io.jenkins.plugins.stackorder.deployment.StageGate;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads {@code gates}, and the older {@code approvals} and {@code approval} as gates. */
final class GateReader {
    private static final List<String> TYPES =
            List.of("approval", "cost_review", "security_review", "verify", "scheduled", "incident", "cab");

    private GateReader() {}

    /** @param stages their names; empty where they are not all known */
    static List<StageGate> read(Field spec, Optional<Set<String>> stages) {
        List<StageGate> gates = new ArrayList<>();
        Keys.unique(spec.get("gates"), "name").forEach(item -> gates.add(gate(item, stages)));
        Field approvals = spec.get("approvals").section("description", "approvers");
        List<StageGate.Approver> everyone = approvers(approvals.get("approvers"));
        Set<String> rest = new LinkedHashSet<>(stages.orElse(Set.of()));
        boolean whole = true;
        for (Field stage : Keys.maps(spec.get("stages"))) {
            Field approval = stage.get("approval").section("description", "approvers");
            if (approval.isMap()) {
                String name = Keys.text(stage.get("name"));
                gates.add(older(
                        name + "-approval", List.of(name), chosen(approval.get("approvers"), everyone), approval));
                rest.remove(name);
                whole = false;
            }
        }
        if (approvals.isMap() && (whole || !rest.isEmpty())) {
            gates.add(older("approvals", whole ? List.of() : List.copyOf(rest), everyone, approvals));
        }
        return List.copyOf(gates);
    }

    private static StageGate older(String name, List<String> stages, List<StageGate.Approver> approvers, Field field) {
        return new StageGate(name, "approval", true, stages, approvers, 1, 0, field.location());
    }

    /** A stage has approvers of its own, or lists some of the deployment's. */
    private static List<StageGate.Approver> chosen(Field field, List<StageGate.Approver> everyone) {
        if (field.isMap()) {
            return approvers(field);
        }
        List<String> known = everyone.stream().map(StageGate.Approver::id).toList();
        field.filledItems().forEach(id -> Keys.among(id, "approver", known));
        List<String> ids = Keys.texts(field);
        return everyone.stream()
                .filter(one -> ids.isEmpty() || ids.contains(one.id()))
                .toList();
    }

    private static StageGate gate(Field item, Optional<Set<String>> stages) {
        item.section(
                "name",
                "description",
                "type",
                "mode",
                "scope",
                "when",
                "approvers",
                "min_approvals",
                "timeout_minutes");
        Field when = item.get("when");
        if (when.isMap() || when.isList() || !Keys.text(when).equals("always")) {
            Keys.noEffect(item, "the gate always applies.", "when");
        }
        Field scope = item.get("scope");
        List<Field> covered = !scope.isList() && Keys.text(scope).equals("all") ? List.of() : Keys.oneOrMany(scope);
        if (scope.isList() && scope.items().isEmpty()) {
            scope.fail("List a stage, or write all.");
        }
        stages.ifPresent(names -> covered.forEach(stage -> Keys.among(stage, "stage", names)));
        Field type = stages.isPresent() ? Keys.required(item.get("type")) : item.get("type");
        if (Set.of("verify", "scheduled", "incident").contains(Keys.text(type))) {
            type.warn("No test, clock or incident is looked at: the gate waits for an approval, like any other.");
        }
        return new StageGate(
                Keys.name(item.get("name")),
                type.choice(TYPES).orElse("approval"),
                !item.get("mode").choice(List.of("enforce", "declare")).equals(Optional.of("declare")),
                covered.stream().map(Keys::text).toList(),
                approvers(item.get("approvers")),
                Keys.between(item.get("min_approvals"), 1, 100, 1),
                Keys.between(item.get("timeout_minutes"), 1, 999_999_999, 0),
                item.location());
    }

    private static List<StageGate.Approver> approvers(Field map) {
        return map.pairs().stream()
                .map(one -> one.section("type", "description", "value"))
                .map(one -> new StageGate.Approver(
                        one.name(), Keys.requiredText(one.get("type")), Keys.requiredText(one.get("value"))))
                .toList();
    }
}
