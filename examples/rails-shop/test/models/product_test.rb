# frozen_string_literal: true

require 'test_helper'

class ProductTest < ActiveSupport::TestCase
  test 'needs a name' do
    assert_not Product.new(cents: 100).valid?
  end

  test 'costs at least a cent' do
    assert Product.new(name: 'Spoon', cents: 1).valid?
    assert_not Product.new(name: 'Spoon', cents: 0).valid?
  end

  test 'in stock leaves out what is sold out' do
    assert_equal [products(:mug)], Product.in_stock.to_a
  end

  test 'taking some lowers the stock' do
    assert products(:mug).take(2)
    assert_equal 3, products(:mug).reload.stock
  end

  test 'more than the stock cannot be taken' do
    assert_equal false, products(:mug).take(6)
  end
end
