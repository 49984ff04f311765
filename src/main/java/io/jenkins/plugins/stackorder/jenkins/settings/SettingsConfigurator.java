package io.jenkins.plugins.stackorder.jenkins.settings;

import hudson.ExtensionList;
import io.jenkins.plugins.casc.BaseConfigurator;
import io.jenkins.plugins.casc.ConfigurationContext;
import io.jenkins.plugins.casc.model.CNode;
import io.jenkins.plugins.casc.model.Mapping;
import io.jenkins.plugins.stackorder.jenkins.StackorderConfiguration;
import io.jenkins.plugins.stackorder.jenkins.freeze.FreezeConfiguration;
import io.jenkins.plugins.stackorder.jenkins.github.PollingConfiguration;
import io.jenkins.plugins.stackorder.jenkins.notification.NotificationConfiguration;
import io.jenkins.plugins.stackorder.jenkins.outputs.OutputsConfiguration;
import io.jenkins.plugins.stackorder.jenkins.tools.StackorderTool;
import io.jenkins.plugins.stackorder.jenkins.trust.TrustConfiguration;
import java.util.List;
import org.jenkinsci.Symbol;
import org.jenkinsci.plugins.variant.OptionalExtension;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Validates the plugin's settings while Configuration as Code checks a file, so that a mistake leaves Jenkins as it
 * was. That check calls no descriptor's setter by itself.
 */
@Restricted(NoExternalUse.class)
public abstract class SettingsConfigurator<T extends SettingsSection> extends BaseConfigurator<T> {
    private static final String PLUGIN = "configuration-as-code";

    private final Class<T> target;

    SettingsConfigurator(Class<T> target) {
        this.target = target;
    }

    @Override
    public Class<T> getTarget() {
        return target;
    }

    @Override
    public String getName() {
        return getNames().get(0);
    }

    @Override
    public List<String> getNames() {
        return List.of(target.getAnnotation(Symbol.class).value());
    }

    @Override
    protected T instance(Mapping mapping, ConfigurationContext context) {
        return ExtensionList.lookupSingleton(target);
    }

    @Override
    public T check(CNode node, ConfigurationContext context) {
        Mapping mapping = node.asMapping();
        T section = instance(mapping, context);
        SettingsDryRun.validateCode(() -> configure(mapping, section, false, context));
        return section;
    }

    @OptionalExtension(requirePlugins = PLUGIN)
    public static final class General extends SettingsConfigurator<StackorderConfiguration> {
        public General() {
            super(StackorderConfiguration.class);
        }
    }

    @OptionalExtension(requirePlugins = PLUGIN)
    public static final class Environments extends SettingsConfigurator<TrustConfiguration> {
        public Environments() {
            super(TrustConfiguration.class);
        }
    }

    @OptionalExtension(requirePlugins = PLUGIN)
    public static final class Outputs extends SettingsConfigurator<OutputsConfiguration> {
        public Outputs() {
            super(OutputsConfiguration.class);
        }
    }

    @OptionalExtension(requirePlugins = PLUGIN)
    public static final class Tools extends SettingsConfigurator<StackorderTool.DescriptorImpl> {
        public Tools() {
            super(StackorderTool.DescriptorImpl.class);
        }
    }

    @OptionalExtension(requirePlugins = {PLUGIN, "github-branch-source"})
    public static final class GitHub extends SettingsConfigurator<PollingConfiguration> {
        public GitHub() {
            super(PollingConfiguration.class);
        }
    }

    @OptionalExtension(requirePlugins = PLUGIN)
    public static final class Freezes extends SettingsConfigurator<FreezeConfiguration> {
        public Freezes() {
            super(FreezeConfiguration.class);
        }
    }

    @OptionalExtension(requirePlugins = PLUGIN)
    public static final class Notifications extends SettingsConfigurator<NotificationConfiguration> {
        public Notifications() {
            super(NotificationConfiguration.class);
        }
    }
}
