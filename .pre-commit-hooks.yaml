- id: mutate
  name: mutate
  description: Fails a commit whose tests would not notice if its lines were wrong.
  entry: mutate --staged --quiet
  language: system
  pass_filenames: false
  always_run: true

- id: mutate-bundled
  name: mutate
  description: The same, with the mutate in the project's Gemfile.
  entry: bundle exec mutate --staged --quiet
  language: system
  pass_filenames: false
  always_run: true
