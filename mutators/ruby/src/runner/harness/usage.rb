# frozen_string_literal: true

require_relative 'usage/libraries'
require_relative 'usage/rails'
require_relative 'usage/reads'
require_relative 'usage/script'

module MUTATE__
  # Sees what the boot and each traced test use of the project, so that a later run can tell which
  # tests an edit concerns. Gems are not watched, and run at their usual speed.
  module Usage
    TIMES = Process.method(:times)
    # Its one item is how many bodies of classes are running.
    BODIES = [0] # rubocop:disable Style/MutableConstant

    @scripts = []
    @touched = {}.compare_by_identity
    @names = {}

    class << self
      # From here until `finish_boot`, all that is used is noted as the boot's.
      def install
        TracePoint.new(:script_compiled) { |point| add(point.instruction_sequence, point.eval_script) }.enable
        TracePoint.new(:class, :end) { |point| BODIES[0] += point.event == :class ? 1 : -1 }.enable
        start
      end

      def finish_boot = @numbers && take.then { stop }

      def start_tests
        start
        Rails.watch
        @testing = true
      end

      def stop
        @numbers = @testing = nil
        @scripts.each(&:rest)
        Reads.stop
      end

      def testing? = @testing

      def tracks?(path) = MUTATE__.project_code?(path) && !path.b.start_with?(FOLDER.b)

      # What is called between tests, as by a group's hooks, counts for all that follow.
      def before_test
        return unless @testing

        BODIES[0] = 0
        take.each { |number| @ambient[number] = true }
        @children = children
      end

      # What another process uses cannot be seen.
      def after_test(index)
        Journal.note(:used, [index, take | @ambient.keys, children != @children]) if @testing
      end

      def note_name(name) = @names[name] = true

      # What is loaded or read once may serve every later test of the process.
      def from_now_on(kind, what)
        @ambient[number(kind, what)] = true if @numbers
      end

      def number(kind, what)
        @numbers[[kind, what]] ||= @numbers.size.tap { Journal.note(:unit, { kind => what }) }
      end

      private

      def start
        @numbers = {}
        @ambient = {}
        @touched.clear
        @scripts.each(&:forget_numbers).select!(&:watch)
        Reads.start
      end

      # Evaluated text belongs to its file only if that is a template.
      def add(compiled, text)
        path = compiled.path
        return unless tracks?(path) && !(text && path.end_with?('.rb'))

        script = Script.new(compiled, path, @touched)
        @scripts << script if !@numbers || script.watch
        text ? (@templates ||= []) << path : from_now_on(:loaded, path)
      end

      def children = TIMES.call.then { |times| times.cutime + times.cstime }

      def take
        own, loading = @touched.keys.tap { @touched.clear }.map(&:take).transpose
        loading&.flatten&.each { |number| @ambient[number] = true }
        names = @names.keys.tap { @names.clear }.map { |name| number(:name, name) }
        [*own&.flatten, *names, *take_templates]
      end

      def take_templates = @templates&.slice!(0..)&.map { |path| number(:any_line, path) }
    end
  end
end
