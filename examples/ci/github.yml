# Save as .github/workflows/mutate.yml. Replace OWNER with whoever hosts your copy of mutate.
name: mutate
on: pull_request

permissions:
  contents: read

jobs:
  mutate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
      # Set up here whatever the tests need: a toolchain, gems, a database.
      # For Rust, restore the `target` that your test job caches: its dependencies are reused.
      - uses: OWNER/mutate@v0.1.0
        with:
          args: --report html=mutants.html
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: mutants
          path: mutants.html
