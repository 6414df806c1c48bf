# frozen_string_literal: true

class Order < ApplicationRecord
  FREE_SHIPPING_FROM = 5000
  SHIPPING = 490

  has_many :line_items, dependent: :delete_all

  before_validation :normalize_customer

  def subtotal
    line_items.sum(&:cents)
  end

  def shipping
    subtotal >= FREE_SHIPPING_FROM ? 0 : SHIPPING
  end

  def total
    subtotal + shipping
  end

  private

  def normalize_customer
    self.customer = customer.strip.downcase
  end
end
