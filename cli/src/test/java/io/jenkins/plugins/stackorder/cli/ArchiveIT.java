package io.jenkins.plugins.stackorder.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The packaged command line, installed far from the checkout as its manual says. */
class ArchiveIT {
    @TempDir
    static Path home;

    @BeforeAll
    static void install() throws Exception {
        bash("""
                mkdir bin "it's here" && tar -xzf "$ARCHIVE" -C it*
                (cd bin && ln -s ../it*/stackorder-*/bin/stackorder .)
                cp -R it*/stackorder-*/example работа
                """);
    }

    @Test
    void plansTheExampleUnderThePosixLocale() throws Exception {
        assertThat(bash("""
                cd работа && git init -q && git add -A && git -c user.name=a -c user.email=a@localhost commit -qm first
                LC_ALL=C stackorder plan --stack stacks/network
                """)).containsPattern("stacks/network +planned");
    }

    /** Java 17 archives no class of a jar whose path has a space, so this one is unpacked elsewhere. */
    @Test
    void startsFromAnArchiveOfClassesThatFitsItsJavaAndItsPlace() throws Exception {
        assertThat(bash("""
                mkdir plain && tar -xzf "$ARCHIVE" -C plain && cd plain/stackorder-*/lib && ../bin/stackorder version
                rm classes.jsa && echo "of another Java" >classes.jsa && touch -t 200001010000 classes.jsa.for
                STACKORDER_JAVA_OPTIONS=-Xlog:class+load ../bin/stackorder version | grep 'cli.Main '
                """)).contains("cli.Main source: shared objects file");
        assertThat(bash("""
                mv plain moved
                STACKORDER_JAVA_OPTIONS=-Xlog:class+load moved/stackorder-*/bin/stackorder version | grep 'cli.Main '
                """)).contains("cli.Main source: shared objects file");
        assertThat(bash("ls moved/stackorder-*/lib")).isEqualTo("classes.jsa\nclasses.jsa.for\nstackorder.jar\n");
    }

    @Test
    void completesCommandsAndTheirOptions() throws Exception {
        assertThat(complete("stackorder", "aff")).isEqualTo("affected\n");
        assertThat(complete("stackorder", "plan", "--ba")).isEqualTo("--base\n");
        assertThat(complete("stackorder", "deploy", "lock", "rel")).isEqualTo("release\n");
    }

    @Test
    void passesOptionsToJavaAndSaysWhenThereIsNone() throws Exception {
        assertThat(bash("STACKORDER_JAVA_OPTIONS='-Xmx64m -XX:+PrintCommandLineFlags' stackorder version"))
                .contains("MaxHeapSize=67108864", "stackorder 0.");
        assertThat(bash("! JAVA_HOME=/nowhere stackorder version")).contains("Install Java 17 or later");
    }

    @ParameterizedTest
    @ValueSource(strings = {"STACKORDER_JAVA_OPTIONS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"})
    void startsWithTheCollectorThatTheUserChose(String variable) throws Exception {
        assertThat(bash(variable + "='-XX:+UseG1GC -XX:+PrintCommandLineFlags' stackorder version"))
                .contains("stackorder 0.")
                .doesNotContain("UseParallelGC");
    }

    private static String complete(String... words) throws Exception {
        return bash("""
                set +e; source <(stackorder completion)
                COMP_LINE='%s'; COMP_WORDS=($COMP_LINE); COMP_CWORD=%d
                _complete_stackorder 2>/dev/null; echo "${COMPREPLY[@]}"
                """.formatted(String.join(" ", words), words.length - 1));
    }

    private static String bash(String script) throws IOException, InterruptedException {
        ProcessBuilder builder =
                new ProcessBuilder("bash", "-e").directory(home.toFile()).redirectErrorStream(true);
        builder.environment().put("ARCHIVE", System.getProperty("archive"));
        builder.environment().put("CHECKPOINT_DISABLE", "1");
        builder.environment().merge("PATH", home.resolve("bin").toString(), (path, bin) -> bin + ":" + path);
        Process process = builder.start();
        try (var input = process.getOutputStream()) {
            input.write(script.getBytes(UTF_8));
        }
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }
}
