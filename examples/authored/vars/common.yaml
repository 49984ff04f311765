environment: dev
zone: example.test
services:
  web: {replicas: 2}
  checkout: {replicas: 1}
