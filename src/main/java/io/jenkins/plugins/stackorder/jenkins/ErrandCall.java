package io.jenkins.plugins.stackorder.jenkins;

import hudson.FilePath;
import hudson.remoting.VirtualChannel;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.tool.Errand;
import io.jenkins.plugins.stackorder.tool.Json;
import java.io.File;
import java.io.IOException;
import jenkins.agents.ControllerToAgentFileCallable;

/** An errand on its way to an agent. Both ways it is JSON, so the engine's records need not be serializable. */
record ErrandCall(String type, byte[] json) implements ControllerToAgentFileCallable<byte[]> {
    private static final int RESULT_LIMIT = 128 * 1024 * 1024;

    static <T> T send(FilePath root, Errand<T> errand) throws IOException, InterruptedException {
        byte[] result = root.act(new ErrandCall(errand.getClass().getName(), Json.MAPPER.writeValueAsBytes(errand)));
        return Json.MAPPER.readValue(bounded(result), errand.resultType());
    }

    @Override
    public byte[] invoke(File root, VirtualChannel channel) throws IOException {
        try {
            Errand<?> errand = Json.MAPPER.readValue(
                    json,
                    Class.forName(type, false, ErrandCall.class.getClassLoader())
                            .asSubclass(Errand.class));
            return bounded(Json.MAPPER.writeValueAsBytes(errand.runAt(root.toPath())));
        } catch (ClassNotFoundException e) {
            throw new IOException("The agent cannot load " + type, e);
        }
    }

    private static byte[] bounded(byte[] result) {
        if (result.length > RESULT_LIMIT) {
            throw new DiagnosticException(
                    "The agent's answer is larger than the limit of 128 MiB. Select fewer stacks.");
        }
        return result;
    }
}
