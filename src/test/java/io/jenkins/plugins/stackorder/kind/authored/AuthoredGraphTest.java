package io.jenkins.plugins.stackorder.kind.authored;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jenkins.plugins.stackorder.engine.StackKind;
import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.graph.Backend;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Node;
import io.jenkins.plugins.stackorder.graph.Resolution;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.graph.StateRead;
import io.jenkins.plugins.stackorder.scan.CommitScan;
import io.jenkins.plugins.stackorder.scan.Scan;
import io.jenkins.plugins.stackorder.scan.Selection;
import io.jenkins.plugins.stackorder.scan.tree.DirectoryTree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AuthoredGraphTest extends AuthoringTestBase {
    private static final String SCRIPTED = "backend: {script: " + local("backend.py") + "}\n";

    private void twoStacks() {
        repo.write("modules/topic/main.tf", "module \"inner\" {\n  source = \"../inner\"\n}\n")
                .write("modules/inner/main.tf", "");
        types(BACKEND, "1");
        inputs("{a: 1, b: 1, unused: 1}");
        stack(
                "tags: [apps]",
                "components: {q: {type: queue, tags: [fast], properties: {name: '{{ inputs.a }}'}}, t: {type: queue}}");
        repo.write(
                "bus/stack.yaml",
                "name: bus\ntags: [platform]\ncomponents:\n  t: {type: topic, properties: {name: '{{ inputs.b }}'}}");
    }

    private void types(String backend, String size) {
        repo.write(
                CONFIG,
                backend,
                "module_mappings:\n  queue: {source: " + local("modules/queue")
                        + "}\n  topic: {tags: [shared], source: " + local("modules/topic")
                        + ", properties: {size: {default: " + size + "}}}\n");
    }

    private static List<String> reasons(Resolution resolution) {
        return resolution.affected().stream()
                .map(stack -> stack.key() + " " + stack.reasons())
                .toList();
    }

    private List<String> affectedBy(Runnable change) throws IOException {
        repo.commit();
        change.run();
        repo.commit();
        return reasons(
                checkout().resolve(new Selection.Since("HEAD~1", List.of())).resolution());
    }

    /** As the controller sees it. */
    private List<String> confinedAffectedBy(String path, String text) {
        Scan base = new CommitScan(new DirectoryTree(repo.root()), "acme/infra", "a").scan();
        repo.write(path, text);
        return reasons(new CommitScan(new DirectoryTree(repo.root()), "acme/infra", "b")
                .affectedSince(base, List.of(path), List.of()));
    }

    @Test
    void aSharedFileAffectsExactlyTheStacksWhoseCodeOrModulesItChanges() throws IOException {
        twoStacks();
        assertThat(affectedBy(() -> inputs("{a: 2, b: 1, unused: 1}"))).containsExactly("app [config]");
        assertThat(affectedBy(() -> inputs("{unused: 2, b: 1, a: 2}"))).isEmpty();
        assertThat(affectedBy(() -> types(BACKEND, "2"))).containsExactly("bus [config]");
        assertThat(affectedBy(() -> types("# A remark.\n" + BACKEND, "2"))).isEmpty();
        assertThat(affectedBy(() -> types(BACKEND.replace("eu-west-1", "eu-west-2"), "2")))
                .containsExactly("app [config]", "bus [config]");
        assertThat(affectedBy(() -> repo.write("modules/inner/main.tf", "# Changed.\n")))
                .containsExactly("bus [module]");
        assertThat(affectedBy(() -> repo.write("bus/stack.yaml", "name: bus")))
                .containsExactly("bus [changed, config]");

        repo.git("rm", "-rq", "bus");
        repo.commit();
        assertThat(checkout()
                        .resolve(new Selection.Since("HEAD~1", List.of()))
                        .resolution()
                        .removed())
                .containsExactly("bus");
    }

    @Test
    void edgesComeFromNamesAndFromStatesThatModulesAndPlainStacksRead() throws IOException {
        twoStacks();
        String read =
                "data \"terraform_remote_state\" \"r\" {\n  backend = \"s3\"\n  config = { bucket = \"states\", key = \"%s/terraform.tfstate\" }\n}\n";
        repo.write("modules/queue/read.tf", read.formatted("${var.name}"));
        stack("components: {q: {type: queue, properties: {name: bus}}}");
        repo.write("last/stack.yaml", "name: last\ndepends_on: [app]").stack("plain", read.formatted("last"));

        assertThat(checkout().resolve(new Selection.All()).resolution().waves())
                .containsExactly(List.of("bus"), List.of("app"), List.of("last"), List.of("stacks/plain"));
        assertThat(graph().edgesFrom(Node.stack("bus")))
                .extracting(
                        edge -> edge.location().file() + ":" + edge.location().line())
                .containsExactly("bus/stack.yaml:4");
    }

    @Test
    void instancesHaveTheirOwnInputsAndStates() throws IOException {
        stack("components: {q: {type: queue, properties: {name: '{{ inputs.stage }}'}}}");
        repo.write(
                        "app/.stackorder.yaml",
                        "instances:\n  dev: {env: {STACKSMITH_VAR_STAGE: d}}\n  prod: {var_files: [../prod.yaml]}")
                .write("prod.yaml", "stage: p");

        assertThat(graph().stacks())
                .extracting(Stack::stateId)
                .containsExactly("s3://states/app/dev/terraform.tfstate", "s3://states/app/prod/terraform.tfstate");
        assertThat(generate(generatedCodePreview -> generatedCodePreview.ofStack("app:dev"))
                        .at("/module/q/name")
                        .asText())
                .isEqualTo("d");
        assertThat(affectedBy(() -> repo.write("prod.yaml", "stage: q"))).containsExactly("app:prod [config]");
    }

    @Test
    void aFileThatIsOnlyNamedLikeAStackIsLeftAlone() throws IOException {
        Files.delete(repo.root().resolve(CONFIG));
        repo.write("haskell/stack.yaml", "resolver: lts-22\n{{ not: [ours").stack("plain", "");
        assertThat(problems()).isEmpty();

        repo.write("infra/" + CONFIG, BACKEND, "module_mappings: {queue: {source: " + local("../modules/queue") + "}}");
        repo.write("infra/a/stack.yaml", "name: aa")
                .write("infra/tests/stack.yaml", "[")
                .write("infra/a/tmp/stack.yaml", "[");
        assertThat(graph().stacks()).extracting(Stack::key).containsExactlyInAnyOrder("infra/a", "stacks/plain");
    }

    @Test
    void theControllerRunsNoHookAndTakesWhatItCannotSeeForChanged() {
        twoStacks();
        types(SCRIPTED, "1");
        Path marker = temp.resolve("ran");
        String script = "open('" + marker + "', 'w')\ndef config(**c): return {'type': 's3', 'bucket': 'states'}\n";
        repo.write("backend.py", script).stack("unrelated", "");
        repo.stack(
                "reader",
                "data \"terraform_remote_state\" \"r\" {\n  backend = \"s3\"\n  config = { bucket = \"states\", key = \"bus/terraform.tfstate\" }\n}\n");

        assertThat(confinedAffectedBy("backend.py", script + "# Changed."))
                .containsExactly("app [config]", "bus [config]", "stacks/reader [reads_state]");
        assertThat(confinedAffectedBy(CONFIG, repo.read(CONFIG).replace("default: 1", "default: 2")))
                .containsExactly("bus [config]", "stacks/reader [reads_state]");
        assertThat(confinedAffectedBy("stacks/unrelated/main.tf", "# Changed."))
                .containsExactly("stacks/unrelated [changed]");
        assertThat(marker).doesNotExist();
        Backend backend = new CommitScan(new DirectoryTree(repo.root()), "acme/infra", "a")
                .scan()
                .graph()
                .stack("bus")
                .backend();
        assertThat(backend.stateId()).isNull();
        assertThat(Stream.of("s3://any/bus/terraform.tfstate", "s3://any/omnibus/terraform.tfstate")
                        .map(backend::mayHold))
                .containsExactly(true, false);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{source: inline, data: {a: \"{{ env('PATH') }}\"}}",
                "{source: http, data: {url: 'http://127.0.0.1:1/vars.yaml'}}",
                "{source: git, data: {repo: 'http://127.0.0.1:1/r.git', path: vars.yaml}}",
                "{source: inline, data: {left: to the variables of the agent}}"
            })
    void theControllerReadsNoVariableFetchesNothingAndThenSelectsTooMuch(String vars) {
        twoStacks();
        repo.write("app/stacksmith.yaml", "vars: [" + vars + "]").write("vars.yaml", "b: 1");
        stack("depends_on: [bus]", "components: {q: {type: queue, properties: {name: '{{ inputs.a }}'}}}");

        Scan scan = new CommitScan(new DirectoryTree(repo.root()), "acme/infra", "a").scan();
        assertThat(scan.graph().stack("app").kindData().toString()
                        + scan.graph().warnings())
                .doesNotContain(System.getenv("PATH"), "cannot be");
        assertThat(confinedAffectedBy("vars.yaml", "{b: 1, unused: 1}")).containsExactly("app [config]");
        assertThat(confinedAffectedBy("modules/inner/main.tf", "# Changed."))
                .containsExactly("bus [module]", "app [module, dependent]");
    }

    /** The module of the type {@code queue} reads the state with the key of its variable {@code from}. */
    private void queueReads() {
        repo.write("modules/queue/read.tf", """
                        variable "from" { default = "nobody" }
                        data "terraform_remote_state" "r" {
                          backend = "s3"
                          config  = { bucket = "states", key = var.from }
                        }
                        """)
                .write(
                        "stacks/net/main.tf",
                        "terraform {\n  backend \"s3\" {\n    bucket = \"states\"\n    key = \"net\"\n  }\n}\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '`', textBlock = """
            `properties: {from: {transform: {inline: "def transform(v, **c): return 'net'"}}}` ¦ from: x                                     ¦ true
            `properties: {from: {default: "{{ inputs.get('from', 'x') }}"}}`                  ¦ name: x                                     ¦ true
            auto_inject_inputs: true                                                           ¦ name: x                                     ¦ true
            ``                                                                                 ¦ `from: "{{ inputs.from }}"`                 ¦ true
            ``                                                                                 ¦ `from: "{{ inputs.m.from | default('x') }}"` ¦ true
            auto_inject_inputs: true                                                           ¦ from: x                                     ¦ false
            ``                                                                                 ¦ `from: "{{ inputs['m'].k.lower() | default('x') }} inputs"` ¦ false
            """)
    void theControllerSelectsAStackThatMayReadAPlainOneAtAnAddressThatOnlyAnAgentKnows(
            String mapping, String property, boolean selected) {
        queueReads();
        config(mapping);
        inputs("m: {k: v}");
        stack("components: {q: {type: queue, properties: {" + property + "} } }");

        assertThat(confinedAffectedBy("stacks/net/more.tf", ""))
                .hasSize(selected ? 2 : 1)
                .first()
                .isEqualTo(selected ? "app [dependent]" : "stacks/net [changed]");
    }

    @Test
    void anInputThatTheControllerLacksMayChooseAnyValueModuleOrOperation() {
        twoStacks();
        inputs("{b: 1, sizes: {dev: 1, prod: 1}}");
        stack(
                "components: {q: {type: queue, properties: {name: \"{{ inputs.sizes[inputs.stage | default('dev')] }}\"} } }");
        assertThat(confinedAffectedBy("vars.yaml", "{b: 1, sizes: {dev: 1, prod: 2}}"))
                .containsExactly("app [config]");
        assertThat(confinedAffectedBy("modules/inner/main.tf", "# One.")).containsExactly("bus [module]");
        assertThat(confinedAffectedBy("web/package.json", "{}")).isEmpty();

        stack(
                "{% if inputs.busy is defined %}",
                "components: {t: {type: topic}}", "operations: {o: {use: o}}", "{% endif %}");
        assertThat(confinedAffectedBy("modules/inner/main.tf", "# Two."))
                .containsExactly("app [module]", "bus [module]", "app:operations [dependent]");
    }

    @Test
    void withoutARunfileAnAgentMayTakeItsInputsFromAnyYamlOrJsonFile() {
        stack("components: {q: {type: queue, properties: {name: \"{{ inputs.a | default(1) }}\"} } }");
        repo.write("fixed/stack.yaml", "name: fixed\ncomponents: {q: {type: queue}}");

        assertThat(confinedAffectedBy("vars/prod.yaml", "a: 2")).containsExactly("app [config]");
        assertThat(confinedAffectedBy("web/index.js", "")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', textBlock = """
            import json, os; x = os.environ.get('X')   ¦ false
            import json; x = json.load(open('t.json')) ¦ true
            x = 1; from pathlib import Path            ¦ true
            import os; x = os.listdir('.')             ¦ true
            """)
    void aHookThatMayOpenFilesHasItsStacksSelectedByAnyFileThatIsNoStacksCode(String first, boolean selected)
            throws IOException {
        twoStacks();
        types(SCRIPTED, "1");
        repo.write("t.json", "1")
                .write("backend.py", first, "\ndef config(**c): return {'type': 's3', 'bucket': 'states'}\n");
        List<String> expected = selected ? List.of("app [config]", "bus [config]") : List.of();

        assertThat(confinedAffectedBy("t.json", "2")).isEqualTo(expected);
        assertThat(affectedBy(() -> repo.write("t.json", "3"))).isEqualTo(expected);
    }

    @Test
    void aPathThatAHookGivesMayBeAnyFile() {
        inputs("{}");
        config("properties: {name: {transform: {inline: 'def transform(v, **c): return v'}}}");
        stack("components: {q: {type: queue, properties: {name: x}}}");
        assertThat(confinedAffectedBy("policies/a.txt", "1")).isEmpty();

        repo.write("modules/queue/file.tf", "output \"text\" { value = file(var.name) }\n");
        assertThat(confinedAffectedBy("policies/a.txt", "2")).containsExactly("app [config]");
    }

    @Test
    void terraformVarFilesAreInputsAndGiveInstances() throws IOException {
        repo.write("stackorder.yaml", "stacks: {instances: {from_var_files: 'vars/*'}}\nvar_files: [plain.tfvars]")
                .write("app/vars/dev.tfvars", "sizes = { web = [1, 2.5] }")
                .write("app/vars/prod.tfvars.json", "{\"sizes\": {\"web\": [9]}}");
        stack("components: {q: {type: queue, properties: {name: {{ inputs.sizes.web | tojson }} } } }");

        assertThat(generate(generatedCodePreview -> generatedCodePreview.ofStack("app:dev"))
                        .at("/module/q/name"))
                .hasToString("[1,2.5]");
        assertThat(generate(generatedCodePreview -> generatedCodePreview.ofStack("app:prod"))
                        .at("/module/q/name"))
                .hasToString("[9]");
        repo.write("app/.stackorder.yaml", "var_files: [own.tfvars]");
        assertThat(problems()).contains("app/plain.tfvars does not exist", "app/own.tfvars does not exist");
        assertThat(graph().stack("app:dev").settings().varFiles()).containsExactly("own.tfvars");
        repo.write("app/vars/dev.tfvars", "\nsizes = var.other");
        assertThat(problems()).contains("app/vars/dev.tfvars:2:");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', textBlock = """
            backend_config: [b.tfbackend]                                   ¦ s3://other/app/terraform.tfstate ¦ s3://other/app/operations/terraform.tfstate
            backend_config: [b.tfbackend, bucket=last, key=k]               ¦ s3://last/k                      ¦ s3://last/k.operations
            backend_config: [key=k, k.tfbackend]                            ¦ s3://states/p/terraform.tfstate  ¦ s3://states/p/operations/terraform.tfstate
            env: {TF_CLI_ARGS_init: -backend-config=../../../../k.tfbackend} ¦ s3://states/p/terraform.tfstate  ¦ s3://states/p/operations/terraform.tfstate
            env: {TF_WORKSPACE: w}                                          ¦ s3://states/env:/w/app/terraform.tfstate ¦ s3://states/env:/w/app/operations/terraform.tfstate
            """)
    void operationsReadTheStacksEffectiveStateAndKeepTheirOwnBesideIt(String settings, String own, String operations)
            throws IOException {
        config(
                "auto_expose_outputs: true",
                "operations: {o: {runner: local, trigger: after_apply, command: [x], inputs: {arn: {}}}}");
        stack("components: {q: {type: queue}}", "operations: {first: {use: o, with: {arn: '{{ components.q.arn }}'}}}");
        repo.write("b.tfbackend", "bucket = \"other\"")
                .write("k.tfbackend", "key = \"p/terraform.tfstate\"")
                .write("app/.stackorder.yaml", settings);

        Graph graph = graph();
        assertThat(graph.stacks()).extracting(Stack::stateId).containsExactly(own, operations);
        assertThat(graph.stack("app:operations").reads())
                .extracting(StateRead::target)
                .containsExactly("app");
    }

    private StackKind.Narrowed narrowed(String include, String exclude, String tags, String expression)
            throws IOException {
        Function<String, List<String>> words = text -> text == null ? List.of() : List.of(text.split(" "));
        return new TagFilter(
                        words.apply(include), words.apply(exclude), words.apply(tags), Objects.toString(expression, ""))
                .narrow(checkout().resolve(new Selection.All()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '`', textBlock = """
            apps platform ¦          ¦        ¦                                                       ¦ app bus          ¦ {}
            apps platform ¦ apps     ¦        ¦                                                       ¦ bus              ¦ {}
                          ¦ platform ¦        ¦                                                       ¦ app stacks/plain ¦ {}
                          ¦          ¦ fast   ¦                                                       ¦ app              ¦ {app=[q]}
                          ¦          ¦ shared ¦                                                       ¦ bus              ¦ {}
                          ¦          ¦        ¦ !(tag.fast) && contains(stack_tags, 'apps')           ¦ app              ¦ {app=[t]}
                          ¦          ¦        ¦ component_name == 't' || contains(tags, 'x')          ¦ app bus          ¦ {app=[t]}
                          ¦          ¦        ¦ component_type == 'queue' && stack_name == 'app'      ¦ app              ¦ {}
            """)
    void tagsChooseStacksAndComponents(
            String include, String exclude, String tags, String expression, String stacks, String components)
            throws IOException {
        twoStacks();
        repo.stack("plain", "");
        StackKind.Narrowed narrowed = narrowed(include, exclude, tags, expression);
        assertThat(narrowed.resolved().resolution().affected())
                .extracting(AffectedStack::key)
                .containsExactly(stacks.split(" "));
        assertThat(narrowed.parts()).hasToString(components);
    }

    @Test
    void tagsThatMatchNothingOrDropADependencyAreErrors() {
        twoStacks();
        stack("tags: [apps]", "depends_on: [bus]", "components: {q: {type: queue, tags: [fast]}}");
        assertThatThrownBy(() -> narrowed("apps", null, null, null))
                .hasMessageStartingWith("app/stack.yaml:3: app depends on bus, which the tags leave out.");
        assertThatThrownBy(() -> narrowed(null, null, "fast shared", null))
                .hasMessageStartingWith("No selected stack or component has these tags.");
        assertThatThrownBy(() -> narrowed(null, null, null, "tags")).hasMessageContaining("must give true or false");
        assertThatThrownBy(() -> narrowed(null, null, null, "tags ==")).hasMessageContaining("not valid JMESPath");
    }

    @Test
    void aVarFileOfTheRootFileIsRequiredOnceAnotherAuthoredStackHasIt() throws IOException {
        twoStacks();
        repo.write("stackorder.yaml", "var_files: [sizes.tfvars]").write("bus/sizes.tfvars", "");
        assertThat(checkout().scan().graph().stack("app").settings().varFiles()).containsExactly("sizes.tfvars");
    }
}
