# frozen_string_literal: true

require 'test_helper'

class CompileCacheTest < HarnessTest
  # Counts the files that the cache compiles.
  COUNT = <<~RUBY
    $compiled = 0
    CompileCache::COMPILER.singleton_class.prepend(Module.new { def compile_file(*) = ($compiled += 1) && super })
  RUBY

  def value(code) = project.value(COUNT + code, parts: %w[journal compile_cache])

  # The value that a file gives `$a`, and whether it had to be compiled.
  def load_a(before = '')
    value("#{before}; CompileCache.install; CompileCache.serve { load './a.rb' }; [$a, $compiled]")
  end

  def test_an_entry_serves_only_the_very_text_and_options_that_made_it
    project.write('a.rb' => '$a = "é1"')
    assert_equal [['é1', 1], ['é1', 0]], [load_a, load_a]
    project.write('a.rb' => '$a = "é2"')
    assert_equal [['é2', 1], ['é2', 0]], [load_a, load_a]
    assert_equal ['é2', 1], load_a('CompileCache::COMPILER.compile_option = { frozen_string_literal: true }')
    assert_equal 1, Dir.glob('.mutate-ruby/cache/iseq-*/*', base: project.root).size
  end

  def test_files_of_one_name_have_an_entry_each
    project.write('a/x.rb' => '', 'b/x.rb' => '')
    code = "CompileCache.install; CompileCache.serve { %w[a b a b].map { CompileCache.fetch(_1 + '/x.rb').path } }"
    assert_equal [%w[a/x.rb b/x.rb] * 2, 2], value("[(#{code}), $compiled]")
  end

  def test_nothing_is_served_before_it_is_installed_or_outside_the_block
    project.write('a.rb' => '')
    assert_equal [nil, nil, 0], value(<<~RUBY)
      before = CompileCache.serve { CompileCache.fetch('a.rb') }
      CompileCache.install
      CompileCache.serve { raise 'out' } rescue nil
      [before, CompileCache.fetch('a.rb'), $compiled]
    RUBY
  end

  def test_a_file_that_is_broken_or_missing_is_left_to_ruby
    project.write('a.rb' => '(')
    code = 'CompileCache.install; CompileCache.serve { %w[a.rb b.rb].map { CompileCache.fetch(_1) } }'
    assert_equal [nil, nil], value(code)
  end
end
