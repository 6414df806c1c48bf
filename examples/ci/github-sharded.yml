# Save as .github/workflows/mutate.yml. Replace OWNER with whoever hosts your copy of mutate.
# Require the `gate` check: a shard passes whatever its score.
name: mutate
on:
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
      # Set up here whatever the tests need: a toolchain, gems, a database.
      # For Rust, restore the `target` that your test job caches: its dependencies are reused.
      - id: mutate
        uses: OWNER/mutate@v0.1.0
        with:
          version: v0.1.0
          args: --shard ${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: mutate-shard-${{ matrix.shard }}
          path: ${{ steps.mutate.outputs.report }}
          overwrite: true

  gate:
    needs: shard
    # A skipped check counts as passed, so this one runs even after a shard has failed.
    if: always()
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: mutate-shard-*
          path: shards
      - uses: OWNER/mutate@v0.1.0
        with:
          version: v0.1.0
          merge: shards
