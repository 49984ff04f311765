package io.jenkins.plugins.stackorder.outputs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.portal.api.Contract;
import io.jenkins.plugins.stackorder.tool.Json;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OutputsContractTest {
    @Test
    void theOpenApiFileDescribesTheRouteItsAnswerAndItsErrors() throws IOException {
        Contract contract = Contract.read();
        JsonNode responses = contract.operation(Contract.OUTPUTS).path("responses");
        StateOutputs.Output output = new StateOutputs.Output("[1]", "[\"list\",\"number\"]", false);
        String answer = new StateOutputs(7, "l", "1.11.4", Map.of("a", output, "b", output))
                .answer("acme/infra", "vpc", Set.of("b"));
        Route.Reply refusal = new Route(null).answer("GET", "/elsewhere", null, () -> new Route.User("admin", true));

        assertThat(Route.serves(Contract.OUTPUTS.replace("GET ", "/stackorder/v1")))
                .isTrue();
        contract.check(responses.path("200"), "application/json", Json.MAPPER.readTree(answer));
        contract.check(responses.path("default"), "application/json", Json.MAPPER.readTree(refusal.body()));
        assertThat(contract.codes("OutputsError"))
                .isEqualTo(Stream.of(Denial.Code.values()).map(Object::toString).toList());
    }
}
