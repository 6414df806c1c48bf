# frozen_string_literal: true

require 'test_helper'

class OrdersControllerTest < ActionDispatch::IntegrationTest
  test 'a customer sees the total' do
    get order_path(orders(:small)), headers: { 'X-Customer' => 'ann@example.com' }
    assert_equal({ 'total' => 4090 }, response.parsed_body)
  end

  test 'another customer does not' do
    get order_path(orders(:small)), headers: { 'X-Customer' => 'bob@example.com' }
    assert_response :forbidden
  end

  test 'an order can be cancelled' do
    assert_difference('Order.count', -1) do
      delete order_path(orders(:small)), headers: { 'X-Customer' => 'ann@example.com' }
    end
  end

  test 'a shipped order cannot' do
    delete order_path(orders(:large)), headers: { 'X-Customer' => 'bob@example.com' }
    assert_response :conflict
  end
end
