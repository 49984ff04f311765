release: 1.10
agents:
  - 007
