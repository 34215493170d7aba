agent:
  name: Schreibtisch
