package io.jenkins.plugins.stackorder.hcl;

import java.util.List;
import java.util.Optional;

/** The functions of a language that builds on Terraform's. It is asked first. */
public interface Dialect {
    Dialect NONE = new Dialect() {
        @Override
        public boolean knows(String function) {
            return false;
        }

        @Override
        public Optional<Value> call(Expression.Call call, List<Value> arguments) {
            return Optional.empty();
        }
    };

    boolean knows(String function);

    /**
     * @param arguments any of them may be unknown
     * @return empty to leave the call to Terraform's function of that name
     * @throws EvaluationException when the tool would refuse the call too
     */
    Optional<Value> call(Expression.Call call, List<Value> arguments);
}
