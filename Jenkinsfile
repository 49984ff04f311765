// bin/test builds and tests the command line and the plugin, each with its own POM, against real programs that it
// installs from conda-forge and npm. The image adds what it cannot install: Maven, micromamba and a browser.
pipeline {
    agent none
    options {
        buildDiscarder(logRotator(numToKeepStr: '10'))
    }
    stages {
        stage('Build and test') {
            matrix {
                axes {
                    axis {
                        name 'PART'
                        values 'cli', 'plugin', 'slow'
                    }
                    axis {
                        name 'JDK'
                        values '17', '21'
                    }
                }
                agent {
                    dockerfile {
                        label 'linux && docker'
                        dir 'config/ci'
                        additionalBuildArgs "--build-arg JDK=${JDK} --build-arg USER_ID=\$(id -u)"
                        // Jobs leave processes behind, which something has to reap. Chromium needs shared memory.
                        args '--init --shm-size=1g'
                    }
                }
                stages {
                    stage('Test') {
                        options {
                            timeout(time: 90, unit: 'MINUTES')
                        }
                        steps {
                            sh 'bin/test "$PART"'
                        }
                    }
                }
                post {
                    always {
                        junit testResults: [cli: 'cli/', plugin: '', slow: '**/'][PART] + 'target/*-reports/TEST-*.xml'
                    }
                    success {
                        script {
                            if (JDK == '17' && PART != 'slow') {
                                archiveArtifacts PART == 'cli' ? 'cli/target/stackorder-*.tar.gz' : 'target/stackorder.hpi'
                            }
                        }
                    }
                }
            }
        }
    }
}
