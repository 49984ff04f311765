package io.jenkins.plugins.stackorder.ownership;

import static io.jenkins.plugins.stackorder.ownership.SampleIndex.resource;
import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.support.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class OwnershipIndexPropertiesTest {
    /** Whatever the order of applies, the edges are those of the last state of each stack. */
    @Property(tries = 15, seed = "25")
    void theEdgesDependOnlyOnTheLastStates(@ForAll long seed) throws IOException {
        Path directory = Files.createTempDirectory("index");
        try {
            SampleIndex index = new SampleIndex(Store.withKeyFile(directory).repo("acme/infra"), "", directory);
            Random random = new Random(seed);
            Map<String, List<Integer>> last = new TreeMap<>();
            for (int step = 0; step < 6; step++) {
                String key = "s" + random.nextInt(3);
                List<Integer> ownsAndReads = List.of(random.nextInt(3), random.nextInt(3));
                last.put(key, ownsAndReads);
                index.applied(
                        key,
                        resource("aws_vpc.n" + ownsAndReads.get(0), "id", "vpc-0000000" + ownsAndReads.get(0)),
                        resource("data.aws_vpc.x", "id", "vpc-0000000" + ownsAndReads.get(1)));
            }
            assertThat(index.edges())
                    .isEqualTo(last.keySet().stream()
                            .flatMap(reader -> last.keySet().stream()
                                    .filter(owner -> !owner.equals(reader)
                                            && last.get(owner)
                                                    .get(0)
                                                    .equals(last.get(reader).get(1)))
                                    .map(owner -> reader + " -> " + owner))
                            .toList());
        } finally {
            Folders.delete(directory);
        }
    }
}
