/** The index of which stack manages an object and which stacks use it, with the edges and checks that follow. */
@DefaultAnnotation(NonNull.class)
package io.jenkins.plugins.stackorder.ownership;

import edu.umd.cs.findbugs.annotations.DefaultAnnotation;
import edu.umd.cs.findbugs.annotations.NonNull;
