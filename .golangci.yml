version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, exhaustive, funlen, modernize, nilerr, noctx, nolintlint, rowserrcheck, sqlclosecheck]
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    funlen:
      lines: 80
      statements: 60
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      dot-import-whitelist: [example.com/punchcard/hq-server/hqtest]
    depguard:
      rules:
        bbolt:
          files: ["!**/outbox/**"]
          deny: [{pkg: go.etcd.io/bbolt, desc: only the outbox uses bbolt}]
        resty:
          files: ["!**/client/**"]
          deny: [{pkg: github.com/go-resty, desc: only the client uses resty}]
        desk:
          files: ["**/tui/**", "**/outbox/**", "**/client/**", "!$test"]
          deny: [{pkg: example.com/punchcard/hq-server$, desc: the desk knows only HQ's api}]
        outbox:
          files: ["**/outbox/**", "**/client/**", "**/hq-server/**"]
          deny: [{pkg: example.com/punchcard/tui, desc: imports run from tui to outbox to client}]
        client:
          files: ["**/client/**", "**/hq-server/**"]
          deny: [{pkg: example.com/punchcard/outbox, desc: imports run from outbox to client}]
        hq:
          files: ["**/hq-server/**", "!**/hqtest/**", "!$test"]
          deny: [{pkg: example.com/punchcard/client, desc: HQ does not know its callers}]
        screens:
          files: ["**/tui/*/*.go"]
          deny:
            - {pkg: example.com/punchcard/tui/counter, desc: only the root joins screens}
            - {pkg: example.com/punchcard/tui/manager, desc: only the root joins screens}
            - {pkg: example.com/punchcard/tui/owner, desc: only the root joins screens}
        journal:
          files: ["**/internal/journal/**", "!$test"]
          deny:
            - {pkg: example.com/punchcard/hq-server/internal/rules/, desc: the journal knows no kind of operation}
            - {pkg: example.com/punchcard/hq-server/internal/httpapi, desc: imports run from httpapi to journal}
        rules:
          files: ["**/internal/ledger/**", "**/internal/rules/**"]
          deny:
            - {pkg: example.com/punchcard/hq-server/internal/db, desc: rules are pure}
            - {pkg: example.com/punchcard/hq-server/internal/journal, desc: rules are pure}
            - {pkg: example.com/punchcard/hq-server/internal/store, desc: rules are pure}
            - {pkg: database/sql, desc: rules are pure}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofumpt, golines]
  settings:
    golines:
      max-len: 140
      reformat-tags: false
