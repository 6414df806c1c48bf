# Save as .github/workflows/mutate.yml. Replace OWNER with whoever hosts your copy of mutate.
name: mutate
on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  mutate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
      # Set up here whatever the tests need: a toolchain, gems, a database.
      # For Rust, restore the `target` that your test job caches: its dependencies are reused.
      - uses: OWNER/mutate@v0.1.0
        with:
          version: v0.1.0
          args: --report html=mutants.html
          # On main, it learns what each test reaches, so that pull requests run fewer.
          learn: ${{ github.event_name == 'push' }}
      - uses: actions/upload-artifact@v6
        if: always() && github.event_name != 'push'
        with:
          name: mutants
          path: mutants.html
