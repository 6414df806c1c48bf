# Add to .gitlab-ci.yml. Use the image that runs your tests. Unless it has mutate, set the CI/CD
# variable MUTATE_REPOSITORY to the address of mutate's repository.
mutate:
  image: rust:latest
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: "0"
    # GitLab caches only what lies in the project's folder.
    MUTATE_CACHE_DIR: $CI_PROJECT_DIR/.mutate-cache
  cache:
    key: mutate
    when: always
    # Lets merge requests start from what the default branch learned. None of it can make a kill.
    unprotect: true
    paths:
      # Never the copies of the checkout, which may hold secrets.
      - .mutate-cache/kept/reach
  before_script:
    - mkdir -p "$MUTATE_CACHE_DIR/kept/reach" && echo '*' >"$MUTATE_CACHE_DIR/.gitignore"
    - export PATH="$PATH:$MUTATE_CACHE_DIR"
    - command -v mutate || curl -fsSL "$MUTATE_REPOSITORY/releases/download/v0.1.0/mutate-Linux-$(uname -m).tar.gz" | tar -xzC "$MUTATE_CACHE_DIR" mutate
  script:
    # Code Quality shows a merge request's findings only beside a report from the default branch.
    - |
      if [ -n "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME" ]; then
        mutate --report gitlab=code-quality.json --report html=mutants.html
      else
        echo '[]' >code-quality.json
        mutate doctor --all
      fi
  artifacts:
    when: always
    expose_as: mutants
    paths:
      - mutants.html
    reports:
      codequality: code-quality.json
