- id: harness-scan
  name: check citations
  description: Fails if a changed wiki page has a citation that does not back its claim.
  entry: harness scan --articles-only
  language: python
  files: '(?i)\.mdx?$'
  # One process builds the index once and prints one summary.
  require_serial: true
