/** Plans that undo applies from a checkout: the destruction of stacks, and the rollback of an unmerged branch. */
@DefaultAnnotation(NonNull.class)
package io.jenkins.plugins.stackorder.engine.undo;

import edu.umd.cs.findbugs.annotations.DefaultAnnotation;
import edu.umd.cs.findbugs.annotations.NonNull;
