package io.jenkins.plugins.stackorder.deployment.load;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.deployment.Deployment;
import io.jenkins.plugins.stackorder.deployment.Provisioner;
import io.jenkins.plugins.stackorder.deployment.Reference;
import io.jenkins.plugins.stackorder.deployment.Section;
import io.jenkins.plugins.stackorder.deployment.Stage;
import io.jenkins.plugins.stackorder.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.diagnostic.Location;
import io.jenkins.plugins.stackorder.diagnostic.Suggestions;
import java.util.List;
import java.util.Set;

/** What can be checked only once every layer is merged. */
final class CrossChecks {
    private final Deployment deployment;
    private final Library library;

    CrossChecks(Deployment deployment, Library library) {
        this.deployment = deployment;
        this.library = library;
    }

    void run() {
        if (library.failed()) {
            // An entry that could not be read would be reported again, as a key that is missing.
            return;
        }
        new IdleKeys(deployment, library).warn();
        for (Stage stage : deployment.stages()) {
            List<Reference> switches = Reference.in(stage.enabled());
            references(switches, stage.location());
            if (switches.stream().anyMatch(one -> one.section() == Section.SECRETS)) {
                library.report(Diagnostic.error(
                        stage.location(), "enabled cannot use a secret. Use a variable or a feature."));
            }
            deployment
                    .provisioner(stage)
                    .filter(provisioner -> provisioner.type().hasState())
                    .ifPresent(
                            provisioner -> backend(stage.backend() == null ? provisioner.backend() : stage.backend()));
        }
        if (deployment.locking().wraps()) {
            deployment.workspace().lockBackend().ifPresent(this::backend);
        }
    }

    private void backend(@CheckForNull Provisioner.Backend backend) {
        if (backend != null) {
            references(Reference.in(backend.configuration()), backend.location());
        }
    }

    private void references(List<Reference> references, Location location) {
        for (Reference reference : references) {
            Set<String> keys = reference.section().of(deployment.settings()).keySet();
            if (!keys.contains(reference.key())) {
                library.report(Diagnostic.error(
                        location,
                        reference + " is not among the " + reference.section() + " of " + deployment.file() + "."
                                + Suggestions.didYouMean(reference.key(), keys)));
            }
        }
    }
}
