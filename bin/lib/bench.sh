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

# bench_run MEASUREMENT [ARGUMENT...]: one of RunBench's, on the command line as it is built.
bench_run() {
  need git git
  need terraform terraform
  bin/stackorder plan --help >/dev/null
  local scratch status=0
  scratch=$(mktemp -d)
  bench_java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC io.jenkins.plugins.stackorder.bench.RunBench \
    "$project/bin/stackorder" "$scratch" "$@" || status=1
  rm -rf "$scratch"
  return $status
}

# bench_jenkins CLASS [MAVEN OPTION...]: runs a class of the plugin's tests, and prints the table that it writes.
bench_jenkins() {
  need git git
  need terraform terraform
  jenkins_resolves || { echo "Error: this needs Jenkins' Maven artifacts, which cannot be had here." >&2; return 1; }
  mkdir -p target
  rm -f "target/$1.txt"
  "$(plugin_maven)" -B -ntp test -Dtest="$1" -Djenkins.test.timeout=0 "${@:2}" >"target/$1.log" 2>&1 ||
    { tail -n 40 "target/$1.log" >&2; return 1; }
  cat "target/$1.txt"
}
