/** Matches the data sources of one stack against the resources of the others. */
@DefaultAnnotation(NonNull.class)
package io.jenkins.plugins.stackorder.scan.lookup;

import edu.umd.cs.findbugs.annotations.DefaultAnnotation;
import edu.umd.cs.findbugs.annotations.NonNull;
