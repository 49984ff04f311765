/** Shared outputs: who may read them, where a state is, and the route that serves them. */
@DefaultAnnotation(NonNull.class)
package io.jenkins.plugins.stackorder.outputs;

import edu.umd.cs.findbugs.annotations.DefaultAnnotation;
import edu.umd.cs.findbugs.annotations.NonNull;
