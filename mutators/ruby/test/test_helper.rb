# frozen_string_literal: true

ENV['MT_NO_PLUGINS'] = '1'
require 'minitest/autorun'
require 'project'

# Each test has a project of its own, and the harness runs in other processes.
class HarnessTest < Minitest::Test
  parallelize_me!

  LAST_LINK = 5

  def project = @project ||= Project.new

  def teardown = @project&.close

  # Each event in a few words, without its times, and without what was used.
  def story(events = project.events)
    events = events.reject { |name, _| name == 'unit' }
    events.map { |name, value| [name, *[value].flatten.grep_v(Float)].compact.join(' ') }.join(', ')
  end

  # Boots a project with these files, and gives its tests as their names, files and lines.
  def boot(files, framework: 'minitest', pace: 'careful', gem: framework)
    project.write(files)
    project.use(gem)
    project.list("#{framework}.tests", framework == 'rspec' ? [] : files.keys.grep(%r{_test\.rb\z|/test_[^h]}))
    assert_equal 'booted', project.boot(framework, pace), -> { project.output }
    tests, @boot_events = project.events.partition { |name, _| name == 'test' }
    @selectors = tests.to_h { |_, (selector, name)| [name, selector] }
    tests.map { |_, (_, name, file, line)| "#{name} at #{file}:#{line}" }
  end

  def selector(ending) = @selectors.find { |name, _| name.end_with?(ending) }&.last || ending

  # Runs the tests whose names end so, and tells what the journal holds.
  def trial(*endings, setting: 'off', flags: '-', link: LAST_LINK)
    @reply = project.ask('run', link, setting, flags, *endings.map { |ending| selector(ending) })
    story(@events = project.events)
  end

  # How each ends, in order, in a run that comes to its end.
  def endings(...)
    assert_match(/\bdone\b/, trial(...))
    @events.filter_map { |name, value| value[1] if name == 'end' }
  end

  def minitest(body, name: 'A') = "require 'minitest/autorun'\nclass #{name} < Minitest::Test\n#{body}\nend\n"
end
