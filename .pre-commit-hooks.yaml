- id: assay-lint
  name: assay lint
  description: Lint each skill whose SKILL.md is staged.
  language: golang
  entry: assay lint
  files: (?i)(^|/)SKILL\.md$
  require_serial: true

- id: assay-check
  name: assay check
  description: Scan the repository's skills, and fail on one that should not be used.
  language: golang
  entry: assay check
  args: [.]
  pass_filenames: false

- id: assay-gate
  name: assay gate
  description: Fail on any skill that assay.lock does not cover.
  language: golang
  entry: assay gate
  pass_filenames: false
