jenkins:
  clouds:
    # Keep this one first: a Jenkinsfile's dockerNode step starts its containers on the first cloud's host.
    - docker:
        name: shared
        containerCap: 10
        dockerApi:
          dockerHost: {uri: "tcp://docker-shared.example.com:2376", credentialsId: docker-shared}
        templates:
          - name: terraform
            labelString: terraform
            remoteFs: /home/jenkins/agent
            removeVolumes: true
            connector:
              attach: {user: jenkins}
            dockerTemplateBase: {image: "acme/terraform-agent:1.11.4"}
    - docker:
        name: production
        containerCap: 2
        dockerApi:
          dockerHost: {uri: "tcp://docker-production.example.com:2376", credentialsId: docker-production}
        templates:
          - name: production
            labelString: production
            mode: EXCLUSIVE
            remoteFs: /home/jenkins/agent
            removeVolumes: true
            connector:
              attach: {user: jenkins}
            dockerTemplateBase: {image: "acme/terraform-agent:1.11.4"}
