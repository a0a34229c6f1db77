version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - usetesting
  settings:
    misspell:
      mode: restricted
  exclusions:
    presets:
      - std-error-handling
