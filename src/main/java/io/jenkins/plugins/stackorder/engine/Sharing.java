package io.jenkins.plugins.stackorder.engine;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Offer;
import io.jenkins.plugins.stackorder.lookahead.SharedUpstream;
import io.jenkins.plugins.stackorder.lookahead.Upstream;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.tool.StateObject;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What a station's jobs have to do with shared outputs. The defaults are those of a station where nothing is shared. */
public interface Sharing {
    Sharing NONE = new Sharing() {};

    /** What lets a stack read as itself while its present job runs, or empty. The same each time it is asked for. */
    default String token(RunRecord run, StackRecord stack) throws IOException {
        return "";
    }

    /** What the default branch says of these producers. One that cannot be read is left out. */
    default Map<String, Offer> offers(String repo, Set<String> producers) throws IOException {
        return Map.of();
    }

    /** What a reader may be shown of the outputs that a stack of its run will have. Empty if a read would be refused. */
    default Optional<SharedUpstream> preview(RunRecord run, String reader, Upstream producer) throws IOException {
        return Optional.empty();
    }

    /** An apply or a drift check has found a stack's state there, or in no S3 object. */
    default void locate(RunRecord run, String key, @CheckForNull StateObject state) throws IOException {}
}
