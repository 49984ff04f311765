/** When a new commit keeps the plan of an earlier one. */
@DefaultAnnotation(NonNull.class)
package io.jenkins.plugins.stackorder.engine.reuse;

import edu.umd.cs.findbugs.annotations.DefaultAnnotation;
import edu.umd.cs.findbugs.annotations.NonNull;
