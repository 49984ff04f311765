package io.jenkins.plugins.stackorder.pullrequest.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jenkins.plugins.stackorder.plan.PlanOptions;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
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

class CommentCommandTest {
    private static String read(String comment) {
        return CommentCommand.parse(comment)
                .map(found -> found.problem().isEmpty() ? found.verb() + " " + found.keys() : found.problem())
                .orElse("nothing");
    }

    static Stream<Arguments> comments() {
        return Stream.of(
                Arguments.of("stackorder apply", "apply []"),
                Arguments.of("\uFEFF  StackOrder\u00A0PLAN  ./a/ , `b`,a", "plan [a, b]"),
                Arguments.of("tfpr apply --force -p a", "apply [a]"),
                Arguments.of("TFPR unlock", "unlock []"),
                Arguments.of("Fine by me.\r\n\r\n/apply -p a -p \"b c\"\r\n\r\n<!-- x -->", "apply [a, b c]"),
                Arguments.of("/destroy \u201Ca b\u201D stacks/{c,d} <!-- e -->", "destroy [a b, stacks/{c,d}]"),
                Arguments.of("stackorder unlock a\\b:default", "unlock [a/b]"),
                Arguments.of("stackorder", "help []"),
                Arguments.of("stackorder rocks\nstackorder plan", "plan []"),
                Arguments.of("```\n/plan\n```\n/apply", "apply []"),
                Arguments.of("> stackorder apply", "nothing"),
                Arguments.of("    stackorder apply\n\t/apply", "nothing"),
                Arguments.of("````\n```\n/apply\n````", "nothing"),
                Arguments.of("~~~ text\n```\n/apply", "nothing"),
                Arguments.of("- ```\n  /apply\n  ```", "nothing"),
                Arguments.of("<!--\n/apply\n-->", "nothing"),
                Arguments.of("<pre>\n/apply\n</pre>", "nothing"),
                Arguments.of("`stackorder apply` does it; then stackorder apply", "nothing"),
                Arguments.of("/applying\n/apply/x\n/lgtm", "nothing"),
                Arguments.of("Stackorder is what we use for this.", "nothing"),
                Arguments.of("stackorder deploy a", "\"deploy\" is not a command."),
                Arguments.of("/apply -p", "-p needs a stack key after it."),
                Arguments.of("/apply --all", "\"--all\" is not an option here."),
                Arguments.of("/plan --force", "\"--force\" is not an option here."),
                Arguments.of("/apply \"a", "The quote \" is not closed."),
                Arguments.of("/apply -p ''", "A stack key cannot be empty."));
    }

    @ParameterizedTest
    @MethodSource("comments")
    void readsACommentAsItsAuthorMeantIt(String comment, String expected) {
        assertThat(read(comment)).isEqualTo(expected);
    }

    @Test
    void aKeyNamesItselfBeforeItIsAGlobAndADirectoryNamesItsInstances() {
        List<String> stacks = List.of("a[1]", "a1", "b:eu", "b:us", "c/d");
        Function<String, Set<String>> select =
                keys -> CommentCommand.parse("/plan " + keys).orElseThrow().select(stacks, "a stack");
        assertThat(select.apply("a[1] b")).containsExactly("a[1]", "b:eu", "b:us");
        assertThat(select.apply("*:eu c/**")).containsExactly("b:eu", "c/d");
        assertThatThrownBy(() -> select.apply("a1 . ["))
                .hasMessageContaining("\".\" is not a stack.")
                .hasMessageContaining("\"[\" is not a stack.");
    }

    @Provide
    Arbitrary<String> noise() {
        return Arbitraries.of(
                        "stackorder",
                        "/apply",
                        "/plan",
                        "apply",
                        " ",
                        "\t",
                        "\n",
                        "\r\n",
                        "-p",
                        "a",
                        "/",
                        "..",
                        ":",
                        ",",
                        "\"",
                        "`",
                        "```",
                        "~~~",
                        "{",
                        "}",
                        "<!--",
                        "-->",
                        ">",
                        "<pre>",
                        "\u2028",
                        "\0",
                        "\uD83D\uDE80")
                .list()
                .ofMaxSize(25)
                .map(parts -> String.join("", parts));
    }

    @Provide
    Arbitrary<List<String>> keys() {
        return Arbitraries.strings()
                .withChars("ab1 -_,\u00E9*")
                .ofMaxLength(8)
                .map(text -> "k" + text + "z")
                .list()
                .uniqueElements()
                .ofMaxSize(5);
    }

    @Property(seed = "5", tries = 3000)
    void noCommentBreaksTheParserAndAMalformedOneOnlyGetsHelp(@ForAll("noise") String comment) {
        CommentCommand.parse(comment).ifPresent(found -> {
            assertThat(found.keys()).doesNotHaveDuplicates().noneMatch(String::isBlank);
            assertThat(found.problem().isEmpty() || found.verb() == Verb.HELP).isTrue();
        });
    }

    @Property(seed = "5", tries = 1000)
    void nothingThatIsQuotedOrFencedIsACommand(@ForAll("noise") String noise) {
        String text = noise + "\nstackorder apply";
        String fence = "`".repeat(80);
        assertThat(read(text.lines().map(line -> "> " + line).collect(Collectors.joining("\n"))))
                .isEqualTo("nothing");
        assertThat(read(fence + "\n" + text + "\n" + fence)).isEqualTo("nothing");
    }

    @Provide
    Arbitrary<String> oddKeys() {
        return Arbitraries.strings().withChars("a -,\"'`${}я網").ofMaxLength(8).map(text -> (text + "z").strip());
    }

    @Property(seed = "5", tries = 500)
    void aKeyThatACommentSuggestsComesBack(@ForAll("oddKeys") String key) {
        assertThat(CommentCommand.parse("stackorder destroy " + CommentCommand.quoteKey(key))
                        .orElseThrow()
                        .keys())
                .containsExactly(key);
    }

    @Property(seed = "5", tries = 500)
    void bothSpellingsGiveBackTheirKeys(
            @ForAll Verb verb, @ForAll("keys") List<String> keys, @ForAll("noise") String trailer) {
        CommentCommand expected = new CommentCommand(verb, keys, "", false, false, PlanOptions.NONE, List.of(), false);
        assertThat(CommentCommand.parse("stackorder " + verb
                        + keys.stream().map(key -> " \"" + key + "\"").collect(Collectors.joining(",")) + "\n"
                        + trailer))
                .contains(expected);
        assertThat(CommentCommand.parse("/" + verb
                        + keys.stream().map(key -> " -p `" + key + "`").collect(Collectors.joining()) + "\r\n"
                        + trailer))
                .contains(new CommentCommand(
                        verb,
                        keys,
                        "",
                        verb == Verb.PLAN && !keys.isEmpty(),
                        false,
                        PlanOptions.NONE,
                        List.of(),
                        false));
    }

    @Test
    void anAddressIsOneWordHoweverItIsQuoted() {
        String address = "module.m[\"it's, a\"].a.b[\"x y\"]";
        for (String form : List.of("--target %s", "--target=%s", "-target='%s'", "--target \"%s\"", "--target `%s`")) {
            CommentCommand command = CommentCommand.parse(
                            "stackorder plan --stack a " + form.formatted(address) + " b --environment=prod")
                    .orElseThrow();
            assertThat(command.options().targets()).as(form).containsExactly(address);
            assertThat(command.keys()).containsExactly("a", "b");
            assertThat(command.environments()).containsExactly("prod");
        }
        assertThat(CommentCommand.parse("/plan a --replace").orElseThrow().problem())
                .contains("needs an address");
        assertThat(CommentCommand.parse("/plan a --replace a.b --refresh-only")
                        .orElseThrow()
                        .problem())
                .contains("cannot replace");
        assertThat(CommentCommand.parse("/apply --target a.b").orElseThrow().problem())
                .contains("is not an option here");
    }
}
