package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.job.JobHost;
import io.jenkins.plugins.stackorder.job.ProviderCache;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The paths of a job host that are none of a stack's files, though they may lie in the checkout. */
@Restricted(NoExternalUse.class)
public final class ForeignPaths {
    private static final Pattern PRIVATE_FILE_VARIABLE = Pattern.compile(
            "(?i)(?!TF_VAR_).*(CREDENTIAL|TOKEN|SECRET|PASSWORD|KEY|CERT|AUTH|CONFIG|LOG|CACHE|HOME).*");

    private ForeignPaths() {}

    public static Set<String> of(JobHost host) throws IOException, InterruptedException {
        Set<String> paths =
                new TreeSet<>(List.of(host.scratch(), ProviderCache.locate(host.environment(), host.scratch())));
        host.environment().forEach((name, value) -> {
            if (value.startsWith("/")
                    && !value.contains("\n")
                    && PRIVATE_FILE_VARIABLE.matcher(name).matches()) {
                paths.add(value);
            }
        });
        return paths;
    }
}
