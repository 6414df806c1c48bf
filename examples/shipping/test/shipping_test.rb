# frozen_string_literal: true

require 'minitest/autorun'
require 'shipping'

class ShippingTest < Minitest::Test
  def test_small_order
    assert_equal 5, Shipping.new.fee(20)
  end

  def test_large_order
    assert Shipping.new.fee(80)
  end
end
