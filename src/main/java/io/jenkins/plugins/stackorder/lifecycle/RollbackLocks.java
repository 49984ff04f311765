package io.jenkins.plugins.stackorder.lifecycle;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.StackLock;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;

/** Frees a pull request's locks once its rollback is applied. */
final class RollbackLocks {
    private RollbackLocks() {}

    /** All stay until the whole rollback is done, as stacks that are half rolled back may not fit together. */
    static void releaseAfter(RepoStore repo, RunRecord run) throws IOException {
        int pull = run.spec().origin().pull();
        if (pull == 0 || run.mode() != Mode.APPLY || !run.rollsBack() || !run.appliedInFull()) {
            return;
        }
        DestroyPreconditions destroyed = new DestroyPreconditions(repo);
        Set<String> free = new HashSet<>();
        for (StackLock lock : repo.locks()) {
            if (lock.pull() == pull
                    && lock.kept() != StackLock.HeldUntil.UNKNOWN
                    && (!lock.outlastsPlans()
                            || run.find(lock.stackKey()).isPresent()
                            || destroyed.isDestroyed(lock.stackKey())
                            || run.stacks().stream().anyMatch(stack -> lock.covers(stack.spec())))) {
                free.add(lock.stackKey());
            }
        }
        new StackLocks(repo).release(pull, lock -> free.contains(lock.stackKey()), "it was rolled back");
    }
}
