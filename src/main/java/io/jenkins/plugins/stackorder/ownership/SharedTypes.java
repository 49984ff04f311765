package io.jenkins.plugins.stackorder.ownership;

import java.util.regex.Pattern;

/** The resource types that several stacks declare for one object on purpose. */
final class SharedTypes {
    /** To create one again changes nothing: it turns a service on, adopts a default, or adds a member or a grant. */
    private static final Pattern HARMLESS = Pattern.compile(String.join(
            "|",
            "google_project_service(_identity)?",
            "google_\\w+_iam_member",
            "aws_default_(vpc|subnet|vpc_dhcp_options)",
            "aws_iam_(role|user|group)_policy_attachment",
            "aws_iam_user_group_membership"));

    private SharedTypes() {}

    static boolean isHarmless(String type) {
        return HARMLESS.matcher(type).matches();
    }

    /**
     * Whether its resource only adopts an object, and leaves it in place when it is destroyed. The owners of a default
     * security group, route table or network ACL still overwrite each other's rules.
     */
    static boolean isAdopted(String type) {
        return type.startsWith("aws_default_");
    }
}
