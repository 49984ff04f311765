# An agent for Docker and Kubernetes. The base has Java, git and bash. Its Java should be that of the controller.
FROM jenkins/inbound-agent:latest-jdk21

USER root
RUN apt-get update \
    && apt-get install --yes --no-install-recommends tini \
    && rm -rf /var/lib/apt/lists/*
COPY --from=hashicorp/terraform:1.11.4 /bin/terraform /usr/local/bin/terraform
USER jenkins

# Terraform runs detached from the agent, so that it outlasts a lost connection. Tini reaps what has ended.
ENTRYPOINT ["tini", "--", "/usr/local/bin/jenkins-agent"]
