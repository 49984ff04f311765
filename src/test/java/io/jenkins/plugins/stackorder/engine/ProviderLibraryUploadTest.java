package io.jenkins.plugins.stackorder.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.job.JobHost;
import io.jenkins.plugins.stackorder.outputs.provider.ProviderLibraries;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.Sha256;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProviderLibraryUploadTest {
    private static final Map<String, String> CHECKSUMS = ProviderLibraries.checksums();

    @TempDir
    private Path temp;

    private final List<String> sent = new CopyOnWriteArrayList<>();

    private Path upload(String job) throws IOException, InterruptedException {
        JobHost local = new LocalJobHost(temp, temp, Map.of());
        JobHost host = (JobHost) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {JobHost.class}, (proxy, method, arguments) -> {
                    if (arguments != null && arguments[0] instanceof ProviderLibraryUpload.Install install) {
                        sent.addAll(install.sent().keySet());
                    }
                    return method.invoke(local, arguments);
                });
        Path directory = temp.resolve(job);
        ProviderLibraryUpload.run(
                host, directory.toString(), temp.resolve("cache").toString());
        return directory;
    }

    private Path entry(String name) {
        return temp.resolve("cache/libraries/" + CHECKSUMS.get(name) + ".jar");
    }

    private static void assertWhole(Path job) throws IOException {
        assertThat(JobFile.LIBRARIES_INSTALLED.in(job)).exists();
        for (Map.Entry<String, String> library : CHECKSUMS.entrySet()) {
            assertThat(Sha256.of(job.resolve("provider/lib/" + library.getKey() + ".jar")))
                    .isEqualTo(library.getValue());
        }
    }

    @Test
    void jobsThatStartAtOnceShareOneTransfer() throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            for (Future<Path> job : threads.invokeAll(Stream.of("a", "b", "c", "d")
                    .<Callable<Path>>map(name -> () -> upload(name))
                    .toList())) {
                assertWhole(job.get());
            }
        } finally {
            threads.shutdown();
        }
        assertThat(sent).containsExactlyInAnyOrderElementsOf(CHECKSUMS.keySet());
        assertThat(Folders.names(temp.resolve("cache/libraries"))).hasSize(CHECKSUMS.size());
    }

    @Test
    void whatIsMissingOrDamagedIsSentAgainAndNeverReachesAJob() throws Exception {
        Path earlier = upload("a");
        sent.clear();
        Files.delete(entry("guava"));
        Files.write(entry("grpc-api"), ProviderLibraries.jar("grpc-stub"));

        assertWhole(upload("b"));
        assertWhole(earlier);
        assertWhole(upload("c"));
        assertThat(sent).containsExactlyInAnyOrder("guava", "grpc-api");
    }

    @Test
    void aLibraryThatNoJobHasUsedForAMonthGoesWhenANewOneArrives() throws Exception {
        upload("a");
        Path unused = Files.writeString(temp.resolve("cache/libraries/unused.jar"), "");
        Path ofAnotherRelease = Files.writeString(temp.resolve("cache/libraries/other.jar"), "");
        Files.setLastModifiedTime(unused, FileTime.fromMillis(0));
        Files.setLastModifiedTime(entry("okhttp"), FileTime.fromMillis(0));
        Files.delete(entry("guava"));

        upload("b");

        assertThat(unused).doesNotExist();
        assertThat(ofAnotherRelease).exists();
        assertThat(entry("okhttp")).exists();
    }

    @Test
    void aCacheThatCannotBeWrittenCostsOnlyTheTransfer() throws Exception {
        Files.writeString(temp.resolve("cache"), "not a directory");
        assertWhole(upload("a"));
    }
}
