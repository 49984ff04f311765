package io.jenkins.plugins.stackorder.jenkins.github;

import com.cloudbees.plugins.credentials.common.StandardCredentials;
import com.cloudbees.plugins.credentials.common.StandardUsernamePasswordCredentials;
import hudson.ProxyConfiguration;
import io.jenkins.plugins.okhttp.api.JenkinsOkHttpClient;
import io.jenkins.plugins.stackorder.pullrequest.github.AppPermissions;
import io.jenkins.plugins.stackorder.pullrequest.github.GitHubConnection;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import okhttp3.OkHttpClient;
import org.jenkinsci.plugins.github_branch_source.Connector;
import org.jenkinsci.plugins.github_branch_source.GitHubAppCredentials;
import org.kohsuke.github.GitHub;
import org.kohsuke.github.GitHubBuilder;
import org.kohsuke.github.extras.authorization.JWTTokenProvider;
import org.kohsuke.github.extras.okhttp3.OkHttpGitHubConnector;

/** Connects to GitHub with the credentials that a project has at that moment. */
record ProjectConnection(Supplier<GitHubProject> project) implements GitHubConnection {
    /**
     * Empty for a token. Only the App itself may ask for its permissions, and the branch source connects as an installation.
     */
    Optional<AppPermissions> appPermissions() throws IOException {
        if (!(project.get().credentials() instanceof GitHubAppCredentials app)) {
            return Optional.empty();
        }
        try {
            return Optional.of(AppPermissions.read(
                    new GitHubBuilder()
                            .withEndpoint(apiUrl())
                            .withConnector(
                                    new OkHttpGitHubConnector(JenkinsOkHttpClient.newClientBuilder(new OkHttpClient())
                                            .callTimeout(Duration.ofMinutes(1))
                                            .build()))
                            .withAuthorizationProvider(new JWTTokenProvider(
                                    app.getAppID(), app.getPrivateKey().getPlainText()))
                            .build(),
                    project.get().source().getRepoOwner(),
                    project.get().source().getRepository()));
        } catch (GeneralSecurityException e) {
            throw new IOException("The private key of the GitHub App cannot be read", e);
        }
    }

    boolean canWrite(String login) throws IOException {
        try (RepositoryClient client = client(project.get().repo())) {
            return client.users().canWrite(login);
        } catch (RuntimeException e) {
            // The branch source throws unchecked exceptions for an App that is not installed.
            throw new IOException("Cannot ask for the permission of " + login, e);
        }
    }

    @Override
    public GitHub open() throws IOException {
        return Connector.connect(apiUrl(), credentials());
    }

    @Override
    public String nameOf(String key) {
        return project.get().name();
    }

    @Override
    public Set<String> mergeBots() {
        return PollingConfiguration.get().mergeBots();
    }

    @Override
    public String apiUrl() {
        return project.get().source().getApiUri();
    }

    /** What replaces {@code open} is a client with threads of its own, which Java 17 cannot close. */
    @Override
    @SuppressWarnings("deprecation")
    public HttpURLConnection request(URI url) throws IOException {
        if (!(credentials() instanceof StandardUsernamePasswordCredentials login)) {
            throw new IOException(
                    "The credentials of " + project.get().repo() + " are neither a GitHub App nor a token");
        }
        HttpURLConnection request = (HttpURLConnection) ProxyConfiguration.open(url.toURL());
        request.setRequestProperty(
                "Authorization", "Bearer " + login.getPassword().getPlainText());
        return request;
    }

    private StandardCredentials credentials() {
        StandardCredentials credentials = project.get().credentials();
        if (credentials == null) {
            throw new DiagnosticException("The GitHub source of "
                    + project.get().owner().getFullName() + " has no credentials. Give it a GitHub App or a token.");
        }
        return credentials;
    }

    @Override
    public void release(GitHub github) {
        Connector.release(github);
    }

    @Override
    public boolean isApp() {
        return project.get().credentials() instanceof GitHubAppCredentials;
    }
}
