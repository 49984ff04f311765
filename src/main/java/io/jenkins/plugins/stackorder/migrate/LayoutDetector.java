package io.jenkins.plugins.stackorder.migrate;

import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the stacks and their environments in a repository that no other tool describes. */
final class LayoutDetector {
    private static final Pattern VAR_FILE = Pattern.compile("([^/]+/)?([^/.]+)(\\.tfvars(\\.json)?)");
    private static final Pattern SHARED = Pattern.compile("common|shared|globals?|defaults?|base");
    private static final Pattern NO_ENVIRONMENT =
            Pattern.compile("(?i).*(backend|secret|example|sample).*|(.*/)?terraform\\..*");
    private static final Pattern BACKEND_FILE = Pattern.compile(
            "([^/]+/){0,2}[^/]+\\.tfbackend|(?=.*backend)([^/]+/){0,2}[^/]+\\.(hcl|conf|config|tfvars)");

    private LayoutDetector() {}

    static ProposedConfig detect(RepositoryContents contents, InitNotes notes) {
        ProposedConfig proposed = new ProposedConfig();
        List<String> roots = contents.rootModules();
        boolean anyBackend =
                roots.stream().anyMatch(directory -> contents.backend(directory).isPresent());
        for (String directory : roots) {
            Optional<RepositoryContents.Backend> backend = contents.backend(directory);
            if (backend.isEmpty() && anyBackend) {
                notes.add(
                        Location.of(directory),
                        "This directory has no backend and is not a stack. To make it one, list it in stacks.include.");
            } else {
                proposed.projects().addAll(projects(contents, directory, notes));
            }
        }
        new TerramateOrder(contents, proposed, notes).addToProjects();
        return proposed;
    }

    private static List<ProposedStack> projects(RepositoryContents contents, String directory, InitNotes notes) {
        List<String> files = contents.filesUnder(directory).stream()
                .filter(file -> !file.contains("/")
                        || !holdsOtherCode(contents, TreePath.child(directory, file.substring(0, file.indexOf('/')))))
                .toList();
        List<String> backendFiles =
                files.stream().filter(BACKEND_FILE.asMatchPredicate()).toList();
        SortedMap<String, List<String>> environments = EnvironmentDirectories.find(files, backendFiles);
        Map<String, List<String>> namesByPattern = new TreeMap<>();
        List<String> shared = new ArrayList<>();
        for (String file : files) {
            Matcher parts = VAR_FILE.matcher(file);
            if (!parts.matches()
                    || environments.containsKey(RepoPath.parent(file))
                    || NO_ENVIRONMENT.matcher(file).matches()) {
                continue;
            }
            if (SHARED.matcher(parts.group(2)).matches()) {
                shared.add(file);
            } else if (StackKey.instanceProblem(parts.group(2)).isEmpty()) {
                String pattern =
                        Objects.requireNonNullElse(parts.group(1), "") + ProposedStack.WORKSPACE + parts.group(3);
                namesByPattern
                        .computeIfAbsent(pattern, none -> new ArrayList<>())
                        .add(parts.group(2));
            }
        }
        // A lone file beside the code is more often one person's values than an environment.
        Optional<String> pattern = namesByPattern.keySet().stream()
                .filter(it -> environments.isEmpty())
                .filter(it -> it.contains("/")
                        || namesByPattern.get(it).size() > 1
                        || backendFiles.stream()
                                .anyMatch(file -> !environmentOf(file, namesByPattern.get(it))
                                        .isEmpty()))
                .max(Comparator.comparing(it -> namesByPattern.get(it).size()));
        List<String> names = pattern.map(namesByPattern::remove)
                .orElse(
                        environments.isEmpty()
                                ? List.of("default")
                                : environments.keySet().stream()
                                        .map(RepoPath::name)
                                        .toList());
        namesByPattern.forEach((other, unused) -> unused.forEach(name -> notes.add(
                Location.of(TreePath.child(directory, other.replace(ProposedStack.WORKSPACE, name))),
                "No stack reads this var file. If one should, list it in var_files.")));
        List<ProposedStack> projects = new ArrayList<>();
        for (String name : names) {
            ProposedStack project =
                    new ProposedStack(directory, name, Location.of(directory), contents.toolVersion(directory));
            project.varFiles.addAll(shared);
            pattern.ifPresent(project.varFiles::add);
            String own = environments.isEmpty()
                    ? ""
                    : RepoPath.clean("./" + RepoPath.parent(environments.firstKey()) + "/" + name);
            environments
                    .getOrDefault(own, List.of())
                    .forEach(file -> project.varFiles.add(withPlaceholder(file, name)));
            List<String> beside = backendFiles.stream()
                    .filter(file -> !own.isEmpty() && RepoPath.parent(file).equals(own))
                    .toList();
            if (beside.isEmpty()) {
                chooseState(project, backendFiles, names, notes);
            } else {
                project.selectsWorkspace = false;
                project.backendConfig.add(TreePath.child(directory, withPlaceholder(beside.get(0), name)));
            }
            projects.add(project);
        }
        return projects;
    }

    private static boolean holdsOtherCode(RepositoryContents contents, String directory) {
        return contents.isFixture(RepoPath.name(directory))
                || contents.directories().contains(directory)
                || !contents.directories()
                        .subSet(directory + "/", directory + "0")
                        .isEmpty();
    }

    private static String withPlaceholder(String file, String environment) {
        return file.replaceAll("(?<=^|/)" + Pattern.quote(environment) + "(?=[/.])", ProposedStack.WORKSPACE);
    }

    /** Environments must not share a state: each gets its own backend file, or else its own workspace. */
    private static void chooseState(
            ProposedStack project, List<String> backendFiles, List<String> names, InitNotes notes) {
        List<String> own = backendFiles.stream()
                .filter(file -> project.workspace.equals(environmentOf(file, names)))
                .toList();
        if (own.size() == 1) {
            project.selectsWorkspace = false;
            project.backendConfig.add(
                    TreePath.child(project.directory, own.get(0).replace(project.workspace, ProposedStack.WORKSPACE)));
            return;
        }
        if (backendFiles.size() == 1
                && environmentOf(backendFiles.get(0), names).isEmpty()) {
            project.backendConfig.add(TreePath.child(project.directory, backendFiles.get(0)));
        }
        if (!project.selectedWorkspace().isEmpty()) {
            notes.add(
                    project.location,
                    "Its var files were taken for environments, each in the workspace of its name. If their states"
                            + " differ by backend key, set backend_config and remove workspace before you apply.");
        }
    }

    /** The longest name that is a word of the path, so that {@code pre-prod} is not taken for {@code prod}. */
    private static String environmentOf(String file, List<String> names) {
        String words = "-" + file.replaceAll("[/._]", "-") + "-";
        return names.stream()
                .filter(name -> words.contains("-" + name.replace('_', '-') + "-"))
                .max(Comparator.comparing(String::length))
                .orElse("");
    }
}
