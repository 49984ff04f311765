package io.jenkins.plugins.stackorder.kind.terragrunt;

import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import io.jenkins.plugins.stackorder.scan.ScanContext;
import io.jenkins.plugins.stackorder.scan.terraform.WalkResult;
import io.jenkins.plugins.stackorder.scan.tree.FileNames;
import io.jenkins.plugins.stackorder.support.RepoPath;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The Terraform code of a unit's {@code generate} blocks, where it may bear on an edge or read a file. */
final class GeneratedCode {
    private static final Pattern MATTERS =
            Pattern.compile("\\b(data|ephemeral|module|locals|variable|provider)\\b\"?\\s*+[\"{:\\w]|file\\w{0,12}\\(");
    private static final Pattern READS = Pattern.compile("terraform_remote_state|stackorder_outputs|tfe_outputs");

    private GeneratedCode() {}

    /** Adds the files to the scan's tree, and returns their paths there. */
    static List<String> files(ScanContext context, String unit, UnitConfiguration configuration, WalkResult result) {
        List<String> files = new ArrayList<>();
        for (UnitBlock block : configuration.generateBlocks()) {
            String name = block.get("path").asString().orElse("generated.tf");
            if (block.is("disable", true)
                    || !FileNames.isCode(name)
                    || !TreePath.parent(RepoPath.clean(name)).equals(TreePath.ROOT)) {
                continue;
            }
            Value contents = block.get("contents");
            if (contents instanceof Value.Unknown cause
                    && READS.matcher(block.sourceText("contents")).find()) {
                result.markIncomplete();
                result.warn(
                        block.location(),
                        "The generated code gives no edge: it is not known",
                        cause,
                        "List the stack that it reads under depends_on.");
            }
            contents.asString().filter(text -> MATTERS.matcher(text).find()).ifPresent(text -> {
                String file = TreePath.child(unit, ".terraform/generated/" + RepoPath.name(name));
                context.tree()
                        .addGeneratedFile(
                                file,
                                text.getBytes(StandardCharsets.UTF_8),
                                new TreeMap<>(Map.of(0, block.location())));
                files.add(file);
            });
        }
        return files;
    }
}
