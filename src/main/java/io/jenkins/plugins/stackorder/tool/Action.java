package io.jenkins.plugins.stackorder.tool;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.stream.Collectors;

/** What a plan does to one resource or output. */
enum Action {
    NONE("left as it is"),
    CREATE("created"),
    UPDATE("updated"),
    REPLACE("replaced"),
    REPLACE_CREATING_FIRST("replaced, the new one first"),
    DELETE("destroyed"),
    FORGET("forgotten"),
    INVOKE("invoked"),
    UNKNOWN("given an action that Stackorder does not know");

    private final String words;

    Action(String words) {
        this.words = words;
    }

    String words() {
        return words;
    }

    /** From the {@code actions} of the tool's JSON. */
    static Action of(JsonNode actions) {
        return switch (names(actions)) {
            case "no-op" -> NONE;
            case "create" -> CREATE;
            case "update" -> UPDATE;
            case "delete,create" -> REPLACE;
            case "create,delete", "create,forget", "forget,create" -> REPLACE_CREATING_FIRST;
            case "delete" -> DELETE;
            case "forget" -> FORGET;
            default -> UNKNOWN;
        };
    }

    static String names(JsonNode actions) {
        return actions.valueStream().map(JsonNode::asText).collect(Collectors.joining(","));
    }

    /** What a reviewer is told of an action that the tool names so. */
    static String unknown(String names) {
        return "the action \"" + names + "\", which this version of Stackorder does not know";
    }

    /** Whether someone who accepted this action has accepted the other as well. */
    boolean covers(Action other) {
        return other == this
                || other == NONE
                || switch (this) {
                    case REPLACE -> other == REPLACE_CREATING_FIRST || other == UPDATE || other == CREATE;
                    case REPLACE_CREATING_FIRST -> other == UPDATE || other == CREATE;
                    default -> false;
                };
    }
}
