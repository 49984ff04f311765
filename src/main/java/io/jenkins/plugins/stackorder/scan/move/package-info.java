/** Finds the other end of each entry of {@code moved}, in the tree or in its history. */
@DefaultAnnotation(NonNull.class)
package io.jenkins.plugins.stackorder.scan.move;

import edu.umd.cs.findbugs.annotations.DefaultAnnotation;
import edu.umd.cs.findbugs.annotations.NonNull;
