package io.jenkins.plugins.stackorder.jenkins.tools;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.AbortException;
import hudson.EnvVars;
import hudson.Extension;
import hudson.ExtensionList;
import hudson.Util;
import hudson.model.EnvironmentSpecific;
import hudson.model.Node;
import hudson.model.TaskListener;
import hudson.slaves.NodeSpecific;
import hudson.tools.ToolDescriptor;
import hudson.tools.ToolInstallation;
import hudson.tools.ToolInstaller;
import hudson.tools.ToolProperty;
import hudson.util.FormValidation;
import hudson.util.ListBoxModel;
import io.jenkins.plugins.stackorder.jenkins.settings.FieldValidation;
import io.jenkins.plugins.stackorder.jenkins.settings.Finding;
import io.jenkins.plugins.stackorder.jenkins.settings.Remedy;
import io.jenkins.plugins.stackorder.jenkins.settings.SettingException;
import io.jenkins.plugins.stackorder.jenkins.settings.SettingsDryRun;
import io.jenkins.plugins.stackorder.jenkins.settings.SettingsSection;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.io.Serial;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import net.sf.json.JSONObject;
import org.jenkinsci.Symbol;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.stapler.DataBoundConstructor;
import org.kohsuke.stapler.QueryParameter;
import org.kohsuke.stapler.StaplerRequest2;
import org.kohsuke.stapler.verb.POST;

/** An installation of Terraform, OpenTofu or Terragrunt. */
@Restricted(NoExternalUse.class)
public final class StackorderTool extends ToolInstallation
        implements NodeSpecific<StackorderTool>, EnvironmentSpecific<StackorderTool> {
    @Serial
    private static final long serialVersionUID = 1L;

    private final String program;
    private final String version;

    /** @param version empty for whichever version a stack asks for */
    @DataBoundConstructor
    public StackorderTool(
            String name,
            @CheckForNull String home,
            @CheckForNull List<? extends ToolProperty<?>> properties,
            @CheckForNull String program,
            @CheckForNull String version) {
        super(name, home, properties);
        this.program = Objects.toString(Util.fixEmptyAndTrim(program), "terraform");
        this.version = normalizeVersion(Util.fixNull(version));
    }

    static String normalizeVersion(String version) {
        return version.strip().replaceFirst("^v", "");
    }

    /** The path of that version on a node, installed now if need be. Empty if no installation offers it. */
    public static Optional<String> locate(
            String program, String version, Node node, EnvVars environment, TaskListener log)
            throws IOException, InterruptedException {
        String wanted = normalizeVersion(version);
        for (StackorderTool candidate : candidates(program, wanted, node)) {
            try {
                String home = new StackorderTool(
                                candidate.getName(),
                                candidate.getHome(),
                                candidate.getProperties().toList(),
                                program,
                                wanted)
                        .forNode(node, log)
                        .forEnvironment(environment)
                        .getHome();
                if (home != null && !home.isEmpty()) {
                    return Optional.of(home + "/" + program);
                }
            } catch (AbortException e) {
                throw new DiagnosticException(e.getMessage());
            }
        }
        return Optional.empty();
    }

    /** Whether an installation offers that version on a node. Nothing is installed. */
    public static boolean isOffered(String program, String version, Node node) {
        return !version.isEmpty()
                && !candidates(program, normalizeVersion(version), node).isEmpty();
    }

    private static List<StackorderTool> candidates(String program, String version, Node node) {
        return Stream.of(ExtensionList.lookupSingleton(DescriptorImpl.class).getInstallations())
                .filter(tool -> tool.program.equals(program))
                .filter(tool -> tool.version.isEmpty() ? tool.downloadsTo(node) : tool.version.equals(version))
                .sorted(Comparator.comparing(tool -> tool.version.isEmpty()))
                .toList();
    }

    private boolean downloadsTo(Node node) {
        return ToolChecks.installers(this)
                .filter(installer -> installer.appliesTo(node))
                .findFirst()
                .filter(ReleaseInstaller.class::isInstance)
                .isPresent();
    }

    public String getProgram() {
        return program;
    }

    public String getVersion() {
        return version;
    }

    @Override
    public StackorderTool forNode(Node node, TaskListener log) throws IOException, InterruptedException {
        return withHome(translateFor(node, log));
    }

    @Override
    public StackorderTool forEnvironment(EnvVars environment) {
        return withHome(environment.expand(getHome()));
    }

    private StackorderTool withHome(@CheckForNull String home) {
        return new StackorderTool(getName(), home, getProperties().toList(), program, version);
    }

    @Override
    public void buildEnvVars(EnvVars environment) {
        String home = Util.fixEmpty(getHome());
        if (home != null) {
            environment.put("PATH+STACKORDER_" + program.toUpperCase(Locale.ROOT), home);
        }
    }

    @Extension
    @Symbol("stackorderTool")
    public static final class DescriptorImpl extends ToolDescriptor<StackorderTool> implements SettingsSection {
        public DescriptorImpl() {
            load();
        }

        @Override
        public String getDisplayName() {
            return "Stackorder tool";
        }

        @Override
        public void setInstallations(StackorderTool... installations) {
            ToolChecks.errors(List.of(installations)).findFirst().ifPresent(mistake -> {
                throw new SettingException(mistake);
            });
            if (!SettingsDryRun.isRunning()) {
                super.setInstallations(installations);
                save();
            }
        }

        @Override
        public void bind(StaplerRequest2 request, JSONObject form) throws FormException {
            super.configure(request, form);
        }

        @Override
        public boolean configure(StaplerRequest2 request, JSONObject form) throws FormException {
            return SettingsDryRun.validateAndBind(this, request, form);
        }

        @Override
        public List<Finding> findings() {
            return Finding.withDefaultRemedy(Remedy.TOOLS, ToolChecks.findings(List.of(getInstallations())));
        }

        @POST
        public FormValidation doCheckUniqueName(@QueryParameter String value, @QueryParameter String others) {
            return FieldValidation.check(() -> ToolChecks.name(value.strip(), FieldValidation.nonBlankLines(others)));
        }

        @POST
        public FormValidation doCheckVersion(@QueryParameter String value) {
            return FieldValidation.check(() -> ToolChecks.version(normalizeVersion(value)));
        }

        @Override
        public List<? extends ToolInstaller> getDefaultInstallers() {
            return List.of(new ReleaseInstaller(null));
        }

        @POST
        public ListBoxModel doFillProgramItems() {
            ListBoxModel items = new ListBoxModel();
            Release.PROGRAMS.forEach(items::add);
            return items;
        }
    }
}
