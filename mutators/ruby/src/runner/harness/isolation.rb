# frozen_string_literal: true

require_relative 'journal'
require_relative 'definitions'
require_relative 'databases'

# Keeps this process to the worker's own databases and caches.
module MUTATE__
  # A list that `mutate` left in the worker's folder.
  def self.paths(name)
    File.binread("#{FOLDER}/#{name}").split("\0").each { |path| path.force_encoding('UTF-8') }
  end

  # Paths are compared as bytes, since their encoding follows the locale.
  ROOT = "#{File.dirname(FOLDER)}/".b.freeze

  def self.project_code?(path) = path.b.start_with?(ROOT) && !path.b.delete_prefix(ROOT).include?('/gems/')

  # The files that differ from the checkout's.
  SUBJECTS = paths('subjects').freeze

  def self.subject?(path) = SUBJECTS.any? { |subject| subject.b == path.to_s.b }

  # Holds even where the project names another folder.
  module OwnBootsnapFolder
    def setup(**options) = super(**options, cache_dir: "#{FOLDER}/cache")
  end

  # Bootsnap knows a file by its size and the second of its last change, so it gets no mutant.
  module NoBootsnapForSubjects
    def fetch(path, ...)
      return super unless MUTATE__.subject?(path)

      compiled = respond_to?(:default_compiler) && (coverage_on? ? super : compile_as_chosen(path.to_s))
      compiled || (CompileCache.fetch(path.to_s) if MUTATE__.const_defined?(:CompileCache, false))
    end

    private

    # The project can choose a compiler for each file, such as one that freezes string literals.
    # With coverage on, Bootsnap does this itself, and uses no cache.
    def compile_as_chosen(path)
      verbose = $VERBOSE
      $VERBOSE = nil
      compiler = compiler_selector&.call(path) || default_compiler
      return if compiler.equal?(self::DEFAULT)

      binary = compiler.input_to_storage(File.binread(path), path)
      compiler.storage_to_output(binary, nil) if binary.is_a?(String)
    ensure
      $VERBOSE = verbose
    end
  end

  Definitions.await('Bootsnap') { |found| found.singleton_class.prepend(OwnBootsnapFolder) }
  Definitions.await('Bootsnap::CompileCache::ISeq') { |found| found.singleton_class.prepend(NoBootsnapForSubjects) }
end
