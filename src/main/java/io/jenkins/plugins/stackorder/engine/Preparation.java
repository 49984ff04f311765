package io.jenkins.plugins.stackorder.engine;

/** How far a job has come towards its launch. */
enum Preparation {
    READY,
    /** Another job needs other files at the same paths of the checkout. */
    WAITING,
    /** The saved plan names another checkout, so the stack is planned again in this one and compared. */
    PLAN_AGAIN
}
