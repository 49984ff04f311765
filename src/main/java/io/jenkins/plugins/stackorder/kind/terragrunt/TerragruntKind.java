package io.jenkins.plugins.stackorder.kind.terragrunt;

import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.config.TerragruntConfig;
import io.jenkins.plugins.stackorder.engine.JobExtension;
import io.jenkins.plugins.stackorder.engine.StackKind;
import io.jenkins.plugins.stackorder.graph.Edge;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.graph.WatchPath;
import io.jenkins.plugins.stackorder.job.JobDriver;
import io.jenkins.plugins.stackorder.scan.ScanContext;
import io.jenkins.plugins.stackorder.scan.tree.FileNames;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.RepoPath;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Terragrunt units. */
@Restricted(NoExternalUse.class)
public final class TerragruntKind implements StackKind {
    static final StackKindData.Kind KIND = new StackKindData.Kind(
            "terragrunt", Set.of(StackKindData.Trait.DEPENDENCIES_ARE_READS, StackKindData.Trait.READS_TRANSITIVELY));

    static final String JSON_UNIT_FILE = "terragrunt.hcl.json";
    /** The cause on the watch path of the code that a unit runs. */
    static final String SOURCE_CAUSE = "terraform.source";

    private static final Pattern SOURCE =
            Pattern.compile("(?m)^[ \\t]*+(?:terraform[ \\t]*+\\{[ \\t]*+)?source[ \\t]*+=[ \\t]*+\"[./]*+([^?\\n]*+)");

    @Override
    public StackKindData.Kind kind() {
        return KIND;
    }

    @Override
    public Found find(ScanContext context) {
        return UnitScanner.find(context);
    }

    @Override
    public boolean reads(String path) {
        String name = RepoPath.name(path);
        return isCodeFile(name)
                || List.of(StackFiles.NAME, UnitFile.AUTOINCLUDE_FILE, ExcludesFiles.NAME)
                        .contains(name);
    }

    @Override
    public boolean isCodeFile(String name) {
        return name.equals(TerragruntConfig.UNIT_FILE) || name.equals(JSON_UNIT_FILE);
    }

    @Override
    public Optional<String> wrapper() {
        return Optional.of("terragrunt");
    }

    /** An excludes file that is deleted may have let in any unit below it. */
    @Override
    public Set<String> mayRead(Graph graph, Collection<String> paths) {
        return paths.stream()
                .filter(path -> RepoPath.name(path).equals(ExcludesFiles.NAME))
                .flatMap(path -> graph.stacks().stream()
                        .filter(stack -> stack.kindData().kind().equals(KIND)
                                && !stack.kindData().inputs().contains(path)
                                && TreePath.selfAndAncestors(stack.key()).contains(TreePath.parent(path))))
                .map(Stack::key)
                .collect(Collectors.toSet());
    }

    @Override
    public JobExtension extendJob(JobExtension.Context context) {
        return new UnitGenerator(context.execution().host(), context.job());
    }

    @Override
    public Set<String> declarations(Tree tree, String directory, List<String> texts) {
        if (tree.resolve(TreePath.child(directory, TerragruntConfig.UNIT_FILE)).status() != Tree.Status.FILE) {
            return Set.of();
        }
        return texts.stream()
                .flatMap(text -> SOURCE.matcher(text).results())
                .map(found -> found.group(1))
                .collect(Collectors.toSet());
    }

    /** The edges of a unit's own blocks count only with {@code terragrunt.include_dependents}. */
    @Override
    public boolean propagates(Edge edge, List<RootConfig> configs) {
        return edge.inferred()
                || FileNames.isConfig(edge.location().file())
                || configs.stream()
                        .flatMap(config -> config.terragrunt().stream())
                        .anyMatch(TerragruntConfig::includeDependents);
    }

    @Override
    public JobDriver driver(StackKindData kindData) {
        return new UnitDriver();
    }

    @Override
    public String assumedRole(StackKindData kindData) {
        return UnitData.of(kindData).role();
    }

    @Override
    public Set<String> codeDirectories(Stack stack) {
        return stack.watches().stream()
                .filter(watch -> watch.cause().equals(SOURCE_CAUSE))
                .map(WatchPath::path)
                .collect(Collectors.toSet());
    }

    @Override
    public Set<String> credentialFiles() {
        return Set.of("unit.env");
    }
}
