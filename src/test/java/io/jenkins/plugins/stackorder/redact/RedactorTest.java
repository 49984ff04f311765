package io.jenkins.plugins.stackorder.redact;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.job.JobDirectory;
import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.job.JobStatus;
import io.jenkins.plugins.stackorder.support.Excerpt;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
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
            "WRAPPED_SECRET",
            "wrapped secret")));

    private static final String BEGIN = "-----BEGIN RSA PRIVATE KEY-----";
    private static final String END = "-----END RSA PRIVATE KEY-----";
    private static final String BODY = "Ab+/".repeat(16);

    private static Arguments unchanged(String text) {
        return Arguments.of(text, text);
    }

    static Stream<Arguments> texts() {
        return Stream.of(
                Arguments.of("a tok-123456 b tok-123", "a *** b ***"),
                Arguments.of("x = \"pa\\\"ss$${x}\\nline-two\" line-two", "x = \"***\" ***"),
                Arguments.of("123456 12345 true abc ordinary", "*** 12345 true abc ordinary"),
                Arguments.of(
                        "-----BEGIN EC PRIVATE KEY-----\nbody\n-----END EC PRIVATE KEY-----\nrest",
                        "-----BEGIN EC PRIVATE KEY-----***-----END EC PRIVATE KEY-----\nrest"),
                Arguments.of(BEGIN + "\n" + BODY + "\nabc=\nthe rest", BEGIN + "\n***\n***\nthe rest"),
                Arguments.of(
                        "k = \"" + BEGIN + "\\n" + BODY + "\\nab\\n" + END + "\"",
                        "k = \"" + BEGIN + "***" + END + "\""),
                Arguments.of(BEGIN + " " + BODY + " " + BODY + " ab " + END + " x", BEGIN + "***" + END + " x"),
                Arguments.of(BEGIN + "\r\n" + BODY + "\r\nab\r\n" + END, BEGIN + "***" + END),
                Arguments.of(
                        BEGIN + "\nProc-Type: 4,ENCRYPTED\n\n" + BODY + "\n" + END,
                        BEGIN + "\nProc-Type: 4,ENCRYPTED\n\n***\n" + END),
                Arguments.of(
                        "  " + BEGIN + "\n- " + BODY + "\n- ab\n+ " + BODY + "\n+ cd\n  " + END,
                        "  " + BEGIN + "\n- ***\n- ***\n+ ***\n+ ***\n  " + END),
                Arguments.of(
                        "a (local-exec): " + BEGIN + "\nb: Creating...\na (local-exec): " + BODY
                                + "\na (local-exec): ab\n",
                        "a (local-exec): " + BEGIN + "\nb: Creating...\na (local-exec): ***\na (local-exec): ***\n"),
                unchanged("+ a = \"" + BEGIN + "\"\n# db will be destroyed\n- sum = \"" + BODY + "\"\n+ b = \"" + END
                        + "\""),
                unchanged("+ a = <<-EOT\n" + BEGIN + "\nEOT\n# db will be destroyed\n"),
                unchanged(BEGIN + "\nreboot\n"),
                Arguments.of(BEGIN + "\nc2hvcnQ\n", BEGIN + "\n***\n"),
                unchanged("~ prefix = \"token=\" -> \"other\""),
                Arguments.of("t ghs_4711_eyJhbGci.eyJhdWQi-_x.c2ln-_x. Next", "t ***. Next"),
                Arguments.of("a wrapped\n    secret, b", "a ***, b"),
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
                Arguments.of(
                        "via http://me:p%40ss@proxy:3128 redis://:x1@h", "via http://me:***@proxy:3128 redis://:***@h"),
                unchanged("https://h:443/a@b ssh://git@h:22 docker://nginx:1.27@sha256:ab"),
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
    void takesOnlyNamesThatSaySecret() {
        assertThat(Redactor.secretsOf(Map.of("TOKENIZER", "ordinary", "A_TOKEN", "kept")))
                .containsExactly("kept");
        assertThat(List.of("PGPASSWORD", "MYSQL_PWD", "DB_PASS", "SSHPASS", "CONSUL_HTTP_AUTH", "TF_VAR_clientSecret"))
                .allMatch(SecretNames::match);
        assertThat(List.of("PWD", "OLDPWD", "BYPASS", "PASS_THROUGH", "PASSWORDLESS", "SSH_ASKPASS", "secretName"))
                .noneMatch(SecretNames::match);
    }

    @Test
    void findsWhatFunctionsLeaveOfASecretAndNoOrdinaryWord() {
        List<String> secrets = List.of(
                "k3Zp9Qx7-Lm2Vb8Rt4Yw",
                "production-password",
                "arn:aws:kms:eu-west-1:1:key/1a2b3c4d5e",
                BEGIN + "\n" + BODY + "x1Y2z3A4b5\n" + END,
                BODY + "x1Y2z3A4b5");
        Stream<String> shown = Stream.of(
                "a=K3ZP9QX7-LM2VB8RT4YW;",
                "cut k3Zp9Qx7-L.",
                "k3Zp9Qx7_Lm2Vb8Rt4Yw",
                "Production-Password",
                "as it is: k3Zp9Qx7-Lm2Vb8Rt4Yw",
                "production",
                "key/1a2b3c4d5e",
                "x1Y2z3A4b5");

        assertThat(RewrittenSecrets.in(shown, secrets))
                .containsExactlyInAnyOrder(
                        "K3ZP9QX7-LM2VB8RT4YW", "k3Zp9Qx7-L", "k3Zp9Qx7", "Lm2Vb8Rt4Yw", "Production-Password");
    }

    @Test
    void masksTheLinesThatASecretReplacesInADiff() {
        String diff = """
                --- before: app.conf
                +++ after: app.conf
                @@ -1,7 +1,7 @@
                -port=1
                -key=former
                +port=2
                +key=tok-123
                 kept
                -renamed=former
                \\ No newline at end of file
                +other=tok-123
                 kept
                -size=1
                +size=2
                """;

        assertThat(FormerSecrets.maskInDiff(diff, REDACTOR))
                .isEqualTo(diff.replace("-key=former", "-key=***").replace("-renamed=former", "-***"));
    }

    @Property(tries = 500, seed = "7")
    void findsExactlyWhatAPlainSearchFinds(
            @ForAll @Size(max = 6) List<@Chars({'a', 'b', 'c'}) @StringLength(min = 1, max = 5) String> wanted,
            @ForAll @Chars({'a', 'b', 'c'}) @StringLength(max = 40) String text) {
        BitSet expected = new BitSet();
        for (String each : wanted) {
            for (int at = text.indexOf(each); at >= 0; at = text.indexOf(each, at + 1)) {
                expected.set(at, at + each.length());
            }
        }
        BitSet found = new BitSet();
        new SecretFinder(wanted).findAll(text).forEach(span -> found.set(span.start(), span.end()));

        assertThat(found).isEqualTo(expected);
        assertThat(SecretFinder.occurring(wanted, List.of(text)))
                .hasSameElementsAs(wanted.stream().filter(text::contains).toList());
    }

    /** A search for each secret in turn would read the text 60,000 times. */
    @Test
    void masksASecretOfManyLinesInALongText() {
        String secret =
                IntStream.range(0, 60_000).mapToObj(i -> "line-" + i + "-end\n").collect(Collectors.joining());

        assertThat(new Redactor(List.of(secret)).redact(secret.replace("\n", " kept\n")))
                .isEqualTo("*** kept\n".repeat(60_000));
    }

    @Test
    void aKeyIsMaskedAcrossThePiecesOfALog(@TempDir Path job) throws IOException {
        Files.writeString(JobFile.STARTED.in(job), "");
        JobStatus.Cursor cursor = null;
        StringBuilder shown = new StringBuilder();
        for (String line : List.of(BEGIN, BODY, "x: Creating...", BODY, "ab==", END, BEGIN, "db: Destroying...")) {
            Files.writeString(JobFile.LOG.in(job), line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            JobStatus status = new JobDirectory(job.toString()).status(cursor, true);
            cursor = status.cursor();
            shown.append(status.log());
        }

        assertThat(shown.toString().lines())
                .containsExactly(BEGIN, "***", "x: Creating...", "***", "***", END, BEGIN, "db: Destroying...");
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
