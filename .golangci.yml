version: "2"
linters:
  default: standard
  enable: [errorlint, gochecknoglobals, gochecknoinits, misspell, nolintlint, unconvert, wastedassign]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
