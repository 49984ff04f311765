/** What the pages and the read API show, as one visitor may see it. */
@DefaultAnnotation(NonNull.class)
package io.jenkins.plugins.stackorder.portal;

import edu.umd.cs.findbugs.annotations.DefaultAnnotation;
import edu.umd.cs.findbugs.annotations.NonNull;
