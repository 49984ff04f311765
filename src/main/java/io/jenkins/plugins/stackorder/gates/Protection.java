package io.jenkins.plugins.stackorder.gates;

import io.jenkins.plugins.stackorder.config.AddressPattern;
import io.jenkins.plugins.stackorder.config.Gates;
import io.jenkins.plugins.stackorder.tool.Finding;
import io.jenkins.plugins.stackorder.tool.Loss;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The {@code protect} gate. It needs no program, so the controller judges it. */
final class Protection {
    private final Gates.Protect settings;
    private final List<AddressPattern> addresses;

    Protection(Gates.Protect settings) {
        this.settings = settings;
        this.addresses =
                settings.addresses().stream().map(AddressPattern::parse).toList();
    }

    Finding judge(String environment, List<Loss> losses) {
        if (!settings.environments().isEmpty()
                && settings.environments().stream().noneMatch(environment::equalsIgnoreCase)) {
            return new Finding(Gates.PROTECT, Finding.Result.CLEAN, "nothing is protected in this environment", "");
        }
        List<String> lines = losses.stream()
                .flatMap(loss -> complaint(loss).stream())
                .distinct()
                .sorted()
                .toList();
        return lines.isEmpty()
                ? new Finding(Gates.PROTECT, Finding.Result.CLEAN, "no protected resource is destroyed or replaced", "")
                : new Finding(
                        Gates.PROTECT,
                        Finding.Result.VIOLATED,
                        Examiner.count(lines.size(), "protected resource") + " would be lost",
                        String.join("\n", lines)
                                + "\nIf this is meant, first change gates.protect on the default branch.");
    }

    /** A resource that is moved out of the list's reach could be destroyed by the next change. */
    private Optional<String> complaint(Loss loss) {
        boolean moved = !loss.movedFrom().isEmpty();
        Optional<String> before = moved ? rule(loss.movedFrom()) : Optional.empty();
        Optional<String> after = rule(loss.address());
        if (loss.kind() == Loss.Kind.MOVED) {
            return before.filter(rule -> after.isEmpty())
                    .map(rule -> loss.movedFrom() + " would be moved to " + loss.address()
                            + ", which is not protected (" + rule + ")");
        }
        return after.or(() -> before)
                .map(rule -> loss.address() + (moved ? ", until now " + loss.movedFrom() + "," : "") + " would be "
                        + fate(loss.kind()) + " (" + rule + ")");
    }

    private static String fate(Loss.Kind kind) {
        return kind == Loss.Kind.UNKNOWN
                ? "given an action that Stackorder does not know"
                : kind.name().toLowerCase(Locale.ROOT);
    }

    private Optional<String> rule(String address) {
        Optional<String> type = AddressPattern.type(address);
        return Stream.concat(
                        addresses.stream()
                                .filter(pattern -> pattern.matches(address))
                                .map(pattern -> "address " + pattern),
                        settings.types().stream()
                                .filter(pattern -> type.isPresent() && AddressPattern.nameMatches(pattern, type.get()))
                                .map(pattern -> "type " + pattern))
                .findFirst();
    }
}
