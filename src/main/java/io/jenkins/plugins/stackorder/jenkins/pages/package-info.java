/** The pages, and Jenkins' side of the read API and the metrics. */
@DefaultAnnotation(NonNull.class)
package io.jenkins.plugins.stackorder.jenkins.pages;

import edu.umd.cs.findbugs.annotations.DefaultAnnotation;
import edu.umd.cs.findbugs.annotations.NonNull;
