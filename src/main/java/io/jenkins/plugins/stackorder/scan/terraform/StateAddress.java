package io.jenkins.plugins.stackorder.scan.terraform;

import edu.umd.cs.findbugs.annotations.CheckForNull;

/**
 * Which state object a backend or a {@code terraform_remote_state} block means.
 *
 * @param store the bucket, container, organisation or server; empty when the job's environment chooses it
 * @param object its place in the store, with the workspace worked in
 */
public record StateAddress(
        String type,
        @CheckForNull String store,
        @CheckForNull String object) {
    /** The type of an address that names a stack, and so means its state wherever that is. */
    public static final String STACK = "stack";

    public static StateAddress ofStack(String key) {
        return new StateAddress(STACK, "", key);
    }

    /** The identity of the object, or null when a part of it is unknown. */
    @CheckForNull
    public String id() {
        if (store == null || object == null) {
            return null;
        }
        return type.equals("local") ? "local:" + object : type + "://" + store + "/" + object;
    }
}
