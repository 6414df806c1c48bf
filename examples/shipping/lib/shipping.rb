# frozen_string_literal: true

# The manual's running example. Its tests run every line, and still leave gaps.
class Shipping
  def fee(total)
    total >= 50 ? 0 : 5
  end
end
