# frozen_string_literal: true

module MUTATE__
  # The worker's own folder, which holds this harness.
  FOLDER = __dir__
  # The worker's own temporary folder. The project may point `TMPDIR` at one that others use too.
  TEMPORARY = ENV.fetch('MUTATE_TMPDIR', "#{FOLDER}/tmp").freeze

  # What happened, one JSON line an event. Each is on disk at once, so it outlasts a kill.
  # Tests stub IO and load their own version of json, so this leans on neither.
  module Journal
    APPEND = File.new("#{FOLDER}/journal", 'ab').method(:syswrite)

    def self.note(event, value = nil) = APPEND.call(line(event, value))

    def self.line(event, value) = "{\"#{event}\":#{json(value)}}\n".freeze

    def self.json(value)
      case value
      when nil then 'null'
      when Array then "[#{value.map { |item| json(item) }.join(',')}]"
      when Hash then "{#{value.map { |key, item| "#{json(key)}:#{json(item)}" }.join(',')}}"
      when String, Symbol then "\"#{escape(value.to_s)}\""
      else value.to_s
      end
    end

    def self.escape(text)
      text.b.gsub(/["\\\x00-\x1f]/n) { |byte| format('\u%04x', byte.ord) }
    end
  end
end
