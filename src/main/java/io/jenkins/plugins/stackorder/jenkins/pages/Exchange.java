package io.jenkins.plugins.stackorder.jenkins.pages;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.jenkins.StackorderConfiguration;
import io.jenkins.plugins.stackorder.portal.Portal;
import io.jenkins.plugins.stackorder.portal.Problem;
import io.jenkins.plugins.stackorder.portal.Query;
import io.jenkins.plugins.stackorder.portal.api.Reply;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import org.kohsuke.stapler.StaplerRequest2;
import org.kohsuke.stapler.StaplerResponse2;

/**
 * One request, and its answer.
 *
 * @param path as the browser sent it
 */
record Exchange(
        StaplerRequest2 request, StaplerResponse2 response, String path, Query query, Guest guest, Portal portal) {
    interface Answer {
        void give() throws IOException, ServletException;
    }

    static Exchange of(StaplerRequest2 request, StaplerResponse2 response) {
        Map<String, String> parameters = new TreeMap<>();
        request.getParameterMap().forEach((name, values) -> parameters.put(name, values[0]));
        Guest guest = new Guest();
        return new Exchange(
                request,
                response,
                request.getRequestURI(),
                new Query(parameters),
                guest,
                new Portal(StackorderConfiguration.get().store(), guest));
    }

    Links links() {
        return new Links(request.getContextPath());
    }

    /** What goes wrong becomes a page that says so. */
    void answer(Answer answer) throws IOException, ServletException {
        try {
            answer.give();
        } catch (Problem | DiagnosticException | IOException e) {
            if (response.isCommitted()) {
                throw e;
            }
            Problem problem = Problem.of(e);
            response.setStatus(problem.code().status());
            response.setHeader("Content-Disposition", null);
            String title = problem.code() == Problem.Code.NOT_FOUND ? "Not found" : "This page cannot be shown";
            new Page(this, title, "", problem.getMessage()).show("problem");
        }
    }

    void send(Reply reply) throws IOException {
        response.setStatus(reply.status());
        begin(reply.contentType());
        response.getOutputStream().write(reply.body().getBytes(UTF_8));
    }

    void begin(String contentType) {
        response.setContentType(contentType);
        response.setHeader("X-Content-Type-Options", "nosniff");
        response.setHeader("Cache-Control", "no-store");
    }
}
