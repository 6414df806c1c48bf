# Add to .gitlab-ci.yml. Use the image that runs your tests. Unless it has mutate, set the CI/CD
# variable MUTATE_GIT_URL to your copy of mutate's repository.
mutate:
  image: rust:latest
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    # GitLab caches only what lies in the project's folder.
    MUTATE_CACHE_DIR: $CI_PROJECT_DIR/.mutate-cache
  cache:
    key: mutate
    when: always
    paths:
      # Hints, and mutate itself. Never the copies of the checkout, which may hold secrets.
      - .mutate-cache/kept
      - .mutate-cache/tool
  before_script:
    - mkdir -p "$MUTATE_CACHE_DIR" && echo '*' >"$MUTATE_CACHE_DIR/.gitignore"
    - export PATH="$MUTATE_CACHE_DIR/tool/bin:$PATH"
    - command -v mutate || cargo install --locked --git "$MUTATE_GIT_URL" --root "$MUTATE_CACHE_DIR/tool" mutate-cli
  script:
    - mutate --report gitlab=code-quality.json --report html=mutants.html
  artifacts:
    when: always
    expose_as: mutants
    paths:
      - mutants.html
    reports:
      codequality: code-quality.json
