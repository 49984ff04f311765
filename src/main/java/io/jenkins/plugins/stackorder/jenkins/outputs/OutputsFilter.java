package io.jenkins.plugins.stackorder.jenkins.outputs;

import hudson.Extension;
import hudson.Util;
import hudson.init.InitMilestone;
import io.jenkins.plugins.stackorder.outputs.Denial;
import io.jenkins.plugins.stackorder.outputs.Route;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import jenkins.model.Jenkins;
import jenkins.util.HttpServletFilter;

/** Carries the outputs route. A job is no user of Jenkins, so it is answered before Stapler asks for Overall/Read. */
@Extension
public final class OutputsFilter implements HttpServletFilter {
    /** Jenkins sets it on a request that an API token authenticated. */
    private static final String BY_API_TOKEN = "jenkins.security.BasicHeaderApiTokenAuthenticator";

    @Override
    public boolean handle(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String uri = request.getRequestURI();
        String path =
                uri.substring(Math.min(uri.length(), request.getContextPath().length()));
        if (!Route.serves(path) || Jenkins.get().getInitLevel() != InitMilestone.COMPLETED) {
            return false;
        }
        Route.Reply reply = new Route(Outlet.exchange())
                .answer(
                        request.getMethod(),
                        path + "?" + Util.fixNull(request.getQueryString()),
                        request.getHeader("Authorization"),
                        () -> user(request));
        response.setStatus(reply.status());
        Route.HEADERS.forEach(response::setHeader);
        response.getOutputStream().write(reply.body());
        return true;
    }

    private static Route.User user(HttpServletRequest request) throws Denial {
        if (!Boolean.TRUE.equals(request.getAttribute(BY_API_TOKEN))) {
            throw new Denial(Denial.Code.UNAUTHORIZED, "Outputs are read with a job's token or an API token.");
        }
        return new Route.User(
                Jenkins.getAuthentication2().getName(), Jenkins.get().hasPermission(Jenkins.ADMINISTER));
    }
}
