/** How stores, lock backends and sources are reached: HTTP, their makers' programs, and their logins. */
@DefaultAnnotation(NonNull.class)
package io.jenkins.plugins.stackorder.deployment.client;

import edu.umd.cs.findbugs.annotations.DefaultAnnotation;
import edu.umd.cs.findbugs.annotations.NonNull;
