package io.jenkins.plugins.stackorder.environment.freeze;

import io.jenkins.plugins.stackorder.run.SourceCommit;
import java.time.Instant;
import java.util.List;

public record FixedFreezes(List<Freeze> all) implements FreezeCheck.Settings {
    @Override
    public List<Freeze> freezes(String repo, Instant now) {
        return all;
    }

    @Override
    public String overrideUrl(SourceCommit source) {
        return "/override/" + source.sha();
    }
}
