jenkins:
  # A build on the built-in node could read every secret of the controller.
  numExecutors: 0
  # Agents connect by WebSocket, through the URL of Jenkins.
  slaveAgentPort: -1
  # Replace this with your single sign-on. If a user's id is not their GitHub login, list them under "logins" below.
  securityRealm:
    local:
      allowsSignup: false
      users:
        - {id: admin, password: "${ADMIN_PASSWORD}"}
        - {id: carol, password: "${CAROL_PASSWORD}"}
  authorizationStrategy:
    globalMatrix:
      entries:
        - user: {name: admin, permissions: [Overall/Administer]}
        - user: {name: carol, permissions: [Stackorder/Approve]}
        - group: {name: authenticated, permissions: [Overall/Read, Job/Read]}
  # Leave these out if ../kubernetes or ../docker gives you agents.
  nodes:
    - permanent:
        name: shared-1
        labelString: terraform
        numExecutors: 4
        remoteFS: /home/jenkins/agent
        launcher: inbound
    - permanent:
        name: production-1
        labelString: production
        numExecutors: 1
        remoteFS: /home/jenkins/agent
        launcher: inbound

credentials:
  system:
    domainCredentials:
      - credentials:
          # Any Jenkinsfile can borrow this App, and then gets only to read its own repository.
          - gitHubApp:
              id: github-checkout
              apiUri: "${GITHUB_API_URL:-https://api.github.com}"
              appID: "${CHECKOUT_APP_ID}"
              privateKey: "${CHECKOUT_APP_KEY}"
              defaultPermissionsStrategy: CONTENTS_READ
              repositoryAccessStrategy: inferRepository
          # No Jenkinsfile can use a credential with the scope SYSTEM.
          - gitHubApp:
              id: github-stackorder
              scope: SYSTEM
              apiUri: "${GITHUB_API_URL:-https://api.github.com}"
              appID: "${STACKORDER_APP_ID}"
              privateKey: "${STACKORDER_APP_KEY}"
          - string:
              id: github-webhook
              scope: SYSTEM
              secret: "${WEBHOOK_SECRET}"

unclassified:
  location:
    url: https://jenkins.example.com/
  gitHubConfiguration:
    # The default spreads requests over the hour, and holds builds back to do so.
    apiRateLimitChecker: ThrottleOnOver
    # For GitHub Enterprise:
    # endpoints: [{name: Enterprise, apiUri: "${GITHUB_API_URL}"}]
  gitHubPluginConfig:
    hookSecretConfigs:
      - credentialsId: github-webhook
  stackorderTrust:
    logins:
      - {user: carol, login: carol-acme}
    repositories:
      - name: acme/infra
        jobs: infra
        appCredentialsId: github-stackorder
        environments:
          # Other builds on a shared agent can read staging's credentials. To prevent that, give it agents too.
          - {name: staging}
          - {name: production, approvers: carol, agent: production}
        # ../aws makes these roles.
        identities:
          - mode: plan
            environment: staging
            credentials:
              - awsOidc: {roleArn: "arn:aws:iam::111111111111:role/stackorder-staging-plan"}
          - mode: apply
            environment: staging
            credentials:
              - awsOidc: {roleArn: "arn:aws:iam::111111111111:role/stackorder-staging-apply"}
          - mode: plan
            environment: production
            credentials:
              - awsOidc: {roleArn: "arn:aws:iam::222222222222:role/stackorder-production-plan"}
          - mode: apply
            environment: production
            credentials:
              - awsOidc: {roleArn: "arn:aws:iam::222222222222:role/stackorder-production-apply"}
