package io.jenkins.plugins.stackorder.jenkins.trust;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.Extension;
import hudson.ExtensionList;
import hudson.Util;
import hudson.model.Node;
import hudson.model.User;
import hudson.util.FormValidation;
import io.jenkins.plugins.stackorder.environment.Issuer;
import io.jenkins.plugins.stackorder.environment.KeyRing;
import io.jenkins.plugins.stackorder.environment.NamePatterns;
import io.jenkins.plugins.stackorder.environment.RepositoryRules;
import io.jenkins.plugins.stackorder.jenkins.SecretFile;
import io.jenkins.plugins.stackorder.jenkins.StackorderConfiguration;
import io.jenkins.plugins.stackorder.jenkins.settings.FieldValidation;
import io.jenkins.plugins.stackorder.jenkins.settings.Finding;
import io.jenkins.plugins.stackorder.jenkins.settings.Remedy;
import io.jenkins.plugins.stackorder.jenkins.settings.SettingException;
import io.jenkins.plugins.stackorder.jenkins.settings.SettingsDryRun;
import io.jenkins.plugins.stackorder.jenkins.settings.ValidatedConfiguration;
import io.jenkins.plugins.stackorder.jenkins.settings.WholeNumber;
import io.jenkins.plugins.stackorder.lifecycle.CrossRepoDependencies;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import jenkins.model.Jenkins;
import jenkins.model.JenkinsLocationConfiguration;
import org.jenkinsci.Symbol;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.stapler.DataBoundSetter;
import org.kohsuke.stapler.QueryParameter;
import org.kohsuke.stapler.verb.POST;

/** Environments and identities. Only administrators can change them, and nothing else says who gets a credential. */
@Extension
@Symbol("stackorderTrust")
@Restricted(NoExternalUse.class)
public final class TrustConfiguration extends ValidatedConfiguration {
    private static final WholeNumber ROTATION = new WholeNumber("Days between key rotations", "keyRotationDays", 0);

    private final transient KeyRing keys = new KeyRing(new SecretFile(
            Jenkins.get().getRootDir().toPath().resolve("secrets").resolve("stackorder-oidc.keys")));

    private volatile List<RepositoryEntry> repositories = new ArrayList<>();
    private volatile List<LoginEntry> logins = new ArrayList<>();
    private volatile String issuerUrl = "";
    private volatile int keyRotationDays = 90;
    private volatile boolean restrictPlans;

    /** False in a file that was saved when a blank field became 0. */
    private volatile boolean rotationChosen;

    public TrustConfiguration() {
        load();
    }

    public static TrustConfiguration get() {
        return ExtensionList.lookupSingleton(TrustConfiguration.class);
    }

    public List<RepositoryEntry> getRepositories() {
        return List.copyOf(repositories);
    }

    /** Saves all entries, or none if one is invalid. */
    @DataBoundSetter
    public void setRepositories(List<RepositoryEntry> entries) {
        requireValid(new TrustChecks(entries, List.of()));
        ProjectChecks projects = new ProjectChecks();
        entries.forEach(entry -> SettingsDryRun.refuseErrors(() -> entry.checkCredentials(projects)));
        assignAndSave(() -> repositories = new ArrayList<>(entries));
    }

    private static void requireValid(TrustChecks checks) {
        List<String> mistakes = checks.errors().distinct().toList();
        if (!mistakes.isEmpty()) {
            throw new SettingException(String.join(" ", mistakes));
        }
    }

    public List<LoginEntry> getLogins() {
        return List.copyOf(logins);
    }

    @DataBoundSetter
    public void setLogins(List<LoginEntry> entries) {
        requireValid(new TrustChecks(List.of(), entries));
        assignAndSave(() -> logins = new ArrayList<>(entries));
    }

    public String getIssuerUrl() {
        return issuerUrl;
    }

    @DataBoundSetter
    public void setIssuerUrl(@CheckForNull String url) {
        String checked = issuerUrl(url);
        assignAndSave(() -> issuerUrl = checked);
    }

    private static String issuerUrl(@CheckForNull String typed) {
        String url = Util.fixNull(typed).strip().replaceFirst("/+$", "");
        if (!url.matches("(https?://[^\\s?#]+)?")) {
            throw new IllegalArgumentException(
                    "The issuer \"" + url + "\" must be a URL with no query, such as https://oidc.example.com.");
        }
        return url;
    }

    public Integer getKeyRotationDays() {
        return keyRotationDays;
    }

    @DataBoundSetter
    public void setKeyRotationDays(@CheckForNull Integer value) {
        int days = ROTATION.of(value);
        assignAndSave(() -> {
            keyRotationDays = days;
            rotationChosen = true;
        });
    }

    public boolean isRestrictPlans() {
        return restrictPlans;
    }

    @DataBoundSetter
    public void setRestrictPlans(boolean restrictPlans) {
        assignAndSave(() -> this.restrictPlans = restrictPlans);
    }

    @Override
    protected List<String> listFields() {
        return List.of("repositories", "logins");
    }

    @Override
    public List<Finding> findings() {
        List<Finding> findings = new ArrayList<>(new TrustChecks(repositories, logins).findings());
        if (keyRotationDays == 0 && !rotationChosen) {
            findings.add(
                    Finding.warning("The key that signs tokens is never rotated, which a blank field may have caused."
                            + " Set the days between rotations, or save the 0 again to keep it."));
        }
        return Finding.withDefaultRemedy(Remedy.ENVIRONMENTS, findings);
    }

    /** A stored mistake for which a job's applies to a repository are refused. */
    Optional<String> errorFor(String repo, String job) {
        List<RepositoryEntry> entries = repositories;
        return new TrustChecks(entries, logins).errorFor(entry(entries, repo), job);
    }

    Optional<RepositoryEntry> entry(String repo) {
        return entry(repositories, repo);
    }

    /** A renamed repository goes by all of its names. */
    private static Optional<RepositoryEntry> entry(List<RepositoryEntry> repositories, String repo) {
        try {
            List<String> names = StackorderConfiguration.get().store().names().names(repo);
            List<RepositoryEntry> found = names.stream()
                    .flatMap(name -> RepositoryRules.choose(repositories, RepositoryEntry::getName, name).stream())
                    .toList();
            // An entry that names it comes before a pattern, as it does for one name.
            return found.stream()
                    .filter(entry -> NamePatterns.split(entry.getName()).stream()
                            .anyMatch(part -> names.stream().anyMatch(part::equalsIgnoreCase)))
                    .findFirst()
                    .or(() -> found.stream().findFirst());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether an administrator has said which jobs are the repository's. */
    public boolean hasEntry(String repo) {
        return entry(repo).isPresent();
    }

    /** Whether an administrator has named the job as one of the repository's. */
    public boolean listsJob(String repo, String job) {
        return entry(repo)
                .filter(found -> found.rules(SystemCredentialsLookup.NO_BUILD).allowsJob(job))
                .isPresent();
    }

    /** The credential id of the GitHub App that Stackorder uses in a repository, if its entry names one. */
    public Optional<String> appCredentialsId(String repo) {
        return entry(repo).map(RepositoryEntry::getAppCredentialsId).filter(id -> !id.isEmpty());
    }

    boolean reserves(Node node) {
        return repositories.stream()
                .flatMap(entry -> entry.getEnvironments().stream())
                .anyMatch(environment -> environment.reserves(node));
    }

    /** The user's name on GitHub, or else their id. */
    public String login(String id) {
        return logins.stream()
                .filter(entry -> User.idStrategy().equals(entry.getUser(), id))
                .map(LoginEntry::getLogin)
                .filter(login -> !login.isEmpty())
                .findFirst()
                .orElse(id);
    }

    /** Empty if neither it nor the URL of Jenkins is set. It is never taken from a request, which anybody can send. */
    String effectiveIssuerUrl() {
        String root = JenkinsLocationConfiguration.get().getUrl();
        return !issuerUrl.isEmpty() || root == null ? issuerUrl : root + IssuerAction.URL;
    }

    Issuer issuer() {
        String url = effectiveIssuerUrl();
        if (url.isEmpty()) {
            throw new DiagnosticException(
                    "Tokens need an issuer. Ask an administrator to set the URL of Jenkins, or Stackorder's issuer URL.");
        }
        return new Issuer(url, keys, Duration.ofDays(keyRotationDays));
    }

    @POST
    public FormValidation doRotateKeys() throws IOException {
        audit("keys_rotated");
        return FormValidation.ok("Tokens are now signed with the key "
                + keys.rotate(Instant.now()).current().id() + ".");
    }

    @POST
    public FormValidation doRevokeKeys() throws IOException {
        audit("keys_revoked");
        return FormValidation.ok("All keys are replaced. Tokens are now signed with the key "
                + keys.revoke(Instant.now()).current().id() + ".");
    }

    private void audit(String action) throws IOException {
        Jenkins.get().checkPermission(Jenkins.ADMINISTER);
        StackorderConfiguration.get()
                .store()
                .audit()
                .append(Jenkins.getAuthentication2().getName(), action, effectiveIssuerUrl(), Map.of());
    }

    @POST
    public FormValidation doCheckIssuerUrl(@QueryParameter String value) {
        return FieldValidation.check(
                () -> issuerUrl(value),
                url -> url.startsWith("http://")
                        ? List.of(Finding.warning("The clouds take tokens only from an https URL."))
                        : List.of());
    }

    @POST
    public FormValidation doCheckKeyRotationDays(@QueryParameter String value) {
        return FieldValidation.check(
                () -> ROTATION.parse(value),
                days -> days == 0 ? List.of(Finding.note("With 0, the key is never rotated by itself.")) : List.of());
    }

    @Override
    public String getDisplayName() {
        return "Stackorder environments";
    }

    /**
     * Whether two repositories may know of each other's stacks: they have the same owner, or one entry matches both.
     */
    public boolean areRelated(String repo, String other) {
        return CrossRepoDependencies.haveSameOwner(repo, other)
                || repositories.stream()
                        .map(entry -> new NamePatterns(entry.getName()))
                        .anyMatch(names -> names.matches(repo) && names.matches(other));
    }
}
