version: "2"
linters:
  enable: [bodyclose, errorlint, misspell, nilerr, unconvert, unparam, wastedassign]
  settings:
    misspell:
      locale: ""
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
