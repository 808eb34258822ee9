version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, gocritic, lll, misspell, nolintlint, unconvert, unparam]
  settings:
    errcheck:
      # Output is buffered or goes to a terminal; the write that matters is checked where it is flushed.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    lll: { line-length: 120, tab-width: 1 }
  exclusions:
    presets: [std-error-handling]
    rules:
      # Readers quote lines of real output, which stay whole.
      - { path: adapters/formats/, linters: [lll] }
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  allow-serial-runners: true
