/** When a reader needs no plan, because nothing that it reads changes. */
@DefaultAnnotation(NonNull.class)
package io.jenkins.plugins.stackorder.run.pruning;

import edu.umd.cs.findbugs.annotations.DefaultAnnotation;
import edu.umd.cs.findbugs.annotations.NonNull;
