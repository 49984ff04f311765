/** Holds plans against policies, a security scan, a cost limit and the list of protected resources. */
@DefaultAnnotation(NonNull.class)
package io.jenkins.plugins.stackorder.gates;

import edu.umd.cs.findbugs.annotations.DefaultAnnotation;
import edu.umd.cs.findbugs.annotations.NonNull;
