/** Which stacks use which modules, and how far behind the newest version each is. */
@DefaultAnnotation(NonNull.class)
package io.jenkins.plugins.stackorder.modules;

import edu.umd.cs.findbugs.annotations.DefaultAnnotation;
import edu.umd.cs.findbugs.annotations.NonNull;
