package io.jenkins.plugins.stackorder.scan;

import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.LearntEdges;
import io.jenkins.plugins.stackorder.scan.lookup.UnmatchedDataSources;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** A repository's configuration, and the graph of its files. */
@Restricted(NoExternalUse.class)
public record Scan(RootConfig config, Graph graph, UnmatchedDataSources unmatched) {
    public Scan with(LearntEdges learnt) {
        return new Scan(config, learnt.addTo(graph), unmatched);
    }
}
