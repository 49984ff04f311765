package io.jenkins.plugins.stackorder.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.TextNode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AddressPatternTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            aws_db.main                | aws_db.main                           | true
            aws_db.main                | aws_db.main["a.b]\\"c"]               | true
            aws_db.main                | aws_db.main2                          | false
            aws_db.main                | module.m.aws_db.main                  | false
            aws_db.main[0]             | aws_db.main[1]                        | false
            aws_db.main[*]             | aws_db.main[1]                        | true
            module.db                  | module.db["eu"].module.k.aws_key.k[0] | true
            module.db                  | module.db2.aws_key.k                  | false
            module.db["eu"].aws_key.*  | module.db["us"].aws_key.k             | false
            module.*.aws_*_key.*prod*  | module.db[0].aws_kms_key.é_prod       | true
            a_*_a.x                    | a_a.x                                 | false
            """)
    void standsForInstancesAndForWhatIsInAModule(String pattern, String address, boolean matches) {
        assertThat(AddressPattern.parse(pattern).matches(address)).isEqualTo(matches);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "main",
                "aws_db.",
                "aws_db.main.id",
                "data.aws_db.main",
                "aws_db.main[eu]",
                "aws_db[0].main",
                "a.b.c.d",
                "a. b"
            })
    void refusesWhatWouldProtectNothing(String pattern) {
        assertThatThrownBy(() -> AddressPattern.parse(pattern))
                .hasMessageContaining("is not the address of a resource or a module");
    }

    @Property(tries = 200, seed = "9")
    void noKeyHidesAResourceOrItsType(@ForAll String key) {
        String index = "[" + TextNode.valueOf(key) + "]";
        String address = "module.db" + index + ".aws_db.main" + index;
        assertThat(AddressPattern.parse("module.db.aws_db.main").matches(address))
                .isTrue();
        assertThat(AddressPattern.parse(address).matches(address)).isTrue();
        assertThat(AddressPattern.type(address)).contains("aws_db");
    }
}
