unclassified:
  stackorder:
    agentTimeoutSeconds: 120
    runRetentionDays: 400
  stackorderFreezes:
    stopReason: An incident
    windows:
      - {environments: production, repositories: acme/*, from: Fri 16:00, until: Mon 08:00, timeZone: Europe/Paris, reason: Weekend}
  stackorderNotifications:
    webhooks:
      - {credentialsId: chat, format: teams, repositories: acme/*}
  stackorderGitHub:
    mergeBots: renovate
    pollSeconds: 30
  stackorderOutputs:
    credentialsId: root
    endpoint: http://127.0.0.1:9
    grants:
      - location: states/infra/
        repository: acme/infra
    region: eu-west-1
    roleArn: arn:aws:iam::123456789012:role/states
  stackorderTrust:
    issuerUrl: https://oidc.example.com
    keyRotationDays: 30
    restrictPlans: true
    logins:
      - {user: robert, login: bob}
      - {user: fred, noAccount: true}
    repositories:
      - name: acme/infra
        jobs: infra
        trustedJobs: deploy
        appCredentialsId: checks
        environments:
          - name: production
            approvers: ann, group:platform
            approvals: 2
            selfApproval: true
            waitMinutes: 5
            approvalTimeoutMinutes: 90
            branches: main, release/*
            agent: prod
          - {name: staging, agent: staging}
        identities:
          - mode: plan
            credentials:
              - awsRole: {roleArn: "arn:aws:iam::123456789012:role/read", credentialsId: root, endpoint: "http://127.0.0.1:9"}
          - mode: drift
            stacks: ":eu"
            credentials:
              - awsOidc: {roleArn: "arn:aws:iam::123456789012:role/drift", region: eu-west-1, sessionName: drift, minutes: 20}
          - mode: apply
            environment: production
            stacks: infra/
            credentials:
              - awsRole:
                  roleArn: arn:aws:iam::123456789012:role/apply
                  credentialsId: root
                  region: eu-west-1
                  sessionName: apply
                  externalId: jenkins
                  minutes: 30
                  endpoint: http://127.0.0.1:9
              - azureOidc: {tenantId: tenant, clientId: client, subscriptionId: subscription, minutes: 240}
              - googleOidc:
                  provider: projects/1/locations/global/workloadIdentityPools/ci/providers/jenkins
                  serviceAccount: apply@acme.iam.gserviceaccount.com
                  minutes: 15
              - oidcToken: {audience: vault, variable: VAULT_JWT, minutes: 10}
              - secretText: {credentialsId: text, variable: A}
              - usernamePassword: {credentialsId: login, usernameVariable: B, passwordVariable: C}
              - secretFile: {credentialsId: file, variable: D}
              - sshKey: {credentialsId: ssh, variable: E, usernameVariable: F, passphraseVariable: G}
      - {name: acme/*, jobs: acme}
tool:
  stackorderTool:
    installations:
      - name: tofu
        program: tofu
        version: 1.11.0
        properties:
          - installSource:
              installers:
                - stackorderRelease:
                    mirror: http://127.0.0.1:9/releases
                    checksums: "0000000000000000000000000000000000000000000000000000000000000000  tofu_1.11.0_linux_amd64.zip"
