package io.jenkins.plugins.stackorder.github.api;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import org.kohsuke.github.GitHub;

/** The way to one GitHub server, with one identity. */
public interface Connection {
    GitHub open() throws IOException;

    void release(GitHub github);

    /** Such as {@code https://api.github.com}. */
    String apiUrl();

    /** An unsent request to that server with the same identity, for what the library has no method for. */
    HttpURLConnection request(URI url) throws IOException;

    /** Only an App can write check runs; anybody else writes commit statuses. */
    boolean isApp();
}
