# frozen_string_literal: true

ActiveRecord::Schema.define(version: 0) do
  create_table 'products', force: :cascade do |t|
    t.string 'name'
    t.integer 'cents'
    t.integer 'stock', default: 0, null: false
  end

  create_table 'orders', force: :cascade do |t|
    t.string 'customer', null: false
    t.boolean 'shipped', default: false, null: false
  end

  create_table 'line_items', force: :cascade do |t|
    t.integer 'order_id', null: false
    t.integer 'product_id', null: false
    t.integer 'quantity', null: false
  end
end
