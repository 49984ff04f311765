# What the files of bin/benches share. Source it first.
set -euo pipefail
project=$(CDPATH='' cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
. "$project/bin/lib/programs.sh"
cd "$project"

# bench_java [JVM OPTION...] CLASS [ARGUMENT...]: runs a main class of the tests.
bench_java() {
  mvn -B -q -f cli/pom.xml test-compile org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath \
    -Dmdep.outputFile=target/bench.classpath >&2
  "${JAVA_HOME:+$JAVA_HOME/bin/}java" -cp "$project/cli/target/classes:$project/cli/target/test-classes:$(cat cli/target/bench.classpath)" "$@"
}
