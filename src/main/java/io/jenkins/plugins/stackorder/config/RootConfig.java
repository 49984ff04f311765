package io.jenkins.plugins.stackorder.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.lang.yaml.Field;
import io.jenkins.plugins.stackorder.support.Glob;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** A valid {@code stackorder.yaml}, with its defaults filled in and its templates parsed. Safe between threads. */
@Restricted(NoExternalUse.class)
public final class RootConfig {
    public static final String FILE_NAME = "stackorder.yaml";

    /** The backends that {@code stacks.backends} may list. */
    public static final List<String> BACKENDS =
            List.of("s3", "azurerm", "gcs", "consul", "remote", "http", "pg", "local");

    private static final String DAILY = "0 6 * * *";

    /** What holds in a repository without the file. */
    public static final RootConfig DEFAULT = parse(FILE_NAME, "{}".getBytes(UTF_8));

    /**
     * {@code stacks.*} and {@code modules.paths}. Globs and paths are relative to the repository root.
     *
     * @param include clean directory paths
     * @param ignore changed files that affect nothing, with the lock file when {@code ignore_lockfile} is set
     * @param fromVarFiles relative to each stack's directory
     */
    public record Discovery(
            List<Glob> discover,
            List<RenderedValue> include,
            List<Glob> exclude,
            List<Glob> ignore,
            List<String> backends,
            Optional<Glob> fromVarFiles,
            List<Glob> modulePaths) {}

    /**
     * What a pull request needs before it is applied and merged.
     *
     * @param applyOnMerge {@code apply.mode: on_merge}
     * @param autoMerge {@code merge}, {@code squash} or {@code rebase}
     * @param lockAtPlan {@code locks.at: plan}
     * @param ignore {@code gate_ignore}
     */
    public record PullRequestSettings(
            boolean applyOnMerge,
            int requireApprovals,
            boolean requireCodeownerReview,
            boolean fourEyes,
            List<String> requiredChecks,
            Optional<String> autoMerge,
            boolean lockAtPlan,
            List<Glob> ignore) {}

    /** @param schedule a valid cron expression, or nothing when drift detection is off */
    public record Drift(Optional<String> schedule, boolean openIssue) {}

    private final Discovery discovery;
    private final Set<String> unmanagedStates;
    private final RunPolicy policy;
    private final PullRequestSettings pullRequests;
    private final Drift drift;
    private final Optional<TerragruntConfig> terragrunt;
    private final ProjectsFile projects;
    private final boolean propagateDependents;
    private final boolean planOtherRepositories;
    private final Environments environments;
    private final List<RenderedValue> promotion;
    private final SettingsLevel level;

    private RootConfig(Field root, ProjectsFile projects) {
        this.projects = projects;
        if (!root.isWritten()) {
            root.fail("This file is empty. Write \"version: 1\" in it, or delete it to use the defaults.");
        }
        root.section(("version tool tool_version plan_output stacks modules environments env backend_config var_files"
                        + " outputs apply propagate drift locks gates terragrunt gate_ignore timeouts promotion")
                .split(" "));
        Field version = root.get("version");
        if (version.asCount().orElse(1) != 1) {
            version.fail("The only version is 1. A file for a later one needs a newer Stackorder.");
        }
        Field apply = root.get("apply")
                .section(("mode require_approvals require_codeowner_review four_eyes allowed_teams required_checks"
                                + " from_plan max_parallel on_failure auto_merge")
                        .split(" "));
        Field propagate = root.get("propagate").section("dependents", "cross_repo", "look_ahead", "prune");
        Field driftKeys = root.get("drift").section("schedule", "open_issue");
        discovery = readDiscovery(root, projects);
        unmanagedStates =
                Set.copyOf(Field.each(root.get("stacks").get("unmanaged_states").nonBlankItems(), String::strip));
        promotion = Promotion.read(root.get("promotion"));
        policy = readPolicy(apply, propagate, projects, promotion)
                .withPolicyChecks(projects.mergePolicyChecks(root.get("gates")));
        pullRequests = readPullRequestSettings(root, apply, projects);
        drift = readDrift(driftKeys, projects);
        propagateDependents = propagate.get("dependents").asBoolean(true);
        planOtherRepositories = isSecond(propagate.get("cross_repo"), "off", "plan");
        environments = new Environments(root.get("environments"));
        level = SettingsLevel.read(root);
        terragrunt = TerragruntConfig.read(root.get("terragrunt").section("root", "include_dependents", "exclude"))
                .or(projects::terragrunt);
    }

    /**
     * @param file the name for messages, relative to the repository root
     * @throws DiagnosticException with every violation in the file
     */
    public static RootConfig parse(String file, byte[] bytes) {
        return parse(file, bytes, ProjectsFile.NONE);
    }

    public static RootConfig parse(String file, byte[] bytes, ProjectsFile projects) {
        return Field.read(file, bytes, root -> new RootConfig(root, projects));
    }

    /** What holds in a repository that has {@code projects.yml} alone. */
    public static RootConfig of(ProjectsFile projects) {
        return parse(FILE_NAME, "{}".getBytes(UTF_8), projects);
    }

    private static Discovery readDiscovery(Field root, ProjectsFile projects) {
        Field stacks = root.get("stacks")
                .section(
                        "discover",
                        "include",
                        "exclude",
                        "ignore",
                        "ignore_lockfile",
                        "backends",
                        "instances",
                        "unmanaged_states");
        Field ignoreKey = stacks.get("ignore");
        List<Glob> ignore = new ArrayList<>(
                ignoreKey.isSet()
                        ? Field.each(ignoreKey.items(), ValueRules::glob)
                        : List.of(Glob.compile("**/*.md"), Glob.compile("**/README*")));
        if (stacks.get("ignore_lockfile").asBoolean(false)) {
            ignore.add(Glob.compile("**/.terraform.lock.hcl"));
        }
        List<RenderedValue> include = stacks.get("include").nonBlankItems().stream()
                .flatMap(item ->
                        item.as(path -> new RenderedValue(ValueRules.insideRepository(path), item.location())).stream())
                .toList();
        List<String> backends = stacks.get("backends").nonBlankItems().stream()
                .flatMap(item -> item.choice(BACKENDS).stream())
                .distinct()
                .toList();
        Field modulePaths = root.get("modules").section("paths").get("paths");
        return new Discovery(
                orElse(Field.each(stacks.get("discover").nonBlankItems(), ValueRules::glob), Glob.compile("stacks/**")),
                Stream.concat(projects.projects().stream().map(ProjectsFile.Project::directory), include.stream())
                        .toList(),
                Field.each(stacks.get("exclude").nonBlankItems(), ValueRules::repositoryGlob),
                List.copyOf(ignore),
                orElse(backends, "s3"),
                stacks.get("instances")
                        .section("from_var_files")
                        .get("from_var_files")
                        .unlessBlank(ValueRules::relativeGlob),
                orElse(Field.each(modulePaths.items(), ValueRules::glob), Glob.compile("modules/**")));
    }

    /** An empty schedule turns off the one that {@code projects.yml} brings. */
    private static Drift readDrift(Field drift, ProjectsFile projects) {
        Field schedule = drift.get("schedule");
        return new Drift(
                projects.present() && !schedule.isWritten() ? Optional.of(DAILY) : schedule.unlessBlank(Cron::check),
                drift.get("open_issue").asBoolean(projects.present()));
    }

    private static RunPolicy readPolicy(
            Field apply, Field propagate, ProjectsFile projects, List<RenderedValue> promotion) {
        RunPolicy defaults = RunPolicy.DEFAULT;
        return new RunPolicy(
                apply.get("max_parallel").asCount().filter(limit -> limit > 0).orElse(defaults.maxParallel()),
                apply.get("on_failure").choice(List.of(OnFailure.values())).orElse(defaults.onFailure()),
                apply.get("from_plan").asBoolean(defaults.fromPlan() && !projects.present()),
                propagate.get("look_ahead").asBoolean(defaults.lookAhead()),
                propagate.get("prune").asBoolean(defaults.prune()),
                PolicyChecks.NONE,
                false,
                RunScope.NONE,
                new Promotion(promotion.stream().map(RenderedValue::value).toList()));
    }

    private static PullRequestSettings readPullRequestSettings(Field root, Field apply, ProjectsFile projects) {
        return new PullRequestSettings(
                isSecond(apply.get("mode"), "before_merge", "on_merge"),
                apply.get("require_approvals").asCount().orElse(0),
                apply.get("require_codeowner_review").asBoolean(false),
                apply.get("four_eyes").asBoolean(false),
                Field.each(apply.get("required_checks").nonBlankItems(), ValueRules::checkName),
                apply.get("auto_merge").choice(List.of("merge", "squash", "rebase")),
                root.get("locks")
                        .section("at")
                        .get("at")
                        .choice(List.of("apply", "plan"))
                        .map("plan"::equals)
                        .orElse(projects.present()),
                Stream.concat(
                                Field.each(root.get("gate_ignore").nonBlankItems(), ValueRules::repositoryGlob)
                                        .stream(),
                                projects.gateIgnore().stream())
                        .toList());
    }

    private static boolean isSecond(Field field, String first, String second) {
        return field.choice(List.of(first, second)).orElse(first).equals(second);
    }

    private static <T> List<T> orElse(List<T> list, T fallback) {
        return list.isEmpty() ? List.of(fallback) : list;
    }

    public Discovery discovery() {
        return discovery;
    }

    /** The states that no stack looks after any more, on purpose. */
    public Set<String> unmanagedStates() {
        return unmanagedStates;
    }

    public RunPolicy policy() {
        return policy;
    }

    /** The names under {@code promotion}, with their places in the file. */
    public List<RenderedValue> promotionEntries() {
        return promotion;
    }

    public PullRequestSettings pullRequests() {
        return pullRequests;
    }

    public Drift drift() {
        return drift;
    }

    public ProjectsFile projects() {
        return projects;
    }

    public Optional<TerragruntConfig> terragrunt() {
        return terragrunt;
    }

    /** {@code propagate.dependents}. */
    public boolean propagateDependents() {
        return propagateDependents;
    }

    /** {@code propagate.cross_repo: plan}. */
    public boolean planOtherRepositories() {
        return planOtherRepositories;
    }

    /** The tool of every stack that names none. */
    public Tool tool() {
        return level.tool().map(SettingsLevel.Located::value).orElse(Tool.TERRAFORM);
    }

    Environments environments() {
        return environments;
    }

    SettingsLevel level() {
        return level;
    }
}
