/** The settings of freezes, and the page that shows and overrides them. */
@DefaultAnnotation(NonNull.class)
package io.jenkins.plugins.stackorder.jenkins.freeze;

import edu.umd.cs.findbugs.annotations.DefaultAnnotation;
import edu.umd.cs.findbugs.annotations.NonNull;
