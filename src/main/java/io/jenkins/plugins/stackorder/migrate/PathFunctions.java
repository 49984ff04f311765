package io.jenkins.plugins.stackorder.migrate;

import io.jenkins.plugins.stackorder.config.TerragruntConfig;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.lang.hcl.Block;
import io.jenkins.plugins.stackorder.lang.hcl.Dialect;
import io.jenkins.plugins.stackorder.lang.hcl.Expression;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Terragrunt's functions that give a path, with the repository's root as {@code /}.
 *
 * @param parent the directory of the file that is evaluated: the unit's own, or that of a file which it includes
 */
record PathFunctions(RepositoryContents contents, String unit, String parent) implements Dialect {
    private static final String FIND = "find_in_parent_folders";

    /** A path as a unit writes it, from the repository's root. */
    static String resolve(String unit, String written) {
        return TreePath.join(written.startsWith("/") ? TreePath.ROOT : unit, written);
    }

    /** Where an attribute of the block points, if that is known. */
    Optional<String> path(Block block, String attribute) {
        return block.body()
                .attribute(attribute)
                .flatMap(found -> RepositoryContents.texts(found, this))
                .flatMap(texts -> texts.stream().findFirst())
                .map(written -> resolve(unit, written));
    }

    private Map<String, String> constants() {
        return Map.of(
                "get_terragrunt_dir",
                "/" + unit,
                "get_original_terragrunt_dir",
                "/" + unit,
                "get_parent_terragrunt_dir",
                "/" + parent,
                "get_repo_root",
                "/.",
                "get_path_from_repo_root",
                unit,
                "get_path_to_repo_root",
                TreePath.relativize(unit, TreePath.ROOT),
                "path_relative_to_include",
                TreePath.relativize(parent, unit),
                "path_relative_from_include",
                TreePath.relativize(unit, parent));
    }

    @Override
    public boolean defines(String function) {
        return function.equals(FIND) || constants().containsKey(function);
    }

    @Override
    public Optional<Value> call(Expression.Call call, List<Value> arguments) {
        if (!call.name().equals(FIND)) {
            // A unit's own file knows these only through its include.
            boolean ofInclude = call.name().matches(".*_(parent_terragrunt_dir|include)");
            return Optional.of(
                    ofInclude && parent.equals(unit)
                            ? new Value.Unknown("it depends on an include", call.location())
                            : Value.of(constants().get(call.name())));
        }
        String name = arguments.stream().findFirst().flatMap(Value::asString).orElse(TerragruntConfig.UNIT_FILE);
        return Optional.of(TreePath.selfAndAncestors(unit).stream()
                .skip(1)
                .map(above -> TreePath.join(above, name))
                .filter(path -> contents.hasFile(path) || contents.hasDirectory(path))
                .findFirst()
                .map(path -> Value.of("/" + path))
                .or(() -> arguments.stream().skip(1).findFirst())
                .orElse(new Value.Unknown("it is not found", call.location())));
    }
}
