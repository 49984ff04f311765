/** Freeze windows, the switch that stops all new applies, and overrides of both. */
@DefaultAnnotation(NonNull.class)
package io.jenkins.plugins.stackorder.environment.freeze;

import edu.umd.cs.findbugs.annotations.DefaultAnnotation;
import edu.umd.cs.findbugs.annotations.NonNull;
