/** The settings of outgoing webhooks, and the work that sends their messages. */
@DefaultAnnotation(NonNull.class)
package io.jenkins.plugins.stackorder.jenkins.notification;

import edu.umd.cs.findbugs.annotations.DefaultAnnotation;
import edu.umd.cs.findbugs.annotations.NonNull;
