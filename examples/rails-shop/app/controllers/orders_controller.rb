# frozen_string_literal: true

class OrdersController < ActionController::API
  before_action :authorize

  def show
    render json: { total: order.total }
  end

  def destroy
    return head :conflict if order.shipped?

    order.destroy
  end

  private

  def order
    Order.find(params[:id])
  end

  def authorize
    head :forbidden unless request.headers['X-Customer'] == order.customer
  end
end
