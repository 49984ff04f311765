# What the files of bin/benches share. Source it first.
set -euo pipefail
project=$(CDPATH='' cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
. "$project/bin/lib/programs.sh"
cd "$project"

# bench_classpath: builds the code and its tests, and prints their class path. BENCH_CLASSPATH names one that is built.
bench_classpath() {
  if [ -n "${BENCH_CLASSPATH:-}" ]; then
    echo "$BENCH_CLASSPATH"
    return
  fi
  mvn -B -q -f cli/pom.xml test-compile org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath \
    -Dmdep.outputFile=target/bench.classpath >&2 || return
  echo "$project/cli/target/classes:$project/cli/target/test-classes:$(cat cli/target/bench.classpath)"
}

# bench_java [JVM OPTION...] CLASS [ARGUMENT...]: runs a main class of the tests.
bench_java() {
  local classpath
  classpath=$(bench_classpath) || return
  "${JAVA_HOME:+$JAVA_HOME/bin/}java" -cp "$classpath" "$@"
}
