version: "2"
run:
  build-tags: [integration]
  timeout: 30m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, intrange, misspell, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      # The newest MCP deprecates logs, roots and sampling, but servers use them, and so the gateway passes them on.
      - linters: [staticcheck]
        text: "SA1019: .* the (logging|roots|sampling) feature is deprecated"
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
