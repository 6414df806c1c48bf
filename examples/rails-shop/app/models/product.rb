# frozen_string_literal: true

class Product < ApplicationRecord
  validates :name, presence: true
  validates :cents, numericality: { greater_than: 0 }

  scope :in_stock, -> { where.not(stock: 0) }

  def take(quantity)
    return false if quantity > stock

    update(stock: stock - quantity)
  end
end
