/** What one plan or state says that a stack manages and uses, with digests in place of values. */
@DefaultAnnotation(NonNull.class)
package io.jenkins.plugins.stackorder.ownership.inventory;

import edu.umd.cs.findbugs.annotations.DefaultAnnotation;
import edu.umd.cs.findbugs.annotations.NonNull;
