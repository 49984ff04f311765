/** One error type with file, line and column, and the decoding and digesting of text and names, for every kind of file that is read. */
@DefaultAnnotation(NonNull.class)
package io.jenkins.plugins.stackorder.diagnostic;

import edu.umd.cs.findbugs.annotations.DefaultAnnotation;
import edu.umd.cs.findbugs.annotations.NonNull;
