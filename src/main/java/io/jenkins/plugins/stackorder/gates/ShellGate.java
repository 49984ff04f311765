package io.jenkins.plugins.stackorder.gates;

import io.jenkins.plugins.stackorder.config.Gates;
import io.jenkins.plugins.stackorder.tool.Finding;
import io.jenkins.plugins.stackorder.tool.JobFile;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

record ShellGate(Gates.Command settings) implements Examiner {
    @Override
    public String name() {
        return settings.name();
    }

    @Override
    public List<String> command(String planJson) {
        return List.of("bash", "-ec", "exec 2>&1; cd \"$STACKORDER_ROOT\"\n" + settings.run());
    }

    @Override
    public Map<String, String> variables(Scope job) {
        Map<String, String> variables = new TreeMap<>(job.env());
        variables.put("STACKORDER_PLAN_FILE", JobFile.PLAN.in(job.directory()));
        variables.put("STACKORDER_PLAN_JSON", JobFile.PLAN_JSON.in(job.directory()));
        return variables;
    }

    @Override
    public Finding read(Output output) {
        return output.code() == 0
                ? new Finding(name(), Finding.Result.CLEAN, "passed", output.out())
                : new Finding(name(), Finding.Result.VIOLATED, "ended with exit code " + output.code(), output.out());
    }
}
