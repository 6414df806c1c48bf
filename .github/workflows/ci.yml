name: ci
on:
  push:
    branches: [main]
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    # The tests use Debian's packages of Ruby, Rails, PostgreSQL and Chromium.
    container: rust:1-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - run: rustup component add clippy rustfmt
      - run: bash .ci/run
      - run: .ci/check-toolchains target/debug/mutate

  macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: ruby/setup-ruby@v1
        with:
          ruby-version: "3.3"
      - run: gem install minitest rspec test-unit bootsnap
      # The other end-to-end tests need Linux, or Debian's servers.
      - run: cargo test --locked --package mutate-engine --package mutate-scope --package mutate-sandbox
      - run: cargo test --locked --package mutate-cli -- changes::state changes::weakening cargo::doctests evidence::time ruby::loading

  mutate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
      - uses: ./
        with:
          args: crates/mutate-core
