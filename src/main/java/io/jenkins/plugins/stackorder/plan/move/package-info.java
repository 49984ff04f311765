/** Moves resources from one state to another, as pure functions of the states. */
@DefaultAnnotation(NonNull.class)
package io.jenkins.plugins.stackorder.plan.move;

import edu.umd.cs.findbugs.annotations.DefaultAnnotation;
import edu.umd.cs.findbugs.annotations.NonNull;
