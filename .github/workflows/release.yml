# Pushing a tag such as v0.1.0 publishes an archive and gems for each platform, and the crates.
# It needs the secrets GEM_HOST_API_KEY and CARGO_REGISTRY_TOKEN.
name: release
on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: ruby/setup-ruby@v1
        with:
          ruby-version: "3.3"
      - name: Build, check that the tag is the version, and pack
        run: |
          binary=$(packaging/build)
          test "$("$binary" --version)" = "mutate ${GITHUB_REF_NAME#v}"
          packaging/pack "$binary" dist
      - run: packaging/check dist
      - name: Keep one job's copy of the gem without a binary
        if: strategy.job-index != 0
        run: rm "dist/mutate-cli-${GITHUB_REF_NAME#v}.gem"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.os }}
          path: dist

  package:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - name: Check the address at which cargo binstall will look
        run: grep -Fx "repository = \"$GITHUB_SERVER_URL/$GITHUB_REPOSITORY\"" Cargo.toml
      - run: rustup update stable --no-self-update
      - name: Build each crate from its package
        run: cargo package --locked --workspace --exclude mutate-testbed

  publish:
    needs: [build, package]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
      # The gem without a binary goes last, so that nobody gets it in place of their platform's.
      - run: for gem in dist/mutate-cli-*-{linux*,darwin}.gem "dist/mutate-cli-${GITHUB_REF_NAME#v}.gem"; do gem push "$gem"; done
        env:
          GEM_HOST_API_KEY: ${{ secrets.GEM_HOST_API_KEY }}

  # cargo binstall finds the archives through the crate, so they come first.
  crates:
    needs: publish
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable --no-self-update
      - run: packaging/publish-crates
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
