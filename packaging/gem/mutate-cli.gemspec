# frozen_string_literal: true

# `packaging/pack` builds it, in a folder that also has the binary and the workspace's manifest.
manifest = File.read('Cargo.toml')

Gem::Specification.new do |gem|
  gem.name = 'mutate-cli'
  gem.version = manifest[/^version = "(.*)"/, 1]
  gem.homepage = manifest[/^repository = "(.*)"/, 1]
  gem.platform = ENV.fetch('GEM_PLATFORM')
  gem.summary = 'A mutation testing gate for the lines that a change touched'
  gem.authors = ['The mutate project']
  gem.license = 'MIT'
  gem.required_ruby_version = '>= 3.1'
  gem.files = gem.platform == Gem::Platform::RUBY ? %w[LICENSE] : %w[LICENSE libexec/mutate]
  gem.bindir = 'exe'
  gem.executables = ['mutate']
end
