# For a controller that runs in the cluster, as the service account jenkins of the namespace jenkins.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: stackorder-agents}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [create, delete, get, list, patch, update, watch]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [events], verbs: [watch]}
---
apiVersion: v1
kind: Namespace
metadata:
  name: stackorder-shared
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: agent, namespace: stackorder-shared}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: jenkins, namespace: stackorder-shared}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: stackorder-agents}
subjects: [{kind: ServiceAccount, name: jenkins, namespace: jenkins}]
---
apiVersion: v1
kind: Namespace
metadata:
  name: stackorder-production
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: agent, namespace: stackorder-production}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: jenkins, namespace: stackorder-production}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: stackorder-agents}
subjects: [{kind: ServiceAccount, name: jenkins, namespace: jenkins}]
