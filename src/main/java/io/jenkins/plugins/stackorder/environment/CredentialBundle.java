package io.jenkins.plugins.stackorder.environment;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.engine.EnvironmentGuard;
import io.jenkins.plugins.stackorder.job.JobCredentials;
import io.jenkins.plugins.stackorder.support.Sha256;
import io.jenkins.plugins.stackorder.support.Slug;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Pattern;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Collects what the credentials of one identity give to a job. */
@Restricted(NoExternalUse.class)
public final class CredentialBundle {
    private static final Pattern NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

    /** The variables that the job's own script needs. */
    private static final Set<String> RESERVED =
            Set.of("PATH", "HOME", "IFS", "TF_DATA_DIR", "job", "step", "code", "child", "entry");

    private final String folder;
    private final Instant now;
    private final Map<String, String> variables = new TreeMap<>();
    private final Set<String> unset = new TreeSet<>();
    private final Map<String, byte[]> files = new TreeMap<>();
    private final List<String> masks = new ArrayList<>();
    private Instant renewAt = Instant.MAX;

    CredentialBundle(String folder, Instant now) {
        this.folder = folder;
        this.now = now;
    }

    /** @throws IllegalArgumentException unless a credential may be given this variable */
    public static String requireVariableName(String name) {
        if (!NAME.matcher(name).matches() || RESERVED.contains(name) || name.startsWith("STACKORDER_")) {
            throw new IllegalArgumentException(
                    "\"" + name + "\" cannot name a credential's variable. Use letters, digits and \"_\","
                            + " and not a name that jobs need, such as PATH or one that starts with STACKORDER_.");
        }
        return name;
    }

    Instant now() {
        return now;
    }

    public void set(String name, String value) {
        if (value.indexOf('\0') >= 0) {
            throw new DiagnosticException(
                    "The value for " + name + " holds a NUL character, which no variable can. Use a secret file.");
        }
        if (variables.putIfAbsent(name, value) != null) {
            throw new DiagnosticException(
                    "Two credentials of one identity set " + name + ". Ask an administrator to remove one.");
        }
    }

    public void setSecret(String name, String value) {
        set(name, value);
        mask(value);
    }

    /** Gives a file whose content is masked, and names it in a variable. */
    public String setSecretFile(String name, byte[] content) {
        mask(new String(content, UTF_8));
        return setFile(name, content);
    }

    /** @return the file's path */
    String setFile(String name, byte[] content) {
        // Variables may differ in case alone, and some file systems ignore case.
        String file = Slug.of(name);
        files.put(file, content.clone());
        set(name, folder + "/" + file);
        return folder + "/" + file;
    }

    void mask(String value) {
        masks.add(value);
    }

    void unset(String... names) {
        unset.addAll(List.of(names));
    }

    /** Renewing after a third of the time leaves the rest for a controller that is down, or for STS to recover. */
    void expiresAt(Instant end) {
        Instant due = now.plus(Duration.between(now, end).dividedBy(3));
        renewAt = due.isBefore(renewAt) ? due : renewAt;
    }

    /** Fills a bundle, as a stored credential does. */
    public interface Filler {
        void fill(CredentialBundle bundle) throws IOException;
    }

    /** A digest of what a job would be given. If that cannot be had, it equals no other. */
    public static String digestOf(Filler filler) {
        CredentialBundle bundle = new CredentialBundle("/", Instant.EPOCH);
        try {
            filler.fill(bundle);
        } catch (IOException | DiagnosticException unavailable) {
            return UUID.randomUUID().toString();
        }
        SortedMap<String, String> given = new TreeMap<>(bundle.variables);
        bundle.files.forEach((name, content) -> given.put("/" + name, Sha256.of(content)));
        return Sha256.of(given);
    }

    EnvironmentGuard.Lease lease() {
        Instant soonest = now.plusSeconds(1);
        return new EnvironmentGuard.Lease(
                new JobCredentials(variables, unset, files, masks), renewAt.isBefore(soonest) ? soonest : renewAt);
    }
}
