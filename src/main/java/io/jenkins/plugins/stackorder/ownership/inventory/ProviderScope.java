package io.jenkins.plugins.stackorder.ownership.inventory;

import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Where a name means one object. Each part is a digest, or empty if it is unknown.
 *
 * @param account also a project, a subscription or an organisation
 * @param region {@code *} for an object that is in none
 * @param login stands in for an unknown account: the repository, environment, instance, variables and provider settings
 */
@Restricted(NoExternalUse.class)
public record ProviderScope(String account, String region, String login) {
    static final ProviderScope UNKNOWN = new ProviderScope("", "", "");
    static final String NO_REGION = "*";

    /** Whether the two are known to be one. */
    boolean sameAs(ProviderScope other) {
        boolean sameAccount = account.isEmpty() || other.account.isEmpty()
                ? !login.isEmpty() && login.equals(other.login)
                : account.equals(other.account);
        return sameAccount && sharesRegionWith(other);
    }

    boolean maySameAs(ProviderScope other) {
        return (account.isEmpty() || other.account.isEmpty() || account.equals(other.account))
                && (region.isEmpty() || other.region.isEmpty() || sharesRegionWith(other));
    }

    private boolean sharesRegionWith(ProviderScope other) {
        return region.equals(other.region) || region.equals(NO_REGION) || other.region.equals(NO_REGION);
    }

    /** The digests under which the index has a name. Scopes that are the same share one of them. */
    Stream<String> indexKeys(String type, String name) {
        return Stream.of(account, login)
                .filter(part -> !part.isEmpty() && !name.isEmpty())
                .map(part -> Digests.plain(ResourceIds.kind(type) + " " + name + " " + part));
    }

    ProviderScope or(ProviderScope other) {
        return new ProviderScope(
                account.isEmpty() ? other.account : account,
                region.isEmpty() ? other.region : region,
                login.isEmpty() ? other.login : login);
    }

    ProviderScope keyed(Digests digests) {
        return new ProviderScope(
                digests.keyed(account),
                region.equals(NO_REGION) ? region : digests.keyed(region),
                digests.keyed(login));
    }
}
