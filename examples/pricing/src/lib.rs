//! Prices an order, in cents. The tests run every line, and still leave gaps for `mutate` to find.

pub struct Order {
    pub unit_price: u32,
    pub quantity: u32,
    pub member: bool,
}

impl Order {
    pub fn total(&self) -> u32 {
        let goods = self.unit_price * self.quantity;
        goods - discount(goods, self.quantity) + shipping(goods, self.member)
    }
}

/// A tenth off for ten or more.
pub fn discount(goods: u32, quantity: u32) -> u32 {
    if quantity >= 10 { goods / 10 } else { 0 }
}

/// Members ship free from 50.00.
pub fn shipping(goods: u32, member: bool) -> u32 {
    if member && goods >= 5000 { 0 } else { 499 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_order_has_no_discount() {
        assert_eq!(discount(900, 9), 0);
    }

    #[test]
    fn bulk_order_has_a_discount() {
        let order = Order { unit_price: 100, quantity: 20, member: false };
        assert_eq!(order.total(), 2299);
    }

    #[test]
    fn member_ships_a_large_order_free() {
        assert_eq!(shipping(5000, true), 0);
    }
}
