# Builds the released binaries, in a checkout of a tag that .ci/release made. See docs/installing.md.
version: 2
project_name: dendron

builds:
  - &command
    id: dendronc
    binary: dendronc
    main: ./cmd/dendronc
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    # "dendronc init" requires the version that is set here. A snapshot has none that could be fetched.
    ldflags:
      - -s -w {{ if not .IsSnapshot }}-X github.com/dendronc/dendron/cmd/internal/cli.Release={{ .Tag }}{{ end }}
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *command
    id: dendron
    binary: dendron
    main: ./cmd/dendron

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, CHANGELOG.md]

checksum:
  name_template: checksums.txt

# CHANGELOG.md is written by hand.
changelog:
  disable: true

release:
  draft: true
  prerelease: auto
