version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gochecknoinits
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    misspell:
      ignore-rules: [combinato]
    nolintlint:
      require-explanation: true
      require-specific: true
    # Data flows one way: a layer imports only those of ours that its rule allows.
    depguard:
      rules:
        leaves:
          files: ["${config-path}/{option,schemas,recording,internal}/**", "!$test"]
          list-mode: lax
          deny: &ours [{pkg: neurovenn, desc: &flow "against the flow of data; see docs/development.md"}]
          allow: [neurovenn/internal, neurovenn/option, neurovenn/schemas]
        assemblies:
          files: ["${config-path}/assemblies/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [neurovenn/internal, neurovenn/option, neurovenn/assemblies]
        features:
          files: ["${config-path}/features/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [neurovenn/internal, neurovenn/option, neurovenn/recording, neurovenn/schemas, neurovenn/assemblies,
            neurovenn/features]
        plain-values:
          files: ["${config-path}/{assemblies,features,simulate}/**", "!$test"]
          list-mode: lax
          deny: [{pkg: neurovenn/internal/columnar, desc: &plain "this layer knows no tables"}, {pkg: neurovenn/internal/sheet, desc: *plain}]
        ingest:
          files: ["${config-path}/ingest/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [neurovenn/internal, neurovenn/option, neurovenn/recording, neurovenn/schemas, neurovenn/assemblies,
            neurovenn/features/counts, neurovenn/features/groups, neurovenn/ingest]
        hdf5:
          files: ["${config-path}/ingest/hdf5/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [neurovenn/ingest/format, neurovenn/recording, neurovenn/option, neurovenn/internal/label, neurovenn/internal/seq]
        checks:
          files: ["${config-path}/ingest/*.go", "${config-path}/ingest/format/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: neurovenn/ingest/hdf5, desc: "only readers know HDF5"}]
        export:
          files: ["${config-path}/export/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [neurovenn/internal, neurovenn/option, neurovenn/recording, neurovenn/schemas, neurovenn/assemblies,
            neurovenn/features, neurovenn/export]
        simulate:
          files: ["${config-path}/simulate/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [neurovenn/internal, neurovenn/option, neurovenn/recording, neurovenn/schemas, neurovenn/assemblies,
            neurovenn/features, neurovenn/ingest/hdf5, neurovenn/simulate]
        library:
          files: ["${config-path}/*.go", "${config-path}/analysis/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [neurovenn/internal, neurovenn/option, neurovenn/recording, neurovenn/schemas, neurovenn/assemblies,
            neurovenn/features, neurovenn/ingest, neurovenn/export/tables, neurovenn/analysis]
        flags:
          files: ["!${config-path}/cmd/pipeline/*.go"]
          list-mode: lax
          deny: [{pkg: github.com/spf13, desc: "only cmd/pipeline knows flags"}]
        program:
          files: ["${config-path}/cmd/pipeline/internal/{settings,store,worker}/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: neurovenn/cmd/pipeline/internal/stage, desc: *flow}]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [neurovenn]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
