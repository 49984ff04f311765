jenkins:
  clouds:
    - kubernetes:
        name: shared
        namespace: stackorder-shared
        webSocket: true
        # No Jenkinsfile may define a pod of its own here.
        usageRestricted: true
        containerCap: 10
        templates:
          - name: terraform
            label: terraform
            yaml: &pod |
              apiVersion: v1
              kind: Pod
              metadata:
                annotations:
                  # A pod that is evicted in the middle of an apply takes Terraform with it.
                  cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
                  karpenter.sh/do-not-disrupt: "true"
              spec:
                # Cloud credentials come from the controller, so the pod needs none.
                serviceAccountName: agent
                automountServiceAccountToken: false
                securityContext:
                  runAsNonRoot: true
                  runAsUser: 1000
                  runAsGroup: 1000
                  seccompProfile: {type: RuntimeDefault}
                containers:
                  # The plugin runs the agent in the container of this name.
                  - name: jnlp
                    image: acme/terraform-agent:1.11.4
                    # For six stacks at once, the default of apply.max_parallel.
                    resources:
                      requests: {cpu: "2", memory: 6Gi, ephemeral-storage: 10Gi}
                      limits: {memory: 6Gi}
                    securityContext:
                      allowPrivilegeEscalation: false
                      capabilities: {drop: [ALL]}
    - kubernetes:
        name: production
        namespace: stackorder-production
        webSocket: true
        usageRestricted: true
        containerCap: 2
        templates:
          - name: production
            label: production
            yaml: *pod
