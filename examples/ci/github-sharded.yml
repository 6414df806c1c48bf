# Save as .github/workflows/mutate.yml. Replace OWNER with whoever hosts your copy of mutate.
# Require the `gate` check: a shard passes whatever its score.
name: mutate
on: pull_request

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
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
          args: --shard ${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: mutate-shard-${{ matrix.shard }}
          path: ${{ steps.mutate.outputs.report }}
          overwrite: true

  gate:
    needs: shard
    # A skipped check counts as passed, so this one runs even after a shard has failed.
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: mutate-shard-*
          path: shards
      - uses: OWNER/mutate@v0.1.0
        with:
          merge: shards
