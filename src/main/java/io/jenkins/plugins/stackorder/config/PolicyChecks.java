package io.jenkins.plugins.stackorder.config;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The policy checks that run on every plan: the YAML key {@code gates}. Paths are relative to the repository root.
 *
 * @param commands further checks, which are shell commands
 * @param files the digest under which the store has the files that these settings name; empty until they are read
 */
@Restricted(NoExternalUse.class)
public record PolicyChecks(
        Conftest conftest,
        Checkov checkov,
        Infracost infracost,
        Protect protect,
        List<Command> commands,
        String files,
        @MayBeAbsent SecondOwner secondOwner) {
    public static final String CONFTEST = "conftest";
    public static final String CHECKOV = "checkov";
    public static final String INFRACOST = "infracost";
    public static final String PROTECT = "protect";
    public static final String SECOND_OWNER = "second_owner";

    public static final PolicyChecks NONE = new PolicyChecks(
            new Conftest(Strictness.OFF, List.of("policy"), List.of(), List.of()),
            new Checkov(Strictness.OFF, List.of(), List.of(), List.of()),
            new Infracost(Strictness.OFF, null, "", ""),
            new Protect(Strictness.OFF, List.of(), List.of(), List.of()),
            List.of(),
            "",
            SecondOwner.DEFAULT);

    public PolicyChecks {
        secondOwner = Objects.requireNonNullElse(secondOwner, SecondOwner.DEFAULT);
    }

    public enum Strictness {
        OFF,
        /** What it finds is shown, and stops nothing. */
        ADVISORY,
        ENFORCED,
        /** Advisory, and without a check where the tool is missing or has no policies. No file can ask for it. */
        IF_INSTALLED;

        static final List<Strictness> CHOICES = List.of(OFF, ADVISORY, ENFORCED);

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** @param namespaces none for all */
    public record Conftest(Strictness mode, List<String> policies, List<String> namespaces, List<String> data) {}

    /**
     * @param checks none for all
     * @param policies directories of the repository's own checks
     */
    public record Checkov(Strictness mode, List<String> checks, List<String> skip, List<String> policies) {}

    /** @param maxIncrease by how much one stack's monthly cost may rise, or null for any amount */
    public record Infracost(
            Strictness mode,
            @CheckForNull @JsonSetter(nulls = Nulls.SET) BigDecimal maxIncrease,
            String currency,
            String usageFile) {
        public Infracost {
            // Settings that were stored must equal those that were read.
            maxIncrease = maxIncrease == null ? null : maxIncrease.stripTrailingZeros();
        }
    }

    /** @param environments those whose stacks it holds for; none for all */
    public record Protect(Strictness mode, List<String> addresses, List<String> types, List<String> environments) {}

    /** The settings of the check that the ownership index makes. The lists say what several stacks may manage. */
    public record SecondOwner(Strictness mode, List<String> acceptAddresses, List<String> acceptTypes) {
        static final SecondOwner DEFAULT = new SecondOwner(Strictness.ENFORCED, List.of(), List.of());

        public boolean accepts(String type, String address) {
            return mode == Strictness.OFF
                    || acceptTypes.stream().anyMatch(pattern -> AddressPattern.nameMatches(pattern, type))
                    || acceptAddresses.stream()
                            .anyMatch(pattern -> AddressPattern.parse(pattern).matches(address));
        }
    }

    /**
     * Runs with bash in the root of the checkout, and passes if it exits with 0.
     *
     * @param name a valid check name that no other policy check has
     */
    public record Command(String name, String run, Strictness mode) {}

    /** The policy checks that are not off, by name. */
    public Map<String, Strictness> active() {
        Map<String, Strictness> active = new LinkedHashMap<>();
        active.put(CONFTEST, conftest.mode());
        active.put(CHECKOV, checkov.mode());
        active.put(INFRACOST, infracost.mode());
        active.put(PROTECT, protect.mode());
        commands.forEach(command -> active.put(command.name(), command.mode()));
        active.values().removeIf(Strictness.OFF::equals);
        return active;
    }

    /** Whether a check needs a job to run it in. */
    public boolean runsPrograms() {
        return active().keySet().stream().anyMatch(name -> !name.equals(PROTECT));
    }

    /** The files and directories that a policy check needs. */
    public List<String> paths(String checkName) {
        return switch (active().containsKey(checkName) ? checkName : "") {
            case CONFTEST ->
                Stream.concat(conftest.policies().stream(), conftest.data().stream())
                        .toList();
            case CHECKOV -> checkov.policies();
            case INFRACOST -> infracost.usageFile().isEmpty() ? List.of() : List.of(infracost.usageFile());
            default -> List.of();
        };
    }

    /** With one of the three tools at this strictness, and its other settings as they are. */
    public PolicyChecks with(String tool, Strictness mode) {
        return new PolicyChecks(
                tool.equals(CONFTEST)
                        ? new Conftest(mode, conftest.policies(), conftest.namespaces(), conftest.data())
                        : conftest,
                tool.equals(CHECKOV)
                        ? new Checkov(mode, checkov.checks(), checkov.skip(), checkov.policies())
                        : checkov,
                tool.equals(INFRACOST)
                        ? new Infracost(mode, infracost.maxIncrease(), infracost.currency(), infracost.usageFile())
                        : infracost,
                protect,
                commands,
                files,
                secondOwner);
    }

    public PolicyChecks withCommands(List<Command> next) {
        return new PolicyChecks(conftest, checkov, infracost, protect, List.copyOf(next), files, secondOwner);
    }

    public PolicyChecks withFiles(String digest) {
        return new PolicyChecks(conftest, checkov, infracost, protect, commands, digest, secondOwner);
    }
}
