/** Shared outputs on the controller: the grants, and the route. */
@DefaultAnnotation(NonNull.class)
package io.jenkins.plugins.stackorder.jenkins.outputs;

import edu.umd.cs.findbugs.annotations.DefaultAnnotation;
import edu.umd.cs.findbugs.annotations.NonNull;
