package io.jenkins.plugins.stackorder.kind.deployment.stage;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.job.JobCredentials;
import io.jenkins.plugins.stackorder.job.JobDirectory;
import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.job.JobStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SensitiveOutputsTest {
    @TempDir
    private Path directory;

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            echo _key=$key >$STACKORDER_OUTPUTS     | true
            printf 'id=1\\n_key=%s' $key            | true
            set_stats: {data: {_key: x}}            | true
            outputs["_key"] = key                   | true
            echo my_key=$_other >$STACKORDER_OUTPUTS | false
            if __name__ == "__main__":              | false
            """)
    void aSourceIsSearchedForTheirNames(String code, boolean named) throws IOException {
        Files.writeString(Files.createDirectories(directory.resolve("roles")).resolve("main"), code);
        assertThat(SensitiveOutputs.areNamedIn(directory)).isEqualTo(named);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            stage-outputs   | _key=made-words
            stage-outputs   | _key=begin~made-words
            stage-outputs   | {"_key": "made-words",
            sensitive-stats | {"_key": "made-words"}~{"_key": "another"}
            """)
    void oneThatIsPrintedBeforeItIsWrittenIsMasked(String file, String written) throws IOException {
        new JobCredentials(Map.of(), Set.of(), Map.of(), List.of()).install(directory.toString());
        JobDirectory job = new JobDirectory(directory.toString());
        Files.writeString(JobFile.LOG.in(directory), "held\ngot made-words\n");
        Files.writeString(JobFile.LOG_HELD.in(directory), "5\n");
        JobStatus running = job.status(null, true);
        assertThat(running.log()).isEqualTo("held\n");

        Files.writeString(directory.resolve(file), written.replace('~', '\n'));
        Files.writeString(JobFile.EXIT.in(directory), "done 0\n");
        assertThat(job.status(running.cursor(), true).log()).isEqualTo("got ***\n");
    }
}
