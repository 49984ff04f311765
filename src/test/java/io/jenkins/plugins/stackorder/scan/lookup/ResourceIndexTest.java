package io.jenkins.plugins.stackorder.scan.lookup;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;

class ResourceIndexTest {
    @Property(seed = "25", tries = 2000)
    void wildcardsMatchAsTheirRegularExpressionDoes(
            @ForAll @Chars({'a', 'b', '*', '?'}) @StringLength(max = 6) String pattern,
            @ForAll @Chars({'a', 'b', '*'}) @StringLength(max = 7) String text) {
        assertThat(ResourceIndex.matches(pattern, text))
                .isEqualTo(text.matches(pattern.replace("?", ".").replace("*", ".*")));
    }
}
