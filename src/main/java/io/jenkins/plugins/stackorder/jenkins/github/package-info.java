/** Connects GitHub multibranch projects to the pull request lifecycle. None of it loads without the GitHub plugins. */
@DefaultAnnotation(NonNull.class)
package io.jenkins.plugins.stackorder.jenkins.github;

import edu.umd.cs.findbugs.annotations.DefaultAnnotation;
import edu.umd.cs.findbugs.annotations.NonNull;
