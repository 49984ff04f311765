/** What a plan is stored with, so that its apply uses what was reviewed in any checkout. */
@DefaultAnnotation(NonNull.class)
package io.jenkins.plugins.stackorder.seal;

import edu.umd.cs.findbugs.annotations.DefaultAnnotation;
import edu.umd.cs.findbugs.annotations.NonNull;
