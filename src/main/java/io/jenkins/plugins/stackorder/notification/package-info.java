/** Messages to Slack and Teams about what needs a person. */
@DefaultAnnotation(NonNull.class)
package io.jenkins.plugins.stackorder.notification;

import edu.umd.cs.findbugs.annotations.DefaultAnnotation;
import edu.umd.cs.findbugs.annotations.NonNull;
