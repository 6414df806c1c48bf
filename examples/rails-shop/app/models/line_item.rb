# frozen_string_literal: true

class LineItem < ApplicationRecord
  belongs_to :product

  def cents
    product.cents * quantity
  end
end
