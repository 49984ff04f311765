names:
  d: d
