name: mutate
description: Fails a change whose tests would not notice if its lines were wrong.

inputs:
  args:
    description: More arguments for mutate. Quotes group words, and nothing is expanded.
    default: ""
  merge:
    description: A folder of shards' JSON reports. The action joins them and runs no test.
    default: ""
  working-directory:
    description: The folder to work in.
    default: .
  binary:
    description: A mutate that is already installed, by path or by name.
    default: ""
  version:
    description: The tag of a release to download. With neither this nor binary, Cargo builds the action's own source.
    default: ""
  token:
    description: The token with which a release is downloaded.
    default: ${{ github.token }}
  learn:
    description: With "true", the action gates nothing. It runs every test once, so that pull requests can start from what each reaches.
    default: "false"
  cache:
    description: Whether to keep hints, and a mutate that Cargo built, between runs.
    default: "true"

outputs:
  report:
    description: The path of the JSON report. It is written whatever the outcome.
    value: ${{ steps.run.outputs.report }}

runs:
  using: composite
  steps:
    - id: source
      name: Identify the source to build
      if: inputs.binary == '' && inputs.version == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.toml Cargo.lock crates mutators -type f | sort | xargs cat | git hash-object --stdin)
        echo "digest=$digest" >>"$GITHUB_OUTPUT"

    - id: built
      name: Restore an earlier build of it
      if: steps.source.outputs.digest != '' && inputs.cache == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/mutate/built
        key: mutate-tool-${{ runner.os }}-${{ runner.arch }}-${{ github.job }}-${{ steps.source.outputs.digest }}

    - id: install
      name: Install mutate
      shell: bash
      env:
        BINARY: ${{ inputs.binary }}
        VERSION: ${{ inputs.version }}
        REPOSITORY: ${{ github.action_repository }}
        GH_TOKEN: ${{ inputs.token }}
        RESTORED: ${{ steps.built.outputs.cache-hit }}
      run: |
        if [ -n "$BINARY" ]; then
          found=$(type -P -- "$BINARY") || { echo "::error::The input 'binary' names no program."; exit 2; }
          cd "$(dirname -- "$found")"
          binary=$PWD/$(basename -- "$found")
        elif [ -n "$VERSION" ]; then
          cd "$(mktemp -d "$RUNNER_TEMP/mutate-release.XXXXXX")"
          archive=mutate-$(uname -s)-$(uname -m).tar.gz
          api() { curl --fail --silent --show-error --location --retry 3 --header @<(echo "Authorization: Bearer $GH_TOKEN") "$@"; }
          assets=$GITHUB_API_URL/repos/$REPOSITORY/releases/assets
          # An asset's address comes before its name, and a container may have neither gh nor jq.
          api "$GITHUB_API_URL/repos/$REPOSITORY/releases/tags/$VERSION" | grep -oE '/releases/assets/[0-9]+|"name": *"[^"]*"' >release
          for name in "$archive" "$archive.sha256"; do
            asset=$(grep -B1 -F "\"$name\"" release | sed -n 's|^/releases/assets/||p')
            api --header 'Accept: application/octet-stream' --output "$name" "$assets/$asset"
          done
          shasum -a 256 --check "$archive.sha256"
          tar -xzf "$archive"
          binary=$PWD/mutate
        else
          cd "$GITHUB_ACTION_PATH"
          if [ "$RESTORED" != true ]; then
            # A toolchain of its own: the project's may be older, and is left as it is.
            export RUSTUP_HOME=$RUNNER_TEMP/mutate/rustup RUSTUP_TOOLCHAIN=stable
            unset RUSTFLAGS CARGO_ENCODED_RUSTFLAGS CARGO_BUILD_TARGET
            rustup toolchain install stable --profile minimal --no-self-update
            cargo install --locked --path crates/mutate-cli --root "$RUNNER_TEMP/mutate/built" --target-dir "$RUNNER_TEMP/mutate/target"
          fi
          binary=$RUNNER_TEMP/mutate/built/bin/mutate
        fi
        echo "binary=$binary" >>"$GITHUB_OUTPUT"

    - name: Keep the build
      if: steps.built.outputs.cache-primary-key != '' && steps.built.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/mutate/built
        key: ${{ steps.built.outputs.cache-primary-key }}

    - name: Fetch the history that the base needs
      if: inputs.merge == '' && inputs.learn != 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: |
        [ "$(git rev-parse --is-shallow-repository 2>/dev/null)" = true ] || exit 0
        if [ "$GITHUB_EVENT_NAME" = pull_request ] && [ "$(git rev-parse HEAD)" = "$GITHUB_SHA" ]; then
          # The base of a pull request's merge commit is its first parent.
          history=(--deepen=1 origin "$GITHUB_SHA")
        else
          history=(--unshallow origin '+refs/heads/*:refs/remotes/origin/*' "$(git rev-parse HEAD)")
        fi
        git fetch --quiet --no-tags "${history[@]}" || echo "The fetch failed. mutate will say if it needs more history."

    # `kept` holds hints, remembered reach and the last report. The copies of the checkout, which may hold secrets, lie outside it.
    - id: kept
      name: Restore hints
      if: inputs.merge == '' && inputs.cache == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/mutate/cache/kept
        key: mutate-hints-${{ github.job }}-${{ strategy.job-index }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: |
          mutate-hints-${{ github.job }}-${{ strategy.job-index }}-
          mutate-hints-

    - id: run
      name: Run mutate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
        MERGE: ${{ inputs.merge }}
        LEARN: ${{ inputs.learn }}
        BINARY: ${{ steps.install.outputs.binary }}
        MUTATE_CACHE_DIR: ${{ runner.temp }}/mutate/cache
      run: |
        [ "$LEARN" != true ] || exec "$BINARY" doctor --all
        folder=$(mktemp -d "$RUNNER_TEMP/mutate-report.XXXXXX")
        echo "report=$folder/mutate.json" >>"$GITHUB_OUTPUT"
        words=()
        add_words() {
          while IFS= read -r -d '' word; do [ -z "$word" ] || words+=("$word"); done <"$folder/words"
        }
        if [ -n "$MERGE" ]; then
          words=(merge)
          find "$MERGE" -name '*.json' -print0 >"$folder/words"
          add_words
        fi
        # xargs reads quotes as a shell does, and runs nothing that they hold.
        xargs printf '%s\0' <<<"$ARGS" >"$folder/words"
        add_words
        exec "$BINARY" "${words[@]}" --report "json=$folder/mutate.json"

    - name: Keep hints
      if: always() && steps.kept.outputs.cache-primary-key != '' && steps.kept.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/mutate/cache/kept
        key: ${{ steps.kept.outputs.cache-primary-key }}
