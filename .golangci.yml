version: "2"
linters:
  enable: [bodyclose, errorlint, gocognit, lll, misspell, nestif, nilerr, unconvert, unparam, wastedassign]
  settings:
    gocognit:
      min-complexity: 20
    lll:
      line-length: 120
      tab-width: 4
    misspell:
      locale: ""
    nestif:
      min-complexity: 4
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
  uniq-by-line: false
formatters:
  enable: [gofmt]
