package io.jenkins.plugins.stackorder.tool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RedactorTest {
    private static final Redactor REDACTOR = new Redactor(Redactor.secretsOf(Map.of(
            "DB_PASSWORD",
            "pa\"ss${x}\nline-two",
            "TF_VAR_api_token",
            "tok-123",
            "LONGER_TOKEN",
            "tok-123456",
            "PIN_SECRET",
            "123456",
            "TOKEN_TTL_SECRET",
            "12345",
            "USE_TOKEN",
            "true",
            "SHORT_SECRET",
            "abc",
            "TOKENIZER",
            "ordinary")));

    static Stream<Arguments> texts() {
        return Stream.of(
                Arguments.of("a tok-123456 b tok-123", "a *** b ***"),
                Arguments.of("x = \"pa\\\"ss$${x}\\nline-two\" line-two", "x = \"***\" ***"),
                Arguments.of("123456 12345 true abc ordinary", "*** 12345 true abc ordinary"),
                Arguments.of(
                        "-----BEGIN EC PRIVATE KEY-----\nbody\n-----END EC PRIVATE KEY-----\nrest",
                        "-----BEGIN EC PRIVATE KEY-----***-----END EC PRIVATE KEY-----\nrest"),
                Arguments.of("a\n-----BEGIN PRIVATE KEY-----\nbody\nmore", "a\n-----BEGIN PRIVATE KEY-----***"),
                Arguments.of("Bearer eyJhbGciOiJ9.eyJzdWIiOiJ9.c2ln-_x end", "Bearer *** end"),
                Arguments.of(
                        "a;AccountKey=" + "a/+9".repeat(10) + "==;b ?sv=1&sig=" + "x%2B".repeat(9) + "&se=2",
                        "a;AccountKey=***;b ?sv=1&sig=***&se=2"),
                Arguments.of("id AKIA" + "X".repeat(16) + ".", "id ***."),
                Arguments.of("aws_secret_access_key = " + "a/+9".repeat(10), "aws_secret_access_key = ***"),
                Arguments.of("ghs_12_eyJhbGciOiJFUzI1NiIsInR5cCI6IkpXVCJ9.eyJqdGkiOjF9.c2ln-bmVk x", "*** x"),
                Arguments.of("ghs_" + "a".repeat(36) + " ghs_short xoxb-1234-567890", "*** ghs_short ***"),
                Arguments.of("~ admin_Password = \"old \\\" one\" -> \"new\"", "~ admin_Password = \"***\" -> \"***\""),
                Arguments.of(
                        "{\"client_secret\": \"x\", \"secret_name\": \"kept\"}",
                        "{\"client_secret\": \"***\", \"secret_name\": \"kept\"}"),
                Arguments.of("~ url = \"a:former@b\" -> \"a:tok-123@b\"", "~ url = \"***\" -> \"a:***@b\""),
                Arguments.of("~ glob = \"a\" -> \"**\" # ***", "~ glob = \"a\" -> \"**\" # ***"),
                Arguments.of("token = (sensitive value)", "token = (sensitive value)"),
                Arguments.of("run VAULT_TOKEN=s.abc now", "run VAULT_TOKEN=*** now"));
    }

    @ParameterizedTest
    @MethodSource("texts")
    void hidesSecretsAndNothingElse(String text, String expected) {
        assertThat(REDACTOR.redact(text)).isEqualTo(expected);
    }

    @Property(tries = 500, seed = "20302")
    void isIdempotentAndLeavesNoKnownSecret(@ForAll("mixtures") String text) {
        String once = REDACTOR.redact(text);

        assertThat(REDACTOR.redact(once)).isEqualTo(once).doesNotContain("tok-123", "line-two");
    }

    @Provide
    Arbitrary<String> mixtures() {
        List<String> parts = Stream.concat(
                        texts().map(row -> (String) row.get()[0]),
                        Stream.of("\"", "\n", " ", "password = ", "TOKEN=", " -> ", "***"))
                .toList();
        return Arbitraries.of(parts).list().ofMaxSize(6).map(list -> String.join(" ", list));
    }

    @Test
    void findsAShapeAtAnyPlaceOfALongText() {
        for (int before = 4080; before < 4100; before++) {
            String filler = "İ".repeat(before) + " ";
            assertThat(new Redactor(List.of()).redact(filler + "github_pat_" + "a".repeat(30)))
                    .isEqualTo(filler + "***");
        }
    }

    @Test
    void anExcerptEndsAtALineEndWithinItsLimit() {
        Excerpt excerpt = Excerpt.of("éé😀\n".repeat(100), 100);

        assertThat(excerpt.truncated()).isTrue();
        assertThat(excerpt.text()).matches("(éé😀\n)+\\[cut.*\n");
        assertThat(excerpt.text().getBytes(UTF_8).length).isBetween(90, 100);
    }
}
