# frozen_string_literal: true

require 'fileutils'
require 'json'
require 'socket'
require 'tmpdir'

# A throwaway project with the harness installed, as `mutate` would lay it out for one worker.
#
# The copy's module is called `HARNESS__`, so that these tests can themselves run under `mutate`,
# whose switches say `::MUTATE__`.
class Project
  SOURCE = File.expand_path('../src/runner/harness', __dir__)
  HARNESS = Dir.glob('**/*.{rb,lua}', base: SOURCE).to_h do |name|
    [".mutate-ruby/#{name}", File.binread("#{SOURCE}/#{name}").gsub(/(?<!::)MUTATE__/, 'HARNESS__')]
  end
  EMPTY = %w[journal setting subjects scripts copies/.keep shared/.keep ../../tmp/.keep]
          .to_h { |name| [".mutate-ruby/#{name}", ''] }
  PATIENCE = 60

  # The load paths of a gem and of those that it needs, which save starting RubyGems.
  def self.paths_of(name)
    (@paths ||= {})[name] ||= Gem::Specification.find_by_name(name).then do |gem|
      gem.full_require_paths + gem.runtime_dependencies.flat_map { |needed| paths_of(needed.name) }
    end
  end

  attr_reader :top, :root, :env

  def initialize
    @top = File.realpath(Dir.mktmpdir)
    @root = "#{top}/the café"
    @env = { 'RUBYOPT' => '--disable-gems', 'RUBYLIB' => "#{top}/gems", 'BUNDLE_GEMFILE' => nil, 'SEED' => nil,
             'MUTATE_RUBY_DATABASES' => "#{root}/.mutate-ruby/copies", 'MUTATE_RUBY_TAG' => 'tag',
             'TMPDIR' => "#{top}/tmp", 'LC_ALL' => 'C.UTF-8', 'RAILS_ENV' => 'test', 'PGDATABASE' => nil,
             'MUTATE_WORKER' => nil, 'MUTATE_TMPDIR' => "#{top}/tmp" }
    write(HARNESS.merge(EMPTY))
  end

  def write(files)
    files.each do |name, text|
      FileUtils.mkdir_p(File.dirname(path = File.expand_path(name, root)))
      File.binwrite(path, text)
    end
  end

  def list(name, paths) = write(".mutate-ruby/#{name}" => paths.map { |path| "#{root}/#{path}\0" }.join)

  def use(gem) = env['RUBYLIB'] = [env['RUBYLIB'], *Project.paths_of(gem)].join(':')

  # The value of some Ruby, in a process that has loaded these parts of the harness.
  def value(code, parts: %w[switch isolation])
    write('../script.rb' => "include HARNESS__\nFile.binwrite('../value', Marshal.dump(begin\n#{code}\nend))")
    status = run(*parts.map { |part| "-r./.mutate-ruby/#{part}" }, "#{top}/script.rb")
    raise "#{status}: #{output}" unless status.success?

    Marshal.load(File.binread("#{top}/value")) # rubocop:disable Security/MarshalLoad
  end

  def run(*arguments) = Process.wait2(start(*arguments)).last

  # Starts the server, and gives its first line.
  def boot(framework, pace)
    @socket, theirs = UNIXSocket.pair
    @server = start("#{root}/.mutate-ruby/main.rb", framework, pace, in: theirs)
    theirs.close
    receive
  end

  def ask(*fields)
    @socket.puts(fields.join("\t"))
    receive
  end

  # Each event since the last call, as its name and its value.
  def events = take('.mutate-ruby/journal').lines.map { |line| JSON.parse(line).first }

  # What has been printed since the last call.
  def output = take('../output')

  def close
    Process.kill(:KILL, -@server) && Process.wait(@server) if @server
    @socket&.close
    FileUtils.rm_rf(top)
  end

  private

  def start(*arguments, **options)
    printed = ["#{top}/output", 'a']
    spawn(env, RbConfig.ruby, *arguments, chdir: root, pgroup: true, close_others: true, %i[out err] => printed,
                                          **options)
  end

  def receive
    raise 'the server does not answer' unless @socket.wait_readable(PATIENCE)

    @socket.gets(chomp: true)
  end

  def take(name)
    path = File.expand_path(name, root)
    text = File.read(path, encoding: 'UTF-8').tap { File.truncate(path, 0) }
    text.scrub.gsub("#{root}/", '').gsub("#{top}/", '../')
  end
end
