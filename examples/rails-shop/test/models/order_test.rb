# frozen_string_literal: true

require 'test_helper'

class OrderTest < ActiveSupport::TestCase
  test 'a small order pays for shipping' do
    assert_equal 3600 + 490, orders(:small).total
  end

  test 'a large order ships free' do
    assert_equal 6000, orders(:large).total
  end

  test 'the customer is normalized' do
    assert_equal 'cy@example.com', Order.create!(customer: ' Cy@example.com ').customer
  end
end
