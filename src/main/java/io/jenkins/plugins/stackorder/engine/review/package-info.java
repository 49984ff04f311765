/** What makes many plans quick to review: groups of like plans, and what a change did not cause. */
@DefaultAnnotation(NonNull.class)
package io.jenkins.plugins.stackorder.engine.review;

import edu.umd.cs.findbugs.annotations.DefaultAnnotation;
import edu.umd.cs.findbugs.annotations.NonNull;
