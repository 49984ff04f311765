package io.jenkins.plugins.stackorder.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

class ResourceAddressTest {
    private static ResourceAddress address(String text) {
        return ResourceAddress.parse(text).orElseThrow();
    }

    @Test
    void aTargetContainsItsInstancesAndWhatIsInItsModule() {
        ResourceAddress instance = address("module.a[\"x.y\"].aws_instance.web[0]");
        assertThat(List.of("module.a", "module.a[ \"x.y\" ]", "module.a[\"x\\u002ey\"].aws_instance.web"))
                .allMatch(text -> address(text).contains(instance));
        assertThat(List.of(
                        "module.ab",
                        "module.a[\"x\"]",
                        "module.a.aws_instance.web",
                        "module.a[\"x.y\"].aws_instance.web[\"0\"]"))
                .noneMatch(text -> address(text).contains(instance));
    }

    @Test
    void refusesWhatIsNoAddress() {
        assertThat(List.of(
                        "",
                        "web",
                        "module",
                        "data.a",
                        "a.b.",
                        "a.b.c",
                        "a[0].b",
                        "a.b[x]",
                        "a.b -destroy",
                        "-a.b",
                        "a.b[\"\n\"]"))
                .allMatch(text -> ResourceAddress.parse(text).isEmpty());
    }

    @Property(tries = 200, seed = "1")
    void aKeyIsTextWhateverItHolds(
            @ForAll @StringLength(max = 30) @Chars({'a', ' ', '"', '\\', '.', '[', ']', '\''}) String key) {
        String written = "a.b[\"" + key.replace("\\", "\\\\").replace("\"", "\\\"") + "\"]";
        assertThat(PlanOptions.of(List.of(written), List.of(), false).arguments())
                .containsExactly("-replace=" + written);
        assertThat(address("a.b").contains(address(written))).isTrue();
        assertThat(address(written).isSameAs(address(written.replaceFirst("\"", "\"a"))))
                .isFalse();
    }
}
