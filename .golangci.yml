version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, gocritic, misspell, nolintlint, unconvert, unparam]
  settings:
    errcheck:
      # Output is buffered or goes to a terminal; the write that matters is checked where it is flushed.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  allow-serial-runners: true
