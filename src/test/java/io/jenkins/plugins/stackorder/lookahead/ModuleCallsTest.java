package io.jenkins.plugins.stackorder.lookahead;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.lang.hcl.Hcl;
import io.jenkins.plugins.stackorder.lang.hcl.HclFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ModuleCallsTest {
    @Test
    void followsLocalModulesOnly(@TempDir Path temp) throws IOException {
        Path stack = temp.toRealPath();
        Path outer = Files.createDirectory(stack.resolve("outer"));
        Path inner = Files.createDirectory(stack.resolve("inner"));
        ModuleCalls calls = new ModuleCalls(
                stack,
                Map.of(stack, call("a", "./outer"), outer, call("b", "../inner"), inner, call("c", "acme/net/aws")));

        assertThat(calls.directoryOf("data.aws_vpc.module")).contains(stack);
        assertThat(calls.directoryOf("module.a[\"x.y\"].module.b.data.aws_vpc.v[0]"))
                .contains(inner);
        assertThat(calls.directoryOf("module.a.module.b.module.c.data.aws_vpc.v"))
                .isEmpty();
    }

    private static List<HclFile> call(String name, String source) {
        return List.of(Hcl.parse("main.tf", "module \"%s\" { source = \"%s\" }".formatted(name, source)));
    }
}
