# frozen_string_literal: true

module MUTATE__
  # Compiled files, for branches to boot from. An entry holds its whole source and is used only
  # for that very text, so it cannot be stale.
  module CompileCache
    HOME = "#{FOLDER}/cache/iseq-#{RUBY_VERSION}-#{RUBY_REVISION[0, 10]}-#{RUBY_PLATFORM}".freeze
    COMPILER = RubyVM::InstructionSequence

    class << self
      # Only while the block runs, since tests may stub files or measure coverage.
      def serve
        @serving = @installed
        yield
      ensure
        @serving = false
      end

      def install
        [File.dirname(HOME), HOME].each { |folder| Dir.mkdir(folder) unless File.directory?(folder) }
        @installed = true
        COMPILER.define_singleton_method(:load_iseq) { |path| CompileCache.fetch(path) }
      end

      # With the parser that `require` uses, which `compile_file` does not in early Ruby 4.0.
      def compile(path)
        prism = RUBY_DESCRIPTION.include?('+PRISM') && COMPILER.respond_to?(:compile_file_prism)
        prism ? COMPILER.compile_file_prism(path) : COMPILER.compile_file(path)
      end

      # Nil leaves the file to Ruby, which also words any error. A woven file was compiled before the
      # boot and is always served, so that no warning about a switch reaches the project.
      def fetch(path)
        return unless @serving || (@installed && MUTATE__.subject?(path))

        key = "#{path.b}\0#{COMPILER.compile_option.values.join}\0#{File.binread(path)}\0"
        entry = "#{HOME}/#{File.basename(path)}-#{path.sum}"
        kept = File.binread(entry) if File.exist?(entry)
        kept&.start_with?(key) ? COMPILER.load_from_binary(kept.byteslice(key.bytesize..)) : store(path, key, entry)
      rescue SyntaxError, StandardError
        nil
      end

      private

      def store(path, key, entry)
        compiled = compile(path)
        File.binwrite("#{entry}.new", key + compiled.to_binary)
        File.rename("#{entry}.new", entry)
        compiled
      end
    end
  end
end
